"""`latalign diff`: what changed in meaning between two versions of a document."""

import os
import sys
from typing import TYPE_CHECKING

import click

from latalign.cli.console import announce_compiling
from latalign.cli.outputs import check_not_input, output_format
from latalign.errors import InputError, LatalignError
from latalign.storage import check_writable

if TYPE_CHECKING:
    from latalign.explanation.revision import Revision

_FORMATS = ("text", "json", "html")


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option("-o", "--out", metavar="OUT", help="The file to write [stdout].")
@click.option(
    "--format", "style", type=click.Choice(_FORMATS), help="[by OUT's extension, or text]"
)
@click.option(
    "--all", "show_all", is_flag=True, help="Show the rewordings too, doubtful ones first."
)
@click.option("--encoding", metavar="NAME", help="Of text files that are not Unicode.")
def command(
    old: str, new: str, out: str | None, style: str | None, show_all: bool, encoding: str | None
) -> None:
    """Tell what changed in meaning between two versions from what was only reworded.

    OLD and NEW are text, Markdown, HTML, PDF, Word or JSON. The exit code is 0 if the meaning is
    the same, 1 if it is not, and 2 for bad input.

    \b
        latalign diff signed.pdf returned.docx -o changes.html
    """
    from latalign.diffing.comparing import LIMIT, compare
    from latalign.documents.reading import read_file
    from latalign.files.output import write_text

    if old == new == "-":
        raise click.UsageError("only one version can come from standard input")
    check_not_input(out, old, new)
    style = output_format(out, style, _FORMATS)
    try:
        if out not in (None, "-"):
            check_writable(out)
        announce_compiling()
        revision = compare(read_file(old, LIMIT, encoding), read_file(new, LIMIT, encoding))
        write_text(out, [_written(revision, style, show_all, out is None), "\n"])
    except (LatalignError, OSError, MemoryError) as error:
        # The usual code for a failure, 1, would say that the meaning has changed.
        raise InputError(str(error) or "out of memory") from None
    click.get_current_context().exit(0 if revision.same_meaning else 1)


def _written(revision: "Revision", style: str, show_all: bool, is_printed: bool) -> str:
    from latalign.files.writing import strict_json
    from latalign.reports.revision_text import format_revision

    if style == "text":
        coloured = is_printed and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        return format_revision(revision, show_all, coloured)
    return strict_json(revision.to_dict()) if style == "json" else revision.to_html(show_all)
