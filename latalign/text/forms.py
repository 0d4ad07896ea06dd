"""A word's normal form: what is left when case, accents' encoding and contraction are gone."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.hashing import Strings, pack
from latalign.text.characters import APOSTROPHES

MAX_TOKEN_CHARACTERS = 10_000
"""Normalising a run of combining marks takes quadratic time, and cannot be interrupted."""

_PLAIN = str.maketrans(
    # Half of an emoji, as a cut JSON string leaves it, cannot be encoded.
    dict.fromkeys(map(chr, range(0xD800, 0xE000)), "\ufffd")
    | dict.fromkeys(APOSTROPHES, "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑‒–—−", "-")
)
# Soft hyphens, direction marks, byte order marks and variation selectors change only the look.
_FORMATTING = re.compile("[\xad\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")

_CONTRACTIONS = {
    "n't": "not",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'m": "am",
    "can'": "can",
    "won'": "will",
    "shan'": "shall",
    "ain'": "is",
    "``": '"',
    "''": '"',
}

_UPPER, _LOWER, _PLURAL, _DIGIT, _POINT, _OTHER = (1 << bit for bit in range(6))
_KINDS = np.full(128, _OTHER, np.uint8)
for _kind, _first, _last in ((_UPPER, *b"AZ"), (_LOWER, *b"az"), (_DIGIT, *b"09")):
    _KINDS[_first : _last + 1] = _kind
_KINDS[[*b".,:/"]] = _POINT


def normalize(word: str) -> str:
    """The word in NFKC and case-folded, with plain quotes and hyphens."""
    if word.isascii():
        return word.lower()
    plain = _FORMATTING.sub("", word[:MAX_TOKEN_CHARACTERS]).translate(_PLAIN)
    folded = unicodedata.normalize("NFKC", plain).casefold()
    return unicodedata.normalize("NFKC", folded)


def token_form(written: str) -> str:
    """The form of a token, given the stretch of text that the scanner knows it by."""
    form = normalize(written)
    if "'" not in form and "`" not in form:
        return form
    return _CONTRACTIONS.get(form) or form.removesuffix("n'") or form


class Spellings(NamedTuple):
    """Of many tokens. Most are plain, and need no Python of their own."""

    forms: list[str]
    packed_forms: Strings
    odd: list[int]
    """Which are neither numerals nor the letters from a to z, in either case."""
    numerals: list[int]
    capitalised: Array
    capitals: Array
    """Whether all its letters are, but for a plural's s."""


def spellings_of(written: Sequence[str]) -> Spellings:
    chars, bounds = pack(written)
    kinds, lasts = _KINDS.take(chars, mode="clip"), bounds[1:] - 1
    initials = kinds[bounds[:-1]]
    kinds[lasts[chars[lasts] == ord("s")]] = _PLURAL
    seen, capitalised = np.bitwise_or.reduceat(kinds, bounds[:-1]), initials == _UPPER
    capitals = capitalised & (seen & _LOWER == 0)
    numeral = (initials == _DIGIT) & (seen | _POINT == _DIGIT | _POINT)
    odd = np.flatnonzero((seen >= _DIGIT) & ~numeral).tolist()
    forms = list(map(str.lower, written))
    for k in odd:
        forms[k] = token_form(written[k])
    capitalised[odd] = [written[k][0].isupper() for k in odd]
    capitals[odd] = [written[k].removesuffix("s").isupper() for k in odd]
    numerals = np.flatnonzero(numeral).tolist()
    return Spellings(forms, pack(forms), odd, numerals, capitalised, capitals)
