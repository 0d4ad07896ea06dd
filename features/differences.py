"""What differs in a closely read pair, once its links are chosen, and the features of that.

A difference weighs most in texts that are otherwise alike, however long they are. So most features
here come twice: plain, and times the pair's `stress` on that sort of difference.
"""

import math

from latalign.arrays import Record
from latalign.compiled import inlined, subroutine
from latalign.features.links import LINK, neighbour_similarity
from latalign.features.negation import mark_negations
from latalign.features.roles import mark_roles
from latalign.features.rows import FAMILY_SIZE, Family, emit, has
from latalign.features.spelling import spelling_overlap
from latalign.features.unaligned import UNALIGNED, side_of
from latalign.features.whole_pair import WHOLE_PAIR
from latalign.reading import layouts as r
from latalign.reading.layouts import Pair
from latalign.reading.terms import FIRST_OPPOSED_SCALE
from latalign.text.values import value as v

_STRESSED = ", in texts otherwise alike"


def _twice(family: Family, name: str, group: str, meaning: str, start: float = 0.0) -> int:
    plain = family.add(name, group, f"{meaning}.", start)
    family.add(name + _STRESSED, group, f"{meaning}{_STRESSED}.", start)
    return plain


def _replaced(name: str, meaning: str, start: float = 0.0) -> int:
    return LINK.add(f"replaced{name}", "replacements", f"{meaning}{_STRESSED}.", start)


# In the order of the differences' numbers.
CONFLICTS = min(
    _twice(LINK, name, group, meaning, start)
    for name, group, meaning, start in (
        ("denied", "negation", "One word is the other with a negation", -0.5),
        ("opposites", "opposites", "The words are opposites, and no negation undoes that", -0.5),
        ("other modality", "modality", "The words differ as must and may, or all and some", -0.5),
        ("other quantity", "values", "The amounts or their units differ", -0.5),
        ("other date", "values", "The dates, days or times differ", -0.5),
        ("other code", "values", "The codes, versions or letters differ", -0.5),
        ("other proper name", "names", "One name stands where the other text has another", -0.3),
        ("roles exchanged", "roles", "The word has changed places with another", -0.5),
        ("other member of a set", "opposites", "The words name two kinds of one thing", -0.3),
    )
)
CANCELS = _twice(
    LINK, "opposite undone", "opposites", "A negation or the order undoes the opposite", 0.5
)
REPLACED = _replaced("", "One word stands where the other text has another", -0.2)
REPLACED_COSINE = _replaced(" by a near word", "The cosine of a word and its replacement", 0.2)
REPLACED_WEIGHT = _replaced(", weighty", "The importance of a word and its replacement")
REPLACED_SPELLING = _replaced(
    " by a look-alike", "How alike a word and its replacement are spelled"
)
REPLACED_UNKNOWN = _replaced(" term", "A word or its replacement is not in the dictionary")
REPLACED_NOUN = _replaced(" noun", "A noun is replaced by another")
REPLACED_VERB = _replaced(" verb", "One of a word and its replacement is a verb")
REPLACED_BY_KIND = _replaced(" by a kind of it", "A word is replaced by a wider or narrower one")
REPLACED_BY_SIBLING = _replaced(" by a sibling", "A word is replaced by another of its sort")
REPLACED_BY_SENSE = _replaced(" by a near synonym", "A word's replacement can mean the same", 0.2)
REPLACED_IN_USE = _replaced(" by a paraphrase", "Translators use one word for the other", 0.1)
REWORDED = _replaced(" by a synonym", "A word is replaced by a synonym or another of its forms")
SHARED_SENSE = LINK.add("share a rare sense", "wordnet", "The words can mean the same.")
INTERCHANGED = LINK.add("interchanged", "wordnet", "Translators use one word for the other.")
SAME_LEVEL = LINK.add("same force", "modality", "Two negations, or as must and have to.", 0.8)
VAGUER = _twice(LINK, "vaguer value", "values", "One value is the other, given less exactly", 0.3)
UNDECIDED = _twice(LINK, "ambiguous date", "values", "The dates may be one, or may not")
CONVERTED = LINK.add("same value", "values", "One value is written in two ways.")
MISSPELT = LINK.add("misspelt", "variants", "One word is the other with a typing error.")
RESPELT = LINK.add("respelt", "variants", "The words differ only in accents, spelling or spaces.")
SHORTENED = LINK.add("abbreviated", "variants", "One is an abbreviation or acronym of the other.")
# In the order of the moves' numbers.
MOVES = min(
    _twice(LINK, name, "roles", meaning)
    for name, meaning in (
        ("moved past its neighbour", "The word's phrase has passed the one beside it"),
        ("moved to another's place", "The word has another's place, and perhaps its role"),
        ("conjuncts exchanged", "The word has changed places across an 'and' or its like"),
        ("exchanged by a passive", "A passive or a converse explains the word's new place"),
    )
)

