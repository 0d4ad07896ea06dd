"""Trains the built-in model of `check`: `python -m recipes.check`.

`recipes.check_context` then adapts it to an encoder.
"""

import random
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from latalign.alignment.network import Network
from latalign.checking.aligning import evidence_aligner
from latalign.checking.costs import INNOCENT, Judged, new_network
from latalign.checking.inputs import Examined, Examiner
from latalign.checking.model import Checker
from latalign.checking.settings import CheckSettings, Design
from latalign.checking.training import joined, judged_words, learner_for
from latalign.datasets.catalogue import load_task
from latalign.english.revisions import WORDINGS_FILE
from latalign.learning import trainer
from latalign.models.file import NAMED_MODELS, save_model
from latalign.models.registry import CHECK
from latalign.pairs.dataset import Dataset
from latalign.pairs.judgements import COLUMNS, SUPPORT
from latalign.pairs.origin import Origin
from recipes import framing
from recipes.copy_edits import CopyEditor
from recipes.judged_sets import TASKS, Judgement, as_dataset, judged_rows
from recipes.marked_answers import AnsweredSource, Version, answered_sources, versions
from recipes.recombinations import Recombiner

UNITS, VECTOR_INPUTS = 160, 48
SETTINGS = CheckSettings(epochs=8, network_rate=0.003, batch_size=96, dropout=0.15)


class Part(NamedTuple):
    weight: float
    severity: float = 1.0
    """How much more a missed fault counts than a false alarm."""


# Chosen on the dev sources of the answers and of the public sets.
PARTS = {
    "answers": Part(8, 0.36),
    "spoilt answers": Part(0.6, 0.5),
    "copies": Part(0.6, 1.5),
    "look-ups": Part(0.8),
    "bare answers": Part(0.5),
    "joined": Part(1.6),
    "invented": Part(1.2),
    "contrasted": Part(0.8),
    "unrelated": Part(1.5),
    "ragtruth": Part(4, 4.5),
    "d2t-spans": Part(1.5, 2),
    "wice": Part(10),
    "summedits": Part(3),
    "vitaminc": Part(1.2),
}
KINDS = {"condition": 2, "negation": 2, "addition": 2, "strength": 1.5, "name": 1.5}
KINDS |= {"binding": 0.8, "opposite": 0.8, "party": 0.6, "alternative": 0.6}
"""The weights of the written faults: more for the rarer kinds, and less for the least tractable."""

_VERSIONS_AT_ONCE = 300
_ENTAILMENT_PAIRS, _VITAMINC_ROWS = 8_000, 10_000
_INNOCENT_KEPT = 0.25
_ANSWERS_FOR_EFFECTS = 300


@cache
def entailment_rows() -> list[Judgement]:
    with warnings.catch_warnings(action="ignore"):
        data = load_task("nli-mix").train
    data = data.take(np.random.default_rng(0).permutation(len(data))[:_ENTAILMENT_PAIRS])
    entailed = data.labels == data.target.classes.index("entailment")
    return list(map(Judgement, data.pairs.a, data.pairs.b, entailed.tolist()))


