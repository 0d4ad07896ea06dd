"""The frames of pandas, polars and pyarrow, known by their attributes so that none is imported."""

from collections.abc import Sequence
from typing import Any

from latalign.errors import InputError, warn
from latalign.files.profile import Column
from latalign.pairs.field_columns import listed, twins
from latalign.pairs.layout import index_of_name
from latalign.pairs.origin import Origin
from latalign.pairs.sides import Sides
from latalign.pairs.text_columns import Split, recognised, usual_question, with_roles


def column_names(frame: Any) -> list[Any] | None:
    """None if this is no frame."""
    if type(frame).__name__ == "LazyFrame":
        raise InputError("a lazy frame has no rows yet; pass frame.collect()")
    names = getattr(frame, "column_names", getattr(frame, "columns", None))
    return None if names is None else list(names)


def column_cells(frame: Any, index: int) -> list[Any]:
    if hasattr(frame, "column_names"):
        return list(frame.column(index).to_pylist())
    return list(getattr(frame, "iloc", frame)[:, index].to_list())


def chosen_columns(
    columns: Sequence[Column], trained: Origin | None, symmetric: bool, question: str | None
) -> Sides:
    """Those that the model was `trained` on, those whose names tell, or else the only two."""
    header = [column.name for column in columns]
    asked = usual_question(header, trained) if question is None else index_of_name(header, question)
    if question is not None and asked is None:
        raise InputError(f"the frame has no column {question!r}; it has {listed(header)}")
    free = [column for column in columns if column.index != asked]
    sides = with_roles(header, free, _split(free, trained, symmetric), trained, asked)
    by_name = trained and trained.columns and set(trained.columns[0]) <= set(header)
    twinned = {column.index for twin in twins(free) for column in twin[:2]}
    rest = [c.name for c in free if c.index not in {*sides.used, *twinned} and not c.is_identifier]
    if rest and not by_name:
        if not (sides.fields or sides.graded or len(sides.a) > 1):
            raise _not_two(len(free), "select the two texts, as in frame[['a', 'b']]")
        warn(f"the columns {listed(rest)} of the frame are not used")
    return sides


def _not_two(count: int, advice: str) -> InputError:
    return InputError(
        f"the pairs must have exactly two columns, not {count}, unless they are twins such as "
        f"left_name and right_name, or a question, a reference and an answer; {advice}"
    )


def _split(columns: Sequence[Column], trained: Origin | None, symmetric: bool) -> Split:
    given, expected = [column.name for column in columns], trained and trained.columns
    wanted = expected or ((), ())
    a, b = (
        [columns[k].index for name in side if (k := index_of_name(given, name)) is not None]
        for side in wanted
    )
    if expected and (len(a), len(b)) == tuple(map(len, expected)) and not set(a) & set(b):
        return a, b
    trained_on = "the model was trained on the columns {} and {}".format(
        *(repr(" + ".join(side)) for side in wanted)
    )
    if len(columns) != 2:
        if found := recognised(columns, trained, "the frame"):
            return found
        advice = trained_on if expected else "select the two texts, as in frame[['a', 'b']]"
        raise _not_two(len(columns), advice)
    first, second = (column.index for column in columns)
    # One familiar name settles both.
    if (a, b) in (([second], []), ([], [first])):
        first, second = second, first
    if expected and not (symmetric or a or b) and all(given):
        warn(f"{trained_on}; {given[0]!r} and {given[1]!r} are taken as those, in that order")
    return [first], [second]


def ordered_categories(column: Any) -> list[Any]:
    """From the lowest to the highest; none unless the column's type declares an order."""
    kind = getattr(column, "dtype", getattr(column, "type", None))
    if type(kind).__name__ == "Enum":
        return list(column.dtype.categories)
    if getattr(kind, "ordered", None) is not True:
        return []
    if hasattr(kind, "categories"):
        return list(column.dtype.categories)
    whole = column.combine_chunks() if hasattr(column, "chunks") else column
    return list(whole.dictionary.to_pylist())