DENIES = _twice(UNALIGNED, "denies", "negation", "It negates what the other text says", -0.5)
UNDONE = _twice(UNALIGNED, "negation undone", "negation", "The other text negates it too", 0.5)
EXTRA = UNALIGNED.add("extra word", "replacements", f"It is a content word{_STRESSED}.")
EXTRA_NOUN = UNALIGNED.add("extra noun", "replacements", f"It is a noun or a name{_STRESSED}.")
EXTRA_VALUE = UNALIGNED.add("extra value", "values", f"It is a value or a code{_STRESSED}.")
EXTRA_QUALIFIER = UNALIGNED.add("extra qualifier", "modality", f"It is on a scale{_STRESSED}.")
RIVALLED = UNALIGNED.add(
    "rivalled", "replacements", f"The other text has words of its own too{_STRESSED}."
)

SAME = WHOLE_PAIR.add("nothing differs", "replacements", "The texts have no difference.", 0.3)
CONFLICT = WHOLE_PAIR.add("a conflict", "opposites", f"There is a conflict{_STRESSED}.")
B_ADDS_NOTHING = WHOLE_PAIR.add("b adds nothing", "replacements", "All that b says is in a.")
EMPTY = WHOLE_PAIR.add("a text is empty", "length", "One text, or each, has no words.", -8.0)

FEATURES = frozenset(
    [
        *range(CONFLICTS, LINK.first + len(LINK.features)),
        *(k + side * FAMILY_SIZE for side in range(3) for k in range(DENIES, RIVALLED + 1)),
        *range(SAME, EMPTY + 1),
    ]
)

_SAME_WORD = r.STEM | r.LEMMA | r.COMPOUND | r.SAME_LEVEL
_SAME_MEANING = _SAME_WORD | r.SYNONYM
_NEAR_MEANING = r.SHARED_SENSE | r.SIMILAR | r.DERIVED
_QUALIFYING_SCALES = (1 << FIRST_OPPOSED_SCALE) - 1
_TYPICAL_ROOT = 4.0
_ONE_NEIGHBOUR, _BOTH_NEIGHBOURS, _RELATED_COSINE = 0.85, 1.3, 0.35
_LONGEST_NAME = 4


@subroutine
def _is_in_a_name(pair: Pair, k: int, first: int, end: int) -> bool:
    """Whether its capital says so, which it does not in a headline or as a sentence opens."""
    in_lower_case = False
    for other in range(first, end):
        x = pair.tokens[other]
        in_lower_case |= x.rank >= 0 and not has(x.flags, r.CAPITALISED | r.VALUE)
    before_name = k + 1 < end and has(pair.tokens[k + 1].flags, r.NAME)
    inside = k > first and not has(pair.tokens[k - 1].flags, r.BREAK)
    return (inside or before_name) and (in_lower_case or end - first <= _LONGEST_NAME)


@subroutine
def _are_other_names(pair: Pair, i: int, j: int) -> bool:
    """Mexico may be Mexican, but an ordinary word in a name has no synonyms: Acme is not Apex."""
    x, y, bits = pair.tokens[i], pair.tokens[pair.n + j], pair.cells[i * pair.m + j].relations
    both, either = x.flags & y.flags, x.flags | y.flags
    if has(both, r.FUNCTION) or has(both, r.MATCHED) or has(bits, _SAME_WORD):
        return False
    if has(either, r.PROPER):
        return bool(bits & ~(r.SIBLING | r.ALTERNATIVE) == 0)
    if has(either, r.FUNCTION | r.VALUE) or has(bits, r.DERIVED):
        return False
    in_names = _is_in_a_name(pair, i, 0, pair.n)
    return in_names and _is_in_a_name(pair, pair.n + j, pair.n, pair.n + pair.m)


