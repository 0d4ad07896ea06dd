"""Telling a text that is plainly not English, of which `check` knows too little to judge."""

import re

from latalign.english.foreign import FOREIGN_WORDS
from latalign.english.words import STOP_WORDS

NOT_ENGLISH = "the text is not in English, which is the only language that can be checked"

_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile("[^\0-\u024f]")
_LEAST_LETTERS, _LEAST_SMALL_WORDS, _LONG = 4, 2, 25


def is_foreign(text: str) -> bool:
    """Whether it is mostly in another script, or its small words are not those of English."""
    words = _WORD.findall(text)
    english, letters = sum(map(STOP_WORDS.__contains__, map(str.lower, words))), "".join(words)
    others = len(_NOT_LATIN.findall(letters))
    if others >= max(_LEAST_LETTERS, len(letters) - others) and english < _LEAST_SMALL_WORDS:
        return True
    foreign = sum((word if k else word.lower()) in FOREIGN_WORDS for k, word in enumerate(words))
    lower = [word for word in words if word.islower()]
    accented = len(lower) >= _LONG and sum(not word.isascii() for word in lower) > 2 * english
    # In "Calle de la Paz 4" the small words are part of a name.
    is_prose = foreign > _LEAST_SMALL_WORDS or any(word not in FOREIGN_WORDS for word in lower)
    return accented or (is_prose and foreign >= _LEAST_SMALL_WORDS and foreign > english)
