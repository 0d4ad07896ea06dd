"""The outcome of `bench`, and the forms it can be saved in."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from latalign import __version__
from latalign.errors import InputError
from latalign.evaluation.bench.results import Result, Section
from latalign.files.output import write_text
from latalign.files.writing import strict_json, write_table
from latalign.reports import comparison_text
from latalign.storage import PathLike, check_writable

if TYPE_CHECKING:
    import pandas as pd

_PLOTS = (".png", ".svg", ".pdf")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
_ENDINGS = (".md", ".txt", ".json", *_TABLES, *_PLOTS)


class FailedRun(NamedTuple):
    task: str
    method: str
    limit: int | None
    seed: int
    message: str


@dataclass(frozen=True, repr=False)
class Comparison:
    """Prints as tables, and shows as tables in a notebook."""

    sections: tuple[Section, ...]
    failures: tuple[FailedRun, ...] = ()
    reused: int = 0
    """How many of the runs came from the store."""

    @property
    def results(self) -> list[Result]:
        """One for each task, method and limit."""
        return [result for section in self.sections for result in section.results]

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, width: int | None = None) -> str:
        """Columns that do not fit in `width` go on in a table below."""
        return "\n\n".join(comparison_text.plain(section, width) for section in self.sections)

    def to_markdown(self) -> str:
        return "\n\n".join(map(comparison_text.markdown, self.sections)) + "\n"

    _repr_markdown_ = to_markdown

    def to_dict(self) -> dict[str, Any]:
        """What `latalign bench --json` prints, the figures of every run included."""
        tasks = {
            problem.name: {
                "kind": problem.kind,
                "training_pairs": problem.training_pairs,
                "test_pairs": len(problem.test),
                "cross_validated": problem.cross_validated,
                "caveat": problem.caveat,
                "published": [found._asdict() for found in problem.published],
            }
            for problem in (section.problem for section in self.sections)
        }
        return {
            "latalign": __version__,
            "results": [asdict(result) for result in self.results],
            "tasks": tasks,
            "failures": [failure._asdict() for failure in self.failures],
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for each task, method and limit."""
        import pandas as pd

        return pd.DataFrame(self._records())

    def save(self, path: PathLike) -> None:
        """Write Markdown, text, JSON, a table or a plot, as the name's ending says."""
        ending = check_destination(path)
        if ending in _TABLES:
            records = self._records()
            columns = list(dict.fromkeys(name for record in records for name in record))
            write_table(path, columns, (list(map(record.get, columns)) for record in records))
        elif ending in _PLOTS:
            from latalign.reports.plots import plot_comparison

            plot_comparison(self.sections, path)
        elif ending == ".json":
            write_text(path, [strict_json(self.to_dict()), "\n"])
        else:
            write_text(path, [self.to_markdown() if ending == ".md" else f"{self!r}\n"])

    def _records(self) -> list[dict[str, Any]]:
        # Only NaN differs from itself; an empty cell says "unknown" better.
        return [{k: v if v == v else None for k, v in _cells(result)} for result in self.results]


def check_destination(path: PathLike) -> str:
    """Refuse a path that `Comparison.save` would refuse, and return its ending."""
    ending = Path(path).suffix.lower()
    if ending not in _ENDINGS:
        raise InputError(f"cannot write {path}: end its name with one of {', '.join(_ENDINGS)}")
    check_writable(path)
    return ending


def _cells(result: Result) -> Iterator[tuple[str, Any]]:
    yield from ((name, getattr(result, name)) for name in ("task", "method", "limit", "metric"))
    yield "runs", len(result.runs)
    yield from _figures("test", result.test, result.test_interval)
    yield from _figures("dev", result.dev, result.dev_interval)
    for name in (
        *("against", "difference", "difference_interval", "p_value"),
        *("dev_test_correlation", "train_seconds", "pairs_per_second"),
    ):
        yield name, getattr(result, name)
    yield from ((f"published_{name}", value) for name, value in result.published.items())


def _figures(
    part: str, means: Mapping[str, float], intervals: Mapping[str, float]
) -> Iterator[tuple[str, float]]:
    for name, mean in means.items():
        if "[" not in name:
            yield f"{part}_{name}", mean
            if name not in ("queries", "all_queries"):
                yield f"{part}_{name}_interval", intervals[name]
