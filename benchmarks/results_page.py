"""Writes tables into docs/results.md, each between a pair of comments that name it."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "results.md"

_PERCENTAGES = ("accuracy", "f1", "precision", "recall", "aer", "ece")


def figure(metric: str, mean: float, interval: float = math.nan) -> str:
    scale, digits = (100, 1) if metric in _PERCENTAGES else (1, 3)
    numbers = (f"{scale * value:.{digits}f}" for value in (mean, interval) if math.isfinite(value))
    shown = " ± ".join(numbers)
    return shown if scale == 100 else re.sub(r"\b0\.", ".", shown)


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    rule = ["---", *["--:"] * (len(header) - 1)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
    print(table, flush=True)
    before, start, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
    after = rest[rest.index("<!-- end -->") :]
    PAGE.write_text(before + start + table + after, encoding="utf-8")
