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

    written: Strings
    forms: list[str]
    packed_forms: Strings
    odd: list[int]
    """Which are more than the letters from a to z, in either case."""
    capitalised: Array
    capitals: Array
    """Whether all its letters are, but for a plural's s."""


def spellings_of(written: Sequence[str]) -> Spellings:
    chars, bounds = packed = pack(written)
    starts, lengths = bounds[:-1], np.diff(bounds)
    upper, lower = ((chars >= ord(a)) & (chars <= ord(z)) for a, z in ("AZ", "az"))
    uppers, lowers = (np.add.reduceat(case, starts, dtype=np.int32) for case in (upper, lower))
    capitalised = upper[starts]
    capitals = capitalised & (lowers == (chars[bounds[1:] - 1] == ord("s")))
    odd = np.flatnonzero(uppers + lowers < lengths).tolist()
    forms = list(map(str.lower, written))
    for k in odd:
        forms[k] = token_form(written[k])
    capitalised[odd] = [written[k][0].isupper() for k in odd]
    capitals[odd] = [written[k].removesuffix("s").isupper() for k in odd]
    return Spellings(packed, forms, pack(forms), odd, capitalised, capitals)
