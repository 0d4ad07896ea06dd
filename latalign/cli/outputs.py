"""Refusing a bad output path before the work that would fill it."""

from collections.abc import Iterable
from pathlib import Path

import click

from latalign.errors import InputError
from latalign.storage import check_writable

_INPUT_OPTIONS = ("model_path", "glossary", "vectors", "ppdb")


def check_not_input(output: str | None, *inputs: str | None) -> None:
    """Neither one of `inputs`, nor the command's model or word resources."""
    if output is None or not Path(output).is_file():
        return
    given = click.get_current_context().params
    paths: Iterable[str] = filter(None, (*inputs, *map(given.get, _INPUT_OPTIONS)))
    if any(Path(path).is_file() and Path(path).samefile(output) for path in paths):
        raise InputError(f"cannot write {output}: it is one of the inputs; name a new file")


def check_report(report: str, *inputs: str | None) -> None:
    check_not_input(report, *inputs)
    check_writable(report)
    if Path(report).suffix.lower() not in (".html", ".htm", ""):
        raise InputError(f"cannot write {report}: a report is a web page, so name it .html")
