"""The model-written revisions in recipes/revisions.

A line with "#" names a document. Each sentence after "-" is followed by its rewording after "+".
There `{a=b}` are two ways to say the same, and in `{a|b|kind}` b changes the meaning.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("revisions")

_SLOT = re.compile(r"\{([^{}|=]*)([|=])([^{}|]*)(?:\|(\w+))?\}")


class Version(NamedTuple):
    text: str
    change: str | None
    """The kind of change of meaning, if there is one."""


class Revised(NamedTuple):
    document: str
    old: str
    new: str
    others: list[Version]
    """The new sentence with one slot at its second choice."""


def read_revisions() -> Iterator[Revised]:
    for path in sorted(FOLDER.glob("*.txt")):
        for part in path.read_text(encoding="utf-8").split("\n# ")[1:]:
            name, *lines = part.strip().split("\n")
            for old, new in zip(lines[::2], lines[1::2], strict=True):
                others = [
                    Version(_filled(new[2 : slot.start()] + slot[3] + new[slot.end() :]), slot[4])
                    for slot in _SLOT.finditer(new)
                ]
                yield Revised(name, old[2:], _filled(new[2:]), others)


def _filled(sentence: str) -> str:
    return _SLOT.sub(r"\1", sentence)
