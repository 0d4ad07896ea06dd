"""Many alignments in one of `align`'s formats, a piece at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from latalign.errors import InputError
from latalign.explanation.alignment import Alignment
from latalign.files.output import printable
from latalign.files.writing import strict_json

_PAIRS_IN_A_PICTURE = 100


def formatted(results: Iterable[Alignment | str], style: str, full: bool = False) -> Iterator[str]:
    """A string says why a pair was passed over. It holds its place, so that rows stay in step."""
    if style in ("html", "svg"):
        yield from _drawn(iter(results), style)
        return
    for number, result in enumerate(results):
        if style == "text":
            yield f"\n{'=' * 80}\n\n" * bool(number)
            yield (
                f"Skipped: {printable(result)}" if isinstance(result, str) else result.to_text(full)
            )
        elif style == "json":
            skipped = {"prediction": None, "skipped": result}
            yield strict_json(skipped if isinstance(result, str) else result.to_dict())
        elif not isinstance(result, str):
            yield result.to_pharaoh()
        yield "\n"


def _drawn(results: Iterator[Alignment | str], style: str) -> Iterator[str]:
    from latalign.reports import pages

    if style == "html":
        # Taking the first result comes first, so that a file that cannot be read starts no page.
        return pages.generate("alignments.html", results=chain(list(islice(results, 1)), results))
    drawable = list(islice((x for x in results if not isinstance(x, str)), _PAIRS_IN_A_PICTURE + 1))
    if len(drawable) > _PAIRS_IN_A_PICTURE:
        raise InputError(f"one SVG holds at most {_PAIRS_IN_A_PICTURE} pairs; use --format html")
    return iter([pages.standalone_svg(drawable)])
