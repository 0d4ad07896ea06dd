"""What each code point is to the tokeniser. Classes are worked out when first met."""

import unicodedata

import numpy as np

from latalign.arrays import Array

_UNKNOWN, SPACE, INVISIBLE, LETTER, DIGIT, MARK, UNSPACED, APOSTROPHE, SYMBOL = range(9)

APOSTROPHES = "'’‘ʼ＇´"

_UNSPACED_SCRIPTS = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9D),
    (0x20000, 0x3FFFF),
)
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_HALF_WIDTH_VOICING = (0xFF9E, 0xFF9F)
_ZERO_WIDTH_SPACE = 0x200B


def is_unspaced(char: str) -> bool:
    """Whether it is of a script that is written without spaces between words."""
    code = ord(char)
    return code >= _UNSPACED_SCRIPTS[0][0] and any(a <= code <= z for a, z in _UNSPACED_SCRIPTS)


def _classify(code: int) -> int:
    char = chr(code)
    category = unicodedata.category(char)
    if char.isspace():
        return SPACE
    if char in APOSTROPHES:
        return APOSTROPHE
    if category == "Cc" or code == _ZERO_WIDTH_SPACE:
        return INVISIBLE
    if category[0] == "M" or category == "Cf" or code in _SKIN_TONES or code in _HALF_WIDTH_VOICING:
        return MARK
    if category == "Nd":
        return DIGIT
    if category[0] not in "LN":
        return SYMBOL
    return UNSPACED if is_unspaced(char) else LETTER


_CLASSES = np.zeros(0x110000, np.uint8)
_CLASSES[:128] = [_classify(code) for code in range(128)]

CODES_MET: list[int] = []
"""Those beyond ASCII in all the texts that have been scanned."""


def class_table(chars: Array) -> Array:
    """The class of every code point, filled in at least for `chars`."""
    rare = chars[chars > 127]
    for code in set(rare[_CLASSES[rare] == _UNKNOWN].tolist()) if len(rare) else ():
        CODES_MET.append(code)
        _CLASSES[code] = _classify(code)
    return _CLASSES
