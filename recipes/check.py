"""Trains the built-in model of `check`: `python -m recipes.check`.

`recipes.check_context` then adapts it to a pretrained encoder.
"""

import random
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latalign.alignment.network import Network
from latalign.checking.aligning import evidence_aligner
from latalign.checking.costs import INNOCENT, VERDICTS, Judged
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
from recipes import claim_encoder, framing
from recipes.claim_encoder import Lesson, lessons_in
from recipes.copy_edits import CopyEditor
from recipes.judged_sets import TASKS, Judgement, as_dataset, judged_rows
from recipes.marked_answers import AnsweredSource, Version, answered_sources, versions
from recipes.patterns import patterned
from recipes.recombinations import Recombiner

SETTINGS = CheckSettings(
    epochs=3, network_rate=0.0003, batch_size=96, dropout=0.1, marks_weight=0.03
)


class Part(NamedTuple):
    step: int
    """The encoder learns from one source in so many, or of a public set from all."""
    share: float
    """Of those claims, how many an epoch takes."""
    weight: float = 0.5
    """When the costs are then adjusted."""
    severity: float = 0.5
    """How much more a missed fault then counts than a false alarm."""
    sound_and_faulty: tuple[float, float] = (0.5, 0.5)
    """What a claim of each sort weighs for the encoder, so that nearly half the weight is false."""


# Chosen on the dev sources of the answers and of the public sets.
PARTS = {
    "answers": Part(1, 1, 8, 0.12, (1, 0.5)),
    "spoilt answers": Part(12, 0.4),
    "copies": Part(5, 0.4, 2, 1),
    "look-ups": Part(3, 0.5),
    "bare answers": Part(3, 0.6),
    "patterns": Part(1, 0.25, 2, 2),
    "joined": Part(7, 0.4, 2, 2),
    "invented": Part(8, 0.5, 2, 3),
    "contrasted": Part(4, 0.4),
    "unrelated": Part(4, 0.4, 4, 3),
    "ragtruth": Part(1, 1, 4, 5, (0.5, 3)),
    "d2t-spans": Part(1, 1, 4, 2, (0.6, 0.8)),
    "wice": Part(1, 1, 20, 1, (1, 1)),
    "summedits": Part(1, 1, 3, 1),
    "vitaminc": Part(1, 0.3, 1, 1),
    "bounds": Part(1, 0),
}
CLOSING = {name: part.share * 0.3 for name, part in PARTS.items()}
CLOSING |= {"bounds": 1, "vitaminc": 0.3, "ragtruth": 0.5}
"""The shares of a short last epoch. Among the many written answers, bounds are not learned."""
LENIENCE = 1.3
"""In log odds. Half of the claims that the encoder learns from are false, and few real ones are."""
_OF_SOUND_WORDS = 0.3
_HELD_OUT = 16
"""The encoder never sees one source in so many, so that the costs are adjusted on fresh ones."""

_VERSIONS_AT_ONCE, _SOURCES_A_ROUND = 300, 40
_ENTAILMENT_PAIRS, _VITAMINC_ROWS = 8_000, 24_000
_ANSWERS_FOR_EFFECTS = 300


@cache
def entailment_rows() -> list[Judgement]:
    with warnings.catch_warnings(action="ignore"):
        data = load_task("nli-mix").train
    data = data.take(np.random.default_rng(0).permutation(len(data))[:_ENTAILMENT_PAIRS])
    entailed = data.labels == data.target.classes.index("entailment")
    return list(map(Judgement, data.pairs.a, data.pairs.b, entailed.tolist()))


