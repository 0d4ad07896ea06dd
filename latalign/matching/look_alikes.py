"""Tells two versions of a product, such as "CLI-8R" and "CLI-8G", from one written two ways."""

import re
from typing import NamedTuple, cast

from latalign.pairs.fields import RecordText

_MARK_INSIDE_A_WORD = re.compile(r"(?<=\w)[-/.](?=\w)")
_WITH_A_DIGIT = re.compile(r"\b(?=\w*\d)\w+")
_LETTER = re.compile(r"[^\W\d]")
_DIGITS = re.compile(r"\d+")
_SHORTEST_CODE = 5


class _Own(NamedTuple):
    """What a record has that another lacks."""

    code: bool
    number_in_title: bool


def are_look_alikes(a: str, b: str) -> bool:
    """Whether each record has a code that the other lacks, or each has such a number in its title.

    Fields without letters do not count, since one thing may well have two prices.
    """
    first, second = (
        [_MARK_INSIDE_A_WORD.sub("", value.casefold()) for value in values if _LETTER.search(value)]
        for values in (cast(RecordText, a).values, cast(RecordText, b).values)
    )
    ours, theirs = _own(first, " ".join(second)), _own(second, " ".join(first))
    return (ours.code and theirs.code) or (ours.number_in_title and theirs.number_in_title)


def _own(values: list[str], other: str) -> _Own:
    run_together, numbers = re.sub(r"\W", "", other), set(_DIGITS.findall(other))

    def is_lacked(word: str) -> bool:
        if len(word) >= _SHORTEST_CODE:
            return word not in run_together
        return not set(_DIGITS.findall(word)) <= numbers

    lacked = [list(filter(is_lacked, _WITH_A_DIGIT.findall(value))) for value in values]
    code = any(len(word) >= _SHORTEST_CODE for words in lacked for word in words)
    return _Own(code, any(lacked[:1]))
