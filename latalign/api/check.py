"""Checking a text against its sources from Python."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from latalign.checking import limits
from latalign.checking.model import Checker, as_checker, builtin_checker
from latalign.documents.document import Document
from latalign.documents.reading import read_file
from latalign.errors import InputError
from latalign.explanation.support import Check
from latalign.files.input_file import read_text
from latalign.models.file import load_model

_builtin = cache(builtin_checker)


def check(
    text: str | os.PathLike[str],
    source: Any,
    *,
    question: str | None = None,
    sim: str | None = None,
    model: Any = None,
) -> Check:
    """Find each sentence's evidence in the sources, and the words that have none.

        result = check("The dose is 50 mg.", "Adults take a dose of 5 mg.")
        result.support, result.verdict, result.sentences[0].conflicts

    `text` is a string, or the `Path` of a file. `source` is a string, a `Path`, a dict of data, or
    a list of these; a string is always the text itself, never a file's name. `question` is what
    the text answers, without which a bare "Yes" cannot be checked. `sim="context"` takes the
    better and far slower built-in model, which needs torch and downloads an encoder. `model` is
    the path of a model trained by the method `check`, or a loaded one. Models and sources stay
    in memory between calls, so a source is read once however many texts cite it.
    """
    if isinstance(text, os.PathLike):
        text = read_text(text, limit=limits.TEXT.characters)
    if not isinstance(text, str):
        raise InputError(f"the text must be a string or a Path, not {type(text).__name__}")
    if not isinstance(question, str | None):
        raise InputError(f"the question must be a string, not {type(question).__name__}")
    if sim is not None and model is not None:
        raise InputError("sim chooses a built-in model, so give it or model, not both")
    is_one = isinstance(source, str | bytes | Mapping) or not isinstance(source, Iterable)
    given = [source] if is_one else list(source)
    checker = _builtin(sim) if model is None else _checker(model)
    return checker.check(text, tuple(map(_content, given)), question or "")


def _content(source: Any) -> str | Document:
    if isinstance(source, os.PathLike):
        return read_file(source, limits.SOURCE)
    if isinstance(source, Mapping):
        return json.dumps(dict(source), ensure_ascii=False, default=str)
    if not isinstance(source, str):
        raise InputError(
            f"a source must be a string, a Path or a dict, not {type(source).__name__}"
        )
    return source


def _checker(model: Any) -> Checker:
    if isinstance(model, str | os.PathLike):
        file = Path(model)
        return (
            _loaded(file.resolve(), file.stat().st_mtime_ns)
            if file.is_file()
            else _loaded(os.fspath(model), 0)
        )
    found = getattr(model, "model_", model)
    if not hasattr(found, "target"):
        raise InputError(f"model must be the path of a model, or a loaded one, not {model!r}")
    return as_checker(found)


@lru_cache(maxsize=4)
def _loaded(path: Path | str, _modified: int) -> Checker:
    return as_checker(load_model(path))