def public_rows(name: str, split: str = "train") -> list[Judgement]:
    """Of VitaminC, a sample that keeps each claim's two revisions of its evidence together."""
    rows = judged_rows(name, split)
    if len(rows) <= _VITAMINC_ROWS:
        return rows
    claims = list(dict.fromkeys(row.text for row in rows))
    kept = set(random.Random(0).sample(claims, len(claims) * _VITAMINC_ROWS // len(rows)))
    return [row for row in rows if row.text in kept]


def wordings() -> list[str]:
    files = WORDINGS_FILE, Path(__file__).with_name("wordings.tsv")
    return [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]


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
    elif name == "patterns":
        yield from patterned(len(sources) // _SOURCES_A_ROUND + 1, seed=len(sources))
    elif name == "joined":
        yield from (each for text in texts for each in recombiner.joined(text, 6))
    elif name == "invented":
        yield from recombiner.invented(faithful)
    elif name == "contrasted":
        yield from (each for text in texts for each in recombiner.contrasted(text, 4))
    elif name == "bounds":
        yield from (each for version in faithful for each in recombiner.bounded(version))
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


def examined_part(
    model: Checker, name: str, sources: Sequence[AnsweredSource], split: str, step: int = 1
) -> tuple[Iterator[tuple[list[int], Examined]], Dataset]:
    """One of the `PARTS`, or one text of it in every `step`."""
    if made := list(made_versions(name, sources))[::step]:
        return examined_versions(model, made), as_marked(made)
    data = as_dataset(public_rows(name, split)[::step])
    return model.examined(data.pairs), data


def judged_part(
    model: Checker, name: str, sources: Sequence[AnsweredSource], step: int = 1
) -> Judged:
    """Of a public set, the dev rows, which the encoder never saw."""
    return judged_words(*examined_part(model, name, sources, "dev", step))


def as_marked(made: Sequence[Version]) -> Dataset:
    return as_dataset(
        [Judgement(x.source, x.text, not x.fault, x.fault and (x.fault,)) for x in made]
    )


def lessons_of(model: Checker, name: str, sources: Sequence[AnsweredSource]) -> list[Lesson]:
    own = sources[list(PARTS).index(name) % PARTS[name].step :: PARTS[name].step]
    sound, faulty = PARTS[name].sound_and_faulty
    return [
        each._replace(weight=faulty if each.blamed.any() else sound)
        for each in lessons_in(*examined_part(model, name, own, "train"))
    ]


def weighted(judged: Mapping[str, Judged]) -> Judged:
    for name, own in judged.items():
        blamed = np.r_[0, np.cumsum(own.blame != INNOCENT)]
        faulty = blamed[own.examples["end"]] > blamed[own.examples["first"]]
        # The sound words of a faulty line are mostly those of its faithful twin again.
        again = np.where(faulty, min(_OF_SOUND_WORDS * PARTS[name].severity, 1), 1)
        own.examples["weight"] *= PARTS[name].weight * again
        own.examples["severity"] = PARTS[name].severity / again
    return joined(judged.values())


def lenient(network: Network) -> Network:
    """With one more unit, which the first cue turns on for every word."""
    inputs = np.pad(network.inputs, ((0, 0), (0, 1)))
    outputs = np.pad(network.outputs, ((0, 0), (0, 0), (0, 1)))
    inputs[0, -1], outputs[VERDICTS, 0, -1] = 1, -LENIENCE
    return Network(inputs, outputs)


def adjusted(start: Network, judged: Judged, settings: CheckSettings = SETTINGS) -> Network:
    learner = learner_for(start, judged, settings)
    return trainer.train(learner, epochs=settings.epochs, seed=0).learned


def untrained(sources: Sequence[AnsweredSource]) -> Checker:
    """It knows framing, and carries some entailment pairs' words to judge rarity by."""
    model, aligner = Checker(CHECK, {}), evidence_aligner(as_dataset(entailment_rows()).pairs)
    design = Design([], None, 0, wordings=wordings())
    model.target, model.examiner = SUPPORT, Examiner(aligner, design)
    model.framing = framing.learn(aligner.reader, sources, plain_texts())
    return model


def divided(sources: Sequence[AnsweredSource]) -> tuple[list[AnsweredSource], list[AnsweredSource]]:
    """Those with a text that the encoder learns from, and those held out from it."""
    answered = [source for source in sources if source.text]
    return [x for k, x in enumerate(answered) if k % _HELD_OUT], answered[::_HELD_OUT]


def with_encoder(model: Checker, sources: Sequence[AnsweredSource]) -> None:
    lessons = {name: lessons_of(model, name, sources) for name in PARTS}
    main = [(lessons[name], part.share) for name, part in PARTS.items() if part.share]
    closing = [(lessons[name], share) for name, share in CLOSING.items()]
    encoder = claim_encoder.learn(closing, epochs=1, start=claim_encoder.learn(main))
    model.examiner.claim_encoder, model.network = encoder.exported()


def with_costs(model: Checker, sources: Sequence[AnsweredSource]) -> None:
    """Set the line at 0.5 on `sources` that the encoder never saw, and note what was learned."""
    judged = weighted({name: judged_part(model, name, sources) for name in PARTS})
    model.network = adjusted(lenient(model.network), judged)
    written = random.Random(0).sample(list(made_versions("answers", sources)), _ANSWERS_FOR_EFFECTS)
    model.measured = model.effects([as_marked(written).pairs])
    public = [row for task in TASKS for part in ("train", "dev") for row in judged_rows(task, part)]
    model.origin = Origin(COLUMNS).including(as_dataset(public))


def train(sources: Sequence[AnsweredSource]) -> Checker:
    model, (seen, fresh) = untrained(sources), divided(sources)
    with_encoder(model, seen)
    with_costs(model, fresh)
    return model


if __name__ == "__main__":
    save_model(train([x for x in answered_sources() if not x.is_dev]), NAMED_MODELS[CHECK])
