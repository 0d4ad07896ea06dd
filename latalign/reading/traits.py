"""What close reading is told about a word, worked out when it is first met."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, kernel
from latalign.embeddings import english as e
from latalign.hashing import Strings, pack, span_key, string_keys
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.reading import units as u
from latalign.reading.signatures import polynomial
from latalign.reading.terms import load_terms
from latalign.text.characters import is_unspaced
from latalign.text.forms import Spellings

_STROKED = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"⁄": "/"}
)
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_INITIALS = re.compile(r"(?:[a-z]\.)+[a-z]")
_CLOCK = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?")
_TRIPLE = re.compile(r"(\d{1,4})([/.])(\d\d?)\2(\d{1,4})")
_FRACTION = re.compile(r"(\d{1,3})/([1-9]\d{0,3})")
_GROUPED = re.compile(r"\d{1,3}(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,}|\d\d?(,\d\d)+,\d{3}")
_LONGEST_ACRONYM = 3
_I, _N, _G = map(ord, "ing")
_PARTS_OF_SPEECH = np.array([0, r.NOUN, r.VERB, 0, r.MODIFIER])


class _Words(NamedTuple):
    spellings: Strings
    """The plain ones."""
    uses: Array
    """What their characters alone make them."""
    capitals: Array
    grammar: Array
    facts: Array
    pieces: Array


def describe_closely(tokens: Spellings, words: Array) -> Array:
    """The piece of each word. `words` gain their lemmas, scales and further flags."""
    terms, forms, odd = load_terms(), tokens.forms, tokens.odd
    as_written = terms.rows[string_keys(tokens.written)]
    rows = np.where(as_written, as_written, terms.rows[words["key"]])
    pieces, spellings, uses = terms.pieces.take(rows), list(forms), np.full(len(forms), p.WORD)
    flags, values = words["flags"][odd].tolist(), words["value"][odd].tolist()
    for k, own_flags, value in zip(odd, flags, values, strict=True):
        plain = spellings[k] = _plain_spelling(forms[k])
        dressed = p.DRESSED * (plain != forms[k])
        uses[k] = dressed | _read_characters(forms[k], plain, own_flags, value, pieces[k])
    described = _Words(
        pack(spellings), uses, tokens.capitals, terms.grammar.take(rows), words, pieces
    )
    _describe(described, e.load_english())
    return pieces


@kernel
def _describe(words: _Words, english: e.English) -> None:
    chars, bounds = words.spellings
    for k in range(len(words.facts)):
        word, piece, grammar = words.facts[k], words.pieces[k], words.grammar[k]
        spelling, key = chars[bounds[k] : bounds[k + 1]], span_key(chars, bounds[k], bounds[k + 1])
        word.lemma, known = e.look_up(english, key)
        word.partner_signs = english.partner_signs[word.lemma]
        word.scales, word.levels = grammar.scales, grammar.levels
        word.flags |= grammar.flags
        piece.plain = e.american(english, key if words.uses[k] & p.ALPHANUMERIC else word.key)
        piece.importance = word.importance
        piece.uses |= words.uses[k] | p.CAPITALS * words.capitals[k]
        _spell(piece, spelling)
        _add_uses(piece, word.flags, known, words.uses[k] & ~p.DRESSED == p.WORD)
        if not word.flags & r.FUNCTION:
            _classify_content(word, piece, known)


@inlined
def _spell(piece: Record, spelling: Array) -> None:
    piece.letters, piece.shift = polynomial(spelling)
    piece.length, kept = len(spelling), len(spelling) < p.LONGEST_SPELLING
    for char in spelling:
        kept &= char < 128
    for k in range(len(spelling) * kept):
        piece.spelling[k] = spelling[k]


@inlined
def _add_uses(piece: Record, flags: int, known: int, is_word: bool) -> None:
    piece.uses |= (
        p.STOP * (flags & r.STOP != 0)
        | p.NEGATES * (flags & r.NEGATION != 0)
        | p.CAPITAL * (flags & r.CAPITALISED != 0)
        | p.REAL * (known & e.REAL != 0)
        | p.INFINITIVE * (known & e.INFINITIVE != 0)
        | p.LETTER * (is_word & (piece.length == 1) & (piece.spelling[0] != 0))
        | p.LONG * (is_word & (piece.length > 2))
    )


@inlined
def _classify_content(word: Record, piece: Record, known: int) -> None:
    if 4 < piece.length < p.LONGEST_SPELLING:
        i, n, g = piece.spelling[piece.length - 3 : piece.length]
        piece.uses |= p.GERUND * ((i == _I) & (n == _N) & (g == _G))
    acronym = piece.uses & p.CAPITALS != 0 and 1 < piece.length <= _LONGEST_ACRONYM
    if word.flags & r.CAPITALISED and (acronym or not known & e.ORDINARY):
        word.flags |= r.PROPER
    if not word.flags & (r.NOUN | r.VERB | r.MODIFIER):
        word.flags |= _PARTS_OF_SPEECH[known & (e.NOUN | e.VERB | e.MODIFIER)]


def _plain_spelling(form: str) -> str:
    """Without accents, and without the marks that codes and initials may or may not have."""
    if form in ("-", "_", "/", ".", "#", "°"):
        return ""
    if not form.isascii():
        form = _ACCENTS.sub("", unicodedata.normalize("NFD", form.translate(_STROKED)))
    if form[:1] == "v" and form[1:].isdecimal():
        return form[1:]
    return form.replace(".", "") if _INITIALS.fullmatch(form) else form


def _read_characters(form: str, plain: str, flags: int, value: float, piece: Record) -> int:
    """The uses of a token that is more than plain letters. Its number goes into `piece`."""
    if flags & r.PUNCTUATION:
        return 0
    if not any(map(str.isdecimal, plain)):
        return p.WORD | p.UNSPACED * any(map(is_unspaced, plain[:1]))
    if value == value:
        piece["number"] = value
        return p.DIGITS | p.NUMERAL | p.WHOLE * plain.isdecimal()
    if clock := _CLOCK.fullmatch(plain):
        piece["number"] = int(clock[1]) * 60 + int(clock[2]) + int(clock[3] or 0) / 60
        return p.DIGITS | p.CLOCK
    # With dots and no year it is a version.
    if (parts := _TRIPLE.fullmatch(plain)) and (parts[2] == "/" or len(plain) > 7):
        first, year = int(parts[1]), int(parts[4])
        if parts[2] == "/" or max(first, year) > 1000:
            piece["number"], piece["value"], piece["other"] = first, int(parts[3]), year
            return p.DIGITS | p.TRIPLE
    if parts := _FRACTION.fullmatch(plain):
        above, below = int(parts[1]), int(parts[2])
        if below < 1900 or above > 12:
            piece["number"] = above / below
            return p.DIGITS | p.NUMERAL | p.FRACTION
        piece["dimension"], piece["value"] = u.DATE, below * 10_000 + above * 100
    elif _GROUPED.fullmatch(plain) and len(plain) < 20:
        decimal = plain.replace(".", "").replace(",", "." if "." in plain else "")
        piece["number"] = float(decimal)
        return p.DIGITS | p.NUMERAL
    elif len(form) == 3 and form[0] == "t" and form[1:].isdecimal():
        piece["number"] = int(form[1:])
        return p.DIGITS | p.ISO_HOUR
    return p.DIGITS
