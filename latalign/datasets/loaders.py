"""Readers of the public data sets' own file formats, one row at a time."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from latalign.pairs.fields import RecordText
from latalign.pairs.references import Reference

_FIELD = re.compile(r"(?:^|\s)COL (\S+) VAL(?=\s|$)")


class Row(NamedTuple):
    line: int
    a: str
    b: str
    label: str
    query: int | None = None
    """For ranking, where the first text does not identify the query."""


class FormatError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


@dataclass(frozen=True)
class DelimitedLoader:
    """Reads delimited text. Columns are given by their names in a header, or by position."""

    a: str | int
    b: str | int
    label: str | int
    delimiter: str = "\t"
    quoted: bool = False
    unlabelled: str | None = None
    """The label of rows that the data set itself leaves out."""
    question: str | None = None
    """Makes `a` the reference answer to this."""

    def __call__(self, lines: Iterable[str]) -> Iterator[Row]:
        records = _records(lines, self.delimiter, self.quoted)
        wanted = (self.a, self.b, self.label)
        header = next(records, (1, []))[1] if isinstance(self.a, str) else []
        columns = [_column(header, name) if isinstance(name, str) else name for name in wanted]
        columns += [_column(header, self.question)] if self.question else []
        for line, fields in records:
            a, b, label, *question = _pick(line, fields, columns)
            a = Reference([a], *question) if question else a
            if label.strip() != self.unlabelled:
                yield Row(line, a, b, label)


def read_records(lines: Iterable[str]) -> Iterator[Row]:
    """Two records and a label. A record is "COL name VAL value" for each field, as Ditto has it."""
    fields: tuple[str, ...] = ()
    for line, cells in _records(lines, "\t", quoted=False):
        *sides, label = _pick(line, cells, range(3))
        parts = [_FIELD.split(side)[1:] for side in sides]
        fields = fields or tuple(parts[0][::2])
        if not fields or any(tuple(part[::2]) != fields for part in parts):
            raise FormatError(line, "a record lacks the file's fields, as COL name VAL value")
        a, b = (RecordText(fields, [value.strip() for value in part[1::2]]) for part in parts)
        yield Row(line, a, b, label)


def read_snli(lines: Iterable[str]) -> Iterator[Row]:
    """The gold label is "-" where the annotators did not agree; by custom those are left out."""
    for line, text in enumerate(lines, start=1):
        if text.strip():
            fields = _parse_json(text, line)
            a, b, label = _strings(line, fields, ("sentence1", "sentence2", "gold_label"))
            if label != "-":
                yield Row(line, a, b, label)


def read_ubuntu(lines: Iterable[str]) -> Iterator[Row]:
    """Ubuntu Dialogue v2, in its training layout or with nine distractors a row."""
    records = _records(lines, ",", quoted=True)
    header = next(records, (1, []))[1]
    if "Label" in header:
        columns = [_column(header, name) for name in ("Context", "Utterance", "Label")]
        yield from _ubuntu_training((line, _pick(line, row, columns)) for line, row in records)
        return
    names = ("Context", "Ground Truth Utterance", *(f"Distractor_{i}" for i in range(9)))
    columns = [_column(header, name) for name in names]
    for line, fields in records:
        context, reply, *distractors = _pick(line, fields, columns)
        yield Row(line, context, reply, "1", query=line)
        yield from (Row(line, context, other, "0", query=line) for other in distractors)


def _ubuntu_training(records: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    """Gives each true reply a rival to be ranked against.

    The file has one reply a context: the true one, or one drawn at random from the corpus. A random
    reply is as false for any other context, so each is moved to a context that has its true reply.
    """
    answered: list[tuple[int, str]] = []
    false_replies: list[tuple[int, str]] = []
    for line, (context, reply, label) in records:
        if label in ("1", "1.0"):
            answered.append((line, context))
            yield Row(line, context, reply, "1", query=line)
        elif label in ("0", "0.0"):
            false_replies.append((line, reply))
        else:
            raise FormatError(line, f"the label must be 0 or 1, not {label!r}")
    if false_replies and not answered:
        raise FormatError(false_replies[0][0], "no row of the file has the label 1")
    for index, (line, reply) in enumerate(false_replies):
        query, context = answered[index % len(answered)]
        yield Row(line, context, reply, "0", query=query)


def read_mtref(lines: Iterable[str]) -> Iterator[Row]:
    for line, fields in _records(lines, "\t", quoted=False):
        yield _linked_row(line, *_pick(line, fields, (1, 3, 7, 8)))


def read_edinburgh(lines: Iterable[str]) -> Iterator[Row]:
    text = "".join(lines)
    records = _parse_json(text, 1)
    if not isinstance(records, list):
        raise FormatError(1, "expected a JSON list of records")
    starts = [n for n, line in enumerate(text.split("\n"), start=1) if line.strip() == "{"]
    for index, record in enumerate(records):
        line = starts[index] if len(starts) == len(records) else 1
        names = ("source", "target", "sureAlign", "possibleAlign")
        yield _linked_row(line, *_strings(line, record, names))


def _linked_row(line: int, a: str, b: str, sure: str, possible: str) -> Row:
    return Row(line, a, b, f"{sure} {possible.replace('-', '?')}")


def _records(lines: Iterable[str], delimiter: str, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    """The fields of each record that is not blank, and the line on which it starts."""
    reader = csv.reader(
        lines, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    )
    line = 1
    try:
        for fields in reader:
            if any(fields):
                yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(line, str(error)) from None


def _column(header: list[str], name: str) -> int:
    if name not in header:
        raise FormatError(1, f"the header has no column {name!r}")
    return header.index(name)


def _pick(line: int, fields: list[str], columns: Iterable[int]) -> list[str]:
    try:
        return [fields[column] for column in columns]
    except IndexError:
        raise FormatError(line, f"too few columns ({len(fields)})") from None


def _parse_json(text: str, first_line: int) -> object:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        raise FormatError(first_line + error.lineno - 1, f"not JSON: {error.msg}") from None


def _strings(line: int, record: object, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        value = record.get(name) if isinstance(record, dict) else None
        if not isinstance(value, str):
            raise FormatError(line, f"the record has no text under {name!r}")
        yield value
