"""How long work reports its progress without knowing who is watching."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with a short description, the steps done, and the steps in all if that is known."""


def silent(description: str, done: int, total: int | None) -> None:
    """Report nothing."""
