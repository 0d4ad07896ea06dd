"""Compares every word of one text with every word of the other, before any link is chosen."""

import math

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, subroutine
from latalign.compiled.cosines import dot, four_dots
from latalign.compiled.prefetch import prefetch
from latalign.features.meanings import prefetch_relations, relate_meanings, take_note
from latalign.features.relations import Join, relate_words
from latalign.features.rows import clip, has, larger, note_cell
from latalign.features.spelling import relate_compounds
from latalign.reading import layouts as r
from latalign.reading.layouts import Corpus, Pair

_NEGATION_REACH = 3
_MEAN_SCALE = 1 << 16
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
def prepare_pair(
    pair: Pair, corpus: Corpus, index: int, join: Join, sums: Array, means: Array
) -> None:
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
        _mean_vector(corpus.units, own, text, sums, means[side])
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


@subroutine
def _mean_vector(units: Array, tokens: Array, text: Record, sums: Array, mean: Array) -> None:
    """The words' unit vectors averaged by importance, in integers."""
    for d in range(len(sums)):
        sums[d] = 0
    # Two words at a time, to save loads and stores. An odd one out is paired with no weight.
    for k in range(0, len(tokens), 2):
        paired = k + 1 < len(tokens)
        x, y = tokens[k], tokens[k + paired]
        weight_x = np.int32(x.importance / text.importance * _MEAN_SCALE)
        weight_y = np.int32(y.importance / text.importance * _MEAN_SCALE * paired)
        u, v = units[x.word], units[y.word]
        for d in range(len(sums)):
            sums[d] += weight_x * u[d] + weight_y * v[d]
    for d in range(len(sums)):
        mean[d] = (sums[d] + _MEAN_SCALE // 2) >> 16
    text.mean_length = math.sqrt(dot(mean, mean)) + _TINY


@inlined
def _start_cell(cell: Record, x: Record, y: Record, cosine: np.float32) -> None:
    cell.cosine, cell.context = cosine, 0.0
    same = (x.key == y.key) | (x.value == y.value)
    cell.relations = r.IDENTICAL * same | r.STEM * (x.stem == y.stem)


@subroutine
def _compare_words(pair: Pair, units: Array) -> None:
    """Four columns at a time. Past the last column, that one is worked out again."""
    tokens, cells, n, m = pair.tokens, pair.cells, pair.n, pair.m
    for p in range(0, m, 4):
        q, s, t = clip(p + 1, 0, m - 1), clip(p + 2, 0, m - 1), clip(p + 3, 0, m - 1)
        y_p, y_q, y_s, y_t = tokens[n + p], tokens[n + q], tokens[n + s], tokens[n + t]
        others = units[y_p.word], units[y_q.word], units[y_s.word], units[y_t.word]
        for i in range(n):
            x = tokens[i]
            cosines = four_dots(units[x.word], others)
            _start_cell(cells[i * m + p], x, y_p, cosines[0])
            _start_cell(cells[i * m + q], x, y_q, cosines[1])
            _start_cell(cells[i * m + s], x, y_s, cosines[2])
            _start_cell(cells[i * m + t], x, y_t, cosines[3])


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
    pair.bordered[0] = pair.bordered[(pair.n + 2) * width - 1] = 1
    for i in range(pair.n):
        x = pair.tokens[i]
        # In variables, since the compiler must assume that writing to y may change x.
        best, toward, importance, number = x.best, x.toward, x.importance, x.flags & r.NUMBER
        for j in range(pair.m):
            y, cell = pair.tokens[pair.n + j], pair.cells[i * pair.m + j]
            cosine = cell.cosine
            more = (number & y.flags | cell.relations | has_sources) != 0
            count = note_cell(pair, count, i, j, more)
            similarity = (cosine if cosine > 0 else np.float32(0)) * np.float32(not more)
            cell.similarity = pair.bordered[(i + 1) * width + j + 1] = similarity
            best = similarity if similarity > best else best
            y.best = similarity if similarity > y.best else y.best
            toward += y.importance * cosine
            y.toward += importance * cosine
        x.best, x.toward = best, toward
    for c in range(count):
        i, j = pair.noted[c].i, pair.noted[c].j
        x, y, cell = pair.tokens[i], pair.tokens[pair.n + j], pair.cells[i * pair.m + j]
        similarity = np.float32(_weigh_sources(pair, x, y, i * pair.m + j))
        cell.similarity = pair.bordered[(i + 1) * width + j + 1] = similarity
        x.best, y.best = larger(x.best, cell.similarity), larger(y.best, cell.similarity)
    for k in range(pair.n + pair.m):
        other = pair.b if k < pair.n else pair.a
        pair.tokens[k].toward /= other.importance * other.mean_length
