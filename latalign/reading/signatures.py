"""A word's spelling as a few numbers: its key, its trigrams, and its letters."""

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, kernel
from latalign.hashing import Strings, mix, span_key

BASE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def polynomial(letters: Array) -> tuple[np.uint64, np.uint64]:
    """Its value at `BASE`, and the factor that shifts another word's past it."""
    value, shift = np.uint64(0), np.uint64(1)
    for letter in letters:
        if letter != 0:
            value, shift = value * BASE + np.uint64(letter), shift * BASE
    return value, shift


@kernel
def sign_spellings(forms: Strings, words: Array) -> None:
    for k in range(len(words)):
        low = high = 0
        trigram = 0
        word = words[k]
        word.key = span_key(forms.chars, forms.bounds[k], forms.bounds[k + 1])
        word.letters, word.shift = polynomial(forms.chars[forms.bounds[k] : forms.bounds[k + 1]])
        for position in range(forms.bounds[k], forms.bounds[k + 1] + 1):
            letter = forms.chars[position] if position < forms.bounds[k + 1] else 0
            trigram = (trigram << 21 | letter) & 0x7FFFFFFFFFFFFFFF
            bit = mix(mix(trigram, 1), 1) & 127
            low |= (bit < 64) << (bit & 63)
            high |= (bit >= 64) << (bit & 63)
        word.trigrams_low, word.trigrams_high = low, high
