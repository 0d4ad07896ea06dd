"""`latalign diff`: what changed in meaning between two versions of a document."""

import click

from latalign.cli.console import announce_compiling
from latalign.cli.outputs import Output, check_files, with_output
from latalign.errors import InputError, LatalignError


@click.command("diff")
@click.argument("old")
@click.argument("new")
@with_output("text", "json", "html")
@click.option(
    "--all", "show_all", is_flag=True, help="Show the rewordings too, doubtful ones first."
)
@click.option("--encoding", metavar="NAME", help="Of text files that are not Unicode.")
def command(old: str, new: str, output: Output, show_all: bool, encoding: str | None) -> None:
    """Tell what changed in meaning between two versions from what was only reworded.

    OLD and NEW are text, Markdown, HTML, PDF, Word or JSON. The exit code is 0 if the meaning is
    the same, 1 if it is not, and 2 for bad input.

    \b
        latalign diff signed.pdf returned.docx -o changes.html
    """
    from latalign.diffing.comparing import LIMIT, compare
    from latalign.documents.reading import read_file

    check_files(output.path, old, new)
    output.style()
    try:
        announce_compiling()
        revision = compare(read_file(old, LIMIT, encoding), read_file(new, LIMIT, encoding))
        output.show(revision, all=show_all)
    except (LatalignError, OSError, MemoryError) as error:
        # The usual code for a failure, 1, would say that the meaning has changed.
        raise InputError(str(error) or "out of memory") from None
    click.get_current_context().exit(0 if revision.same_meaning else 1)