def public_rows(name: str) -> list[Judgement]:
    """Of VitaminC, a sample that keeps each claim's two revisions of its evidence together."""
    rows = judged_rows(name, "train")
    if name != "vitaminc":
        return rows + judged_rows(name, "dev")
    claims = list(dict.fromkeys(row.text for row in rows))
    kept = set(random.Random(0).sample(claims, len(claims) * _VITAMINC_ROWS // len(rows)))
    return [row for row in rows if row.text in kept]


def wordings() -> list[str]:
    return WORDINGS_FILE.read_text(encoding="utf-8").splitlines()


def plain_texts() -> list[str]:
    """Claims of other sorts than a chatbot's, so that framing is not taken to be all else."""
    hypotheses = [row.text for row in entailment_rows()[:3000]]
    summaries = [row.text for name in ("summedits", "wice") for row in judged_rows(name, "train")]
    return [*hypotheses, *summaries[::3], *(row.text for row in public_rows("vitaminc")[::10])]


def made_versions(name: str, sources: Sequence[AnsweredSource]) -> Iterator[Version]:
    """The texts of one of the `PARTS`, unless that is a public set."""
    written = [each for source in sources for each in versions(source)]
    faithful = [each for each in written if not each.fault]
    texts = [source.text for source in sources]
    editor, recombiner = CopyEditor(texts, sources, seed=0), Recombiner(wordings(), seed=0)
    if name == "answers":
        yield from written
    elif name == "spoilt answers":
        yield from editor.with_faults(faithful, editor.plain, 1)
    elif name == "copies":
        copies = (copy for text in texts for copy in editor.copies(text, 8))
        yield from editor.with_faults(copies, [*editor.plain, editor.other_word], 2)
    elif name == "look-ups":
        yield from (each for text in texts for each in editor.look_ups(text, 12))
    elif name == "bare answers":
        yield from (each for version in faithful[::2] for each in editor.yes_and_no(version))
        copies = (copy for text in texts for copy in editor.copies(text, 4))
        yield from (each for version in copies for each in editor.yes_and_no(version))
    elif name == "joined":
        yield from (each for text in texts for each in recombiner.joined(text, 6))
    elif name == "invented":
        yield from recombiner.invented(faithful)
    elif name == "contrasted":
        yield from (each for text in texts for each in recombiner.contrasted(text, 4))
    elif name == "unrelated":
        for k, each in enumerate(faithful[::4]):
            if (other := texts[k % len(texts)]) != each.source:
                yield each._replace(source=other, fault=(0, len(each.text)))


def examined_versions(
    model: Checker, answers: Sequence[Version]
) -> Iterator[tuple[list[int], Examined]]:
    """Of a faulty answer only the faulty line, since the faithful answer has the others."""
    for first in range(0, len(answers), _VERSIONS_AT_ONCE):
        part = answers[first : first + _VERSIONS_AT_ONCE]
        claims = model.claims([each.text for each in part], [each.question for each in part])
        kept = [
            [x for x in own if not line or (x.said.start < line[1] and line[0] < x.said.end)]
            for own, line in zip(claims, (each.line for each in part), strict=True)
        ]
        sources = [model.examiner.library.read((each.source,)) for each in part]
        yield list(range(first, first + len(part))), model.examiner.examine(sources, kept)


def judged_part(
    model: Checker, name: str, sources: Sequence[AnsweredSource], step: int = 1
) -> Judged:
    """One of the `PARTS`, or one text of it in every `step`."""
    if not (made := list(made_versions(name, sources))[::step]):
        return model.judged(as_dataset(public_rows(name)[::step]))
    return _thinned(judged_words(examined_versions(model, made), _as_dataset(made)))


def _as_dataset(made: Sequence[Version]) -> Dataset:
    rows = [Judgement(x.source, x.text, not x.fault, x.fault and (x.fault,)) for x in made]
    return replace(as_dataset(rows), weights=np.array([KINDS.get(x.kind, 1.0) for x in made]))


def _thinned(judged: Judged) -> Judged:
    """Without most of the sound words of the faulty lines, which the faithful lines have too."""
    examples, blamed = judged.examples.copy(), judged.blame != INNOCENT
    kept = blamed | (np.random.default_rng(0).random(len(blamed)) < _INNOCENT_KEPT)
    for first, end in examples[["first", "end"]].tolist():
        kept[first:end] |= not blamed[first:end].any()
    moved = np.r_[0, np.cumsum(kept)]
    examples["first"], examples["end"] = moved[examples["first"]], moved[examples["end"]]
    return Judged(judged.inputs[kept], judged.blame[kept], examples)


def weighted(judged: Mapping[str, Judged]) -> Judged:
    for name, own in judged.items():
        own.examples["weight"] *= PARTS[name].weight
        own.examples["severity"] = PARTS[name].severity
    return joined(judged.values())


def learn(
    judged: Judged, start: Network | None = None, settings: CheckSettings = SETTINGS
) -> Network:
    learner = learner_for(start or new_network(judged, UNITS, spread=0.07), judged, settings)
    return trainer.train(learner, epochs=settings.epochs, seed=0).learned


def untrained(sources: Sequence[AnsweredSource]) -> Checker:
    """It knows framing, and carries some entailment pairs' words to judge rarity by."""
    model, aligner = Checker(CHECK, {}), evidence_aligner(as_dataset(entailment_rows()).pairs)
    design = Design([], None, VECTOR_INPUTS, wordings=wordings())
    model.target, model.examiner = SUPPORT, Examiner(aligner, design)
    model.framing = framing.learn(aligner.reader, sources, plain_texts())
    return model


def train(sources: Sequence[AnsweredSource]) -> Checker:
    model, answered = untrained(sources), [source for source in sources if source.text]
    model.network = learn(weighted({name: judged_part(model, name, answered) for name in PARTS}))
    written = random.Random(0).sample(
        list(made_versions("answers", answered)), _ANSWERS_FOR_EFFECTS
    )
    model.measured = model.effects([_as_dataset(written).pairs])
    seen = as_dataset([row for task in TASKS for row in public_rows(task)])
    model.origin = Origin(COLUMNS).including(seen)
    return model


if __name__ == "__main__":
    save_model(train(answered_sources()), NAMED_MODELS[CHECK])
