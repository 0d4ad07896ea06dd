"""Finds what claims nothing: greetings, offers, lead-ins, citations and "the sources don't say".

A sentence is cut into pieces at its punctuation, and the network judges each by its words and its
neighbours'. The sources play no part, so an invented claim cannot pass for having no evidence.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.checking.costs import quantized, word_costs
from latalign.compiled.cosines import UNIT
from latalign.documents.document import Sentence
from latalign.english.layout import BEFORE_VALUES
from latalign.english.stances import REPORTING
from latalign.reading import layouts as r
from latalign.reading.reader import Reader
from latalign.text.tokenizer import scan

_CUT = re.compile(
    r"(?<=[,;:!)\]】])(?=\s)(?! [\d., ]{1,40}\])"
    r"|\s*(?=[(\[【—])|(?= [–-] | but | so (?!much|many|far))"
    + "".join(f"|(?<={verb} that)(?= )" for verb in sorted(REPORTING))
)
_NUMBER = re.compile(r"[\d.,]+")
_BRACKETED = re.compile(r"\s*\[[-\d]")
_NO_CITATION = re.compile(r"[\W\d]*?(?:\d\.\d|[2-9]\d|\d{3})[\W\d]*")
_BUCKETS, _BUCKETS_AROUND = 4096, 512
_SENTENCE_DIMENSIONS = 96
_VECTOR_LENGTH = 6.0
_PRESENT = quantized(np.array(0.5))
_FACTOR = 1_000_003
_KINDS = ("heading", "item", "cell")
_SENTENCES_AT_ONCE, _LONGEST_LIST = 1000, 100
# The network gives -log of the chance that a piece is a claim.
_SURE = 1.2


class Pieces(NamedTuple):
    sentences: Array
    spans: Array
    """Each piece's start and end in its sentence."""
    inputs: Array


def pieces_of(reader: Reader, sentences: Sequence[Sentence]) -> Pieces:
    """The pieces of one or more sentences, with the network's inputs for each."""
    found = [(k, *span) for k, each in enumerate(sentences) for span in _spans(each.text)]
    texts = [sentences[k].text[start:end] for k, start, end in found]
    written = scan(texts)
    ids, facts = reader.identify(texts, written)
    words, lengths = facts.words[ids], np.diff(written.first)
    flags, count = words["flags"], len(texts)
    owners, pieces = np.array(found)[:, 0], np.repeat(np.arange(count), lengths)
    opens = _changes(owners)
    closes, of_sentence = np.append(opens[1:], True), opens.cumsum() - 1

    def total(values: Array) -> Array:
        return np.bincount(pieces, values, count)

    def bag(keys: Array, buckets: int) -> Array:
        has = np.zeros((count, buckets), np.int8)
        has[pieces, (keys >> 8) % buckets] = _PRESENT
        return has

    keys = np.where(flags & r.NUMBER, 0, words["stem"])
    starts = _changes(pieces)
    pairs = np.where(starts, 1 + opens[pieces], keys[np.arange(len(keys)) - 1]) * _FACTOR + keys * 7
    coarse = bag(keys, _BUCKETS_AROUND)
    sums = np.zeros((count, facts.units.shape[1]), np.float32)
    sums[lengths > 0] = np.add.reduceat(facts.units[ids] / np.float32(UNIT), np.flatnonzero(starts))
    whole = np.add.reduceat(sums, opens.nonzero()[0])[of_sentence]
    first = opens.nonzero()[0][of_sentence]
    content, kinds = total(flags & r.FUNCTION == 0), np.array([s.kind for s in sentences])[owners]
    ends = np.array([sentence.text[-1] for sentence in sentences])[owners]
    cues = [np.ones(count), opens, closes, opens & closes, content / (content + 4), content == 0]
    cues += [total(flags & flag != 0) > 0 for flag in (r.NUMBER, r.NEGATION, r.VERB, r.PROPER)]
    cues += [*(kinds == kind for kind in _KINDS), *(ends == mark for mark in ".:?!")]
    dense = np.array(cues, np.float32).T, _scaled(sums), _scaled(whole)[:, :_SENTENCE_DIMENSIONS]
    around = (each * ~opens[:, None] for each in (coarse[np.arange(count) - 1], coarse[first]))
    opening = 2 * bag(keys[starts][np.cumsum(starts) - 1], _BUCKETS_AROUND)
    blocks = *map(quantized, dense), opening, bag(keys, _BUCKETS), bag(pairs, _BUCKETS), *around
    return Pieces(owners, np.array(found)[:, 1:], np.hstack(blocks))


def _changes(numbers: Array) -> Array:
    return np.asarray(numbers != np.append(-1, numbers[:-1]))


def _spans(sentence: str) -> Iterator[tuple[int, int]]:
    cuts = sorted({0, *(cut.start() for cut in _CUT.finditer(sentence)), len(sentence)})
    return (span for span in pairwise(cuts) if span[0] == 0 or sentence[slice(*span)].strip())


def _scaled(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors * (_VECTOR_LENGTH / (lengths + 1e-6)))


def framing_in(
    reader: Reader, network: Network | None, sentences: Sequence[Sentence]
) -> list[list[tuple[int, int]]]:
    """For each sentence, the start and end of each piece that claims nothing."""
    found: list[list[tuple[int, int]]] = [[] for _ in sentences]
    for start in range(0, len(sentences) * (network is not None), _SENTENCES_AT_ONCE):
        assert network is not None
        pieces = pieces_of(reader, sentences[start : start + _SENTENCES_AT_ONCE])
        for k in np.flatnonzero(word_costs(network, pieces.inputs) > _SURE).tolist():
            number, (i, j) = start + pieces.sentences[k], pieces.spans[k].tolist()
            if not _is_data(sentences[number], i, j):
                found[number].append((i, j))
    return found


def _is_data(sentence: Sentence, start: int, end: int) -> bool:
    """A cell, a lone number or the [80, 443] of some ports only looks like a label or citation."""
    piece = sentence.text[start:end]
    if piece == sentence.text and (sentence.kind == "cell" or _NUMBER.fullmatch(piece)):
        return True
    before = sentence.text[:start].split()[-1:]
    awaited = any(word in BEFORE_VALUES or word[-1] in "=:" for word in before)
    labels = piece.endswith(":") and _BRACKETED.match(sentence.text, end)
    if labels or (awaited and _BRACKETED.match(piece)):
        return True
    return len(piece) < _LONGEST_LIST and bool(_NO_CITATION.fullmatch(piece))
