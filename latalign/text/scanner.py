"""The compiled rules that find where tokens start and end."""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine
from latalign.hashing import SEED, Strings, mix, span_key
from latalign.text.characters import APOSTROPHE, DIGIT, INVISIBLE, LETTER, MARK, SPACE, SYMBOL

SPAN = np.dtype([("start", np.int32), ("end", np.int32), ("key_end", np.int32)])
"""Offsets in the text. The word before "n't" is known by text[start:key_end], which runs on to
the apostrophe, since the "wo" of "won't" is not the word "wo"."""


def _spelled(letters: str) -> int:
    return int.from_bytes(letters.encode(), "big")


_N, _T, _CANNOT, _HTTP, _HTTPS, _WWW = map(_spelled, ("n", "t", "cannot", "http", "https", "www"))
_S, _D, _M, _RE, _VE, _LL = map(_spelled, ("s", "d", "m", "re", "ve", "ll"))
_DOT, _COMMA, _COLON, _SLASH, _HYPHEN, _MINUS, _JOINER = map(ord, ".,:/-−\u200d")


class Text(NamedTuple):
    chars: Array
    classes: Array


@inlined
def _char(text: Text, position: int) -> int:
    return text.chars[position] if 0 <= position < len(text.chars) else 32


@inlined
def _class(text: Text, position: int) -> int:
    return text.classes[_char(text, position)]  # type: ignore[no-any-return]


@inlined
def _run_end(text: Text, position: int) -> int:
    """The end of a run of letters, digits and the marks on them."""
    while LETTER <= _class(text, position) <= MARK:
        position += 1
    return position


@subroutine
def _spelling(text: Text, start: int, end: int) -> int:
    """A few ASCII letters in lower case as one number, or 0 for anything else."""
    spelled = 0
    for position in range(start, end):
        if text.chars[position] > 127 or end - start > 7:
            return 0
        spelled = spelled << 8 | text.chars[position] | 32
    return spelled


@subroutine
def _is_clitic(text: Text, apostrophe: int) -> bool:
    letters = _spelling(text, apostrophe + 1, _run_end(text, apostrophe + 1))
    return letters == _S or letters == _D or letters == _M or _is_verb_clitic(letters)


@inlined
def _is_verb_clitic(letters: int) -> bool:
    return letters == _RE or letters == _VE or letters == _LL


@subroutine
def _url_end(text: Text, position: int) -> int:
    end = position
    while _class(text, position) > INVISIBLE and _char(text, position) < 0x2000:
        position += 1
        if _class(text, position - 1) <= MARK or _char(text, position - 1) == _SLASH:
            end = position
    return end


@subroutine
def _number_end(text: Text, position: int) -> int:
    while True:
        position += 1
        char = _char(text, position)
        joins = char == _DOT or char == _COMMA or char == _COLON or char == _SLASH
        if _class(text, position + joins) != DIGIT:
            return position


@subroutine
def _word_end(text: Text, start: int) -> tuple[int, int]:
    """The end of the word, and of what it is known by."""
    end = _run_end(text, start)
    while _class(text, end) == APOSTROPHE and _class(text, end + 1) == LETTER:
        tail_end = _run_end(text, end + 1)
        if _spelling(text, end - 1, end) == _N and _spelling(text, end + 1, tail_end) == _T:
            return (end - 1, end + 1) if end - 1 > start else (tail_end, tail_end)
        if _is_clitic(text, end):
            return end, end
        end = tail_end
    if end - start == 6 and _spelling(text, start, end) == _CANNOT:
        end = start + 3
    elif _char(text, end) == _COLON or _char(text, end) == _DOT:
        letters = _spelling(text, start, end)
        is_scheme = (letters == _HTTP or letters == _HTTPS) and _char(text, end + 1) == _SLASH
        if is_scheme or letters == _WWW:
            end = _url_end(text, end)
        elif end - start == 1:
            while _char(text, end) == _DOT and _is_initial(text, end + 1):
                end += 2
    return end, end


@inlined
def _is_initial(text: Text, position: int) -> bool:
    return _class(text, position) == LETTER and _run_end(text, position) == position + 1


@subroutine
def _other_end(text: Text, start: int) -> int:
    """The end of a signed number, a clitic, repeated punctuation, or a symbol with its marks."""
    char = _char(text, start)
    is_sign = char == _HYPHEN or char == _MINUS or char == _DOT
    if is_sign and _class(text, start - 1) == SPACE and _class(text, start + 1) == DIGIT:
        return _number_end(text, start + 1)
    if _class(text, start) == APOSTROPHE and _is_clitic(text, start):
        return _run_end(text, start + 1)
    end = start + 1
    while (
        _class(text, end) == MARK
        or (char < 128 and _char(text, end) == char)
        or (_char(text, end - 1) == _JOINER and _class(text, end) == SYMBOL)
    ):
        end += 1
    return end


@inlined
def _token_end(text: Text, start: int, pretokenized: bool) -> tuple[int, int]:
    """The end of the token at `start`, which is `start` if none begins there."""
    end, kind = start, _class(text, start)
    if pretokenized:
        while _class(text, end) != SPACE:
            end += 1
    elif kind == LETTER:
        return _word_end(text, start)
    elif kind == DIGIT:
        end = _number_end(text, start)
    elif kind > MARK:
        end = _other_end(text, start)
    return end, end


class Scan(NamedTuple):
    """The tokens of text k are those from first[k] up to first[k + 1]."""

    first: Array
    spans: Array
    keys: Array

    def joined(self, first: Array, covers: Array | None) -> "Scan":
        """Tokens that each run from one of these to another: `covers` is (token, 2)."""
        if covers is None:
            return self
        heads, lasts = covers.T
        spans = self.spans.take(lasts)
        spans["start"] = self.spans["start"][heads]
        return Scan(first, spans, self.keys[heads])


@kernel
def scan_into(texts: Strings, classes: Array, pretokenized: bool, limit: int, out: Scan) -> None:
    """Find at most `limit` tokens in each text."""
    count = 0
    for k in range(len(texts.bounds) - 1):
        text = Text(texts.chars[texts.bounds[k] : texts.bounds[k + 1]], classes)
        out.first[k] = count
        start = 0
        while start < len(text.chars) and count - out.first[k] < limit:
            # Most tokens are letters before a space, and are found and keyed in one pass.
            end, key = start, SEED
            while _class(text, end) == LETTER:
                end, key = end + 1, mix(key, text.chars[end])
            key_end = end
            if _class(text, end) != SPACE or (end - start == 6) & (_char(text, end - 1) | 32 == _T):
                end, key_end = _token_end(text, start, pretokenized)
                key = span_key(text.chars, start, key_end)
            if end > start:
                span = out.spans[count]
                span.start, span.end, span.key_end = start, end, key_end
                out.keys[count], count = key, count + 1
            start = end + ((end == start) | (_class(text, end) == SPACE))
    out.first[len(texts.bounds) - 1] = count
