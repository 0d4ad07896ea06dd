"""Reading a text or a source from a file, no further than the limit."""

import re

from latalign.checking.limits import TEXT, Limit
from latalign.checking.sources import json_lines
from latalign.errors import InputError, warn
from latalign.files.source import ZIP, Source
from latalign.storage import PathLike

_NOT_TEXT = re.compile(r"\A\{\\rtf|\x00")
_NOT_PLAIN = "is not plain text; save it as text, Markdown or JSON"


def read_text(path: PathLike, limit: Limit, encoding: str | None = None) -> str:
    """The characters as they were written, so that offsets hold for the file."""
    source, characters = Source(path, encoding), 0
    blocks: list[str] = []
    if source.head.startswith((b"%PDF-", ZIP)):
        raise InputError(f"{source.name} {_NOT_PLAIN}")
    for _, block in source.blocks():
        if not blocks and _NOT_TEXT.search(block):
            raise InputError(f"{source.name} {_NOT_PLAIN}")
        blocks.append(block)
        if (characters := characters + len(block)) > limit.characters:
            raise InputError(f"{source.name} {limit.excess(*blocks)}")
    text = "".join(blocks)
    if limit is not TEXT and source.suffix in (".json", ".jsonl"):
        try:
            json_lines(text)
        except (ValueError, RecursionError) as error:
            warn(f"{source.name} is not valid JSON ({error}), so it is read as plain text")
    return text
