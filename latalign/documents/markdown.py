"""Markdown and plain text as blocks, with offsets into the text as it was given."""

import re
from array import array
from functools import cache
from html import unescape
from html.parser import HTMLParser
from typing import TYPE_CHECKING

from latalign.documents.blocks import BLOCK_TAGS, UNSEEN_TAGS, Block, Blocks
from latalign.documents.excerpt import Excerpt
from latalign.english.words import word_set

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_INLINE_TAGS = word_set(
    "a abbr b br cite code col colgroup em font head i img ins kbd link mark meta picture q small "
    "source span strong sub sup tt u"
)
_TAGS = "|".join(sorted(BLOCK_TAGS | UNSEEN_TAGS | _INLINE_TAGS))
# Signs that plain text means as they stand, and that a parser of Markdown would drop.
_LITERAL = re.compile(
    rf"""
    (?<=\d)\*(?=\d)                                                 # 2*3*4
    | <(?!!--|!doctype|/?(?:{_TAGS})(?:\s*/?>|\s[^<>=]*=|\s+(?:hidden|open)>)|https?:|\S+@)
    | (?<![^\s])>(?=[ ]?[=$£€]?\d+(?![.)]\s))                       # > 50 kg
    | (?<=\d{{4}})[.)] | (?<=\d)[.)](?=[ \t]*\r?$)                  # a year or a lone number
    | \[(?=[^\]\n]{{1,80}}\]:(?![ ]*<?(?:\w+:/|[./\#]|\S+\.\w)))    # [Ann]: hello
    | \[(?=\^?\d{{1,3}}\](?![:(]))                                  # a citation, and no link
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_SHIELDED = {0x10FF00 + ord(sign): sign for sign in "*<>.)["}
_NOTE = re.compile(r"^\[\^([\w-]+)\]:(?! *<?\w+:/\S*\s*$)", re.MULTILINE)
"""One that only gives an address is read as a link."""
_NOTE_MARK = re.compile(r"(^)?\[\^([\w-]+)\](?(1):?)", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?|\n")
_LINK_END = re.compile(r"\](?:\([^()\n]*\))?")


def read_markdown(text: str, offset: int = 0) -> list[Block]:
    """The blocks of a `text` that stands at `offset` in its document."""
    notes = set(_NOTE.findall(text))
    # The marks of footnotes give way to spaces of no width, so that offsets hold.
    text = _NOTE_MARK.sub(lambda x: "\u200b" * len(x[0]) if x[2] in notes else x[0], text)
    shielded = _LITERAL.sub(lambda sign: chr(0x10FF00 + ord(sign[0])), text)
    # An unclosed comment would hide all that follows.
    closed = shielded.rfind("-->") + 1
    shielded = shielded[:closed] + shielded[closed:].replace("<!--", "\U0010ff3c!--")
    reader = _Reader(text, offset)
    for token in _parser().parse(shielded.replace("\ufeff", " ").replace("\f", " ")):
        reader.take(token)
    return reader.blocks.close()


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # In plain text, an indented paragraph is not code. Entities stay apart, to be found again.
    return MarkdownIt("js-default", {"html": True}).disable(["code", "text_join"])


class _Reader(HTMLParser):
    """The parser gives only the lines of a block, so its words are sought there, in order."""

    def __init__(self, text: str, offset: int) -> None:
        super().__init__(convert_charrefs=False)
        self.blocks = Blocks()
        self._text, self._first = text.replace("\ufeff", " ").replace("\f", " "), offset
        self._lines = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
        self._cursor = self._stop = 0

    def take(self, token: "Token") -> None:
        if token.map:
            self._cursor = max(self._cursor, self._lines[token.map[0]])
            self._stop = self._lines[token.map[1]]
        if token.type == "tr_close":
            # Cells beyond those of the header are dropped by the parser.
            self.blocks.start("td")
            self._add(self._text[self._cursor : self._stop].partition("|")[2].strip("| \r\n"))
            self.blocks.end("td")
        if token.type in ("html_block", "html_inline"):
            self.feed(token.content)
        elif token.type == "fence":
            self._cursor = self._lines[token.map[0] + 1] if token.map else self._cursor
            self.blocks.start("pre")
            self._add(token.content)
            self.blocks.end("pre")
        elif token.type in ("inline", "image"):
            for child in token.children or ():
                self.take(child)
        elif token.type in ("softbreak", "hardbreak"):
            self._add("\n")
        elif token.type == "text_special":
            self._add(token.markup, token.content)
        elif token.type == "list_item_open":
            self._find(token.info + token.markup)
            self.blocks.start("li", {"marker": token.info and token.info + token.markup})
        elif token.nesting == 1:
            self.blocks.start(token.tag, {"href": str(token.attrs.get("href", ""))})
        elif token.nesting == -1:
            self.blocks.end(token.tag)
        else:
            self._add(token.content)
        ends_link = token.type in ("link_close", "image")
        if ends_link and (address := _LINK_END.match(self._text, self._cursor)):
            self._cursor = address.end()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        written = self._find(self.get_starttag_text() or "")
        if tag == "br":
            self.blocks.add(Excerpt("\n", written.places[:1]))
        self.blocks.start(tag, dict(attrs))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        self.blocks.end(tag)

    def handle_endtag(self, tag: str) -> None:
        if (at := self._text.find(f"</{tag}>", self._cursor, self._stop)) >= 0:
            self._cursor = at + len(tag) + 3
        self.blocks.end(tag)

    def handle_comment(self, data: str) -> None:
        self._find(data)

    def handle_data(self, data: str) -> None:
        self._add(data)

    def handle_entityref(self, name: str) -> None:
        self._add(f"&{name}", unescape(f"&{name};").removesuffix(";"))

    def handle_charref(self, name: str) -> None:
        self._add(f"&#{name}", unescape(f"&#{name};"))

    def _add(self, written: str, meant: str | None = None) -> None:
        found = self._find(written)
        self.blocks.add(found if meant is None else Excerpt(meant, found.places[: len(meant)]))

    def _find(self, piece: str) -> Excerpt:
        piece = piece.translate(_SHIELDED)
        if (at := self._text.find(piece, self._cursor, self._stop)) >= 0:
            self._cursor = at + len(piece)
            return Excerpt.at(piece, self._first + at)
        # The parser has changed its spaces, or taken an escape or a quoted line's sign out of it.
        places = array("i")
        for character in piece:
            sought = "" if character.isspace() or character == "\ufffd" else character
            at = self._text.find(sought, self._cursor, self._stop)
            self._cursor = min(max(at + len(sought), self._cursor), len(self._text))
            places.append(self._first + max(self._cursor - 1, 0))
        return Excerpt(piece, places)
