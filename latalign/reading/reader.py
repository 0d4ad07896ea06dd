"""Turns pairs of strings into the arrays that compiled code works on."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.compiled.cosines import unit_vectors
from latalign.embeddings.english import NO_RELATIONS, load_english
from latalign.errors import InputError
from latalign.hashing import pack
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import RecordText
from latalign.progress import Progress, silent
from latalign.reading.close_reading import Joined, read_closely
from latalign.reading.glossary import Glossary
from latalign.reading.layouts import NO_NOTES, Corpus
from latalign.reading.lens import Lens, Tokens, only
from latalign.reading.lexicon import Lexicon
from latalign.reading.questions import QuestionLens
from latalign.reading.record_spelling import field_at
from latalign.reading.resources import Resources
from latalign.reading.terms import STAND_INS
from latalign.reading.vocabulary import Vocabulary
from latalign.reading.word_facts import WordFacts
from latalign.text.forms import token_form
from latalign.text.scanner import Scan
from latalign.text.tokenizer import MAX_TOKENS, scan

if TYPE_CHECKING:
    from latalign.embeddings.context import Encoder

_TEXTS_ENCODED_AT_ONCE = 2048


class Reading(NamedTuple):
    """Of P pairs, text p is pair p's first text and text P + p its second."""

    corpus: Corpus
    scan: Scan
    """The tokens as written."""
    covers: Array | None
    """Where tokens may have been joined: for each of the corpus's, its first and last in `scan`."""


class Reader:
    def __init__(self, resources: Resources, vocabulary: Vocabulary, symmetric: bool) -> None:
        self.resources, self.vocabulary, self.symmetric = resources, vocabulary, symmetric
        if resources.close_reading:
            vocabulary.learn_names(STAND_INS)
        self.glossary = Glossary()
        self.lens: Lens | None = None
        self._lexicon = Lexicon(resources, vocabulary)
        # Not a method, whose cycle would keep a dropped model's lexicon in memory.
        self._source_values = lru_cache(1 << 18)(partial(_ask_sources, resources, symmetric))

    def fitted(self, pairs: Pairs) -> Pairs:
        """The pairs in the form that `read` needs."""
        return pairs if self.lens is None else self.lens.fitted(pairs)

    def read(self, pairs: Pairs, limit: int = MAX_TOKENS, progress: Progress = silent) -> Reading:
        """Each text is cut at `limit` tokens."""
        texts = [*pairs.a, *pairs.b]
        packed = pack(texts, pairs.characters.ravel())
        written = scan(packed, pairs.pretokenized, limit)
        lexicon = self._usable_lexicon()
        ids, (words, units, concepts, pieces) = lexicon.identify(texts, written)
        sides = np.arange(len(texts)).reshape(2, -1).T.copy()
        if self.symmetric:
            _order_sides(written.first, ids, words, sides)
        tokens, opposites, covers = written, np.zeros(0, np.int32), None
        if self.glossary:
            tokens, ids, opposites, covers = self.glossary.apply(written, ids, words, sides)
        first, notes, english = tokens.first, NO_NOTES, NO_RELATIONS
        if self.resources.close_reading:
            without, breaks = self.resources.without, _field_starts(pairs, tokens)
            joined = read_closely(
                packed, tokens, ids, sides, pieces, lexicon.stand_ins, breaks, without
            )
            opposites, covers = _regrouped(joined, opposites, covers)
            first, ids, notes = joined.first, joined.ids, joined.notes
            english = english if "wordnet" in without else load_english().relations
        cues = None
        if lens := self.lens or (QuestionLens() if pairs.are_graded else None):
            tokens = written.joined(first, covers)
            kept, cues = lens.view(pairs, Tokens(tokens, ids, words, units, notes, self._look_up))
            first, covers = only(kept, first, covers)
            ids = ids[kept]
            opposites, notes = opposites[kept[: len(opposites)]], notes[kept[: len(notes)]]
        context, sentences = (np.zeros((len(rows), 0), np.int16) for rows in (ids, texts))
        if self.resources.context is not None and texts:
            tokens = written.joined(first, covers)
            context, sentences = _encode(self.resources.context, texts, tokens, progress)
        custom, custom_first = np.zeros((0, 0), np.float32), np.zeros(len(sides) + 1, np.int64)
        if self.resources.sources:
            tokens = written.joined(first, covers)
            custom, custom_first = self._compare_by_sources(texts, tokens, sides)
        corpus = Corpus(
            sides,
            first,
            ids,
            words,
            units,
            concepts,
            context,
            sentences,
            opposites,
            custom,
            custom_first,
            notes,
            english,
            cues,
        )
        return Reading(corpus, written, covers)

    def identify(self, texts: Sequence[str], written: Scan) -> tuple[Array, WordFacts]:
        """Each token's row of the lexicon, and arrays that hold at least those rows."""
        return self._usable_lexicon().identify(texts, written)

    def _look_up(self, texts: Sequence[str]) -> Tokens:
        written = scan(texts, limit=MAX_TOKENS)
        ids, facts = self.identify(texts, written)
        return Tokens(written, ids, facts.words, facts.units, NO_NOTES, self._look_up)

    def _usable_lexicon(self) -> Lexicon:
        if not self._lexicon.usable:
            self._lexicon = Lexicon(self.resources, self.vocabulary)
        return self._lexicon

    def _compare_by_sources(
        self, texts: Sequence[str], tokens: Scan, sides: Array
    ) -> tuple[Array, Array]:
        width, first = len(self.resources.sources), np.zeros(len(sides) + 1, np.int64)
        forms = [
            [token_form(text[start:key_end]) for start, _, key_end in tokens.spans[i:j].tolist()]
            for text, (i, j) in zip(texts, pairwise(tokens.first.tolist()), strict=True)
        ]
        np.cumsum(np.diff(tokens.first)[sides].prod(axis=1), out=first[1:])
        values = (self._source_values(x, y) for a, b in sides for x in forms[a] for y in forms[b])
        return np.fromiter(values, np.dtype((np.float32, (width,))), first[-1]), first


