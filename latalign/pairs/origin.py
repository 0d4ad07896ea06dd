"""What a model remembers of its training data, so that later commands can use it and warn of it."""

import hashlib
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.pairs.dataset import Dataset, Pairs, TextColumns
from latalign.pairs.fields import Fields
from latalign.pairs.references import question_of
from latalign.pairs.splits import pair_keys

_MOST_DIGESTS = 10_000
"""Of more pairs a sample is kept, which still gives away any large overlap."""


class Origin(NamedTuple):
    columns: TextColumns | None = None
    digests: Array = np.zeros(0, np.int64)
    fields: Fields = ()
    """The names of the fields, if the pairs were of records."""
    question: str | None = None
    """If the pairs were graded answers, the column of their questions, or "" without one."""
    general: bool = False
    """Whether the model is meant for any pairs, so that a file's columns say what they are."""

    def including(self, data: Dataset) -> "Origin":
        own = described(data.pairs)
        digests = np.union1d(self.digests, _digests(data.pairs))[:_MOST_DIGESTS]
        return own._replace(columns=own.columns or self.columns, digests=digests)

    def caveat(self, pairs: Pairs, subject: str = "the model") -> str | None:
        """A warning, if any of these pairs were trained on."""
        count = int(np.isin(_digests(pairs), self.digests).sum()) if len(self.digests) else 0
        if not count:
            return None
        least = "at least " * (len(self.digests) == _MOST_DIGESTS)
        return (
            f"{subject} was trained on {least}{count:,} of these {len(pairs):,} pairs, "
            "which flatters the figures"
        )


def described(pairs: Pairs) -> Origin:
    """What further pairs must be like to go with these."""
    question = None
    if pairs.are_graded:
        question = pairs.question_column or "question" * any(map(question_of, pairs.a))
    return Origin(pairs.text_columns, fields=pairs.fields, question=question)


def _digests(pairs: Pairs) -> Array:
    keys = (ascii(key).encode() for key in pair_keys(pairs, symmetric=True))
    joined = b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
    return np.frombuffer(joined, "<i8")
