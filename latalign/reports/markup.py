"""Puts text into HTML and SVG so that it stays text, and wraps whole pages."""

import base64
import hashlib
import html
import unicodedata
from functools import cache, lru_cache
from importlib import resources

from latalign.files.output import printable

PAGE_END = "</main>\n</body>\n</html>\n"

# XML forbids these two, which are not control characters.
_NON_CHARACTERS = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}
_LETTER_WIDTHS = {
    **dict.fromkeys(" .,:;'’!|ijlI", 0.27),
    **dict.fromkeys('()[]-/"ftr', 0.34),
    **dict.fromkeys("ABCDEFGHKNOPQRSTUVXYZ&w", 0.72),
    **dict.fromkeys("mMW%@…", 0.92),
}


def escape(text: object) -> str:
    """Safe both between tags and in a quoted attribute."""
    plain = str(text)
    if not plain.isprintable():
        plain = printable(plain, keep="\n\r\t").translate(_NON_CHARACTERS)
    return html.escape(plain)


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """Roughly the width in ems of a sans-serif font; SVG cannot measure text for us."""
    return sum(map(_character_width, printable(text)))


def fit(text: str, ems: float) -> str:
    """The text, cut with an ellipsis if it is wider than `ems`."""
    if text_width(text) <= ems:
        return text
    used = _character_width("…")
    for index, character in enumerate(text):
        used += text_width(character)
        if used > ems:
            return f"{text[:index]}…"
    return text


def svg_text(x: float, y: float, text: object, style: str = "") -> str:
    classes = f' class="{style}"' if style else ""
    return f'<text x="{x:.0f}" y="{y:.0f}"{classes}>{escape(text)}</text>'


def tone(value: float) -> str:
    """The class that colours a number by its sign."""
    return "up" if value >= 0 else "down"


@cache
def asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def page_start(title: str, script: str = "") -> str:
    """Everything before a page's content. The browser is told to fetch and run nothing else."""
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    if script:
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy += f"; script-src 'sha256-{digest}'"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{escape(title)}</title>\n"
        f"<style>\n{asset('page.css')}{asset('picture.css')}{asset('reasons.css')}</style>\n"
        + (f"<script>{script}</script>\n" if script else "")
        + "</head>\n<body>\n<main>\n"
    )


def _character_width(character: str) -> float:
    if character.isascii() or character in _LETTER_WIDTHS:
        return _LETTER_WIDTHS.get(character, 0.56)
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if unicodedata.category(character) == "So" else 1.0
    return 0.76 if character.isupper() else 0.64
