"""Writes tables into the manual, each between a pair of comments that name it."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from latalign.metrics.statistics import mean_interval

DOCS = Path(__file__).parents[1] / "docs"

_PERCENTAGES = ("accuracy", "f1", "precision", "recall", "aer", "ece")


def figure(metric: str, mean: float, interval: float = math.nan) -> str:
    scale, digits = (100, 1) if metric in _PERCENTAGES else (1, 3)
    numbers = (f"{scale * value:.{digits}f}" for value in (mean, interval) if math.isfinite(value))
    shown = " ± ".join(numbers)
    return shown if scale == 100 else re.sub(r"\b0\.", ".", shown)


def mean_figure(metric: str, runs: Sequence[float]) -> str:
    return figure(metric, *mean_interval(runs))


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    rule = ["---", *["--:"] * (len(header) - 1)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
    print(table, flush=True)
    mark = f"<!-- {name} -->\n"
    (page,) = (page for page in DOCS.rglob("*.md") if mark in page.read_text(encoding="utf-8"))
    before, start, rest = page.read_text(encoding="utf-8").partition(mark)
    after = rest[rest.index("<!-- end -->") :]
    page.write_text(before + start + table + after, encoding="utf-8")
