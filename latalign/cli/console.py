"""Messages and progress, which go to stderr so that stdout holds only results."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from latalign.files.output import printable
from latalign.progress import Progress

_SECONDS_BETWEEN_LOG_LINES, _SECONDS_BETWEEN_COMPILING_LINES = 5.0, 3.0


def note(message: str) -> None:
    print(printable(message, keep="\n"), file=sys.stderr, flush=True)


def announce_compiling() -> None:
    """Compile only what this command cannot do without, and explain the wait while it lasts."""
    from latalign.compiled.events import listening, wait_listeners
    from latalign.compiled.later import compiling_later

    times: list[float] = []

    def announce() -> None:
        now = time.monotonic()
        if not times:
            note("compiling for this machine; later runs start at once")
        elif now - times[-1] >= _SECONDS_BETWEEN_COMPILING_LINES:
            note(f"still compiling, {now - times[0]:.0f} s so far")
        else:
            return
        times.append(now)

    command = click.get_current_context()
    if not command.meta.get(__name__):
        command.meta[__name__] = command.with_resource(listening(wait_listeners, announce))
        command.with_resource(compiling_later())


@contextmanager
def show_progress() -> Iterator[Progress]:
    """A bar on a terminal, and a line every few seconds in a log."""
    if not sys.stderr.isatty():
        yield _log_progress()
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None, visible=False)
        yield lambda description, done, total: bar.update(
            task, description=printable(description), completed=done, total=total, visible=True
        )


def _log_progress() -> Progress:
    last = time.monotonic()

    def log(description: str, done: int, total: int | None) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            note(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))

    return log
