"""Compares every word of one text with every word of the other, before any link is chosen."""

import math

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, lanes, subroutine
from latalign.compiled.cosines import dot, eight_dots
from latalign.compiled.lanes import WIDTH, Lanes, as_lanes, load, store, where
from latalign.compiled.prefetch import prefetch
from latalign.features.meanings import prefetch_relations, relate_meanings, take_note
from latalign.features.relations import Join, relate_words
from latalign.features.rows import columns_from, has, larger, note_cells
from latalign.features.spelling import relate_compounds
from latalign.reading import layouts as r
from latalign.reading.layouts import Corpus, Pair

_NEGATION_REACH = 3
_MEAN_BITS, _WIDE, _NARROW = 16, 64, 32
_NUMBER_SIMILARITY = 0.4
_TINY = 1e-9


@inlined
def prefetch_words(corpus: Corpus, index: int) -> None:
    for side in range(2):
        text = corpus.sides[index, side]
        for token in range(corpus.first[text], corpus.first[text + 1]):
            prefetch(corpus.words, corpus.ids[token])
            prefetch(corpus.units, corpus.ids[token])


@subroutine
def prepare_pair(pair: Pair, corpus: Corpus, index: int, join: Join, means: Array) -> None:
    """Fill the pair's tokens and cells, as far as `sum_up_evidence`."""
    for side in range(2):
        text, own = pair.b if side else pair.a, pair.tokens[side * pair.n : pair.n + side * pair.m]
        _gather_text(
            corpus.first,
            corpus.ids,
            corpus.words,
            corpus.notes,
            corpus.sides[index, side],
            text,
            own,
        )
        _mean_vector(corpus.units, own, text, means[side])
    prefetch_relations(pair, corpus.english)
    _compare_words(pair, corpus.units)
    if corpus.context.size:
        _compare_in_context(pair, corpus.context)
    relate_compounds(pair)
    if len(corpus.concepts):
        relate_words(pair, corpus.concepts, join)
    if len(corpus.notes):
        relate_meanings(pair, corpus.english)
    if len(corpus.opposites):
        _mark_opposites(pair, corpus.opposites)


@subroutine
def _gather_text(
    first: Array, ids: Array, words: Array, notes: Array, index: int, text: Record, tokens: Array
) -> None:
    """Copy a text's words into `tokens`, and sum them up in `text`."""
    text.index = index
    text.importance = text.rarity = _TINY
    text.negations = text.flags = text.question = 0
    text.focus = -1
    reach = rank = 0
    for k in range(len(tokens)):
        tokens[k] = words[ids[first[index] + k]]
        x = tokens[k]
        x.position = first[index] + k
        x.null_score = math.nan
        if len(notes):
            take_note(x, notes[x.position])
        # A text's first word has a capital in any case.
        x.flags |= r.NAME * (k > 0 and x.flags & (r.CAPITALISED | r.FUNCTION) == r.CAPITALISED)
        text.importance += x.importance
        text.rarity += x.rarity
        text.flags |= x.flags
        x.rank = -1 if has(x.flags, r.FUNCTION | r.NEGATION) else rank
        rank += x.rank >= 0
        x.negated = reach > 0 and not has(x.flags, r.FUNCTION)
        reach = 0 if has(x.flags, r.PUNCTUATION) else reach - x.negated
        if has(x.flags, r.NEGATION):
            text.negations += 1
            reach = _NEGATION_REACH
        if text.question == 0 and has(x.flags, r.QUESTION):
            text.question = x.key
        elif text.question != 0 and text.focus < 0 and not has(x.flags, r.FUNCTION):
            text.focus = k


@inlined
def _mean_of_block(units: Array, tokens: Array, mean: Array, start: int, sums: Lanes) -> None:
    for k in range(len(tokens)):
        block, weight = load(units[tokens[k].word], start, sums), tokens[k].weight
        # A CPU multiplies by 15 bits several times as fast as by 16.
        sums = sums + (weight & 0x7FFF) * block
        if weight & 0x8000:
            sums = sums + 0x8000 * load(units[tokens[k].word], start, sums)
    store(mean, start, sums >> _MEAN_BITS)


@subroutine
def _mean_vector(units: Array, tokens: Array, text: Record, mean: Array) -> None:
    """The words' unit vectors averaged by importance, in integers."""
    for k in range(len(tokens)):
        tokens[k].weight = tokens[k].importance / text.importance * (1 << _MEAN_BITS)
    half = 1 << _MEAN_BITS - 1
    for start in range(0, len(mean) - _WIDE + 1, _WIDE):
        _mean_of_block(units, tokens, mean, start, as_lanes(half, np.int32, _WIDE))
    for start in range(len(mean) - len(mean) % _WIDE, len(mean), _NARROW):
        _mean_of_block(units, tokens, mean, start, as_lanes(half, np.int32, _NARROW))
    text.mean_length = math.sqrt(dot(mean, mean)) + _TINY


@inlined
def _last_block(pair: Pair) -> int:
    """Blocks are written from the last to the first, since the last runs on into the next row."""
    return (pair.m - 1) // WIDTH * WIDTH


