"""Finds what claims nothing: greetings, offers, lead-ins, citations and "the sources don't say".

A sentence is cut into pieces at its punctuation, and the network judges each by its words and its
neighbours'. The sources play no part, so an invented claim cannot pass for having no evidence.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from latalign.alignment.network import Network
from latalign.arrays import Array, Record
from latalign.checking.costs import STEPS_PER_UNIT, quantized, word_costs
from latalign.compiled import inlined, kernel
from latalign.compiled.cosines import UNIT
from latalign.documents.document import Sentence
from latalign.english.layout import BEFORE_VALUES
from latalign.english.stances import REPORTING
from latalign.reading import layouts as r
from latalign.reading.reader import Reader
from latalign.reading.word_facts import WordFacts
from latalign.text.tokenizer import scan

_CUT = re.compile(
    r"(?=[\s(\[【—])(?:(?<=[,;:!)\]】])(?=\s)(?! [\d., ]{1,40}\])"
    r"|\s*(?=[(\[【—])|(?= [–-] | but | so (?!much|many|far))"
    rf"|(?<= that)(?:{'|'.join(f'(?<={verb} that)' for verb in sorted(REPORTING))})(?= ))"
)
_NUMBER = re.compile(r"[\d.,]+")
_BRACKETED = re.compile(r"\s*\[[-\d]")
_NO_CITATION = re.compile(r"[\W\d]*?(?:\d\.\d|[2-9]\d|\d{3})[\W\d]*")
_BUCKETS, _BUCKETS_AROUND = 4096, 512
_SENTENCE_DIMENSIONS = 96
_VECTOR_LENGTH = 6.0
_PRESENT = STEPS_PER_UNIT // 2
# Where each bag of words starts: the piece's first, its words, their pairs, and its neighbours'.
_OPENING, _WORDS, _PAIRS, _PREVIOUS, _FIRST, _BAGS = accumulate(
    (0, _BUCKETS_AROUND, _BUCKETS, _BUCKETS, _BUCKETS_AROUND, _BUCKETS_AROUND)
)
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
    count, places, owners = len(found), np.array(found), [sentences[k] for k, _, _ in found]
    firsts, bags = places[:, 0].searchsorted(places[:, 0]), np.zeros((count, _BAGS), np.int8)
    cues, sums = (np.zeros(x, np.float32) for x in ((count, 10), (2, count, facts.units.shape[1])))
    _describe(facts, ids, written.first, firsts, cues, sums, bags)
    kinds = [[*(x.kind == y for y in _KINDS), *(x.text[-1] == y for y in ".:?!")] for x in owners]
    own, whole = sums * (_VECTOR_LENGTH / (np.sqrt((sums * sums).sum(-1, keepdims=True)) + 1e-6))
    dense = np.concatenate([cues, kinds, own, whole[firsts, :_SENTENCE_DIMENSIONS]], 1)
    return Pieces(places[:, 0], places[:, 1:], np.concatenate([quantized(dense), bags], 1))


@kernel
def _describe(
    facts: WordFacts, ids: Array, first: Array, firsts: Array, cues: Array, sums: Array, bags: Array
) -> None:
    """`firsts` has the piece that opens each one's sentence, which gets its sum in `sums[1]`."""
    for piece in range(len(firsts)):
        opens = firsts[piece] == piece
        closes = piece + 1 == len(firsts) or firsts[piece + 1] > piece
        own, bag, before, flags, content = sums[0, piece], bags[piece], 1 + opens, 0, 0
        for token in range(first[piece], first[piece + 1]):
            word, unit = facts.words[ids[token]], facts.units[ids[token]]
            if token == first[piece]:
                bag[_OPENING + (_key(word) >> 8) % _BUCKETS_AROUND] = 2 * _PRESENT
            bag[_WORDS + (_key(word) >> 8) % _BUCKETS] = _PRESENT
            bag[_PAIRS + (before * _FACTOR + _key(word) * 7 >> 8) % _BUCKETS] = _PRESENT
            before, flags = _key(word), flags | word.flags
            content += word.flags & r.FUNCTION == 0
            for k in range(len(own)):
                own[k] += np.float32(unit[k]) / np.float32(UNIT)
        for k in range(len(own)):
            sums[1, firsts[piece], k] += own[k]
        for start, other in ((_PREVIOUS, piece - 1), (_FIRST, firsts[piece])):
            for token in range(0 if opens else first[other], 0 if opens else first[other + 1]):
                bag[start + (_key(facts.words[ids[token]]) >> 8) % _BUCKETS_AROUND] = _PRESENT
        for k, cue in enumerate((True, opens, closes, opens and closes)):
            cues[piece, k] = cue
        cues[piece, 4], cues[piece, 5] = content / (content + 4), content == 0
        for k, flag in enumerate((r.NUMBER, r.NEGATION, r.VERB, r.PROPER), 6):
            cues[piece, k] = flags & flag != 0


@inlined
def _key(word: Record) -> int:
    return 0 if word.flags & r.NUMBER else int(word.stem)


def _spans(sentence: str) -> Iterator[tuple[int, int]]:
    cuts = sorted({0, *(cut.start() for cut in _CUT.finditer(sentence)), len(sentence)})
    return (span for span in pairwise(cuts) if span[0] == 0 or sentence[slice(*span)].strip())


def framing_in(
    reader: Reader, network: Network | None, sentences: Sequence[Sentence]
) -> list[list[tuple[int, int]]]:
    """For each sentence, the start and end of each piece that claims nothing."""
    found: list[list[tuple[int, int]]] = [[] for _ in sentences]
    for start in range(0, len(sentences) * (network is not None), _SENTENCES_AT_ONCE):
        assert network is not None
        pieces = pieces_of(reader, sentences[start : start + _SENTENCES_AT_ONCE])
        for k in (word_costs(network, pieces.inputs) > _SURE).nonzero()[0].tolist():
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
