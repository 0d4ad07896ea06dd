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


def _lines(
    shown: Callable[[Alignment], str],
    skipped: Callable[[str], str],
    results: Results,
    between: str = "",
) -> Iterator[str]:
    for number, result in enumerate(results):
        text = skipped(result.cause) if isinstance(result, Skipped) else shown(result)
        yield f"{between if number else ''}{text}\n"


def _text(results: Results, full: bool = False) -> Iterator[str]:
    shown, rule = partial(Alignment.to_text, full=full), f"\n{'=' * 80}\n\n"
    return _lines(shown, lambda cause: f"Skipped: {printable(cause)}", results, rule)


def _html(results: Results) -> Iterator[str]:
    from latalign.reports.alignment_page import TITLE, figure
    from latalign.reports.markup import PAGE_END, escape, page_start

    # Taking the first result comes first, so that a file that cannot be read starts no page.
    remaining = iter(results)
    first = list(islice(remaining, 1))
    yield page_start(TITLE)
    skipped = '<p class="latalign-pair">Skipped: {}</p>'.format
    yield from _lines(figure, lambda cause: skipped(escape(cause)), chain(first, remaining))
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
    "json": partial(
        _lines,
        lambda alignment: strict_json(alignment.to_dict()),
        lambda cause: strict_json({"prediction": None, "skipped": cause}),
    ),
    "pharaoh": partial(_lines, Alignment.to_pharaoh, lambda _: ""),
    "html": _html,
    "svg": _svg,
}
