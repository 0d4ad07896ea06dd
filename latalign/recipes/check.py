"""Trains the built-in model of `check`: `python -m latalign.recipes.check`."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from latalign.checking.model import Checker
from latalign.checking.settings import CheckSettings
from latalign.checking.sources import as_lines
from latalign.data.dataset import Dataset, Pairs
from latalign.data.judgements import COLUMNS, SUPPORT, marks_array
from latalign.data.origin import Origin
from latalign.models.file import NAMED_MODELS, save_model
from latalign.models.registry import CHECK
from latalign.recipes.copy_edits import CopyEditor
from latalign.tasks.catalogue import load_task
from latalign.tasks.checking import Judgement

SETTINGS = {"epochs": 8, "network_rate": 0.002, "batch_size": 32}


class Part(NamedTuple):
    weight: float
    suspicion: float
    """How much commoner faults are in it than in real answers, as log odds for a word."""


PARTS = {
    "ragtruth": Part(1, 0),
    "wice": Part(1, 1.5),
    "summedits": Part(1, 1.5),
    "entailment": Part(0.2, 2),
    "copies": Part(0.3, 0),
    "short copies": Part(0.3, 0),
    "edited answers": Part(0.3, 3),
}

_TASKS = ("ragtruth", "wice", "summedits")
_ENTAILMENT_PAIRS = 20_000
_PAIRS_FOR_RARITY = 8_000
_COPIES_OF_A_SOURCE = 4


def judged_rows(task: str) -> list[Judgement]:
    """All but the test rows."""
    with warnings.catch_warnings(action="ignore"):
        train, dev, _ = load_task(task)
    return [
        Judgement(source, text, bool(label), marks)
        for data in (train, dev)
        if data is not None and data.marks is not None
        for source, text, label, marks in zip(
            data.pairs.a, data.pairs.b, data.labels, data.marks, strict=True
        )
    ]


def entailment_pairs() -> Dataset:
    with warnings.catch_warnings(action="ignore"):
        data = load_task("nli-mix").train
    return data.take(np.random.default_rng(0).permutation(len(data))[:_ENTAILMENT_PAIRS])


def entailment_rows(data: Dataset) -> list[Judgement]:
    entailed = data.labels == data.target.classes.index("entailment")
    return list(map(Judgement, data.pairs.a, data.pairs.b, entailed.tolist()))


def copies(editor: CopyEditor, sources: Sequence[str]) -> Iterator[Judgement]:
    """Sentences of the sources, as they are and spoilt, and sentences from elsewhere."""
    for source in sources:
        for sentence in editor.sentences(source, _COPIES_OF_A_SOURCE):
            yield from editor.variants(source, sentence, spoilt=2)
        yield from editor.unrelated(source)


def short_copies(editor: CopyEditor, premises: Sequence[str]) -> Iterator[Judgement]:
    """The same for short plain sentences, in sources of a few lines."""
    for start in range(0, len(premises), 4):
        source = "\n\n".join(premises[start : start + 1 + start // 4 % 4])
        for sentence in editor.sentences(source, 1):
            yield from editor.variants(source, sentence, spoilt=2)
        yield from editor.unrelated(source) if start % 3 == 0 else ()


def edited_answers(editor: CopyEditor, rows: Sequence[Judgement]) -> Iterator[Judgement]:
    """Sentences that people found supported, which are seldom copies, as they are and spoilt."""
    for row in rows:
        for sentence in editor.sentences(row.text, 4) if row.supported else ():
            yield from editor.variants(row.source, sentence, spoilt=2)


def training_rows(entailment: Dataset) -> dict[str, list[Judgement]]:
    rows = {task: judged_rows(task) for task in _TASKS}
    prose = [row for own in rows.values() for row in own if as_lines(row.source) is None]
    sources = list(dict.fromkeys(row.source for row in prose))
    editor = CopyEditor(sources, seed=0)
    return rows | {
        "entailment": entailment_rows(entailment),
        "copies": list(copies(editor, sources)),
        "short copies": list(short_copies(editor, entailment.pairs.b[:6000])),
        "edited answers": list(edited_answers(editor, prose)),
    }


def as_dataset(rows: Sequence[Judgement]) -> Dataset:
    sources, texts, supported, marks, _ = zip(*rows, strict=True)
    labels = np.array(supported, np.int64)
    return Dataset(Pairs(sources, texts), labels, SUPPORT, marks=marks_array(marks))


def train() -> Checker:
    entailment = entailment_pairs()
    rows = training_rows(entailment)
    weights, suspicion = np.array([PARTS[name] for name, own in rows.items() for _ in own]).T
    data = as_dataset([row for own in rows.values() for row in own])
    model = Checker(CHECK, SETTINGS)
    known = entailment.pairs.take(range(_PAIRS_FOR_RARITY))
    model.fit_from_scratch(replace(data, weights=weights), known, suspicion)
    model.settings = CheckSettings()
    model.origin = Origin(COLUMNS).including(as_dataset([r for task in _TASKS for r in rows[task]]))
    return model


if __name__ == "__main__":
    save_model(train(), NAMED_MODELS[CHECK])
