"""A user's own table of synonyms and opposites."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from latalign.errors import InputError
from latalign.files.cells import number_of, text_of
from latalign.files.delimited import ragged_records
from latalign.files.input_file import InputFile, word_lines
from latalign.files.reading import is_delimited, read_table
from latalign.storage import PathLike
from latalign.text.forms import MAX_TOKEN_CHARACTERS, normalize

WordPair = tuple[str, str]
Rows = Iterator[tuple[str, list[str]]]
"""Each row's place and its cells."""

_SYNONYM = re.compile(r"|=+|~|\+|syn|synonyms?|synonymous|same|similar|equal|equivalent|paraphrase")
_SEVERAL = re.compile(r"\s*(?:;|,(?!\d))\s*")
_OPPOSITE = re.compile(r"!=?|≠|<>|-|ant|opp|antonyms?|antonymous|opposites?|contrary|different")
_COLUMN_NAME = re.compile(
    r"(word|term|text|phrase|col|column)?[ _-]?[ab12]|words?|terms?|phrase|first|second"
    r"|source|target|from|to|other|synonyms?|paraphrases?|alias|variant|abbreviation|meaning"
    r"|equivalent|antonyms?|opposites?"
)
_QUALIFIED_NAME = re.compile(r"^(antonym|opposite|relation)(?:s|ships?)?(?![a-z]).*")
_RELATION_NAMES = frozenset({"relation", "relationship", "type", "kind", "label"})
_LIST_OF_OBJECTS = re.compile(rb"\[[\s\0]*\{")
_DELIMITERS = "\t;,|"
# Not every kind of white space: one published list pairs control characters as if they were words.
_SPACES = " \t\n\xa0\u2009\u202f\u3000"
_SAMPLE_LINES, _ROWS_DOWN_TO_HEADER = 200, 5


class WordTable(NamedTuple):
    header: list[str]
    """Plainly spelt, as "opposite" for "Opposite of". Empty if there is none."""
    rows: Rows
    """Their cells are stripped. Under a header, the two words come first and then any relation."""
    has_columns: bool
    """Or else each row is just some words between spaces."""


def read_glossary(path: PathLike) -> tuple[list[WordPair], list[WordPair]]:
    """The synonyms and the opposites in rows of `word, word[, synonym|opposite]`, as written."""
    synonyms: list[WordPair] = []
    opposites: list[WordPair] = []
    seen: dict[frozenset[str], tuple[bool, str]] = {}
    for place, first, second, opposite in _entries(Path(path).expanduser()):
        for term in filter(None, _SEVERAL.split(second)):
            pair = frozenset(map(normalize, (first, term)))
            was_opposite, earlier = seen.setdefault(pair, (opposite, place))
            if was_opposite != opposite:
                raise InputError(
                    f"{path}, {place}: {first!r} and {term!r} are listed as both synonyms and "
                    f"opposites (see {earlier}); delete one of the rows"
                )
            (opposites if opposite else synonyms).append((first, term))
    if not synonyms and not opposites:
        raise InputError(f"{path} holds no pairs of words")
    return synonyms, opposites


def is_opposite(relation: str) -> bool:
    return bool(_OPPOSITE.fullmatch(normalize(relation).rstrip(".")))


def is_relation(text: str) -> bool:
    return is_opposite(text) or bool(_SYNONYM.fullmatch(normalize(text).rstrip(".")))


def word_table(file: InputFile, exact: bool = False) -> WordTable:
    """The rows that are not blank, comments, a title or the header.

    If `exact`, the usual names alone make a header, with no word added as in "Opposite of".
    """
    delimiter = _delimiter(file) if (is_text := is_delimited(file)) else None
    written = _text_rows(file, delimiter) if is_text else _typed_rows(file, exact)
    stripped = ((place, [cell.strip(_SPACES) for cell in cells]) for place, cells in written)
    rows = (row for row in stripped if any(row[1]) and not row[1][0].startswith("# "))
    top = list(islice(rows, _ROWS_DOWN_TO_HEADER))
    wide = next((k for k, (_, cells) in enumerate(top) if sum(map(bool, cells)) > 1), None)
    if wide is None or not (order := _column_order(top[wide][1], exact)):
        return WordTable([], chain(top, rows), delimiter is not None or not is_text)
    arranged = ((place, _arranged(cells, order)) for place, cells in chain(top[wide:], rows))
    return WordTable(_names(next(arranged)[1], exact), arranged, True)


