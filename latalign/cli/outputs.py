"""Refusing a bad output path before the work that would fill it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from latalign.errors import InputError
from latalign.storage import check_writable

_INPUT_OPTIONS = ("model_path", "glossary", "vectors", "ppdb")
_OTHER_ENDINGS = {"": "text", "txt": "text", "htm": "html", "jsonl": "json"}


def check_not_input(output: str | None, *inputs: str | None) -> None:
    """Neither one of `inputs`, nor the command's model or word resources."""
    if output is None or not Path(output).is_file():
        return
    given = click.get_current_context().params
    paths: Iterable[str] = filter(None, (*inputs, *map(given.get, _INPUT_OPTIONS)))
    if any(Path(path).is_file() and Path(path).samefile(output) for path in paths):
        raise InputError(f"cannot write {output}: it is one of the inputs; name a new file")


def check_destination(output: str | None, *inputs: str | None) -> None:
    if output is not None:
        check_not_input(output, *inputs)
        check_writable(output)


def check_report(report: str, *inputs: str | None) -> None:
    check_destination(report, *inputs)
    if Path(report).suffix.lower() not in (".html", ".htm", ""):
        raise InputError(f"cannot write {report}: a report is a web page, so name it .html")


def output_format(out: str | None, given: str | None, formats: Sequence[str]) -> str:
    """The one `given` with --format, or else the one of `formats` that the name's ending says."""
    ending = Path(out or "").suffix[1:].lower()
    if (found := given or _OTHER_ENDINGS.get(ending, ending)) not in formats:
        endings = ", ".join(f".{name}" for name in formats).replace(".text", ".txt")
        raise InputError(
            f"cannot write {out}: end its name with one of {endings}, or give --format"
        )
    return found
