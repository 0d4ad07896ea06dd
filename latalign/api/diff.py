"""Comparing two versions of a document from Python."""

import json
import os
from collections.abc import Mapping
from typing import Any

from latalign.diffing.comparing import LIMIT, compare
from latalign.documents.document import Document
from latalign.documents.reading import read_file, read_string
from latalign.errors import InputError
from latalign.explanation.revision import Revision

Version = str | os.PathLike[str] | Mapping[str, Any]


def diff(old: Version, new: Version, *, encoding: str | None = None) -> Revision:
    """Find which sentences were only reworded, and which changed in meaning.

        result = diff("You may pay within 30 days.", "You must pay within thirty days.")
        result.same_meaning, result.changes[0].differences

    `old` and `new` are each a string, the `Path` of a file or a dict of data; a string is always
    the text itself, never a file's name. `encoding` is that of text files that are not Unicode.
    """
    return compare(_read(old, "the old version", encoding), _read(new, "the new version", encoding))


def _read(version: Version, name: str, encoding: str | None) -> Document:
    if isinstance(version, os.PathLike):
        return read_file(version, LIMIT, encoding)
    if isinstance(version, Mapping):
        version = json.dumps(dict(version), ensure_ascii=False, default=str)
    if not isinstance(version, str):
        raise InputError(f"{name} must be a string, a Path or a dict, not {type(version).__name__}")
    return read_string(version, LIMIT, name=name)
