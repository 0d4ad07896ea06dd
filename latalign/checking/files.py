"""Reading a text or a source from a file, no further than the limit."""

from latalign.checking.limits import TEXT, Limit
from latalign.checking.sources import json_lines
from latalign.errors import warn
from latalign.files import input_file
from latalign.storage import PathLike


def read_text(path: PathLike, limit: Limit, encoding: str | None = None) -> str:
    """The characters as they were written, so that offsets hold for the file."""
    text = input_file.read_text(path, encoding, limit.characters)
    if limit is not TEXT and str(path).lower().endswith((".json", ".jsonl")):
        try:
            json_lines(text)
        except (ValueError, RecursionError) as error:
            warn(f"{path} is not valid JSON ({error}), so it is read as plain text")
    return text
