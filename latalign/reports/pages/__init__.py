"""The templates of all pages and pictures. Whatever is put into one stays text."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from latalign import __version__
from latalign.diffing.wording import edited_stretches
from latalign.explanation import breakdown
from latalign.explanation.alignment import Alignment
from latalign.explanation.numbers import signed
from latalign.files.output import printable
from latalign.reports import marking, revision_text, support_text
from latalign.reports.picture import Picture, fit, text_width

# XML forbids these two, which are not control characters.
_NON_CHARACTERS = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}


def generate(template: str, **values: object) -> Iterator[str]:
    """A page, a piece at a time."""
    return _TEMPLATES.get_template(template).generate(values)


def standalone_svg(alignments: Iterable[Alignment]) -> str:
    return str(_picture().standalone(list(map(Picture, alignments))))


def inline_svg(alignment: Alignment) -> Markup:
    return Markup(_picture().inline(Picture(alignment)))


def _picture() -> Any:
    return _TEMPLATES.get_template("picture.html").module


def _shown(value: object) -> object:
    """What stands for any {{ value }}, before it is escaped. A bare float is a coordinate."""
    if isinstance(value, float):
        return f"{value:.0f}"
    if isinstance(value, Markup) or (text := str(value)).isprintable():
        return value
    return printable(text, keep="\n\r\t").translate(_NON_CHARACTERS)


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


_TEMPLATES = Environment(
    loader=PackageLoader(__name__, ""),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "commas": "{:,}".format,
    "digest": _digest,
    "fit": fit,
    "ems": text_width,
    "pieces": marking.pieces,
    "share": marking.share,
    "shorten": breakdown.shorten,
    "signed": signed,
    "tone": lambda value: "up" if value >= 0 else "down",
}
_TEMPLATES.globals |= {
    "version": __version__,
    "Picture": Picture,
    "breakdown": breakdown,
    "edited_stretches": edited_stretches,
    "revision_text": revision_text,
    "support_text": support_text,
}
