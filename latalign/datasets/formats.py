"""Readers of the public data sets' own formats. Each is given the files of one split."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import PurePosixPath
from typing import NamedTuple

from latalign.pairs.fields import RecordText
from latalign.pairs.judgements import SUPPORT, Marks
from latalign.pairs.references import Reference

_FIELD = re.compile(r"(?:^|\s)COL (\S+) VAL(?=\s|$)")
_UNSUPPORTED, _SUPPORTED = map(str, SUPPORT.classes)


class Split(NamedTuple):
    files: Sequence[str]
    lines: Callable[[str], Iterator[str]]
    """Opens one of the files."""
    columns: Sequence[str | int]
    """By name in a header, or by position."""
    training: bool
    """Some files hold both the training rows and the test rows."""


class Row(NamedTuple):
    a: str
    b: str
    label: str
    query: object = None
    """For ranking, where the first text does not identify the query."""
    genre: str | None = None
    marks: Marks = None


def _cells(split: Split, delimiter: str = "\t", quoted: bool = False) -> Iterator[list[str]]:
    """The wanted columns of each row that is not blank."""
    for file in split.files:
        reader = csv.reader(
            split.lines(file), delimiter=delimiter, quotechar='"' if quoted else None
        )
        rows = (row for row in reader if any(row))
        header = next(rows, []) if isinstance(split.columns[0], str) else []
        places = [header.index(c) if isinstance(c, str) else c for c in split.columns]
        yield from ([row[place] for place in places] for row in rows)


def _table(split: Split, delimiter: str = "\t", quoted: bool = False) -> Iterator[Row]:
    """Two texts and a label. A fourth column is the question that both texts answer."""
    for a, b, label, *question in _cells(split, delimiter, quoted):
        yield Row(Reference([a], *question) if question else a, b, label)


def _semeval(split: Split) -> Iterator[Row]:
    for file in split.files:
        genre = PurePosixPath(file).name.partition(".")[0]
        yield from (row._replace(genre=genre) for row in _table(split._replace(files=[file])))


def _ditto(split: Split) -> Iterator[Row]:
    """A record is "COL name VAL value" for each field."""
    for *sides, label in _cells(split):
        parts = (_FIELD.split(side)[1:] for side in sides)
        a, b = (RecordText(tuple(p[::2]), [value.strip() for value in p[1::2]]) for p in parts)
        yield Row(a, b, label)


def _snli(split: Split) -> Iterator[Row]:
    """The gold label is "-" where the annotators did not agree; by custom those are left out."""
    for record in map(json.loads, filter(str.strip, split.lines(*split.files))):
        if record["gold_label"] != "-":
            yield Row(record["sentence1"], record["sentence2"], record["gold_label"])


def _ubuntu(split: Split) -> Iterator[Row]:
    """Dev and test rows have nine distractors, but a training row has only one reply.

    That is the true one, or one drawn at random. Ranking needs rivals, and a random reply is as
    false for any other context, so each is moved to a context that has its true reply.
    """
    if not split.training:
        names = ("Context", "Ground Truth Utterance", *(f"Distractor_{k}" for k in range(9)))
        rows = _cells(split._replace(columns=names), ",", quoted=True)
        for query, (context, *replies) in enumerate(rows):
            yield from (Row(context, r, str(int(k == 0)), query) for k, r in enumerate(replies))
        return
    answered: list[Row] = []
    false_replies = []
    for row in _table(split._replace(columns=("Context", "Utterance", "Label")), ",", quoted=True):
        if float(row.label):
            answered.append(row._replace(query=len(answered)))
        else:
            false_replies.append(row.b)
    yield from answered
    for row, reply in zip(cycle(answered), false_replies):
        yield row._replace(b=reply, label="0")


def _linked(a: str, b: str, sure: str, possible: str) -> Row:
    return Row(a, b, f"{sure} {possible.replace('-', '?')}")


def _mtref(split: Split) -> Iterator[Row]:
    return (_linked(*cells) for cells in _cells(split))


def _edinburgh(split: Split) -> Iterator[Row]:
    for record in json.loads("".join(split.lines(*split.files))):
        yield _linked(*(record[key] for key in ("source", "target", "sureAlign", "possibleAlign")))


def _ragtruth(split: Split) -> Iterator[Row]:
    """Every other source is for training."""
    for file, genre in zip(split.files, ("summary", "qa", "data-to-text"), strict=True):
        for record in map(json.loads, islice(split.lines(file), int(not split.training), None, 2)):
            given = record["source"]
            source = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            for answer in record["responses"]:
                marks = tuple((span["start"], span["end"]) for span in answer["labels"])
                label = _UNSUPPORTED if marks else _SUPPORTED
                yield Row(source, answer["response"], label, genre=genre, marks=marks)


def _wice(split: Split) -> Iterator[Row]:
    for record in map(json.loads, split.lines(*split.files)):
        label = _SUPPORTED if record["label"] == "supported" else _UNSUPPORTED
        yield Row("\n\n".join(record["evidence"]), record["claim"], label)


def _summedits(split: Split) -> Iterator[Row]:
    for file in split.files:
        genre = PurePosixPath(file).stem.partition("_")[2]
        for record in json.loads("".join(split.lines(file))):
            if (record["split"] == "evaluation") == split.training:
                label = _SUPPORTED if record["label"] == 1 else _UNSUPPORTED
                yield Row(record["doc"], record["summary"], label, genre=genre)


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


FORMATS: dict[str, Callable[[Split], Iterator[Row]]] = {
    "tsv": _table,
    "quoted tsv": partial(_table, quoted=True),
    "csv": partial(_table, delimiter=",", quoted=True),
    "semeval": _semeval,
    "ditto": _ditto,
    "snli": _snli,
    "ubuntu": _ubuntu,
    "mtref": _mtref,
    "edinburgh": _edinburgh,
    "ragtruth": _ragtruth,
    "wice": _wice,
    "summedits": _summedits,
    "mctest": _mctest,
}
