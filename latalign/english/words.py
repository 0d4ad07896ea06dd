"""Classes of words. Saved models depend on these lists, so they change only to correct a fault."""

from pathlib import Path

COMMON_WORDS_FILE = Path(__file__).with_name("common.txt")
"""Written by `recipes.common_words`. It only saves time, and may change freely."""

STEMMER = "english"
"""The name of Snowball's algorithm."""


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


STOP_WORDS = word_set(
    """a an the this that these those some any each every such another
    i me my mine we us our ours you your yours he him his she her hers it its they them their
    theirs myself yourself himself herself itself ourselves themselves
    what which who whom whose when where why how
    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must 's 'd
    and or but if because as so than then while although though whether
    of at by for with about against between into through during before after to from in on
    onto upon within there here also just very too"""
)

FOREIGN_NEGATIONS = word_set(
    """nicht kein keine keinen keiner keinem keines nichts nie niemals niemand ohne
    pas jamais aucun aucune nunca nadie nada ningún ninguna não niet geen не нет
    不 没 沒 无 無 未"""
)
"""For models trained on other languages. Close reading passes over them in an English text."""

NAMES_TOO = word_set("pas nie nada geen kein")
"""With a capital, these are names and no negations."""

NEGATIONS = FOREIGN_NEGATIONS | word_set(
    """not no never none nobody nothing nowhere neither nor noone without cannot
    isnt arent wasnt werent dont doesnt didnt cant couldnt wont wouldnt shouldnt
    hasnt havent hadnt"""
)

QUESTION_WORDS = word_set("what which who whom whose when where why how")

NUMBER_WORDS = {
    word: float(value)
    for words, values in (
        ("zero one two three four five six seven eight nine ten eleven twelve", range(13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
        ("dozen hundred thousand million billion trillion", (12, 1e2, 1e3, 1e6, 1e9, 1e12)),
    )
    for word, value in zip(words.split(), values, strict=True)
}
