"""One task's comparison as a table with notes, in plain text or Markdown."""

import math
import re
import sys
from collections.abc import Callable, Iterator

from latalign.evaluation.bench.results import Result, Section, figure_in
from latalign.evaluation.crossval import FOLDS
from latalign.metrics.figures import HEADLINE_METRICS
from latalign.reports import columns

_NOTE_WIDTH = 100
_MARKUP = re.compile(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])")


def plain(section: Section, width: int | None) -> str:
    tables = (
        columns.table(rows, "<" + ">" * (len(rows[0]) - 1), width=sys.maxsize)
        for rows in _folded(_table(section), width or sys.maxsize)
    )
    note_width = min(_NOTE_WIDTH, width or _NOTE_WIDTH)
    notes = (line for note in _notes(section) for line in columns.wrap(note, note_width))
    return "\n".join([columns.one_line(_title(section)), "\n\n".join(tables), *notes])


def markdown(section: Section) -> str:
    header, *rows = ([_escape(cell) for cell in row] for row in _table(section))
    rule = ["---", *["--:"] * (len(header) - 1)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n\n".join([f"### {_escape(_title(section))}", table, *map(_escape, _notes(section))])


def _folded(rows: list[list[str]], width: int) -> list[list[list[str]]]:
    """Tables that fit the width, each starting with the columns that name the row."""
    widths = [max(map(columns.width_of, column)) for column in zip(*rows, strict=True)]
    names = list(range(rows[0].index("runs")))
    parts = [[*names, len(names)]]
    for column in range(len(names) + 1, len(widths)):
        if sum(widths[c] + len(columns.GAP) for c in parts[-1]) + widths[column] > width:
            parts.append([*names])
        parts[-1].append(column)
    return [[[row[column] for column in part] for row in rows] for part in parts]


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", columns.one_line(text))


def _title(section: Section) -> str:
    name, size = section.problem.name, len(section.problem.test)
    if section.problem.cross_validated:
        return f"{name}: {FOLDS}-fold cross-validation on {size:,} pairs"
    return f"{name}: {size:,} test pairs"


def _table(section: Section) -> list[list[str]]:
    """The header and rows, less the columns that would be empty."""
    metric, results = section.metric, section.results
    limited = any(result.limit is not None for result in results)
    cells: dict[str, Callable[[Result], str]] = {
        "method": lambda r: r.method,
        "train pairs": lambda r: (
            f"{r.limit or section.problem.training_pairs:,}" if limited else ""
        ),
        "runs": lambda r: str(len(r.runs)),
        **{_heading(section, name): _test_cell(name) for name in _shown_metrics(section)},
        "published": lambda r: _published(r, metric),
        f"vs {results[0].against}": lambda r: _mean(r.difference, r.difference_interval, "+"),
        "p": lambda r: "<0.001" if r.p_value < 0.001 else _number(r.p_value, ".3f"),
        "dev": lambda r: _number(figure_in(r.dev, metric), ".4f"),
        "dev-test r": lambda r: _number(r.dev_test_correlation, ".2f"),
        "train s": lambda r: _number(r.train_seconds, ",.2f"),
        "pairs/s": lambda r: _number(r.pairs_per_second, ",.0f"),
    }
    filled = [[heading, *map(cell, results)] for heading, cell in cells.items()]
    return [list(row) for row in zip(*(c for c in filled if any(c[1:])), strict=True)]


def _shown_metrics(section: Section) -> list[str]:
    figures = section.results[0].test
    cited = (
        name for found in section.problem.published for name in found.figures if name in figures
    )
    recalls = (name for name in figures if name.startswith("recall_"))
    return list(
        dict.fromkeys([section.metric, *HEADLINE_METRICS[section.problem.kind], *recalls, *cited])
    )


def _heading(section: Section, metric: str) -> str:
    has_means = f"{metric}_genre_mean" in section.results[0].test
    return f"{metric} (pooled)" if has_means else metric


def _test_cell(metric: str) -> Callable[[Result], str]:
    return lambda result: _mean(result.test[metric], result.test_interval[metric])


def _published(result: Result, metric: str) -> str:
    if list(result.published) == [metric]:
        return f"{result.published[metric]:.3f}"
    return ", ".join(f"{name} {value:.3f}" for name, value in result.published.items())


def _mean(mean: float, interval: float, sign: str = "") -> str:
    return _number(mean, f"{sign}.4f") + ("" if math.isnan(interval) else f" ± {interval:.4f}")


def _number(value: float, form: str) -> str:
    return "" if math.isnan(value) else format(value, form)


def _notes(section: Section) -> Iterator[str]:
    first = section.results[0]
    if section.problem.caveat is not None:
        yield f"Note: {section.problem.caveat}."
    if section.problem.kind == "ranking":
        yield (
            f"Counted: the {first.test['queries']:,.0f} of {first.test['all_queries']:,.0f} "
            "queries that have both relevant and other candidates."
        )
    given = {
        result.method: ", ".join(f"{name}={value}" for name, value in result.settings.items())
        for result in section.results
        if any(f"{name}=" not in result.method for name in result.settings)
    }
    if given:
        yield f"Settings: {'; '.join(f'{name} with {text}' for name, text in given.items())}."
    sentences = []
    if any(len(result.runs) > 1 for result in section.results):
        sentences.append("Means over seeds ± their 95% interval.")
    if any(not math.isnan(result.difference) for result in section.results):
        unit = "queries" if section.problem.kind == "ranking" else "pairs"
        sentences.append(
            f"The difference in {section.metric} and its p are paired over the test {unit} "
            "and allow for the spread between seeds."
        )
        if section.seed_spread_unknown:
            sentences.append("One seed cannot show that spread, so p may be too low.")
    if sentences:
        yield " ".join(sentences)
    yield from _published_notes(section)


def _published_notes(section: Section) -> Iterator[str]:
    in_table = {result.method for result in section.results if result.published}
    sources = (found.source for found in section.problem.published if found.system in in_table)
    if cited := "; ".join(dict.fromkeys(filter(None, sources))):
        yield f"Published: {cited}."
    others: dict[str, list[str]] = {}
    for system, source, figures in section.problem.published:
        if system not in in_table:
            name = section.metric if section.metric in figures else next(iter(figures))
            label = f"{name} ({source})" if source else name
            others.setdefault(label, []).append(f"{system} {figures[name]:.3f}")
    if others:
        listed = (f"{label}: {', '.join(systems)}" for label, systems in others.items())
        yield f"Also published, {'; '.join(listed)}."
