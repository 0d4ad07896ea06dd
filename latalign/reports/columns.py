"""Plain-text columns that stay straight with wide characters and cannot act on a terminal."""

import sys
from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

from latalign.files.output import printable

WIDTH = 80
GAP = "  "

_NARROWEST = 8


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def width_of(text: str) -> int:
    return cell_len(one_line(text))


def squeeze(widths: Sequence[int], room: int) -> list[int]:
    """Narrow the widest columns until all fit."""
    fitted = [max(1, min(width, room)) for width in widths]
    while sum(fitted) > room and max(fitted) > _NARROWEST:
        fitted[fitted.index(max(fitted))] -= 1
    return fitted


def wrap(text: str, width: int) -> list[str]:
    """Break between words, and inside a word only if it is longer than a line."""
    return row([text], [width], "<")


def row(cells: Sequence[str], widths: Sequence[int], justify: str) -> list[str]:
    """The lines of one table row. `justify` has "<" or ">" for each cell."""
    columns = list(zip(map(one_line, cells), widths, justify, strict=True))
    # Most rows need no wrapping, and rich takes a millisecond over each.
    if all(cell_len(text) <= width for text, width, _ in columns):
        padded = (f"{t:{side}{width + len(t) - cell_len(t)}}" for t, width, side in columns)
        return [GAP.join(padded).rstrip()]
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, len(GAP), 0, 0))
    for _, width, side in columns:
        grid.add_column(width=width, justify="right" if side == ">" else "left", overflow="fold")
    grid.add_row(*(Text(text) for text, _, _ in columns))
    lines = Console(width=sys.maxsize, height=1).render_lines(grid, pad=False)
    return ["".join(piece.text for piece in line).rstrip() for line in lines]


def table(
    rows: Sequence[Sequence[str]], justify: str, width: int = WIDTH, notes: Sequence[list[str]] = ()
) -> str:
    """A header row, a rule and the other rows, each with its `notes` under it."""
    natural = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    widths = squeeze(natural, width - len(GAP) * (len(natural) - 1))
    ruled, lines = [rows[0], ["-" * each for each in widths], *rows[1:]], []
    for cells, below in zip_longest(ruled, [[], [], *notes], fillvalue=()):
        lines += row(cells, widths, justify)
        lines += (f"    {line}" for note in below if note for line in wrap(note, width - 4))
    return "\n".join(lines)
