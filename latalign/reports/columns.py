"""Plain-text columns that stay straight with wide characters and cannot act on a terminal."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from latalign.files.output import printable

WIDTH = 80
GAP = "  "

_NARROWEST = 8


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def width_of(cell: object) -> int:
    return cell_len(one_line(str(cell)))


def squeeze(widths: Sequence[int], room: int) -> list[int]:
    """Narrow the widest columns until all fit."""
    fitted = [max(1, min(width, room)) for width in widths]
    while sum(fitted) > room and max(fitted) > _NARROWEST:
        fitted[fitted.index(max(fitted))] -= 1
    return fitted


def wrap(text: str, width: int = WIDTH, start: str = "", indent: str | None = None) -> list[str]:
    """Break between words, and inside a word only if it is longer than a line.

    The first line has `start` before it, and the others `indent`, or as many spaces.
    """
    indent = " " * len(start) if indent is None else indent
    lines, room, text = [""], width - max(len(start), len(indent)), one_line(text)
    used = -1
    for word in text.split(" ") if cell_len(text) > room else [text]:
        for part in chop_cells(word, room) if cell_len(word) > room else [word]:
            if used > 0 and used + 1 + cell_len(part) > room:
                lines.append("")
                used = -1
            lines[-1] += f" {part}" if used > 0 else part
            used += 1 + cell_len(part)
    return [(indent if k else start) + line for k, line in enumerate(lines)]


def row(cells: Sequence[object], widths: Sequence[int], justify: str) -> list[str]:
    """The lines of one table row. `justify` has "<" or ">" for each cell."""
    wrapped = (wrap(str(cell), width) for cell, width in zip(cells, widths, strict=True))
    return [
        GAP.join(
            f"{text:{side}{max(0, width + len(text) - cell_len(text))}}"
            for text, width, side in zip(line, widths, justify, strict=True)
        ).rstrip()
        for line in zip_longest(*wrapped, fillvalue="")
    ]


def table(
    rows: Sequence[Sequence[object]],
    justify: str,
    width: int = WIDTH,
    notes: Sequence[list[str]] = (),
) -> str:
    """A header row, a rule and the other rows, each with its `notes` under it."""
    natural = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    widths = squeeze(natural, width - len(GAP) * (len(natural) - 1))
    ruled, lines = [rows[0], ["-" * each for each in widths], *rows[1:]], []
    for cells, below in zip_longest(ruled, [[], [], *notes], fillvalue=()):
        lines += row(cells, widths, justify)
        lines += (line for note in below if note for line in wrap(note, width, "    "))
    return "\n".join(lines)
