"""A row of the checker's training data."""

from typing import NamedTuple

from latalign.pairs.judgements import Marks


class Judgement(NamedTuple):
    source: str
    text: str
    supported: bool
    marks: Marks = None
