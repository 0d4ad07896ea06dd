"""The entry point: gathers the commands and turns failures into messages and exit codes."""

import gc
import importlib
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import click

from latalign import __version__
from latalign.cli.console import note
from latalign.errors import InputError, LatalignError, LatalignWarning

COMMANDS = {
    "train": "Learn from labelled pairs, and say how good the model is.",
    "eval": "Measure a model on labelled pairs.",
    "score": "Add a prediction to every row of files of pairs.",
    "align": "Show what differs between two texts, and why they get their score.",
    "weights": "Show or correct what a model has learned.",
    "match": "Find each text's or record's partners, or groups of duplicates.",
    "check": "Find a text's evidence in its sources, and what has none.",
    "diff": "Tell changes of meaning from rewordings, between two versions.",
    "bench": "Compare methods over many seeds.",
    "data": "List, fetch and export the public tasks and word resources.",
    "embed": "Train, specialise and evaluate word vectors.",
}
"""What --help says of each, which so needs none of their modules."""


class _Commands(click.Group):
    """Each command is `command` in the module of its name, imported when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        found: click.Command = importlib.import_module(f"latalign.cli.{cmd_name}").command
        return found


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="latalign")
def latalign() -> None:
    """Score pairs of texts by aligning their words, and see exactly why."""


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit code."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", LatalignWarning)
            warnings.showwarning = _show_warning
            code = latalign.main(arguments, prog_name="latalign", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        note("interrupted")
        return 130
    except (LatalignError, OSError, MemoryError) as error:
        note(f"error: {str(error) or 'out of memory'}")
        return 2 if isinstance(error, InputError) else 1
    return int(code or 0)


def main() -> None:
    # Unwinding on a kill, as on Ctrl-C, removes half-written files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Importing and compiling make many objects and little garbage.
    gc.set_threshold(50_000)
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    code = run()
    # A last collection over Numba's objects would only delay the exit.
    gc.freeze()
    sys.exit(code)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note(f"warning: {message}")
