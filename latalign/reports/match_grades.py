"""How matching did against known partners, in words and as a table."""

from latalign.matching.gold import Grades
from latalign.reports import columns
from latalign.reports.metrics import figure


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
