"""Where results go: the options for that, and refusing a bad path before the work that fills it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from latalign.cli.option_sets import Decorator, bundle, option
from latalign.errors import InputError
from latalign.files.output import write_text
from latalign.reports.marking import coloured
from latalign.storage import check_writable

if TYPE_CHECKING:
    from latalign.explanation.revision import Revision
    from latalign.explanation.support import Check

_INPUT_OPTIONS = ("model_path", "glossary", "vectors", "ppdb")
_OTHER_ENDINGS = {"": "text", "txt": "text", "htm": "html", "jsonl": "json"}


class Output(NamedTuple):
    """A text, page or picture: its `path` or None for stdout, and any format that was `given`."""

    path: str | None
    given: str | None
    formats: Sequence[str]

    def style(self) -> str:
        ending = Path(self.path or "").suffix[1:].lower()
        if (found := self.given or _OTHER_ENDINGS.get(ending, ending)) not in self.formats:
            endings = ", ".join(f".{name}" for name in self.formats).replace(".text", ".txt")
            raise InputError(
                f"cannot write {self.path}: end its name with one of {endings}, or give --format"
            )
        return found

    def show(self, result: "Check | Revision", **options: bool) -> None:
        from latalign.files.writing import strict_json

        if self.style() == "text":
            is_seen = self.path is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            text = result.to_text(**options)
            write_text(self.path, [coloured(text) if is_seen else text, "\n"])
        elif self.style() == "json":
            write_text(self.path, [strict_json(result.to_dict()), "\n"])
        else:
            write_text(self.path, [result.to_html(**options)])


def with_output(*formats: str) -> Decorator:
    options = option("-o", "--out", metavar="OUT", help="The file to write [stdout].") | option(
        "--format", "style", type=click.Choice(formats), help="[by OUT's extension, or text]"
    )
    return bundle("output", lambda out, style: Output(out, style, formats), options)


def check_files(output: str | None, *inputs: str | None) -> None:
    """The output can be written, and is no input, nor the command's model or word resources."""
    if inputs.count("-") > 1:
        raise click.UsageError("only one file can come from standard input")
    if output is None or output == "-":
        return
    given = click.get_current_context().params
    paths = filter(None, (*inputs, *map(given.get, _INPUT_OPTIONS)))
    if Path(output).is_file() and any(
        Path(x).is_file() and Path(x).samefile(output) for x in paths
    ):
        raise InputError(f"cannot write {output}: it is one of the inputs; name a new file")
    check_writable(output)


def check_report(report: str, *inputs: str | None) -> None:
    check_files(report, *inputs)
    if Path(report).suffix.lower() not in (".html", ".htm", ""):
        raise InputError(f"cannot write {report}: a report is a web page, so name it .html")
