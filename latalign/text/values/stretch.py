"""A stretch of text as compiled code reads it, with what is known of its characters and words."""

import math
import string
import unicodedata
from collections.abc import Mapping
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, subroutine
from latalign.english import measures as english
from latalign.english.words import STOP_WORDS
from latalign.hashing import SEED, find, key_table, mix, string_keys
from latalign.text.characters import CODES_MET
from latalign.text.patterns import Program, match
from latalign.text.values import value as v
from latalign.text.values.grammar import PATTERNS
from latalign.text.values.units import SIGNS, is_countable, load_units, strict_names, unit_named
from latalign.text.values.value import Unit

# One character for one, so that offsets hold.
_PLAIN = str.maketrans(
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "‐‑‒–−﹣"), ord("-"))
    | dict.fromkeys(map(ord, "\t\n\r\xa0\u2007\u2009\u202f"), ord(" "))
    | dict(zip(map(ord, "µ’”￥￡\u2126\u212a"), map(ord, "μ'\"¥£ΩK"), strict=True))
)
_SPACE = ord(" ")
CHARACTER = np.dtype(
    [
        ("folded", np.int64),  # without case and decomposed: up to three codes of 21 bits
        ("number", np.float64),  # what it is worth as a digit or a fraction, or -1
        *((name, np.int32) for name in ("plain", "lower", "symbol")),
        ("place", np.int32),  # in its stretch as written
    ],
    align=True,
)
_ONE_WORD = {
    word: (number, Unit(dimension, other_size=float(dimension == v.PLAIN)))
    for dimension, table in (
        (v.WEEKDAY, english.WEEKDAYS),
        (v.CODE, dict.fromkeys(english.DOUBTFUL_RATES, 0)),
        (v.DAYS_AHEAD, english.DAYS_AHEAD),
        (v.CLOCK, {word: 60 * hour for word, hour in english.HOURS.items()}),
        (v.PLAIN, {word: n for word, n in english.ROMAN.items() if len(word) > 1}),
    )
    for word, number in table.items()
}
_NUMBERS = english.SMALL_NUMBERS | english.ORDINALS
ANCHORS = frozenset(_ONE_WORD).union(
    _NUMBERS, english.SCALES, english.FRACTIONS, english.MONTHS, english.MEASURE_WORDS
)
"""Without a digit, a value has one of these words, or is one unit as in "a week"."""


class Stretch(NamedTuple):
    """Each array costs seven arguments in every call, and time to compile. A record costs one."""

    chars: Array
    trail: Array
    spans: Array
    found: Record
    """The `spans` of the groups again, by their names."""
    tables: Record
    """The program's `steps` and `ways`; the facts of `words`, after a row for any other word; the
    `slots` of their keys; and the units and values that are `known` by name, the letters first."""
    unit: Record
    part: Record
    rate: Record
    """Those three are values to read into on the side."""


@cache
def load_program() -> Program:
    return Program(PATTERNS)


def character_table() -> Array:
    """The facts of every code point, filled in for those that the scanner has met."""
    table, met = _characters(), np.array(CODES_MET[:], np.int64)
    for code in met[table["symbol"][met] == 0].tolist():
        table[code] = _character(code)
    return table


@cache
def _characters() -> Array:
    table = np.zeros(0x110000, CHARACTER)
    table[:128] = [*map(_character, range(128))]
    return table


def _character(code: int) -> tuple[int, float, int, int, int, int]:
    char = chr(code).translate(_PLAIN)
    parts = unicodedata.normalize("NFD", char.casefold())[:3]
    folded = sum(ord(part) << 21 * k for k, part in enumerate(parts))
    number = unicodedata.numeric(char, -1)
    return folded, number, ord(char), ord(char.lower()[0]), load_program().symbol(char), 0


