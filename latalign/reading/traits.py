"""What close reading is told about a word, worked out when it is first met."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, kernel
from latalign.embeddings import english as e
from latalign.hashing import Strings, pack, span_key
from latalign.reading import layouts as r
from latalign.reading import pieces as p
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
_LONGEST_ACRONYM = 3
_OF_DIGITS = p.DIGITS | p.ANCHOR | p.INSIDE | p.OPENS | p.CLOSES
_I, _N, _G = map(ord, "ing")
_PARTS_OF_SPEECH = np.array([0, r.NOUN, r.VERB, 0, r.MODIFIER])


class _Words(NamedTuple):
    spellings: Strings
    """The plain ones."""
    uses: Array
    """What their characters alone make them."""
    capitals: Array
    terms: Array
    facts: Array
    pieces: Array


def describe_closely(tokens: Spellings, words: Array) -> Array:
    """The piece of each word. `words` gain their lemmas, scales and further flags."""
    terms, forms, odd = load_terms(), tokens.forms, tokens.odd
    facts, pieces = terms.facts.take(terms.rows[words["key"]]), np.zeros(len(forms), p.PIECE)
    spellings, uses = list(forms), np.full(len(forms), p.WORD)
    uses[tokens.numerals] = _OF_DIGITS
    for k, flags in zip(odd, words["flags"][odd].tolist(), strict=True):
        plain = spellings[k] = _plain_spelling(forms[k])
        uses[k] = p.DRESSED * (plain != forms[k]) | _uses_by_characters(plain, flags)
    described = _Words(pack(spellings), uses, tokens.capitals, facts, words, pieces)
    _describe(described, e.load_english())
    return pieces


@kernel
def _describe(words: _Words, english: e.English) -> None:
    chars, bounds = words.spellings
    for k in range(len(words.facts)):
        word, piece, term = words.facts[k], words.pieces[k], words.terms[k]
        spelling, key = chars[bounds[k] : bounds[k + 1]], span_key(chars, bounds[k], bounds[k + 1])
        word.lemma, known = e.look_up(english, key)
        if term.adjective:
            word.lemma = e.look_up(english, term.adjective)[0]
        word.partner_signs = english.partner_signs[word.lemma]
        word.scales, word.levels = term.scales, term.levels
        word.flags |= term.flags
        piece.plain = e.american(english, key if words.uses[k] & p.ALPHANUMERIC else word.key)
        piece.form, piece.importance = word.key, word.importance
        piece.uses = term.uses | words.uses[k] | p.CAPITALS * words.capitals[k]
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
        | p.VERB * (known & e.VERB != 0)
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


def _uses_by_characters(plain: str, flags: int) -> int:
    """Of a token that is more than plain letters."""
    if flags & r.PUNCTUATION:
        return p.INSIDE | p.OPENS | p.CLOSES
    if any(map(str.isdecimal, plain)):
        return _OF_DIGITS
    return p.WORD | p.UNSPACED * any(map(is_unspaced, plain[:1]))
