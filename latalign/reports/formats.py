"""Many alignments in one of `align`'s formats, a piece at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from latalign.errors import InputError
from latalign.explanation.alignment import Alignment
from latalign.files.output import printable
from latalign.files.writing import strict_json

_PAIRS_IN_A_PICTURE = 100


class Skipped(NamedTuple):
    """Holds the place of a pair that was passed over, so that rows and results stay in step."""

    cause: str


Results = Iterable[Alignment | Skipped]


def _text(results: Results, full: bool = False) -> Iterator[str]:
    for number, result in enumerate(results):
        if number:
            yield f"\n{'=' * 80}\n\n"
        yield (
            f"Skipped: {printable(result.cause)}\n"
            if isinstance(result, Skipped)
            else f"{result.to_text(full)}\n"
        )


def _json(results: Results) -> Iterator[str]:
    for result in results:
        if isinstance(result, Skipped):
            yield strict_json({"prediction": None, "skipped": result.cause}) + "\n"
        else:
            yield strict_json(result.to_dict()) + "\n"


def _pharaoh(results: Results) -> Iterator[str]:
    for result in results:
        yield "\n" if isinstance(result, Skipped) else f"{result.to_pharaoh()}\n"


def _html(results: Results) -> Iterator[str]:
    from latalign.reports.alignment_page import TITLE, figure
    from latalign.reports.markup import PAGE_END, escape, page_start

    # Taking the first result comes first, so that a file that cannot be read starts no page.
    remaining = iter(results)
    first = list(islice(remaining, 1))
    yield page_start(TITLE)
    for result in chain(first, remaining):
        if isinstance(result, Skipped):
            yield f'<p class="latalign-pair">Skipped: {escape(result.cause)}</p>\n'
        else:
            yield figure(result)
    yield PAGE_END


def _svg(results: Results) -> Iterator[str]:
    from latalign.reports.picture import standalone_svg

    drawable = (result for result in results if isinstance(result, Alignment))
    alignments = list(islice(drawable, _PAIRS_IN_A_PICTURE + 1))
    if len(alignments) > _PAIRS_IN_A_PICTURE:
        raise InputError(f"one SVG holds at most {_PAIRS_IN_A_PICTURE} pairs; use --format html")
    yield standalone_svg(alignments)


FORMATS: dict[str, Callable[[Results], Iterator[str]]] = {
    "text": _text,
    "full": partial(_text, full=True),
    "json": _json,
    "pharaoh": _pharaoh,
    "html": _html,
    "svg": _svg,
}