@cache
def load_tables() -> Array:
    """Its one record is a stretch's `tables`."""
    units, roman = load_units(), english.ROMAN
    known: list[tuple[float, Unit]] = [
        (roman.get(c, 0), Unit(v.PLAIN if c in roman else v.CODE)) for c in string.ascii_lowercase
    ]

    def rows(named: dict[str, tuple[float, Unit]]) -> dict[str, int]:
        known.extend(named.values())
        return {name: k for k, name in enumerate(named, len(known) - len(named))}

    measures = {
        w: (n, unit_named(name) or v.NO_UNIT) for w, (n, name) in english.MEASURE_WORDS.items()
    }
    names = units.by_name | units.in_any_case | SIGNS
    facts: dict[str, Mapping[str, float]] = {
        "value": rows({**_ONE_WORD, **measures}),
        "unit": dict.fromkeys(strict_names(), -1)
        | rows({n: (0, u) for n, u in units.by_name.items()}),
        "unit_in_any_case": rows({name: (0, unit) for name, unit in units.in_any_case.items()}),
        "currency": rows({name: (0, unit) for name, unit in SIGNS.items()}),
        "number": _NUMBERS,
        "scale": english.SCALES | english.SHORT_SCALES,
        "money_scale": english.MONEY_SCALES,
        "fraction": english.FRACTIONS,
        "power": english.POWERS,
        "bound": v.BOUNDS | v.BOUNDS_AFTER,
        "month": english.MONTHS,
        "hours": english.HALVES_OF_DAY,
        "is_ordinal": dict.fromkeys(english.ORDINALS, 1),
        "is_stop_word": dict.fromkeys(STOP_WORDS, 1),
        "is_doubtful_day": dict.fromkeys(english.DOUBTFUL_DAYS, 1),
        "is_doubtful_unit": dict.fromkeys(english.DOUBTFUL_UNITS, 1),
        "is_uncounted": {n.lower(): not is_countable(n.lower()) for n in names},
        "is_night": {"at night": 1},
        "is_conjunction": {"once": 1},
    }
    numbers = {word: k for k, word in enumerate(sorted(set(chain(*facts.values()))), 1)}
    kinds = [(n, np.float64 if n.endswith(("number", "scale")) else np.int16) for n in facts]
    words = np.zeros(len(numbers) + 1, np.dtype(kinds, align=True))
    words["number"] = math.inf
    for name, table in facts.items():
        words[name][[numbers[word] for word in table]] = [*table.values()]
    values = np.zeros(len(known), v.VALUE)
    values[["figure", *Unit._fields]] = [(figure, *unit) for figure, unit in known]
    letters = values[: len(string.ascii_lowercase)]
    letters["written"], letters["value"] = string_keys(string.ascii_lowercase), letters["figure"]
    letters["is_label"] = True
    program, slots = load_program(), key_table(string_keys([*numbers])).slots
    parts = {
        "steps": program.steps,
        "ways": program.ways,
        "slots": slots,
        "words": words,
        "known": values,
    }
    layout = [(name, part.dtype, part.shape) for name, part in parts.items()]
    return np.array([tuple(parts.values())], np.dtype(layout, align=True))


@subroutine
def spell_out(written: Array, characters: Array, chars: Array) -> int:
    """Fill `chars` and return how many. A run of spaces is one, unless it keeps numbers apart."""
    count = 0
    for place in range(len(written)):
        chars[count] = characters[written[place]]
        chars[count].place = place
        if count > 1 and chars[count].plain == chars[count - 1].plain == _SPACE:
            after = characters[written[place + (place + 1 < len(written))]]
            count -= chars[count - 2].number < 0 or after.number < 0
        count += 1
    return count


@inlined
def span_of(start: int, end: int) -> int:
    return start | end << 32


@inlined
def ends(span: int) -> tuple[int, int]:
    return span & 0xFFFFFFFF, span >> 32


@inlined
def length(span: int) -> int:
    return (span >> 32) - (span & 0xFFFFFFFF)


@subroutine
def last_match(t: Stretch, pattern: int, start: int, end: int) -> int:
    """The last of these places at which the pattern matches, or the one before them."""
    place = end - 1
    while place >= start and not match(t, pattern, place):
        place -= 1
    return place


@inlined
def is_capital(t: Stretch, place: int) -> bool:
    return bool(t.chars[place].plain != t.chars[place].lower)


@subroutine
def digits_in(t: Stretch, span: int) -> float:
    """The number that its digits make, whatever stands between them."""
    number, (start, end) = 0.0, ends(span)
    for place in range(start, end):
        if t.chars[place].number >= 0:
            number = 10 * number + t.chars[place].number
    return number


@subroutine
def extended(t: Stretch, key: int, span: int, in_lower_case: bool) -> int:
    start, end = ends(span)
    for place in range(start, end):
        key = mix(key, t.chars[place].lower if in_lower_case else t.chars[place].plain)
    return key


@inlined
def word_with(t: Stretch, key: int) -> Record:
    return t.tables.words[find(t.tables, key) + 1]


@subroutine
def word_in(t: Stretch, span: int) -> Record:
    """The facts of the word or phrase, in lower case."""
    return word_with(t, extended(t, SEED, span, True))
