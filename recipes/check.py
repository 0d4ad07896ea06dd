"""Trains the built-in model of `check`: `python -m recipes.check`."""

import warnings
from collections.abc import Sequence
from itertools import accumulate, cycle, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from latalign.alignment.network import Network
from latalign.checking.aligning import EvidenceAligner
from latalign.checking.costs import Judged
from latalign.checking.inputs import Examiner, InputNames
from latalign.checking.model import Checker
from latalign.checking.settings import CheckSettings
from latalign.checking.sources import as_lines
from latalign.checking.training import joined, judged_words, train_epochs
from latalign.datasets.catalogue import load_task
from latalign.features.rows import SCALE_COUNT
from latalign.models.file import NAMED_MODELS, save_model
from latalign.models.registry import CHECK
from latalign.pairs.dataset import Dataset, Pairs
from latalign.pairs.judgements import COLUMNS, SUPPORT, marks_array
from latalign.pairs.origin import Origin
from recipes.copy_edits import CopyEditor
from recipes.judgement import Judgement

UNITS = 64
ON_MARKS = CheckSettings(epochs=6, network_rate=0.002, batch_size=8, marks_weight=100)
ON_ALL = CheckSettings(epochs=7, network_rate=0.002, batch_size=32, marks_weight=0.2)


class Part(NamedTuple):
    weight: float
    suspicion: float
    """How much commoner single faulty words are in it than the model should expect, as log odds."""


# Chosen by cross-validation over the sources of the training rows.
PARTS = {
    "ragtruth": Part(6, 1.5),
    "wice": Part(4, 2.5),
    "summedits": Part(2, 2.5),
    "entailment": Part(0.25, 1.5),
    "plain edits": Part(0.4, -0.5),
    "subtle edits": Part(0.3, 2),
    "look-alikes": Part(0.3, -0.5),
    "unrelated": Part(0.6, -1),
    "extended": Part(0.6, -0.5),
    "framing": Part(0.6, 0),
    "records": Part(0.3, -0.5),
    "edited answers": Part(0.3, 3),
    "spoilt answers": Part(0.3, 1),
    "spoilt hypotheses": Part(0.3, 0),
}

TASKS = ("ragtruth", "wice", "summedits")
_ENTAILMENT_PAIRS = 10_000
_PAIRS_FOR_RARITY = 8_000
_SHORT_SENTENCES = 7_000
_NOTE_SIZES = (1, 2, 3, 5, 8, 14)
_RECORDS = 400
_VECTOR_INPUTS = 48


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
    return data.take(
        np.random.default_rng(0).permutation(len(data))[: _ENTAILMENT_PAIRS + _SHORT_SENTENCES]
    )


def entailment_rows(data: Dataset, notes: Sequence[str]) -> list[Judgement]:
    """Every other premise stands among other sentences, as evidence does."""
    premises = (
        f"{premise}\n\n{notes[k // 2 % len(notes)]}" if k % 2 else premise
        for k, premise in enumerate(data.pairs.a)
    )
    entailed = data.labels == data.target.classes.index("entailment")
    return list(map(Judgement, premises, data.pairs.b, entailed.tolist()))


def short_sources(sentences: Sequence[str]) -> list[str]:
    """Of sentences that are short and plain, as those of news and web pages seldom are."""
    ends = takewhile(lambda end: end < len(sentences), accumulate(cycle(_NOTE_SIZES), initial=0))
    return ["\n\n".join(sentences[start:end]) for start, end in pairwise(ends)]


def training_rows(entailment: Dataset, tasks: Sequence[str]) -> dict[str, list[Judgement]]:
    """The rows of each of `PARTS`."""
    rows = {name: judged_rows(name) if name in tasks else [] for name in PARTS}
    prose = [row for task in tasks for row in rows[task] if as_lines(row.source) is None]
    documents = list(dict.fromkeys(row.source for row in prose))
    notes = short_sources(entailment.pairs.b[_ENTAILMENT_PAIRS:])
    rows["entailment"] = entailment_rows(entailment.take(range(_ENTAILMENT_PAIRS)), notes)
    editor = CopyEditor(documents, seed=0)
    for sources, count in ((documents, 4), (notes, 1)):
        for k, source in enumerate(sources):
            for sentence in editor.sentences(source, count):
                rows["plain edits"] += editor.plain_variants(source, sentence)
            for sentence in editor.sentences(source, 1):
                rows["subtle edits"] += editor.subtle_variants(source, sentence)
            for sentence in editor.sentences(source, (count + 1) // 2):
                rows["look-alikes"] += editor.among_look_alikes(source, sentence)
            rows["unrelated"] += editor.unrelated(source, notes[k - 1])
            if sources is documents:
                rows["unrelated"] += editor.unrelated(source, documents[k - 1])
            else:
                rows["extended"] += editor.extended(source, notes[k - 2])
            rows["framing"] += [editor.framing(source)] * (k % 2)
    for row in prose:
        for sentence in editor.sentences(row.text, 3) if row.supported else ():
            rows["edited answers"] += editor.subtle_variants(row.source, sentence)
        for sentence in editor.sentences(row.text, 2) if row.supported else ():
            rows["spoilt answers"] += editor.reworded_variants(row.source, sentence)
    for row in rows["entailment"][: _ENTAILMENT_PAIRS // 2]:
        if row.supported:
            rows["spoilt hypotheses"] += editor.reworded_variants(row.source, row.text)
    rows["records"] = [row for note in notes[:_RECORDS] for row in editor.record(note)]
    return rows


def as_dataset(rows: Sequence[Judgement]) -> Dataset:
    sources, texts, supported, marks, _ = zip(*rows, strict=True)
    labels = np.array(supported, np.int64)
    return Dataset(Pairs(sources, texts), labels, SUPPORT, marks=marks_array(marks))


def first_network(judged: Judged) -> Network:
    """An input that no word to learn from has gets no weight."""
    random = np.random.default_rng(0)
    inputs = random.normal(0, 0.1, (judged.inputs.shape[1], UNITS)).astype(np.float32)
    inputs[~judged.inputs.any(axis=0)] = 0
    outputs = np.zeros((2, SCALE_COUNT, UNITS), np.float32)
    outputs[:, 0] = random.normal(0, 0.1, (2, UNITS))
    return Network(inputs, outputs, _VECTOR_INPUTS, 0)


def learn(judged: dict[str, Judged]) -> Network:
    for name, own in judged.items():
        own.examples["weight"], own.examples["suspicion"] = PARTS[name]
    everything = joined(judged.values())
    # The few marks that people made would otherwise be drowned by the rest.
    *_, network = train_epochs(first_network(everything), judged["ragtruth"], ON_MARKS)
    *_, network = train_epochs(network, everything, ON_ALL)
    return network


def train(tasks: Sequence[str] = TASKS) -> Checker:
    """The model carries some entailment pairs' words, to judge rarity by, and no other words."""
    entailment = entailment_pairs()
    rows = training_rows(entailment, tasks)
    aligner = EvidenceAligner.knowing(entailment.pairs.take(range(_PAIRS_FOR_RARITY)))
    model = Checker(CHECK, {})
    model.target = SUPPORT
    model.examiner = Examiner(aligner, InputNames(aligner.feature_names, None, _VECTOR_INPUTS))
    judged = {
        name: judged_words(model.examiner, as_dataset(own)) for name, own in rows.items() if own
    }
    model.network = learn(judged)
    model.origin = Origin(COLUMNS).including(as_dataset([r for task in tasks for r in rows[task]]))
    return model


if __name__ == "__main__":
    save_model(train(), NAMED_MODELS[CHECK])