def _entries(path: Path) -> Iterator[tuple[str, str, str, bool]]:
    """Each row's place, its two cells of terms, and whether they are opposites."""
    header, rows, _ = word_table(InputFile(path, remedy=""))
    has_notes = bool(header[2:]) and header[2] not in _RELATION_NAMES
    for place, cells in rows:
        first, second, relation = [*cells, "", ""][:3]
        if not first or not second:
            raise InputError(f"{path}, {place}: expected two words, each in a column of its own")
        if max(len(first), len(second)) > MAX_TOKEN_CHARACTERS:
            raise InputError(
                f"{path}, {place}: a term has over {MAX_TOKEN_CHARACTERS:,} characters"
            )
        if not (is_relation(relation) or has_notes):
            raise InputError(
                f"{path}, {place}: the third column says {relation[:40]!r}; "
                "write 'synonym' or 'opposite', and give each pair a row of its own"
            )
        said = relation if relation and is_relation(relation) else "".join(header[1:2])
        yield place, first, second, is_opposite(said)


def _column_order(cells: list[str], exact: bool) -> list[int]:
    """If the cells are a header: two columns of words, the relation's, the rest, the unnamed."""
    names = _names(cells, exact)
    order = sorted(range(len(names)), key=lambda column: not names[column])
    relations = [k for k in order if names[k] in _RELATION_NAMES and sum(map(bool, names)) > 2]
    for column in relations[:1]:
        order.insert(2, order.pop(order.index(column)))
    first, second, third = [*_arranged(names, order), "", ""][:3]
    usual = [bool(_COLUMN_NAME.fullmatch(name)) for name in (first, second)]
    if relations:
        return order if any(usual) or third.startswith("relation") else []
    # Words can be column names too: "source, target, opposite" is a pair.
    is_pair = third and (is_relation(third) or (not exact and number_of(third) is not None))
    return order if all(usual) and not is_pair else []


def _names(cells: list[str], exact: bool) -> list[str]:
    return [
        name if exact else _QUALIFIED_NAME.sub(r"\1", name) for name in map(str.casefold, cells)
    ]


def _arranged(cells: list[str], order: list[int]) -> list[str]:
    return [cells[column] if column < len(cells) else "" for column in order] + cells[len(order) :]


def _delimiter(file: InputFile) -> str | None:
    """The one on most of the first lines, or None for words between spaces."""
    lines = (line for _, line in islice(word_lines(file), _SAMPLE_LINES))
    top = [line for line in lines if line.strip() and line[:2] != "# "]
    best = max(_DELIMITERS, key=lambda mark: sum(mark in line for line in top))
    return best if 2 * sum(best in line for line in top) >= max(len(top), 1) else None


def _text_rows(file: InputFile, delimiter: str | None) -> Rows:
    between_spaces = ((number, line.split()) for number, line in word_lines(file))
    records = between_spaces if delimiter is None else ragged_records(file, delimiter)
    if delimiter in (None, "\t"):
        # A bare quotation mark is a word here, so only a matched pair is removed.
        records = ((number, list(map(_unquoted, cells))) for number, cells in records)
    return ((f"line {number}", cells) for number, cells in records)


def _unquoted(cell: str) -> str:
    cell = cell.strip(_SPACES)
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _typed_rows(file: InputFile, exact: bool) -> Rows:
    table = read_table(file, header=False)
    # JSON objects and Parquet files name their columns whatever is asked.
    if table.has_header and _column_order(table.columns, exact):
        yield "header", table.columns
    elif table.has_header and table.unit == "item" and not _LIST_OF_OBJECTS.search(file.head):
        raise InputError(
            f"{file.name} is one JSON object, whose keys may be terms or the names of columns; "
            'write a list of pairs, as in [["sofa", "couch"], ["hot", "cold", "opposite"]]'
        )
    for number, row in table.records():
        yield f"{table.unit} {number}", list(map(text_of, row))
