"""Readers of the public data sets' own formats. Each is given the files of one split."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice, repeat
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from latalign.pairs.fields import RecordText
from latalign.pairs.judgements import SUPPORT, Marks
from latalign.pairs.labels import pharaoh
from latalign.pairs.references import Reference

_FIELD = re.compile(r"(?:^|\s)COL (\S+) VAL(?=\s|$)")
_UNSUPPORTED, _SUPPORTED = map(str, SUPPORT.classes)
_DIALECTS = {"tsv": ("\t", None), "quoted tsv": ("\t", '"'), "csv": (",", '"')}


class Split(NamedTuple):
    files: Sequence[str]
    lines: Callable[[str], Iterator[str]]
    """Opens one of the files."""
    format: str
    columns: Sequence[str | int]
    """By name, or by position in a file without a header."""
    training: bool
    """Some files hold both the training rows and the test rows."""

    def cells(self, *files: str) -> Iterator[list[Any]]:
        """The wanted columns of each row that is not blank, by default in all the files."""
        for lines in map(self.lines, files or self.files):
            rows: Iterator[Any]
            if self.format == "json":
                rows = iter(json.loads("".join(lines)))
            elif self.format == "jsonl":
                rows = map(json.loads, filter(str.strip, lines))
            else:
                delimiter, quote = _DIALECTS[self.format]
                rows = filter(any, csv.reader(lines, delimiter=delimiter, quotechar=quote))
                if isinstance(self.columns[0], str):
                    rows = map(dict, map(zip, repeat(next(rows, [])), rows))
            yield from ([row[column] for column in self.columns] for row in rows)


class Row(NamedTuple):
    a: str
    b: str
    label: str
    query: object = None
    """For ranking, where the first text does not identify the query."""
    genre: str | None = None
    marks: Marks = None


def _pairs(split: Split) -> Iterator[Row]:
    """Two texts and a label. A fourth column is the question that both texts answer."""
    for a, b, label, *question in split.cells():
        yield Row(Reference([a], *question) if question else a, b, label)


def _links(split: Split) -> Iterator[Row]:
    for a, b, sure, possible in split.cells():
        yield Row(a, b, f"{sure} {pharaoh(possible, '?')}")


def _semeval(split: Split) -> Iterator[Row]:
    for file in split.files:
        genre = PurePosixPath(file).name.partition(".")[0]
        yield from (Row(a, b, label, genre=genre) for a, b, label in split.cells(file))


def _ditto(split: Split) -> Iterator[Row]:
    """A record is "COL name VAL value" for each field."""
    for *sides, label in split.cells():
        parts = (_FIELD.split(side)[1:] for side in sides)
        a, b = (RecordText(tuple(p[::2]), [value.strip() for value in p[1::2]]) for p in parts)
        yield Row(a, b, label)


def _ubuntu(split: Split) -> Iterator[Row]:
    """Dev and test rows have nine distractors, but a training row has only one reply.

    That is the true one, or one drawn at random. Ranking needs rivals, and a random reply is as
    false for any other context, so each is moved to a context that has its true reply.
    """
    if not split.training:
        names = ("Context", "Ground Truth Utterance", *(f"Distractor_{k}" for k in range(9)))
        for query, (context, *replies) in enumerate(split._replace(columns=names).cells()):
            yield from (Row(context, r, str(int(k == 0)), query) for k, r in enumerate(replies))
        return
    rows = list(_pairs(split))
    true = (row for row in rows if float(row.label))
    yield from (answered := [row._replace(query=query) for query, row in enumerate(true)])
    for row, false in zip(cycle(answered), (row for row in rows if not float(row.label))):
        yield row._replace(b=false.b, label="0")


def _ragtruth(split: Split) -> Iterator[Row]:
    """Every other source is for training."""
    for file, genre in zip(split.files, ("summary", "qa", "data-to-text"), strict=True):
        for given, answers in islice(split.cells(file), int(not split.training), None, 2):
            source = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            for answer in answers:
                marks = tuple((span["start"], span["end"]) for span in answer["labels"])
                label = _UNSUPPORTED if marks else _SUPPORTED
                yield Row(source, answer["response"], label, genre=genre, marks=marks)


def _wice(split: Split) -> Iterator[Row]:
    for evidence, claim, label in split.cells():
        yield Row("\n\n".join(evidence), claim, label if label == _SUPPORTED else _UNSUPPORTED)


def _summedits(split: Split) -> Iterator[Row]:
    for file in split.files:
        genre = PurePosixPath(file).stem.partition("_")[2]
        for source, text, label, part in split.cells(file):
            if (part == "evaluation") == split.training:
                yield Row(source, text, _SUPPORTED if label == 1 else _UNSUPPORTED, genre=genre)


def _mctest(split: Split) -> Iterator[Row]:
    """Only training uses the questions that need several sentences of their story."""
    for story, (line, key) in enumerate(zip(*map(split.lines, split.files), strict=True)):
        _, _, source, *fields = line.rstrip("\r\n").split("\t")
        source = source.replace("\\newline", "\n").replace("\\tab", " ")
        for number, letter in enumerate(key.split()):
            question, *statements = fields[5 * number : 5 * number + 5]
            if split.training or question.startswith("one:"):
                for own, text in zip("ABCD", statements, strict=True):
                    yield Row(source, text.strip(), str(int(own == letter)), (story, number))


READERS = {
    reader.__name__.lstrip("_"): reader
    for reader in (_pairs, _links, _semeval, _ditto, _ubuntu, _ragtruth, _wice, _summedits, _mctest)
}
