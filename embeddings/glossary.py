"""A user's own table of synonyms and opposites."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from latalign.errors import InputError, warn
from latalign.files.input_file import word_lines
from latalign.storage import PathLike
from latalign.text.forms import MAX_TOKEN_CHARACTERS, normalize

WordPair = tuple[str, str]

_SYNONYM = re.compile(r"|=+|~|\+|syn|synonyms?|synonymous|same|similar|equal|equivalent|paraphrase")
_SEVERAL = re.compile(r"\s*(?:;|,(?!\d))\s*")
_OPPOSITE = re.compile(r"!=?|≠|<>|-|ant|opp|antonyms?|antonymous|opposites?|contrary|different")
_COLUMN_NAME = re.compile(
    r"(word|term|text|phrase|col|column)?[ _-]?[ab12]|words?|terms?|phrase|first|second"
    r"|source|target|from|to|other|synonyms?|paraphrases?|alias|variant|abbreviation|meaning"
    r"|equivalent|antonyms?|opposites?"
)
_RELATION_NAMES = frozenset({"relation", "relationship", "type", "kind", "label"})
_DELIMITERS = "\t;,|"
# Not every kind of white space: one published list pairs control characters as if they were words.
_SPACES = " \t\n\xa0\u2009\u202f\u3000"
_SAMPLE_LINES = 200
_LINES_IN_A_ROW = 1000


class Row(NamedTuple):
    place: str
    cells: list[str]


def read_glossary(path: PathLike) -> tuple[list[WordPair], list[WordPair]]:
    """The synonyms and the opposites in rows of `word, word[, synonym|opposite]`, as written."""
    synonyms: list[WordPair] = []
    opposites: list[WordPair] = []
    seen: dict[frozenset[str], tuple[bool, str]] = {}
    for place, (first, second, relation) in glossary_rows(Path(path).expanduser()):
        if not is_relation(relation):
            raise InputError(
                f"{path}, {place}: the third column says {relation[:40]!r}; "
                "write 'synonym' or 'opposite', and give each pair a row of its own"
            )
        opposite = is_opposite(relation)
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


def glossary_rows(path: Path) -> Iterator[Row]:
    """Each row as two words and a relation, which may be blank. Any header is left out."""
    header, rows = split_header(table_rows(path))
    default = header[1] if header and is_relation(header[1]) else ""
    has_notes = bool(header[2:]) and header[2] not in _RELATION_NAMES
    for place, cells in rows:
        first, second, relation = [*cells, "", ""][:3]
        if not first or not second:
            raise InputError(f"{path}, {place}: expected two words, each in a column of its own")
        if max(len(first), len(second)) > MAX_TOKEN_CHARACTERS:
            raise InputError(
                f"{path}, {place}: a term has over {MAX_TOKEN_CHARACTERS:,} characters"
            )
        if has_notes and not is_relation(relation):
            relation = ""
        yield Row(place, [first, second, relation or default])


def split_header(rows: Iterator[Row]) -> tuple[list[str], Iterator[Row]]:
    """The case-folded column names, if any, and the rows below them. A title is passed over."""
    top = list(islice(rows, 5))
    for number, (_, cells) in enumerate(top):
        names = [cell.casefold() for cell in cells]
        if sum(map(bool, names)) > 1:
            order = _column_order(names)
            if _is_header(header := _arranged(names, order)):
                below = chain(top[number + 1 :], rows)
                return header, (Row(place, _arranged(cells, order)) for place, cells in below)
            break
    return [], chain(top, rows)


def _column_order(names: list[str]) -> list[int]:
    """Two columns of words, then the relation's, then the rest. Unnamed columns come last."""
    order = sorted(range(len(names)), key=lambda column: not names[column])
    relations = [column for column in order if names[column] in _RELATION_NAMES][:1]
    others = [column for column in order if column not in relations]
    return others[:2] + relations + others[2:] if sum(map(bool, names)) > 2 else order


def _arranged(cells: list[str], order: list[int]) -> list[str]:
    return [cells[column] if column < len(cells) else "" for column in order] + cells[len(order) :]


def _is_header(names: list[str]) -> bool:
    """Words can be column names too: "source, target, opposite" is a pair."""
    if names[2:] and names[2] in _RELATION_NAMES:
        return any(map(_COLUMN_NAME.fullmatch, names[:2])) or names[2].startswith("relation")
    states_relation = any(name and is_relation(name) for name in names[2:3])
    return all(map(_COLUMN_NAME.fullmatch, names[:2])) and not states_relation


def table_rows(path: Path) -> Iterator[Row]:
    """The rows that are not blank or comments, with their cells stripped."""
    for place, cells in _structured_rows(path) if is_structured(path) else _text_rows(path):
        stripped = [cell.strip(_SPACES) for cell in cells]
        if any(stripped) and not stripped[0].startswith("# "):
            yield Row(place, stripped)


def is_structured(path: Path) -> bool:
    return not {".xlsx", ".xlsm", ".parquet", ".json", ".jsonl"}.isdisjoint(
        suffix.lower() for suffix in path.suffixes[-2:]
    )


def find_delimiter(path: Path) -> str | None:
    """The delimiter on most of the first lines, or None for words between spaces."""
    lines = (line for _, line in islice(word_lines(path), _SAMPLE_LINES))
    top = [line for line in lines if line.strip() and line[:2] != "# "]
    best = max(_DELIMITERS, key=lambda mark: sum(mark in line for line in top))
    return best if 2 * sum(best in line for line in top) >= max(len(top), 1) else None


def _structured_rows(path: Path) -> Iterator[Row]:
    from latalign.files.cells import text_of
    from latalign.files.reading import read_table

    table = read_table(path, header=False)
    # JSON objects and Parquet files name their columns whatever is asked.
    names = [name.casefold() for name in table.columns]
    if table.has_header and _is_header(_arranged(names, _column_order(names))):
        yield Row("header", table.columns)
    for number, row in table.records():
        yield Row(f"{table.unit} {number}", [text_of(cell) for cell in row])


def _text_rows(path: Path) -> Iterator[Row]:
    """Rows here may differ in length, which the general table reader takes for a fault."""
    delimiter = find_delimiter(path)
    # Excel may note the delimiter in a line such as "sep=;".
    lines = ((n, line) for n, line in word_lines(path) if line[:4] != "sep=" or len(line) != 6)
    if delimiter is None or delimiter == "\t":
        # A bare quotation mark is a word here, so only a matched pair is removed.
        for number, line in lines:
            yield Row(f"line {number}", [_unquoted(cell) for cell in line.split(delimiter)])
        return
    for number, line in lines:
        # The reader takes further lines only while a quotation mark is open.
        ahead = chain([line], (more for _, more in islice(lines, _LINES_IN_A_ROW)))
        try:
            cells = next(csv.reader(ahead, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: unmatched quotation mark ({error})") from None
        if any("\n" in cell and delimiter in cell for cell in cells[:2]):
            warn(f'{path}, line {number}: a term holds the lines below it; look for a stray "')
        yield Row(f"line {number}", cells)


def _unquoted(cell: str) -> str:
    cell = cell.strip(_SPACES)
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell
