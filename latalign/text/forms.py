"""A word's normal form: what is left when case, accents' encoding and contraction are gone."""

import re
import unicodedata
from collections.abc import Iterable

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


def token_forms(written: Iterable[str]) -> list[str]:
    """As `token_form`, but quicker over the plain words that most are."""
    return [w.lower() if w.isascii() and w.isalnum() else token_form(w) for w in written]
