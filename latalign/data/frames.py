"""The frames of pandas, polars and pyarrow, known by their attributes so that none is imported."""

from collections.abc import Sequence
from typing import Any

from latalign.data.dataset import TextColumns
from latalign.data.layout import index_of_name
from latalign.errors import InputError, warn


def column_names(frame: Any) -> list[Any] | None:
    """None if this is no frame."""
    names = getattr(frame, "column_names", getattr(frame, "columns", None))
    return None if names is None else list(names)


def chosen_columns(
    names: Sequence[Any], expected: TextColumns | None, symmetric: bool
) -> tuple[list[int], list[int]]:
    """The columns of each text: those with the `expected` names, or else the only two."""
    given = [str(name) for name in names]
    wanted = expected or ((), ())
    a, b = ([k for n in side if (k := index_of_name(given, n)) is not None] for side in wanted)
    if expected and (len(a), len(b)) == tuple(map(len, expected)) and not set(a) & set(b):
        return a, b
    trained_on = "the model was trained on the columns {} and {}".format(
        *(repr(" + ".join(side)) for side in wanted)
    )
    if len(names) != 2:
        advice = trained_on if expected else "select the two texts, as in frame[['a', 'b']]"
        raise InputError(f"the pairs must have exactly two columns, not {len(names)}; {advice}")
    # One familiar name settles both.
    first, second = (1, 0) if (a, b) in (([1], []), ([], [0])) else (0, 1)
    if expected and not (symmetric or a or b) and all(isinstance(name, str) for name in names):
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
