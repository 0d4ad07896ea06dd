"""Which of the first rows, if any, names the columns."""

import re
import statistics
from collections.abc import Collection, Sequence
from itertools import combinations

from latalign.files import names
from latalign.files.cells import Cell, Row, is_empty, number_of, text_of

MAX_TITLE_ROWS = 30
_NO_VALUE = frozenset(("-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "inf"))


def find_header(
    rows: Sequence[Row], expected: Collection[str] = (), certain: bool = False
) -> int | None:
    """The header's index among rows that are not blank.

    `expected` holds column names that the user gave; `certain` says that there is a header.
    """
    filled = [sum(not is_empty(cell) for cell in row) for row in rows]
    usual = statistics.mode(filled[::-1])
    starts = range(min(len(rows), MAX_TITLE_ROWS + 1))
    below_titles = [
        k
        for k in starts
        if max(filled[:k], default=0) < filled[k]
        or (k < 4 and not _holds_data(rows[k - 1], rows[k + 1 :]))
    ]
    familiar = {k: familiar_names(rows[k], expected) for k in below_titles}
    # Where the data reads like names too ("question 1", "answer 1"), more of them prove nothing.
    most = 2 if _read_like_names(rows[1:]) else max(familiar.values())
    best = max(familiar, key=lambda k: min(familiar[k], most))
    enough = 2 if best or usual > 1 else 1
    if familiar[best] >= enough and not _holds_data(rows[best], rows[best + 1 :]):
        return best
    full_rows = [
        next((k for k in starts if filled[k] >= least), 0) for least in (usual // 2 + 1, usual)
    ]
    for k in full_rows:
        if _stands_out(rows[k], rows[k + 1 :], expected):
            return k
    return full_rows[0] if certain else None


def might_be_header(rows: Sequence[Row]) -> bool:
    """Whether the first row is single words above sentences, which may or may not be names."""
    first = [text_of(cell).strip() for cell in rows[0]]
    if len(rows) < 3 or len(set(first)) < max(len(first), 2):
        return False
    sentences = sum(any(len(text_of(cell).split()) > 2 for cell in row) for row in rows[1:])
    return sentences > len(rows) / 2 and all(cell.isalpha() and len(cell) < 20 for cell in first)


def familiar_names(row: Row, expected: Collection[str] = ()) -> int:
    """How many different cells are usual column names."""
    given = {name.strip().casefold() for name in expected if not name.strip().isdigit()}
    cells = {cell.strip() for cell in row if isinstance(cell, str)}
    return sum(cell.casefold() in given or names.is_familiar(cell) for cell in cells)


def _holds_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a cell is of a kind with those under it: one of their numbers, or of their labels."""
    others = [other for other in below if other != row]
    if sum(_is_id_like(cell, _column(others, index)) for index, cell in enumerate(row)) > 1:
        return True
    if not _read_like_names(others) and (familiar_names(row) > 2 or _has_twins(row)):
        return False
    for index, cell in enumerate(row):
        column = _column(others, index)
        if is_empty(cell) or not column:
            continue
        if number_of(cell) is not None and _are_numbers(column):
            return True
        if column.count(text_of(cell).strip()) > len(column) / 10:
            return True
    return False


def _is_id_like(cell: Cell, column: Sequence[str]) -> bool:
    """Whether it differs only in its digits from the cells under it, as "A1" does from "A27"."""
    own, *others = (re.sub(r"\d+", "0", text) for text in (text_of(cell).strip(), *column))
    return "0" in own and number_of(cell) is None and others.count(own) > len(others) / 2


def _read_like_names(rows: Sequence[Row]) -> bool:
    return sum(familiar_names(row) > 1 for row in rows[:5]) > len(rows[:5]) / 2


def _has_twins(row: Row) -> bool:
    one_word = [cell for cell in row[:50] if isinstance(cell, str) and len(cell.split()) == 1]
    return any(names.twin_stem(a, b) for a, b in combinations(one_word, 2))


def _stands_out(row: Row, below: Sequence[Row], expected: Collection[str]) -> bool:
    """Whether a row of unfamiliar names is unlike the rows under it."""
    cells = [text_of(cell).strip() for cell in row]
    written = [cell for cell in cells if cell]
    if len(written) > 1 and written == [str(n) for n in range(len(written))]:
        return True  # The default names of a data frame.
    if _holds_data(row, below) or any(number_of(cell) is not None for cell in written):
        return False
    columns = [(cell, _column(below, index)) for index, cell in enumerate(cells) if cell]
    sentences = sum(cell.endswith((".", "!", "。")) and " " in cell for cell in written)
    if sentences < 2 and any(
        _are_numbers(column) and cell.casefold() not in _NO_VALUE and _names_numbers(cell, written)
        for cell, column in columns
    ):
        return True
    if not all(map(names.could_be_name, written)) or len(set(written)) < len(written):
        return False
    if familiar_names(row, expected) or _has_twins(row):
        return True
    return any(_are_labels(column) for _, column in columns) or all(
        _marks_a_name(cell) and not any(map(_marks_a_name, column)) for cell, column in columns
    )


def _names_numbers(cell: str, row: Sequence[str]) -> bool:
    """A word over numbers is a name, or else a first row's mistyped label beside its texts."""
    return names.is_familiar(cell) or sum(map(names.could_be_name, row)) > len(row) / 2


def _marks_a_name(text: str) -> bool:
    return "_" in text and " " not in text


def _column(rows: Sequence[Row], index: int) -> list[str]:
    cells: list[Cell] = [row[index] for row in rows if index < len(row)]
    return [text_of(cell).strip() for cell in cells if not is_empty(cell)]


def _are_numbers(column: Sequence[str]) -> bool:
    return sum(number_of(cell) is not None for cell in column) > 0.8 * len(column)


def _are_labels(column: Sequence[str]) -> bool:
    return 1 < len(set(column)) <= len(column) / 4 and all(map(names.could_be_name, column))
