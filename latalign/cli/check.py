"""`latalign check`: which sentences and words of a text its sources support."""

import os
import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from latalign.cli.console import announce_compiling, note
from latalign.cli.data_options import refuse_file_options, with_pair_options
from latalign.cli.outputs import Output, check_files, with_output
from latalign.cli.rows import Streaming, with_streaming
from latalign.errors import InputError, LatalignError, warn
from latalign.files.input_file import read_text
from latalign.files.writing import check_output
from latalign.pairs.judgements import sources_and_texts
from latalign.pairs.layout import Layout

if TYPE_CHECKING:
    from latalign.checking.model import Checker
    from latalign.checking.sources import Given

_FILE_NAME = re.compile(
    r"(?i)\S+\.(?:md|markdown|txt|text|json|jsonl|html?|pdf|docx?|rtf|csv|tsv|rst|log|out)"
)


class _SeveralSources(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let one --source name several files, as a shell's pattern does."""
        spelled: list[str] = []
        for argument in args:
            if spelled[-2:-1] == ["--source"] and os.path.exists(argument):  # noqa: PTH110
                spelled.append("--source")
            spelled.append(argument)
        return super().parse_args(ctx, spelled)


@click.command("check", cls=_SeveralSources)
@click.argument("texts", nargs=-1, metavar="[TEXT]")
@click.option("--text", "text_file", metavar="FILE", help="The text to check; - is stdin.")
@click.option("--source", "sources", metavar="FILE…", multiple=True, help="Documents or JSON.")
@click.option("--input", "table", metavar="FILE", help="A table with the columns source and text.")
@with_output("text", "json", "html")
@click.option(
    "--min-support",
    "least",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Exit with 1 if a text has less support.",
)
@click.option("--model", "model_path", metavar="PATH", help="Of the method check [built in].")
@click.option(
    "--sim",
    type=click.Choice(("vectors", "context")),
    help="The built-in model; context is better, slower and needs torch [vectors].",
)
@click.option("--encoder", metavar="FOLDER", help="A copy of the encoder of --sim context.")
@with_streaming
@with_pair_options
def command(
    texts: tuple[str, ...],
    text_file: str | None,
    sources: tuple[str, ...],
    table: str | None,
    output: Output,
    least: float,
    model_path: str | None,
    sim: str | None,
    encoder: str | None,
    streaming: Streaming,
    layout: Layout,
) -> None:
    """Find a text's evidence in its sources, and the words that have none.

    It is a fast first filter, and misses what needs reasoning.

    \b
        latalign check --text answer.md --source report.pdf data.json -o checked.html
        latalign check "Tuesday" --question "When is it closed?" --source hours.pdf
        latalign check --input answers.csv -o checked.csv
    """
    check_files(output.path, text_file, table, *sources)
    if sim and model_path:
        raise click.UsageError("--sim chooses a built-in model, so give it or --model, not both")
    load = partial(_load, model_path, sim, encoder)
    if table is not None:
        if texts or text_file or sources or output.given:
            raise click.UsageError("--input takes no TEXT, --text, --source or --format")
        _check_table(load(), table, layout, output.path, least, streaming)
        return
    for_tables = {name: value or None for name, value in streaming._asdict().items()}
    refuse_file_options(replace(layout, encoding=None, question=None), "one text", **for_tables)
    output.style()
    text, documents = _read(texts, text_file, sources, layout.encoding)
    result = load().check(text, documents, layout.question or "")
    output.show(result)
    if result.support < least:
        raise LatalignError(f"the support is {result.support:.3g}, below {least:g}")


for _option in command.params:
    if isinstance(_option, click.Option) and _option.name == "question":
        _option.metavar, _option.help = "TEXT", "What the text answers; with --input, its column."


def _load(path: str | None, sim: str | None, encoder: str | None) -> "Checker":
    from latalign.checking.model import as_checker, builtin_checker
    from latalign.models.file import load_model

    announce_compiling()
    if path is None:
        return builtin_checker(sim, encoder)
    return as_checker(load_model(path, encoder=encoder))


def _read(
    texts: tuple[str, ...], text_file: str | None, sources: tuple[str, ...], encoding: str | None
) -> tuple[str, "Given"]:
    from latalign.checking import limits
    from latalign.documents.reading import read_file

    if sources and len(texts) + (text_file is not None) > 1:
        raise click.UsageError(
            f"{texts[-1][:80]!r} is neither a source's file nor the only text; "
            "give one TEXT in quotes, or --text FILE"
        )
    if not sources or (not texts and text_file is None):
        raise click.UsageError("give a TEXT or --text FILE with --source FILE…, or --input FILE")
    if text_file is None and (os.path.isfile(texts[0]) or _FILE_NAME.fullmatch(texts[0])):  # noqa: PTH113
        missing = "" if os.path.isfile(texts[0]) else ", though there is no such file"  # noqa: PTH113
        raise InputError(
            f"{texts[0]!r} is a file's name{missing}, not a text to check; "
            "to check a file, use --text FILE"
        )
    text = texts[0] if text_file is None else read_text(text_file, encoding, limits.TEXT.characters)
    documents = tuple(read_file(source, limits.SOURCE, encoding) for source in sources)
    for source, document in zip(sources, documents, strict=True):
        if not document.sentences:
            warn(f"the source {source} is empty, so it supports nothing")
    return text, documents


def _check_table(
    model: "Checker", path: str, layout: Layout, out: str | None, least: float, streaming: Streaming
) -> None:
    from latalign.checking.rows import CheckedTable

    check_output(out)
    layout = layout.expecting(model.origin)
    file = sources_and_texts(layout.read(path, pairs=True), layout)
    asked = "" if file.question is None else f", which answer {file.question!r}"
    note("{}: the sources are {!r} and the texts {!r}".format(file.table.name, *file.names) + asked)
    table = CheckedTable(file, streaming.skip_long, least)
    streaming.write(out, table, partial(table.rows, model))
    if (failures := table.failures).count:
        raise LatalignError(
            f"{failures.count:,} of {table.size:,} texts have a support below {least:g}, "
            f"the first at {failures.first}"
        )
