"""Trains the network of `check` that tells what claims nothing."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from latalign.alignment.network import Network
from latalign.checking import limits
from latalign.checking.costs import EXAMPLE, INNOCENT, Judged, new_network
from latalign.checking.framing import pieces_of
from latalign.checking.settings import CheckSettings
from latalign.checking.training import learner_for
from latalign.documents.document import Sentence
from latalign.documents.reading import read_string
from latalign.learning import trainer
from latalign.reading.reader import Reader
from recipes.marked_answers import AnsweredSource, Line, whole_text

UNITS = 32
SETTINGS = CheckSettings(epochs=8, network_rate=0.003, batch_size=64, dropout=0.3, marks_weight=0)

_SEVERITY = 2
_PERSONAL = ("dialogue", "email", "faq")
_SENTENCES_AT_ONCE, _ATTRIBUTED = 2000, 240
_FULL_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+ [A-Z][a-z]+(?= (?:said|says|is|was|has)\b)")
_ATTRIBUTIONS = (
    "According to {}, {}",
    "{} says that {}",
    "According to {}, {}",
    "{} noted that {}",
)

Framed = tuple[Sentence, list[tuple[int, int]]]
"""A sentence, and the parts of its text that claim nothing."""


def framed_sentences(sources: Sequence[AnsweredSource]) -> Iterator[Framed]:
    """The answers, the faulty versions of their lines, and the prose of impersonal sources."""
    for source in sources:
        for answer in source.answers:
            yield from _framed(answer.lines)
            for line in (line for own in answer.faulty for line in own if line.kind == "addition"):
                yield from _framed([line])
        if source.layout not in _PERSONAL:
            sentences = read_string(source.text, limits.SOURCE).sentences
            yield from ((each, []) for each in sentences if each.text.endswith("."))


def judged_pieces(reader: Reader, framed: Sequence[Framed]) -> Judged:
    """Each piece is an example of one word, which is "at fault" if it claims nothing."""
    inputs, blame = [], []
    for first in range(0, len(framed), _SENTENCES_AT_ONCE):
        part = framed[first : first + _SENTENCES_AT_ONCE]
        pieces = pieces_of(reader, [sentence for sentence, _ in part])
        inputs.append(pieces.inputs)
        for k, (start, end) in zip(pieces.sentences, pieces.spans.tolist(), strict=True):
            sentence, parts = part[k]
            places = [sentence.places[i] for i in range(start, end) if sentence.text[i].isalnum()]
            inside = sum(any(i <= place < j for i, j in parts) for place in places)
            blame.append(0 if inside > 0.7 * len(places) else INNOCENT)
    examples = np.zeros(len(blame), EXAMPLE)
    examples["first"], examples["weight"], examples["severity"] = (
        np.arange(len(blame)),
        1,
        _SEVERITY,
    )
    examples["end"] = examples["first"] + 1
    return Judged(np.concatenate(inputs), np.array(blame, np.int32), examples)


def learn(reader: Reader, sources: Sequence[AnsweredSource], claims: Sequence[str]) -> Network:
    """From these answers, and from some more `claims` that have no framing."""
    plain = (each for text in [*claims, *_attributed(claims)] for each in _framed([Line(text, ())]))
    judged = judged_pieces(reader, [*framed_sentences(sources), *plain])
    start = new_network(judged, UNITS, spread=0.03)
    learner = learner_for(start, judged, SETTINGS)
    return trainer.train(learner, epochs=SETTINGS.epochs, seed=0).learned


def _attributed(claims: Sequence[str]) -> Iterator[str]:
    """That a person said something is a claim, though that the manual does is not."""
    names = dict.fromkeys(name for claim in claims for name in _FULL_NAME.findall(claim))
    for k, (name, claim) in enumerate(zip(list(names)[:_ATTRIBUTED], claims, strict=False)):
        form = _ATTRIBUTIONS[k % len(_ATTRIBUTIONS)]
        yield form.format(name.split()[-1] if k % 3 else name, claim[0].lower() + claim[1:])


def _framed(lines: Sequence[Line]) -> Iterator[Framed]:
    text, starts = whole_text(lines)
    parts = [(k + i, k + j) for k, line in zip(starts, lines, strict=True) for i, j in line.framing]
    for sentence in read_string(text, limits.TEXT, prose=True).sentences:
        yield sentence, parts
