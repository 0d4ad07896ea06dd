"""The closed classes of English that close reading knows: all that no dictionary can supply.

Saved models depend on these lists, so they never change.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, product
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.english import load_english, short_keys
from latalign.english.words import NUMBER_WORDS
from latalign.hashing import KeyTable, WordNumbers, key_table, string_keys
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.reading import units as u

_USES = {
    p.ARTICLE: "a an",
    p.THE: "the",
    p.AND: "and &",
    p.OF: "of",
    p.PER: "per / an",
    p.MINUS: "minus negative -",
    p.RANGE: "- to and or x ×",
    p.HYPHEN: "- _",
    p.DOT: ".",
    p.SLASH: "/",
    p.COMMA: ",",
    p.COLON: ":",
    p.BRACKET: "( )",
    p.PAST: "past",
    p.TO: "to",
    p.ORDINAL_ENDING: "st nd rd th",
    p.INFINITIVE: "be have do",
    p.VERSION: "v ver version",
    p.DOUBTFUL: "in a i ' \" x may march mar sat sun wed once",
    p.LABEL: """# type phase part chapter volume vol class grade stage level war mark act book tier
        schedule appendix annex section category group title article""",
}
_FLAGS = {
    r.ARTICLE: "a an the",
    r.BE: "am is are was were be been being 's get gets got",
    r.PREPOSITION: """of at by for with about against between into through during before after to
        from in on onto upon within than over under without""",
    r.CLAUSE: """and but because so when while whereas if although though unless until since which
        who where""",
    r.MUTUAL: """and or nor but & / + = plus versus vs v between near beside alongside meets met
        marries married equals resembles""",
    r.BREAK: ", ; : . ! ? ( ) ... --",
    r.NEGATION: """non hardly barely scarcely unable except excluding excl lacks lacking lack minus
        unless aint mustnt neednt""",
    r.NEGATION | r.TRAILING: "-free",
}
# Words of one scale agree if they share a level, and otherwise conflict.
_MODAL_SCALES = (
    """must shall required mandatory compulsory obligatory necessary needs need
    | should ought recommended advisable | may can could might allowed permitted able optional
    possibly perhaps maybe | will shall would definitely certainly | probably likely should
    | can could would""",
    """all every each both any | most majority | many numerous several | some several few any""",
    """everyone everybody anyone anybody | someone somebody anyone anybody
    | everything anything | something anything | everywhere anywhere | somewhere anywhere""",
    """always constantly whenever | usually normally often generally typically frequently regularly
    mostly | sometimes occasionally | rarely seldom""",
    "minimum min | maximum max | exactly precisely | approximately approx roughly",
    "only solely exclusively just | also too additionally",
    "fully completely entirely totally wholly | partly partially",
)
_OPPOSED_SCALES = (
    "before | until till | after following since | during",
    "above over | below under beneath underneath",
    "in into inside within | out outside",
    "to into towards toward | from",
    "up | down",
    "for | against",
    "more | less fewer",
    "yes | no",
    "off | on",
    "on | under",
)
FIRST_OPPOSED_SCALE = len(_MODAL_SCALES)
POSSIBILITY = 0b100100
"""The levels of "may" and "would"."""

_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_MONTHS = """january february march april may june july august september october november
    december"""
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
# Words that are a whole value: a unit's name or a dimension, and how many.
_VALUES: dict[str, tuple[Any, float]] = {
    "noon midday": (u.CLOCK, 720),
    "midnight": (u.CLOCK, 0),
    "yesterday": (u.DAYS_AHEAD, -1),
    "today": (u.DAYS_AHEAD, 0),
    "tonight": (u.DAYS_AHEAD, 0.5),
    "tomorrow": (u.DAYS_AHEAD, 1),
    "once": (u.TIMES, 1),
    "twice": (u.TIMES, 2),
    "thrice": (u.TIMES, 3),
    "hourly": ("hour", 1),
    "daily": ("day", 1),
    "weekly": ("week", 1),
    "fortnightly": ("week", 2),
    "monthly": ("month", 1),
    "quarterly": ("month", 3),
    "yearly annually annual": ("year", 1),
}
# Also everyday words, which "a" before them does not make a measure.
_UNCOUNTED = [
    "foot",
    "yard",
    "cup",
    "time",
    "second",
    "degree",
    "bit",
    "ton",
    "buck",
    "stone",
    "knot",
]
_UNCOUNTED += ["barrel", "mole", "atmosphere"]

# What a phrase stands for. Its neighbour must be # a number, % a measure, > a verb, ~ a verb
# in -ing, or ! a negation.
_PHRASES = {
    "not": """fail|fails|failed|failing|refuse|refuses|refused|refusing to >, unable to
        , decline|declines|declined|neglect|neglects|neglected|forget|forgets|forgot to >
        , instead of, rather than, free of|from, lack of, other than, apart from, no longer
        , yet to >, stops|stopped|ceases|ceased ~, ceases|ceased to >""",
    "free": "free of charge, at no cost|charge",
    "nobody": "no one, no - one",
    "-free": "- free",
    "also": "not only, as well",
    "and": "as well as",
    "must": """have|has|had|need|needs|needed|required|obliged|obligated to >
        , have|has got to >""",
    "may": "allowed|permitted|able|entitled to >, must|shall !",
    "should": "ought|supposed|encouraged|advised|recommended to >",
    "will": "going to >",
    "always": "every|each time, all the time, at all times",
    "minimum": """at least, no|not less|fewer than, more|greater than #, over|above #, minimum of
        , % or more|over|above|longer|older|higher, no earlier than""",
    "maximum": """at most, no|not more|longer|later than, less|fewer than #, under|below #, up to #
        , maximum of, % or less|fewer|under|below|shorter|younger|lower""",
    "approximately": "about|around #",
    "before": "prior to",
    "#": "no . #",
    "percent": "per cent, percentage point|points",
    "bp": "basis point|points",
    "ppm": "parts per million",
    "iu": "international unit|units",
    "nmi": "nautical mile|miles",
    "newtonmetre": "newton metre|metres, newton - metre|metres, # n ·|- m",
    "ftlb": "ft|foot -|· lb|lbs|pounds, ft|foot lb|lbs|pounds, lb|lbf -|· ft, lb|lbf ft",
    "mwh": "megawatt hour|hours, megawatt - hour|hours",
    "gwh": "gigawatt hour|hours, gigawatt - hour|hours",
    "floz": "fl oz, fl . oz, fluid ounce|ounces",
    "celsius": "°|deg|degree|degrees c|celsius|centigrade",
    "fahrenheit": "°|deg|degree|degrees f|fahrenheit",
    "kwh": "kilowatt hour|hours, kilowatt - hour|hours",
    "$": "us $, us dollar|dollars",
    "gbp": "pound|pounds sterling, british pound|pounds",
    "aud": "au $, australian dollar|dollars",
    "cad": "c|ca $, canadian dollar|dollars",
    "nzd": "nz $, new zealand dollar|dollars",
    "hkd": "hk $, hong kong dollar|dollars",
    "sgd": "s|sg $, singapore dollar|dollars",
    "chf": "swiss franc|francs",
    "utc": "# z|gmt",
    "a.m": "# in the morning",
    "p.m": "# in the afternoon|evening, # at night",
}
STAND_INS = tuple(_PHRASES)
"""Words that may replace a phrase. Every vocabulary and lexicon must have them."""

LONGEST_PHRASE = 4
PHRASE_FACTOR, PHRASE_MASK = 1_000_003, 2**42 - 1
_NEIGHBOURS = {"#": p.COUNT | p.CURRENCY | p.CLOCK, ">": p.INFINITIVE, "!": p.NEGATES}
_NEIGHBOURS |= {"%": _NEIGHBOURS["#"] | p.UNIT, "~": p.GERUND}
_PHRASE = np.dtype([("stand_in", np.int64), ("before", np.int64), ("after", np.int64)])
_GRAMMAR = np.dtype([("flags", np.int32), ("scales", np.int32), ("levels", np.int64)])


class Tables(NamedTuple):
    """For compiled code."""

    units: Array
    phrase_keys: KeyTable
    phrases: Array


class Terms(NamedTuple):
    rows: WordNumbers
    """By a word as it is written or else by its form. Row 0 is for every other word."""
    pieces: Array
    grammar: Array
    tables: Tables


@cache
def load_terms() -> Terms:
    units: dict[str, u.Unit] = {}
    for name, unit in u.named_units():
        if units.get(name.casefold()) != unit:
            units.setdefault(name, unit)
    phrases = list(_phrases())
    facts: dict[str, dict[str, Any]] = defaultdict(lambda: defaultdict(int))
    starts = ((words[0], {"uses": p.STARTS_PHRASE}) for words, _ in phrases)
    for word, given in (*_classes(), *_numbers(), *_calendar(), *_measures(units), *starts):
        for name, value in given.items():
            combines = name == "uses" or name in (_GRAMMAR.names or ())
            facts[word][name] = facts[word][name] | value if combines else value
    pieces, grammar = np.zeros(len(facts) + 1, p.PIECE), np.zeros(len(facts) + 1, _GRAMMAR)
    for table in (pieces, grammar):
        for name in table.dtype.names or ():
            if any(name in given for given in facts.values()):
                table[name][1:] = [given.get(name, 0) for given in facts.values()]
    tables = Tables(
        np.array([u.Unit(u.PLAIN, 1), *units.values()], u.UNIT),
        key_table(_phrase_keys([words for words, _ in phrases])),
        np.array([phrase for _, phrase in phrases], _PHRASE),
    )
    rows = WordNumbers({word: row for row, word in enumerate(facts, 1)})
    return Terms(rows, pieces, grammar, tables)


_Facts = Iterator[tuple[str, dict[str, Any]]]


def _classes() -> _Facts:
    for field, classes in (("uses", _USES), ("flags", _FLAGS)):
        yield from ((w, {field: bits}) for bits, words in classes.items() for w in words.split())
    level = 1
    for number, scale in enumerate(_MODAL_SCALES + _OPPOSED_SCALES):
        for words in scale.split("|"):
            yield from ((w, {"scales": 1 << number, "levels": level}) for w in words.split())
            level *= 2


def _numbers() -> _Facts:
    for word, value in NUMBER_WORDS.items():
        large = value >= 100 or word == "dozen"
        yield word, {"uses": p.MAGNITUDE if large else p.SMALL, "number": value}
    for value, word in (*enumerate(_ORDINALS.split(), 1), (30, "thirtieth")):
        yield word, {"uses": p.SMALL | p.ORDINAL | p.FRACTION * (value > 2), "number": value}
        if value > 2:
            yield f"{word}s", {"uses": p.FRACTION, "number": value}
    for uses, values in (
        (p.MAGNITUDE, {"bn": 1e9, "mn": 1e6, "mln": 1e6, "lakh": 1e5, "crore": 1e7}),
        (p.SHORT_MAGNITUDE, {"k": 1e3, "m": 1e6, "b": 1e9}),
        (p.FRACTION, {"half": 2, "quarter": 4, "quarters": 4}),
        (p.POWER, {"square": 2, "sq": 2, "cubic": 3, "cu": 3}),
    ):
        yield from ((word, {"uses": uses, "number": value}) for word, value in values.items())
    for value in range(1, 40):
        word = "x" * (value // 10) + _ROMAN_UNITS[value % 10]
        yield word, {"dimension": u.PLAIN, "value": value, "written": value, "notes": r.CODED}


def _calendar() -> _Facts:
    for value, month in enumerate(_MONTHS.split(), 1):
        names = {month, month[:3], month[: 3 + (value == 9)]}
        yield from ((name, {"uses": p.MONTH, "number": value}) for name in sorted(names))
    for value, day in enumerate(_WEEKDAYS.split(), 1):
        names = {day, f"{day}s", day[:3], *({day[:4], day[:5]} & {"tues", "thur", "thurs"})}
        yield from ((name, {"dimension": u.WEEKDAY, "value": value}) for name in sorted(names))
    for hours, words in ((0, "am a.m"), (12, "pm p.m"), (-1, "o'clock")):
        yield from ((word, {"uses": p.MERIDIEM, "number": hours}) for word in words.split())


def _measures(units: dict[str, u.Unit]) -> _Facts:
    for row, (name, unit) in enumerate(units.items(), 1):
        spelled_out = len(name) > 3 or name == "day"
        money = unit.dimension >= u.MONEY and unit.factor == 1 and not spelled_out
        countable = spelled_out and not name.endswith("s") and name not in _UNCOUNTED
        yield name, {"uses": p.UNIT | p.CURRENCY * money | p.COUNTABLE * countable, "unit": row}
    for words, (measure, count) in _VALUES.items():
        unit = units.get(measure) or u.Unit(measure, 1)
        value = {"dimension": unit.dimension, "value": count * unit.factor, "system": unit.system}
        yield from ((word, value | {"written": count}) for word in words.split())


def _phrases() -> Iterator[tuple[tuple[str, ...], tuple[int, int, int]]]:
    for stand_in, listed in enumerate(_PHRASES.values()):
        for words in map(str.split, listed.split(",")):
            before, after = (_NEIGHBOURS.get(words[end], 0) for end in (0, -1))
            choices = (word.split("|") for word in words if word not in _NEIGHBOURS)
            yield from ((each, (stand_in, before, after)) for each in product(*choices))


def _phrase_keys(phrases: list[tuple[str, ...]]) -> Array:
    words = list(chain.from_iterable(phrases))
    english, short = load_english(), short_keys(string_keys(words)).tolist()
    respelt = dict(zip(english.british.tolist(), english.american.tolist(), strict=True))
    plain = (respelt.get(key, key) for key in short)
    keys = [0] * len(phrases)
    for k, phrase in enumerate(phrases):
        for word in islice(plain, len(phrase)):
            keys[k] = (keys[k] * PHRASE_FACTOR + word) & PHRASE_MASK
    return np.array(keys)
