"""`latalign align`: why a pair of texts gets its score."""

import re
from typing import TYPE_CHECKING

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import pair_chunks, refuse_file_options, with_pair_options
from latalign.cli.model_options import with_model
from latalign.cli.outputs import Output, check_files, with_output
from latalign.errors import InputError
from latalign.files.output import write_text
from latalign.files.writing import strict_json
from latalign.pairs.layout import Layout

if TYPE_CHECKING:
    from latalign.models.protocol import Model

_INDICES = re.compile(r"(\d+)-(\d+)")
_WORDS = (re.compile(r"(.+?)=(.+)"), re.compile(r"([^-]+)-([^-]+)"))


@click.command("align")
@click.argument("texts", nargs=-1, metavar="[TEXT_A TEXT_B]")
@click.option("--input", "file", metavar="FILE", help="Align every pair in a file; - is stdin.")
@with_output("text", "json", "pharaoh", "html", "svg")
@click.option("--full", is_flag=True, help="Show the raw score, with every whole-pair term.")
@click.option("--pretokenized", is_flag=True, help="Split the texts only at white space.")
@click.option("--link", metavar="I-J|WORD=WORD", multiple=True, help="Force a link.")
@click.option("--unlink", metavar="I-J|WORD=WORD", multiple=True, help="Forbid a link.")
@click.option("--skip-long", is_flag=True, help="Flag over-long rows instead of stopping.")
@with_pair_options
@with_model
def command(
    model: "Model",
    layout: Layout,
    texts: tuple[str, ...],
    file: str | None,
    output: Output,
    full: bool,
    pretokenized: bool,
    link: tuple[str, ...],
    unlink: tuple[str, ...],
    skip_long: bool,
) -> None:
    """Show what differs between two texts, and how their links add up to the score."""
    from latalign.models.protocol import explainer
    from latalign.reports.formats import formatted
    from latalign.reports.terminal import format_change
    from latalign.streaming.chunks import explained

    explaining = explainer(model)
    out, style = output.path, output.style()
    check_files(out, file)
    if full and style != "text":
        raise click.UsageError("--full is for text; JSON and HTML always have every term")
    if len(texts) != (0 if file else 2):
        raise click.UsageError("give either two texts, each in quotes, or --input FILE")
    if file:
        if link or unlink:
            raise click.UsageError("--link and --unlink correct one pair, not --input")
        with show_progress() as progress:
            chunks = pair_chunks(file, layout.expecting(model.origin), progress, pretokenized)
            write_text(out, formatted(explained(model, chunks, skip_long), style, full))
        return
    refuse_file_options(layout, "two texts")
    forced, forbidden = list(map(_ends, link)), list(map(_ends, unlink))
    before = explaining.align(*texts, pretokenized=pretokenized)
    if not (forced or forbidden):
        return write_text(out, formatted([before], style, full))
    after = explaining.align(*texts, link=forced, unlink=forbidden, pretokenized=pretokenized)
    if style == "text":
        return write_text(
            out, [*formatted([after], style, full), f"\n{format_change(before, after)}\n"]
        )
    note(format_change(before, after))
    if style == "json":
        earlier = {"prediction": before.prediction, "raw": before.raw}
        return write_text(out, [strict_json(after.to_dict() | {"before": earlier}), "\n"])
    write_text(out, formatted([after], style, full))


def _ends(given: str) -> tuple[int, int] | tuple[str, str]:
    """Digits round a hyphen are token indices, so a number in the text is named as in "2=two"."""
    if found := _INDICES.fullmatch(given.strip()):
        return int(found[1]), int(found[2])
    for pattern in _WORDS:
        if found := pattern.fullmatch(given.strip()):
            return found[1].strip(), found[2].strip()
    raise InputError(f"name a link by token indices, as 2-4, or as WORD=WORD; not '{given}'")
