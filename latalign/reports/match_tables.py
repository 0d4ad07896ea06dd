"""What `match` says beside its results: what it learned, what changed, and how it did."""

from itertools import islice

from latalign.files.output import printable
from latalign.matching.gold import Grades
from latalign.matching.previous import Previous
from latalign.matching.records.model import FieldModel
from latalign.matching.records.table import learned_columns
from latalign.models.protocol import Model
from latalign.reports import columns
from latalign.reports.metrics import figure

ABOUT_COLUMNS = (
    "What each column says, in bits: +1 doubles the odds of a match, and -1 halves them."
)

_CHANGES_NAMED = 10


def column_rows(model: Model) -> list[list[str]]:
    """The header, and a row for each thing that is compared."""
    assert isinstance(model, FieldModel)
    rows = [
        [column, kind, f"{agrees:.0%}", f"{same:+.1f}", f"{different:+.1f}", other]
        for column, kind, agrees, same, different, other in learned_columns(model)
    ]
    return [["column", "read as", "matches agree", "same", "different", "counts once with"], *rows]


def describe_columns(model: Model) -> str:
    rows = [list(map(printable, row)) for row in column_rows(model)]
    return f"{ABOUT_COLUMNS}\n{columns.table(rows, '<<>>><')}"


def describe_changes(previous: Previous) -> list[str]:
    """The first few; the column `previous_group` has them all."""
    merged = (f"{_listed(old)} merged into {new}" for new, old in previous.merged.items())
    split = (f"{old} split into {_listed(new)}" for old, new in previous.split.items())
    found = (list(islice(changes, _CHANGES_NAMED + 1)) for changes in (merged, split))
    return [
        f"groups: {'; '.join(own[:_CHANGES_NAMED])}" + "; …" * (len(own) > _CHANGES_NAMED)
        for own in found
        if own
    ]


def _listed(groups: list[int]) -> str:
    return ", ".join(map(str, groups[:-1])) + f" and {groups[-1]}"


def headline(grades: Grades) -> str:
    top_1 = "" if grades.top_1 is None else f"top-1: {figure(grades.top_1)}; "
    return f"{top_1}known pairs: {grades.known:,}; lost by the retriever: {grades.lost:,}"


def grade_rows(grades: Grades) -> list[list[str]]:
    """The header, and a row for each threshold."""
    rows = [
        [f"{threshold:.4g}", *map(figure, (precision, recall, f1)), f"{pairs:,}"]
        for threshold, precision, recall, f1, pairs in grades.points
    ]
    return [["threshold", "precision", "recall", "F1", "pairs"], *rows]


def describe_grades(grades: Grades) -> str:
    return f"{headline(grades)}\n{columns.table(grade_rows(grades), '<>>>>')}"