@subroutine
def _compare_words(pair: Pair, units: Array) -> None:
    zero, unrelated = as_lanes(0, np.float32, WIDTH), as_lanes(0, np.int32, WIDTH)
    for first in range(_last_block(pair), -1, -WIDTH):
        y, inside = columns_from(pair, first)
        rows = where(inside, y.word, y.word[0])
        for i in range(pair.n):
            x = pair.tokens[i]
            cosines = eight_dots(units[x.word], units, rows)
            same = where((x.key == y.key) | (x.value == y.value), r.IDENTICAL, unrelated)
            relations = same | where(x.stem == y.stem, r.STEM, unrelated)
            cells = cosines, zero, where(cosines > 0, cosines, 0), relations
            lanes.store_fields(pair.cells, i * pair.m + first, cells)


@subroutine
def _compare_in_context(pair: Pair, context: Array) -> None:
    for i in range(pair.n):
        for j in range(pair.m):
            x, y = pair.tokens[i], pair.tokens[pair.n + j]
            pair.cells[i * pair.m + j].context = dot(context[x.position], context[y.position])


@subroutine
def _mark_opposites(pair: Pair, opposites: Array) -> None:
    """A glossary's opposites share no meaning, and one negates the other."""
    found = False
    for i in range(pair.n):
        mark = opposites[pair.tokens[i].position]
        for j in range(pair.m):
            if mark != 0 and opposites[pair.tokens[pair.n + j].position] == mark:
                cell = pair.cells[i * pair.m + j]
                cell.cosine = cell.context = 0.0
                cell.relations = r.OPPOSITE | r.ANTONYM
                found = True
    if found:
        # "not open" against "closed" is no negation at all.
        pair.a.negations = (pair.a.negations > 0) == (pair.b.negations > 0)
        pair.b.negations = 0


@inlined
def _relation_strength(relations: int) -> float:
    if has(relations, r.IDENTICAL):
        return 1.0
    if has(relations, r.STEM | r.LEMMA | r.COMPOUND | r.SAME_LEVEL):
        return 0.9
    if has(relations, r.VAGUER | r.UNDECIDED | r.NEGATED_FORM):
        return 0.7
    if has(relations, r.PARAPHRASE | r.SYNONYM | r.DERIVED | r.COMPARABLE | r.OTHER_LEVEL):
        return 0.5
    if has(relations, r.HYPERNYM | r.HYPONYM | r.ANTONYM | r.SIMILAR):
        return 0.4
    return 0.3 if has(relations, r.SHARED_SENSE | r.CONTRARY | r.INTERCHANGED) else 0.0


@inlined
def _weigh_sources(pair: Pair, x: Record, y: Record, index: int) -> float:
    """The similarity of a cell that has more to go by than its cosine."""
    cell = pair.cells[index]
    cell.relations &= pair.options.relations
    similarity = larger(cell.cosine, 0.0)
    if cell.context != 0:
        similarity = (similarity + cell.context) / 2
        x.best_context = larger(x.best_context, cell.context)
        y.best_context = larger(y.best_context, cell.context)
    if has(x.flags & y.flags, r.NUMBER):
        similarity = _NUMBER_SIMILARITY
    if cell.relations != 0:
        similarity = larger(similarity, _relation_strength(cell.relations))
        x.related |= cell.relations
        y.related |= cell.relations
    for source in range(pair.custom.shape[1]):
        similarity = larger(similarity, pair.custom[index, source])
    return similarity


@subroutine
def sum_up_evidence(pair: Pair, in_context: bool) -> None:
    """Give each cell one similarity, and each word its standing towards the other text."""
    width, count, has_sources = pair.m + 2, 0, in_context | (pair.custom.size > 0)
    for c in range((pair.n + 2) * width):
        pair.bordered[c] = 0
    per_a = 1 / (pair.a.importance * pair.a.mean_length)
    per_b = 1 / (pair.b.importance * pair.b.mean_length)
    for first in range(_last_block(pair), -1, -WIDTH):
        y, inside = columns_from(pair, first)
        best = toward = as_lanes(0, np.float32, WIDTH)
        for i in range(pair.n):
            x, cells = pair.tokens[i], lanes.fields(pair.cells, i * pair.m + first)
            more = inside & ((x.flags & y.flags & r.NUMBER | cells.relations != 0) | has_sources)
            count = note_cells(pair, count, i, first, more)
            similarity = where(more, 0, where(inside, cells.similarity, 0))
            store(pair.bordered, (i + 1) * width + first + 1, similarity)
            x.best = larger(x.best, lanes.largest(similarity))
            best = where(similarity > best, similarity, best)
            x.toward += lanes.total(where(inside, y.importance * per_b * cells.cosine, 0))
            toward = toward + x.importance * cells.cosine
        for lane in range(WIDTH):
            token = pair.tokens[pair.n + first + lane]
            token.best, token.toward = best[lane], toward[lane] * per_a
    pair.bordered[0] = pair.bordered[(pair.n + 2) * width - 1] = 1
    for c in range(count):
        i, j = pair.noted[c].i, pair.noted[c].j
        x, y, cell = pair.tokens[i], pair.tokens[pair.n + j], pair.cells[i * pair.m + j]
        similarity = np.float32(_weigh_sources(pair, x, y, i * pair.m + j))
        cell.similarity = pair.bordered[(i + 1) * width + j + 1] = similarity
        x.best, y.best = larger(x.best, cell.similarity), larger(y.best, cell.similarity)
