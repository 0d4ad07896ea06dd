"""A user's texts as numbered words, for training vectors."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.files.input_file import InputFile, word_lines
from latalign.files.reading import read_table
from latalign.progress import Progress, silent
from latalign.storage import PathLike
from latalign.text.tokenizer import tokenize

_TABLE_ENDINGS = frozenset({".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl"})
# Some corpora are one endless line. These stretches of it end between words where they can.
_PASSAGE = re.compile(r".{1,5000}(?:\s|\Z)|.{1,5000}", re.DOTALL)
_PASSAGES_AT_ONCE = 1000


class TrainingText(NamedTuple):
    words: list[str]
    """The vocabulary, commonest first."""
    ids: Array
    """Every token that is in the vocabulary, as its word's number."""
    starts: Array
    """Where each text begins in `ids`, and where the last one ends."""

    def sentences(self) -> Iterator[list[str]]:
        for start, end in pairwise(self.starts.tolist()):
            yield [self.words[number] for number in self.ids[start:end].tolist()]


def read_corpus(
    paths: Sequence[PathLike], min_count: int, max_words: int, progress: Progress = silent
) -> TrainingText:
    """Read files of one text a line, or the text cells of tables, with the aligner's tokeniser."""
    numbers: dict[str, int] = {}
    tokens, starts = array("i"), array("q", [0])
    passages = (part for path in paths for text in _texts(path) for part in _PASSAGE.findall(text))
    while batch := list(islice(passages, _PASSAGES_AT_ONCE)):
        for words in tokenize(batch):
            tokens.extend(numbers.setdefault(word.form, len(numbers)) for word in words)
            starts.append(len(tokens))
        progress("reading words", len(tokens), None)

    counts = np.bincount(np.asarray(tokens), minlength=len(numbers))
    kept = np.argsort(-counts, kind="stable")[: min(max_words, int((counts >= min_count).sum()))]
    ranks = np.full(len(numbers), -1, np.int32)
    ranks[kept] = np.arange(len(kept))
    ids = ranks[np.asarray(tokens)]
    kept_starts = np.asarray(starts) - np.searchsorted(np.flatnonzero(ids < 0), starts)
    if len(kept) < 2 or np.diff(kept_starts).max() < 2:
        raise InputError(
            f"{', '.join(map(str, paths))}: too little text to learn from, with {len(kept)} words "
            f"that occur {min_count} or more times. Give whole sentences, or lower --min-count"
        )
    forms = list(numbers)
    return TrainingText([forms[number] for number in kept], ids[ids >= 0], np.unique(kept_starts))


def _texts(path: PathLike) -> Iterator[str]:
    if str(path) == "-" or not _TABLE_ENDINGS.isdisjoint(Path(str(path).lower()).suffixes[-2:]):
        cells = (cell for row in read_table(path).rows() for cell in row)
        return (cell for cell in cells if isinstance(cell, str) and any(map(str.isalpha, cell)))
    return (line for _, line in word_lines(InputFile(path, remedy=""), endless_with=" "))
