"""What close reading is told about a word, worked out when it is first met."""

import re
import unicodedata

import numpy as np

from latalign.arrays import Array, Record
from latalign.embeddings import english as e
from latalign.hashing import pack, string_keys
from latalign.reading import pieces as p
from latalign.reading import records as r
from latalign.reading import units as u
from latalign.reading.signatures import sign_spellings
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
_PARTS_OF_SPEECH = np.array([0, r.NOUN, r.VERB, 0, r.MODIFIER])


def describe_closely(tokens: Spellings, words: Array) -> Array:
    """The piece of each word. `words` gain their lemmas, scales and further flags."""
    terms, forms, odd = load_terms(), tokens.forms, np.array(tokens.odd, np.int64)
    as_written = terms.rows[string_keys(tokens.written)]
    rows = np.where(as_written, as_written, terms.rows[words["key"]])
    pieces, grammar = terms.pieces.take(rows), terms.grammar.take(rows)
    spellings, uses = list(forms), np.full(len(forms), p.WORD)
    changed, odd_forms = words.take(odd), [forms[k] for k in tokens.odd]
    plain = list(map(_plain_spelling, odd_forms))
    facts = changed["flags"].tolist(), changed["value"].tolist(), (pieces[k] for k in tokens.odd)
    uses[odd] = list(map(_read_characters, odd_forms, plain, *facts))
    pieces["uses"][odd] |= p.DRESSED * np.fromiter(map(str.__ne__, plain, odd_forms), bool)
    sign_spellings(pack(plain), changed)
    for k, spelling in zip(tokens.odd, plain, strict=True):
        spellings[k] = spelling if spelling.isascii() else ""
    keys = words["key"].copy()
    keys[odd] = changed["key"]
    for name in ("letters", "shift"):
        pieces[name] = words[name]
        pieces[name][odd] = changed[name]
    lengths = np.diff(tokens.packed_forms.bounds)
    lengths[odd] = list(map(len, plain))
    pieces["length"] = lengths
    lemmas, known = e.load_english().look_up(e.short_keys(keys))
    keys[odd] = np.where(uses[odd] & p.ALPHANUMERIC, keys[odd], words["key"][odd])
    pieces["plain"] = e.load_english().american_spelling(e.short_keys(keys))
    letters = np.array(spellings, f"S{p.LONGEST_SPELLING}")
    pieces["spelling"] = letters.view(np.uint8).reshape(-1, p.LONGEST_SPELLING)
    pieces["spelling"][lengths >= p.LONGEST_SPELLING] = 0
    pieces["importance"] = words["importance"]

    flags = words["flags"] | grammar["flags"]
    content = flags & r.FUNCTION == 0
    capital, is_word = flags & r.CAPITALISED != 0, uses == p.WORD
    pieces["uses"] |= (
        uses
        | p.STOP * (flags & r.STOP != 0)
        | p.NEGATES * (flags & r.NEGATION != 0)
        | p.CAPITAL * capital
        | p.CAPITALS * tokens.capitals
        | p.REAL * (known & e.REAL != 0)
        | p.INFINITIVE * (known & e.INFINITIVE != 0)
        | p.GERUND * (content & (lengths > 4) & np.strings.endswith(letters, b"ing"))
        | p.LETTER * (is_word & (lengths == 1) & (pieces["spelling"][:, 0] != 0))
        | p.LONG * (is_word & (lengths > 2))
    )
    acronym = (pieces["uses"] & p.CAPITALS != 0) & (lengths > 1) & (lengths <= _LONGEST_ACRONYM)
    flags |= r.PROPER * (capital & content & (acronym | (known & e.ORDINARY == 0)))
    unclassed = content & (flags & (r.NOUN | r.VERB | r.MODIFIER) == 0)
    words["flags"] = flags | unclassed * _PARTS_OF_SPEECH[known & (e.NOUN | e.VERB | e.MODIFIER)]
    words["lemma"], words["scales"], words["levels"] = lemmas, grammar["scales"], grammar["levels"]
    return pieces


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
