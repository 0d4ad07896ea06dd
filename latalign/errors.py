"""The errors and warnings that users are meant to see."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class LatalignError(Exception):
    """A failure whose message says all that the user needs; the command exits with 1."""


class InputError(LatalignError, ValueError):
    """Bad usage or input. The message names the place and cause; the command exits with 2."""


class WriteError(LatalignError, OSError):
    """There was no room for a file. `filename` says which, and `errno` why."""

    def __str__(self) -> str:
        return f"cannot write {self.filename}: {self.strerror}"


class LatalignWarning(UserWarning):
    """Something worth knowing that does not stop the work."""


def warn(message: str) -> None:
    warnings.warn(message, LatalignWarning, stacklevel=2)


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put `place` before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def missing_extra(need: str, extra: str) -> InputError:
    """The error for a feature whose optional dependencies are not installed."""
    return InputError(
        f"{need} needs the '{extra}' extra. "
        f'In a clone of latalign, run: pip install ".[{extra}]"  (installs latalign[{extra}])'
    )
