"""Reads `recipes/answers`: chatbots' answers, written and labelled by a language model.

Each source has `answers`, in which "? " starts an answer with its question, and every further line
is one sentence. `{{faithful|faulty|kind}}` is a slot: with the first choice of every slot the
answer is supported, and with the second choice of any one it is not. `<<…>>` claims nothing.
"""

import re
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("answers")

_MARK = re.compile(r"\{\{([^{}|]*)\|([^{}|]*)\|\s*(\w+)\s*\}\}|<<|>>")
_STRAY = re.compile(r"\{\{|\}\}")
_ITEM = re.compile(r"[-*•|] |\d+[.)] |\|")
_ONE_DEV_SOURCE_IN = 10

Offsets = tuple[int, int]


class Line(NamedTuple):
    """A line with its slots filled."""

    text: str
    framing: tuple[Offsets, ...]
    """The parts that claim nothing."""
    fault: Offsets | None = None
    """Where the faulty choice stands. It is empty where words were left out."""
    kind: str = ""


class Answer(NamedTuple):
    question: str
    lines: list[Line]
    faulty: list[list[Line]]
    """For each line, its versions with one fault."""


class AnsweredSource(NamedTuple):
    name: str
    layout: str
    text: str
    answers: list[Answer]
    slots: list[tuple[str, str, str]]

    @property
    def is_dev(self) -> bool:
        """By its name alone, so that adding sources moves none."""
        return zlib.crc32(self.name.encode()) % _ONE_DEV_SOURCE_IN == 0


def answered_sources() -> list[AnsweredSource]:
    """Those of all the files, in the order of the files' names."""
    return [
        AnsweredSource(
            each["name"],
            each["layout"],
            each["text"].strip(),
            list(answers_in(each["answers"])),
            [slot for slot in _MARK.findall(each["answers"]) if slot[2]],
        )
        for file in sorted(FOLDER.glob("*.toml"))
        for each in tomllib.loads(file.read_text(encoding="utf-8"))["source"]
    ]


def answers_in(written: str) -> Iterator[Answer]:
    """A line whose marks are broken is left out."""
    for block in re.split(r"^\? ", written, flags=re.MULTILINE)[1:]:
        question, *lines = (line.strip() for line in block.strip().splitlines())
        lines = [line for line in lines if line and not _STRAY.search(_MARK.sub("", line))]
        faulty = [[_filled(line, slot) for slot in range(line.count("{{"))] for line in lines]
        yield Answer(question, [_filled(line, None) for line in lines], faulty)


def _filled(line: str, wrong: int | None) -> Line:
    """With the faulty choice in the slot numbered `wrong`."""
    text, done, slot, opened = "", 0, 0, 0
    framing: list[Offsets] = []
    fault, kind = None, ""
    for mark in _MARK.finditer(line):
        text, done = text + line[done : mark.start()], mark.end()
        if mark[0] == "<<":
            opened = len(text)
        elif mark[0] == ">>":
            framing.append((opened, len(text)))
        else:
            if slot == wrong:
                fault, kind = (len(text), len(text) + len(mark[2])), mark[3]
            text, slot = text + mark[1 + (slot == wrong)], slot + 1
    return Line(text + line[done:], tuple(framing), fault, kind)


def whole_text(lines: Sequence[Line]) -> tuple[str, list[int]]:
    """An answer as a chatbot would send it, and where each of its lines starts."""
    text, starts, above = "", [], ""
    for line in lines:
        items = [bool(_ITEM.match(each)) for each in (above, line.text)]
        runs_on = not any(items) and above.endswith((*".!?", "]")) and line.text[:1] != "#"
        text += "" if not text else " " if runs_on else "\n" if all(items) else "\n\n"
        starts.append(len(text))
        text, above = text + line.text, line.text
    return text, starts


class Version(NamedTuple):
    """An answer, faithful or with one fault."""

    source: str
    question: str
    text: str
    line: Offsets | None = None
    """Where the faulty line is."""
    fault: Offsets | None = None
    kind: str = ""


def versions(source: AnsweredSource) -> Iterator[Version]:
    """Each answer to it, followed by all that answer's faulty versions."""
    for question, lines, faulty in source.answers:
        yield Version(source.text, question, whole_text(lines)[0])
        for k, line in ((k, line) for k, own in enumerate(faulty) for line in own):
            text, starts = whole_text([*lines[:k], line, *lines[k + 1 :]])
            start, end = (starts[k] + offset for offset in blamed(line))
            whole = starts[k], starts[k] + len(line.text)
            yield Version(source.text, question, text, whole, (start, end), line.kind)


def blamed(line: Line) -> Offsets:
    """The faulty words. A negation takes in the next word, and a dropped phrase the whole line."""
    assert line.fault is not None
    start, end = line.fault
    if line.kind == "negation" and (
        following := re.compile(r"[ \w'’]*?\w{4,}").match(line.text, end)
    ):
        return start, following.end()
    return (start, end) if re.search(r"\w", line.text[start:end]) else (0, len(line.text))
