"""How long a text and its sources may be."""

from collections.abc import Sequence

from latalign.documents.document import Limit
from latalign.errors import InputError
from latalign.pairs.dataset import Pairs

TEXT = Limit(20_000, 300_000)
SOURCE = Limit(250_000, 4_000_000)
ALL_SOURCES = Limit(1_000_000, 16_000_000)


def check_total(sources: Sequence[str]) -> None:
    if len(sources) > 1 and (excess := ALL_SOURCES.excess(*sources)):
        raise InputError(f"the sources together have{excess.removeprefix('has')}")


def long_rows(pairs: Pairs) -> dict[int, str]:
    """Of sources and their texts, the rows that are too long, and how."""
    of_source = {source: SOURCE.excess(source) for source in set(pairs.a)}
    found = {}
    for row, (source, text) in enumerate(zip(pairs.a, pairs.b, strict=True)):
        if excess := TEXT.excess(text):
            found[row] = f"the text {excess}"
        elif excess := of_source[source]:
            found[row] = f"the source {excess}"
    return found