@subroutine
def _link_difference(pair: Pair, i: int, j: int) -> int:
    x, y = pair.tokens[i], pair.tokens[pair.n + j]
    bits, both, either = pair.cells[i * pair.m + j].relations, x.flags & y.flags, x.flags | y.flags
    beside = neighbour_similarity(pair, i, j, -1) + neighbour_similarity(pair, i, j, 1)
    in_place = beside > _ONE_NEIGHBOUR
    if has(bits, r.UNEQUAL | r.UNDECIDED):
        if has(bits, r.CONTRARY):
            return r.OPPOSED
        # A date and a count, or a day and an hour, may both be true.
        alike = has(either, r.CODED) or not has(either, r.DATED)
        if has(bits, r.COMPARABLE | r.UNDECIDED) or (in_place and alike):
            return r.OTHER_CODE if has(either, r.CODED) else r.OTHER_QUANTITY + has(both, r.DATED)
        return r.REPLACED
    if has(bits, r.ANTONYM | r.CONTRARY | r.OTHER_LEVEL) and (in_place or not has(both, r.STOP)):
        if has(bits, r.OTHER_LEVEL):
            return r.QUALIFIED
        # "On" and "in" have too many uses to be opposed where one neighbour alone agrees.
        if beside > _BOTH_NEIGHBOURS or not has(x.flags ^ y.flags, r.STOP):
            return r.DENIED if has(bits, r.NEGATED_FORM) else r.OPPOSED
    if has(both, r.CAPITALISED) and _are_other_names(pair, i, j):
        return r.OTHER_NAME
    if has(bits, _SAME_MEANING):
        return r.REWORDED
    if has(x.flags, r.FUNCTION) and has(y.flags, r.FUNCTION):
        return r.NO_DIFFERENCE
    if i > 0 and pair.tokens[i - 1].partner == pair.n + j - 1 and not has(either, r.FUNCTION):
        # After a time stands its zone, and after a number an unknown word is a unit.
        before = pair.tokens[i - 1]
        if before.dimension == v.CLOCK and has(both, r.CAPITALISED):
            return r.OTHER_DATE
        counts = before.dimension == v.PLAIN and not has(before.flags, r.DATED | r.CODED)
        unrelated = bits == 0 and pair.cells[i * pair.m + j].cosine < _RELATED_COSINE
        if counts and unrelated and (x.lemma == 0 or y.lemma == 0):
            return r.OTHER_QUANTITY
    return r.OTHER_MEMBER if has(bits, r.ALTERNATIVE) else r.REPLACED


@subroutine
def mark_differences(pair: Pair) -> None:
    """Give each token its `difference`. Only negations that matter now count as the text's."""
    for k in range(pair.n + pair.m):
        x = pair.tokens[k]
        x.scope, x.move = -1, 0
        if x.partner < 0:
            counts = x.rank >= 0 and not has(x.related, r.COMPOUND)
            x.difference = r.LEFT_OVER * (counts or x.scales & _QUALIFYING_SCALES != 0)
        elif k >= pair.n:
            x.difference = pair.tokens[x.partner].difference
        elif has(pair.cells[k * pair.m + x.partner - pair.n].relations, r.IDENTICAL):
            x.difference = r.NO_DIFFERENCE
        else:
            x.difference = _link_difference(pair, k, x.partner - pair.n)
    if has(pair.a.flags | pair.b.flags, r.NEGATION):
        mark_negations(pair)
    mark_roles(pair)
    _set_stress(pair)


@subroutine
def _set_stress(pair: Pair) -> None:
    conflicts = others = unlike = 0.0
    for text in (pair.a, pair.b):
        text.negations = text.own_words = 0
    for k in range(pair.n + pair.m):
        x, text = pair.tokens[k], pair.a if k < pair.n else pair.b
        part = 1.0 if x.partner < 0 else 0.5
        if r.DENIED <= x.difference <= r.OTHER_MEMBER:
            conflicts += part
            denies = has(x.flags, r.NEGATION | r.AFFIXED) and x.difference == r.DENIED
            text.negations += denies or (k < pair.n and has(x.related, r.OPPOSITE))
        elif x.difference == r.REPLACED or x.difference == r.LEFT_OVER:
            others, unlike = others + 0.5, unlike + x.importance
            text.own_words += 1
    # A word or two that differ leave even a short text otherwise alike.
    alike = (1 - unlike / (pair.a.importance + pair.b.importance + 2)) ** 3
    stress = alike * math.sqrt(pair.n + pair.m) / _TYPICAL_ROOT
    pair.a.alike, pair.a.conflicts = alike, conflicts
    pair.a.conflict_stress = stress / (conflicts if conflicts > 1 else 1)
    pair.a.stress = stress / (conflicts + others if conflicts + others > 1 else 1)