def _encode(
    encoder: "Encoder", texts: Sequence[str], tokens: Scan, progress: Progress
) -> tuple[Array, Array]:
    offsets = np.column_stack([tokens.spans["start"], tokens.spans["end"]])
    spans = np.split(offsets, tokens.first[1:-1])
    words, sentences = [], []
    for start in range(0, len(texts), _TEXTS_ENCODED_AT_ONCE):
        progress("encoding texts", start, len(texts))
        part = slice(start, start + _TEXTS_ENCODED_AT_ONCE)
        encoded = encoder.encode(texts[part], spans[part])
        words.append(unit_vectors(np.concatenate([text.words for text in encoded]))[0])
        sentences.append(unit_vectors(np.stack([text.sentence for text in encoded]))[0])
    return np.concatenate(words), np.concatenate(sentences)


def _ask_sources(resources: Resources, symmetric: bool, x: str, y: str) -> tuple[float, ...]:
    values = []
    for name, source in resources.sources.items():
        value = (source(x, y) + source(y, x)) / 2 if symmetric else source(x, y)
        if not math.isfinite(value):
            raise InputError(f"the source '{name}' gave {value} for '{x}' and '{y}'")
        values.append(value)
    return tuple(values)


def _field_starts(pairs: Pairs, tokens: Scan) -> Array:
    """For records, whether each token is the first of its field."""
    if not pairs.fields:
        return np.zeros(0, bool)
    owners = np.repeat(np.arange(2 * len(pairs)), np.diff(tokens.first))
    records = cast(list[RecordText], [*pairs.a, *pairs.b])
    fields = field_at(records, owners, tokens.spans["start"])
    return np.diff(fields, prepend=0) > 0


def _regrouped(joined: Joined, opposites: Array, covers: Array | None) -> tuple[Array, Array]:
    """The marks of opposites and the covers, after runs of tokens have been joined."""
    heads, lasts = joined.covers.T
    if len(opposites):
        opposites = np.maximum.reduceat(opposites, heads)
    return opposites, joined.covers if covers is None else np.c_[covers[heads, 0], covers[lasts, 1]]


@kernel
def _order_sides(first: Array, ids: Array, words: Array, sides: Array) -> None:
    """Put each pair's texts in an order that depends only on their words, to settle ties alike."""
    for pair in range(len(sides)):
        a, b = sides[pair, 0], sides[pair, 1]
        key_a, key_b = first[a + 1] - first[a], first[b + 1] - first[b]
        for k in range(key_a):
            if key_a != key_b:
                break
            key_a, key_b = words[ids[first[a] + k]].key, words[ids[first[b] + k]].key
        if key_a > key_b:
            sides[pair, 0], sides[pair, 1] = b, a
