"""Plain-text columns that stay straight with wide characters and cannot act on a terminal."""

from collections.abc import Sequence

from rich.cells import cell_len, chop_cells

from latalign.output import printable

WIDTH = 80
GAP = "  "

_NARROWEST = 8


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def width_of(text: str) -> int:
    return cell_len(one_line(text))


def wrap(text: str, width: int) -> list[str]:
    """Break between words, and inside a word only if it is longer than a line."""
    lines = [""]
    for word in one_line(text).split():
        if lines[-1] and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines += chop_cells(word, width)
    return lines[1:] or [""]


def squeeze(widths: Sequence[int], room: int) -> list[int]:
    """Narrow the widest columns until all fit."""
    fitted = [max(1, min(width, room)) for width in widths]
    while sum(fitted) > room and max(fitted) > _NARROWEST:
        fitted[fitted.index(max(fitted))] -= 1
    return fitted


def row(cells: Sequence[str], widths: Sequence[int], justify: str) -> list[str]:
    """The lines of one table row. `justify` has "<" or ">" for each cell."""
    wrapped = [wrap(cell, width) for cell, width in zip(cells, widths, strict=True)]
    lines = []
    for number in range(max(map(len, wrapped))):
        parts = []
        for pieces, width, side in zip(wrapped, widths, justify, strict=True):
            piece = pieces[number] if number < len(pieces) else ""
            padding = " " * (width - cell_len(piece))
            parts.append(padding + piece if side == ">" else piece + padding)
        lines.append(GAP.join(parts).rstrip())
    return lines


def table(rows: Sequence[Sequence[str]], justify: str, width: int = WIDTH) -> str:
    """A header row, a rule and the other rows."""
    natural = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    widths = squeeze(natural, width - len(GAP) * (len(natural) - 1))
    lines = [*row(rows[0], widths, justify), GAP.join("-" * each for each in widths)]
    for cells in rows[1:]:
        lines += row(cells, widths, justify)
    return "\n".join(lines)
