"""Reading a file or a string in whichever format it has, no further than a limit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from latalign.documents.blocks import Blocks
from latalign.documents.document import Document, Extracted, Format, Limit, Unreadable
from latalign.documents.markdown import read_markdown
from latalign.documents.outline import Outline
from latalign.documents.pages import Pages, without_running_lines
from latalign.documents.pdf import read_pages
from latalign.documents.pdf_lines import read_lines
from latalign.documents.records import parse_json, read_records
from latalign.documents.word import read_word
from latalign.errors import InputError, warn
from latalign.files.input_file import OLD_OFFICE, ZIP, InputFile
from latalign.storage import PathLike

_MARKUP_ALLOWANCE = 8
"""How many times the limit HTML and JSON may be before their text is taken out."""
_SUFFIXES: dict[str, Format] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
}
_JSON = re.compile(r"[\s\ufeff]*[\[{]")
_HTML = re.compile(
    r"[\s\ufeff]*(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->).)*-->\s*)*+"
    r"<(?:!doctype html|html|head|body|meta|div|p|h[1-6]|table|[uod]l|section|article|main)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_FORMATS = "save it as text, Markdown, HTML, PDF, Word (.docx) or JSON"


def read_file(path: PathLike, limit: Limit, encoding: str | None = None) -> Document:
    """The document at `path`, if it is within the `limit`. `encoding` is that of a text file."""
    source = InputFile(path, encoding)
    with _named(source.name):
        extracted = Extracted(limit)
        blocks = Blocks(extracted)
        if source.head.lstrip().startswith(b"%PDF-"):
            with source.binary() as file:
                pages = read_pages(read_lines(file.read(), source.name, limit), extracted, blocks)
            return _document(blocks, extracted, "pdf", source.name, pages)
        if source.head.startswith(ZIP):
            with source.binary() as file:
                read_word(file, blocks)
            return _document(blocks, extracted, "word", source.name)
        if source.head.startswith((OLD_OFFICE, b"{\\rtf")):
            raise Unreadable(f"is in an old Office format, or needs a password; {_FORMATS}")
        parts, characters = [], 0
        for part in source.lines(endless_with=""):
            if "\0" in part:
                raise Unreadable(f"is not in a format that can be read; {_FORMATS}")
            parts.append(part)
            if (characters := characters + len(part)) > limit.characters * _MARKUP_ALLOWANCE:
                break
        return _read_text("".join(parts), limit, _SUFFIXES.get(source.suffix), source.name)


def read_string(text: str, limit: Limit, *, prose: bool = False, name: str = "") -> Document:
    """The document in `text`, if it is within the `limit`. Errors call it by `name`.

    It is JSON or HTML if it starts as they do, unless it is said to be `prose`.
    """
    with _named(name):
        return _read_text(text, limit, "markdown" if prose else None, None)


def _read_text(text: str, limit: Limit, known: Format | None, name: str | None) -> Document:
    if len(text) > limit.characters * _MARKUP_ALLOWANCE:
        raise Unreadable(limit.excess(text))
    extracted = Extracted(limit)
    if known == "json" or (not known and _JSON.match(text)):
        try:
            values = parse_json(text)
        except ValueError as error:
            if known:
                warn(f"{name} is not valid JSON ({error}), so it is read as plain text")
        else:
            sentences = read_records(values, extracted)
            return Document(extracted.text(), tuple(sentences), "json", name)
    if known == "html" or (not known and _HTML.match(text) and text.rstrip().endswith(">")):
        from lxml import etree

        blocks = Blocks(extracted)
        parser = etree.HTMLParser(target=blocks, huge_tree=True, encoding="utf-8")
        parser.feed(text.encode(errors="replace") or b" ")
        parser.close()
        return _document(blocks, extracted, "html", name)
    if excess := limit.excess(text):
        raise Unreadable(excess)
    feeds = re.finditer("^|\f", text) if "\f" in text else ()
    pages = [(feed.end(), number) for number, feed in enumerate(feeds, 1)]
    sentences = Outline(text, pages).read(read_markdown(without_running_lines(text)))
    return Document(text, tuple(sentences), "markdown", name)


def _document(
    blocks: Blocks,
    extracted: Extracted,
    format: Format,
    name: str | None,
    pages: Pages | None = None,
) -> Document:
    written, text = blocks.close(), extracted.text()
    return Document(text, tuple(Outline(text, pages).read(written)), format, name)


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        raise InputError(f"{name} {fault}".lstrip()) from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be read".lstrip()) from None
