"""The frames of pandas, polars and pyarrow, known by their attributes so that none is imported."""

from collections.abc import Sequence
from typing import Any

from latalign.errors import InputError, warn
from latalign.files.profile import Column
from latalign.pairs.field_columns import listed, twins
from latalign.pairs.layout import index_of_name
from latalign.pairs.origin import Origin
from latalign.pairs.sides import Sides
from latalign.pairs.text_columns import Choice, as_in_training, by_name, sides_of, trained_question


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
    asked = index_of_name(header, question) if question else trained_question(header, trained)
    if question and asked is None:
        raise InputError(f"the frame has no column {question!r}; it has {listed(header)}")
    free = [column for column in columns if column.index != asked]
    if choice := as_in_training(free, trained):
        return sides_of(header, free, choice, trained, asked)
    if len(free) == 2:
        return sides_of(header, free, _by_position(free, trained, symmetric), trained, asked)
    if choice := by_name(free, trained, "the frame"):
        sides = sides_of(header, free, choice, trained, asked)
        spoken_for = {*sides.used, *(column.index for twin in twins(free) for column in twin[:2])}
        rest = [c.name for c in free if c.index not in spoken_for and not c.is_identifier]
        # Beside two plain texts, another column may be the labels, passed by mistake.
        if not rest or sides.fields or sides.graded or len(sides.a) > 1:
            if rest:
                warn(f"the columns {listed(rest)} of the frame are not used")
            return sides
    raise InputError(
        f"the pairs must have exactly two columns, not {len(free)}, unless they are twins such as "
        "left_name and right_name, or a question, a reference and an answer; "
        + (_trained_on(trained) or "select the two texts, as in frame[['a', 'b']]")
    )


def _by_position(columns: Sequence[Column], trained: Origin | None, symmetric: bool) -> Choice:
    """In their order, unless one has the name that the other side had in training."""
    first, second = columns
    sides = (trained and trained.columns) or ((), ())
    (first_is_a, second_is_a), (first_is_b, second_is_b) = known = [
        [index_of_name(side, column.name) is not None for column in columns] for side in sides
    ]
    if (first_is_b or second_is_a) and not (first_is_a or second_is_b):
        first, second = second, first
    if all((*sides, first.name, second.name)) and not (symmetric or any(known[0] + known[1])):
        taken = f"{first.name!r} and {second.name!r} are taken as those, in that order"
        warn(f"{_trained_on(trained)}; {taken}")
    return Choice([first.index], [second.index])


def _trained_on(trained: Origin | None) -> str | None:
    if not (trained and trained.columns):
        return None
    a, b = map(" + ".join, trained.columns)
    return f"the model was trained on the columns {a!r} and {b!r}"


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
