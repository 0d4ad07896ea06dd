"""From texts and their sources to a row of inputs for each word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.aligning import Against, EvidenceAligner
from latalign.checking.costs import quantized
from latalign.checking.cues import word_cues
from latalign.checking.evidence import MOST_EVIDENCE, STANDING, find_evidence
from latalign.checking.limits import long_rows
from latalign.checking.passages import Passage, read_passage
from latalign.checking.sources import Library, ReadSource
from latalign.compiled.cosines import UNIT
from latalign.errors import InputError
from latalign.features.catalogue import FEATURE_COUNT, FEATURES
from latalign.pairs.dataset import Pairs
from latalign.text.sentences import split_sentences

_VECTOR_LENGTH = 4.0
_CHARACTERS_AT_ONCE = 50_000
_SOURCE_CHARACTERS_AT_ONCE = 5_000_000


class InputNames(NamedTuple):
    """The network's inputs, in order: the aligner's features, the cues, the word's vector."""

    features: list[str]
    cues: list[str] | None
    """None for all that there are."""
    vector_width: int


class Examined(NamedTuple):
    """Some texts, each searched for in its sources and aligned to what was found."""

    sources: list[ReadSource]
    first: Array
    """The sentences of text k are those from first[k] up to first[k + 1]."""
    places: Array
    """Each sentence's start and end in its text."""
    text: Passage
    evidence: Array
    """(sentence, rank): a sentence of its source, or -1."""
    linked: Array
    inputs: Array


class Examiner:
    def __init__(self, aligner: EvidenceAligner, names: InputNames) -> None:
        self.aligner, self.names = aligner, names
        self._library = Library(aligner.reader)
        index_of = {feature.name: index for index, feature in FEATURES.items()}
        self._columns = np.full(FEATURE_COUNT, -1, np.int64)
        self._columns[[index_of[name] for name in names.features]] = range(len(names.features))

    def in_batches(self, pairs: Pairs) -> Iterator[tuple[list[int], Examined]]:
        """Some rows of sources and their texts at a time, and what was found for them."""
        for row, excess in long_rows(pairs).items():
            raise InputError(f"{pairs.place(row)}: {excess}")
        for rows in _batches(pairs):
            yield (
                rows,
                self.examine([(pairs.a[row],) for row in rows], [pairs.b[row] for row in rows]),
            )

    def examine(self, sources: Sequence[tuple[str, ...]], texts: Sequence[str]) -> Examined:
        read = [self._library.read(each) for each in sources]
        spans = list(map(split_sentences, texts))
        first = np.cumsum([0, *map(len, spans)])
        sentences = [text[i:j] for text, own in zip(texts, spans, strict=True) for i, j in own]
        text = read_passage(self.aligner.reader, sentences)

        standing = np.zeros(len(text.ids), STANDING)
        evidence = np.full((len(sentences), MOST_EVIDENCE), -1, np.int64)
        for source, start, stop in zip(read, first.tolist(), first[1:].tolist(), strict=False):
            find_evidence(source.searched, text, range(start, stop), standing, evidence)

        features = np.zeros((len(text.ids), len(self.names.features)), np.float32)
        against = _against(read, first, text, evidence)
        linked = self.aligner.link_words(text, against, self._columns, features)
        sizes = np.repeat([len(source.searched.words) for source in read], np.diff(first))
        cues = word_cues(text, standing, linked, sizes)
        names = self.names.cues or list(cues)
        self.names = self.names._replace(cues=names)
        for name in set(names) - set(cues):
            raise InputError(f"the model uses the cue {name!r} of a newer latalign; upgrade it")
        vectors = text.facts.units[text.ids, : self.names.vector_width] * (_VECTOR_LENGTH / UNIT)
        blocks = features, np.array([cues[name] for name in names], np.float32).T, vectors
        inputs = np.hstack([quantized(block) for block in blocks])
        places = np.array([span for own in spans for span in own], np.int64).reshape(-1, 2)
        return Examined(read, first, places, text, evidence, linked, inputs)


def _against(read: list[ReadSource], first: Array, text: Passage, evidence: Array) -> Against:
    sentences, ranks = np.nonzero(evidence >= 0)
    owners = np.searchsorted(first, sentences, side="right") - 1
    chosen = zip(owners.tolist(), evidence[sentences, ranks].tolist(), strict=True)
    a = [read[owner].sentences[number] for owner, number in chosen]
    return Against(Pairs(a, [text.sentences[k] for k in sentences.tolist()]), sentences, ranks)


def _batches(pairs: Pairs) -> Iterator[list[int]]:
    """The rows a few at a time, those of one source together."""
    by_source: dict[str, list[int]] = {}
    for row, source in enumerate(pairs.a):
        by_source.setdefault(source, []).append(row)
    batch: list[int] = []
    load = 0.0
    for source, rows in by_source.items():
        load += len(source) / _SOURCE_CHARACTERS_AT_ONCE
        for row in rows:
            batch.append(row)
            load += (len(pairs.b[row]) + 1) / _CHARACTERS_AT_ONCE
            if load >= 1:
                yield batch
                batch, load = [], 0.0
    if batch:
        yield batch