@inlined
def _emit_twice(row: Record, feature: int, stress: float) -> None:
    emit(row, feature, 1.0)
    emit(row, feature + 1, stress)


@inlined
def link_difference_features(row: Record, pair: Pair) -> None:
    x, y, stress = pair.tokens[row.a], pair.tokens[row.b], pair.a.stress
    cell, either = pair.cells[row.a * pair.m + row.b - pair.n], x.flags | y.flags
    bits, difference = cell.relations, x.difference
    if x.move > 0 and x.move != r.EXCHANGED:
        _emit_twice(row, MOVES + 2 * (x.move - 1), pair.a.alike)
    if has(bits, r.UNDECIDED) and difference == r.OTHER_DATE:
        _emit_twice(row, UNDECIDED, pair.a.conflict_stress)
    elif r.DENIED <= difference <= r.OTHER_MEMBER:
        _emit_twice(row, CONFLICTS + 2 * (difference - r.DENIED), pair.a.conflict_stress)
    elif difference == r.CANCELLED:
        _emit_twice(row, CANCELS, stress)
    elif has(bits, r.VAGUER):
        _emit_twice(row, VAGUER, stress)
    elif difference == r.REPLACED:
        emit(row, REPLACED, stress)
        emit(row, REPLACED_COSINE, stress * cell.cosine)
        emit(row, REPLACED_WEIGHT, stress * (x.importance + y.importance) / 2)
        emit(row, REPLACED_SPELLING, stress * spelling_overlap(x, y))
        emit(row, REPLACED_UNKNOWN, stress * (x.lemma == 0 or y.lemma == 0))
        emit(row, REPLACED_NOUN, stress * has(x.flags & y.flags, r.NOUN))
        emit(row, REPLACED_VERB, stress * has(either, r.VERB))
        emit(row, REPLACED_BY_KIND, stress * has(bits, r.HYPERNYM | r.HYPONYM))
        emit(row, REPLACED_BY_SIBLING, stress * has(bits, r.SIBLING))
        emit(row, REPLACED_BY_SENSE, stress * has(bits, _NEAR_MEANING))
        emit(row, REPLACED_IN_USE, stress * has(bits, r.INTERCHANGED))
    elif difference == r.REWORDED:
        emit(row, REWORDED, stress)
    if not has(bits, r.IDENTICAL):
        emit(row, SHARED_SENSE, has(bits, r.SHARED_SENSE))
        emit(row, INTERCHANGED, has(bits, r.INTERCHANGED))
        emit(row, SAME_LEVEL, has(bits, r.SAME_LEVEL))
    elif has(either, r.CONVERTED | r.MISSPELT | r.RESPELT | r.SHORTENED):
        emit(row, CONVERTED, has(either, r.CONVERTED))
        emit(row, MISSPELT, has(either, r.MISSPELT))
        emit(row, RESPELT, has(either, r.RESPELT))
        emit(row, SHORTENED, has(either, r.SHORTENED))


@inlined
def unaligned_difference_features(row: Record, pair: Pair, k: int) -> None:
    x, side, stress = pair.tokens[k], side_of(pair, k) * FAMILY_SIZE, pair.a.stress
    if x.difference == r.DENIED:
        _emit_twice(row, side + DENIES, pair.a.conflict_stress)
    elif x.difference == r.CANCELLED:
        _emit_twice(row, side + UNDONE, stress)
    elif x.difference == r.LEFT_OVER:
        emit(row, side + EXTRA, stress)
        emit(row, side + EXTRA_NOUN, stress * has(x.flags, r.NOUN | r.PROPER))
        emit(row, side + EXTRA_VALUE, stress * has(x.flags, r.VALUE))
        emit(row, side + EXTRA_QUALIFIER, stress * (x.scales != 0))
        emit(row, side + RIVALLED, stress * ((pair.b if k < pair.n else pair.a).own_words > 0))


@subroutine
def pair_difference_features(row: Record, pair: Pair) -> None:
    if pair.n == 0 or pair.m == 0:
        emit(row, EMPTY, 1.0)
    elif pair.a.conflicts > 0:
        emit(row, CONFLICT, pair.a.alike)
    elif pair.b.own_words == 0:
        emit(row, SAME, pair.a.own_words == 0)
        emit(row, B_ADDS_NOTHING, not pair.options.symmetric)
