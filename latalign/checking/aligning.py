"""Aligns each sentence to its evidence, and hands each of its words the features of its link."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.checking.claims import Claim
from latalign.checking.crossing import is_crossed
from latalign.checking.evidence import MOST_EVIDENCE
from latalign.checking.passages import Passage, read_passage
from latalign.checking.search import Candidates
from latalign.checking.slots import HOME, REACH, SLOT, Candidate, Room, find_slots, new_room, survey
from latalign.checking.sources import ReadSources
from latalign.checking.stances import BIT, DENYING, STANCE, read_stances
from latalign.checking.wordings import Wordings
from latalign.compiled import inlined, kernel, subroutine
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.prior import Prior
from latalign.features.rows import larger
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Pairs, Target
from latalign.reading import layouts as r
from latalign.text.tokenizer import scan

TARGET = Target("similarity", scale=(0.0, 1.0))
OMITTED = {"any": 0} | {name: BIT[name] for name in ("if", "when", "except", "only", "with")}
"""The sorts of words that a claim may leave out, by the stance that they follow."""

LINKED = np.dtype(
    [
        ("rank", np.int32),  # which of its sentence's evidence suits it best
        ("start", np.int32),  # the offsets there of what it is linked to; equal if nothing
        ("end", np.int32),
        ("span", np.int32),  # the first token of the value or term that it is part of
        ("span_start", np.int32),  # and the offsets of that in the claim
        ("span_end", np.int32),
        ("flags", np.int32),  # all that close reading found out about it, against any candidate
        ("first_flags", np.int32),  # and against the first evidence
        ("first_difference", np.int32),
        ("fit", np.float32),  # how well it and its neighbours are linked there
        ("similarity", np.float32),  # of that link
        ("in_first", np.float32),  # of its link in the first evidence
        ("rivalled", np.float32),  # whether the first evidence has another word in its place
        ("conflict", np.bool_),  # whether it disagrees with the evidence that suits it best
        ("first_conflict", np.bool_),  # or with the first
        ("settled", np.bool_),  # whether the first has every word of its sentence, or its rival
    ]
)

# Only the prior chooses the links. Most of the evidence is rightly unaligned, so place counts less.
_PRIOR = Prior(link=-0.3, position_gap=-0.15)
_LATER_EVIDENCE_MARGIN = 0.3
_SAME_WORD = 0.85
_SKIPPED_WORDS_SEEN, _MOST_FIGURES = 3, 6


class Links(NamedTuple):
    """What aligning the claims to their candidates showed, for each word."""

    linked: Array
    """A `LINKED`."""
    slots: Array
    """(word, HOME or RIVAL): a `SLOT`."""
    backing: Array
    """(word, HOME or RIVAL, neighbour): how much the neighbour speaks for that place."""
    facing: Array
    """(word, HOME or RIVAL): the `STANCE` of what stands there."""
    stances: Array
    """Its own `STANCE`."""
    omitted: Array
    """(word, sort, 3): of the words of each sort of `OMITTED` in its home's sentence, how much
    there is, how much the claim lacks, and how much the text around the claim lacks too."""
    figures: Array
    """(claim, _MOST_FIGURES): the last numbers of its first evidence, and then NaN."""
    spare: Array
    """(claim, dimension): the sum of the vectors of what it lacks of its first evidence."""


def evidence_aligner(pairs: Pairs) -> Aligner:
    """One that judges how rare a word is by these pairs."""
    return Aligner.untrained(pairs, TARGET, _PRIOR)


def link_words(
    aligner: Aligner,
    wordings: Wordings,
    sources: Sequence[ReadSources],
    claims: Sequence[Claim],
    text: Passage,
    found: Candidates,
    columns: Array,
    inputs: Array,
) -> Links:
    """Each claim has its `sources`. Feature k goes to column `columns[k]` of a word's `inputs`."""
    assert len(columns) == FEATURE_COUNT
    size, reader = len(text.ids), aligner.reader
    led_in = [f"{claim.lead_in} {claim.text}" for claim in claims]
    starts = [len(claim.lead_in) for claim in claims]
    stances, owns = read_stances(reader, wordings, led_in, scan(led_in), starts)
    links = Links(
        np.zeros(size, LINKED),
        np.zeros((size, 2), SLOT),
        np.zeros((size, 2, 2 * REACH + 1), np.float32),
        np.zeros((size, 2), STANCE),
        stances[owns[text.owners] + text.tokens],
        np.zeros((size, len(OMITTED), 3)),
        np.full((len(claims), _MOST_FIGURES), np.nan),
        np.zeros((len(claims), text.facts.units.shape[1]), np.float32),
    )
    owners, ranks = np.nonzero(found.premises >= 0)
    if not (count := len(owners)):
        return links
    chosen = list(zip(owners.tolist(), found.premises[owners, ranks].tolist(), strict=True))
    pairs = Pairs(
        [sources[k].passage.sentences[number] for k, number in chosen],
        [text.sentences[k] for k, _ in chosen],
    )
    premises = [sources[k].premises[number] for k, number in chosen]
    starts = [premise.label_end for premise in premises]
    aligned = aligner.rows(pairs)
    corpus, written, covers = aligned.reading
    assert covers is not None
    stances = read_stances(reader, wordings, [*pairs.a, *pairs.b], written, starts + [0] * count)[0]
    alone = np.repeat([each.stands_alone for each in premises], np.diff(written.first[: count + 1]))
    stances["context"][np.flatnonzero(alone)] &= ~DENYING
    stances = _of_joined(stances, covers)
    joined = np.searchsorted(covers[:, 0], np.arange(len(written.keys)), side="right") - 1
    places = _Places(covers, joined, written.spans, written.first, corpus.first, stances)
    rows, room = np.empty(len(aligned.work.tokens), np.int64), new_room(aligned.work)
    left_out, weights = np.zeros((corpus.first[count], 2)), found.standing["weight"].copy()
    first, topics = text.first.tolist(), found.topics[owners, ranks]
    for k, (claim, rank) in enumerate(zip(owners.tolist(), ranks.tolist(), strict=True)):
        own, scored = slice(first[claim], first[claim + 1]), _Scored(*aligned.align(k), rows)
        words = _Words(text.tokens[own], links.linked[own], inputs[own], columns)
        slots = links.slots[own], links.backing[own]
        placed = _Placed(weights[own], found.nearby[own], *slots, topics[k], left_out)
        _take(scored, places, k, count + k, rank, starts[k], words, placed, room)

    placed_at = links.slots["merit"] > 0
    links.facing[placed_at] = stances[links.slots["token"][placed_at]]
    beside = read_passage(reader, [claim.beside for claim in claims])
    of_tokens = np.repeat(owners, np.diff(corpus.first[: count + 1]))
    mentioned = beside.has(of_tokens, stances["stem"][: len(left_out)])
    omitted = _omissions(stances[: len(left_out)], left_out, mentioned, corpus.first[:count])
    links.omitted[:] = omitted[links.slots["pair"][:, HOME]] * placed_at[:, HOME, None, None]
    for k in np.flatnonzero(ranks == 0).tolist():
        own = slice(*corpus.first[k : k + 2].tolist())
        links.spare[owners[k]] = np.float32(left_out[own, 1]) @ corpus.units[corpus.ids[own]]
        figures = stances["figure"][own][stances["figure"][own] > 0][-_MOST_FIGURES:]
        links.figures[owners[k], : len(figures)] = figures
    return links


def _of_joined(stances: Array, covers: Array) -> Array:
    """Of several tokens in one, the stance is that of the figure, and the word that of the unit."""
    figures = np.append(~np.isnan(stances["figure"]), True).nonzero()[0]
    figure = figures[np.searchsorted(figures, covers[:, 0])]
    found = stances[np.where(figure <= covers[:, 1], figure, covers[:, 0])]
    found["stem"], found["meanings"] = (stances[x][covers[:, 1]] for x in ("stem", "meanings"))
    return np.asarray(found)


def _omissions(stances: Array, left_out: Array, mentioned: Array, first: Array) -> Array:
    """`left_out` has each token's importance, and how much of that its claim lacks."""
    bits = np.array(list(OMITTED.values()))
    counts = (stances["earlier"][:, None] & bits != 0) | (bits == 0)
    amounts = np.column_stack([left_out, left_out[:, 1] * ~mentioned])
    return np.add.reduceat(counts[:, :, None] * amounts[:, None], first.clip(0, len(counts) - 1))


class _Places(NamedTuple):
    """Between the tokens as written and those that were aligned, which may be several in one."""

    covers: Array
    joined: Array
    spans: Array
    written_first: Array
    first: Array
    stances: Array


class _Scored(NamedTuple):
    rows: Array
    tokens: Array
    cells: Array
    row_of: Array


class _Words(NamedTuple):
    tokens: Array
    linked: Array
    inputs: Array
    columns: Array


class _Placed(NamedTuple):
    weights: Array
    nearby: Array
    slots: Array
    backing: Array
    topics: Array
    left_out: Array


@kernel
def _take(
    scored: _Scored,
    places: _Places,
    a: int,
    b: int,
    rank: int,
    own_start: int,
    words: _Words,
    placed: _Placed,
    room: Room,
) -> None:
    """Let the claim's words take what suits them from texts a and b, which were just aligned."""
    if rank == 0 or (rank < MOST_EVIDENCE and not words.linked[0].settled):
        _link(scored, places, a, b, rank, words)
    n, m = places.first[a + 1] - places.first[a], places.first[b + 1] - places.first[b]
    context = 0
    for x in scored.tokens[:n]:
        context += places.spans[places.covers[x.position, 0]].start < own_start
    for j in range(n, n + m):
        room.weights[j] = room.nearby[j] = 0
    for k in range(len(words.tokens)):
        j = n + places.joined[places.written_first[b] + words.tokens[k]] - places.first[b]
        room.weights[j] = larger(room.weights[j], placed.weights[k])
        room.nearby[j] = larger(room.nearby[j], placed.nearby[k, rank])
    asked, continued = placed.topics[0], placed.topics[1]
    tokens, stances = scored.tokens, places.stances
    pair = Candidate(tokens, scored.cells, stances, n, m, a, rank, context, asked, continued)
    strange_context = survey(pair, room)
    for i in range(context, n):
        left_out = placed.left_out[tokens[i].position]
        left_out[0] = tokens[i].importance * (tokens[i].rank >= 0)
        left_out[1] = left_out[0] * (1 - room.matched[i])
    for k in range(len(words.tokens)):
        j = places.joined[places.written_first[b] + words.tokens[k]] - places.first[b]
        words.linked[k].flags |= tokens[n + j].flags
        find_slots(pair, room, strange_context, j, placed.slots[k], placed.backing[k])
        home = placed.slots[k, HOME]
        if home.merit > 0 and home.pair == a:
            home.crossed = is_crossed(pair, room, home.token - places.first[a], j)
        for slot in placed.slots[k]:
            if slot.merit > 0 and slot.pair == a:
                slot.start = places.spans[places.covers[slot.token, 0]].start
                slot.end = places.spans[places.covers[slot.token, 1]].end


@subroutine
def _link(scored: _Scored, places: _Places, a: int, b: int, rank: int, words: _Words) -> None:
    """Give each word its row of the pair just aligned, unless earlier evidence suits it as well."""
    n, m = places.first[a + 1] - places.first[a], places.first[b + 1] - places.first[b]
    for index in range(1, len(scored.rows)):
        for end in (scored.rows[index].a, scored.rows[index].b):
            if end >= 0:
                scored.row_of[end] = index
    for k in range(len(words.tokens)):
        word, token = words.linked[k], places.joined[places.written_first[b] + words.tokens[k]]
        j = token - places.first[b]
        similarity = _similarity(scored, n, m, j)
        around = 0.0
        for step in range(1, 4):
            around += (
                _similarity(scored, n, m, j - step) + _similarity(scored, n, m, j + step)
            ) / 2
        fit = 2 * similarity + around / 2
        conflict, denial = _conflicts(scored, n + j), _dropped_negation(scored, n + j)
        conflict |= denial >= 0
        if rank == 0:
            word.first_conflict, word.first_flags = conflict, scored.tokens[n + j].flags
            word.first_difference = r.DENIED if denial >= 0 else scored.tokens[n + j].difference
            word.span = places.covers[token, 0] - places.written_first[b]
            word.span_start = places.spans[places.covers[token, 0]].start
            word.span_end = places.spans[places.covers[token, 1]].end
            word.in_first = similarity
            word.rivalled = _rivalled(scored, n, m, j) * (1 - similarity)
        elif fit < word.fit + _LATER_EVIDENCE_MARGIN:
            continue
        word.rank, word.fit, word.similarity, word.start, word.end = rank, fit, similarity, 0, 0
        word.conflict, inputs = conflict, words.inputs[k]
        for column in range(len(inputs)):
            inputs[column] = 0.0
        _copy(scored.rows[0], words.columns, inputs)
        _copy(scored.rows[scored.row_of[n + j]], words.columns, inputs)
        if denial >= 0:
            _copy(scored.rows[scored.row_of[denial]], words.columns, inputs)
        i = scored.tokens[n + j].partner
        if i >= 0:
            word.start = places.spans[places.covers[places.first[a] + i, 0]].start
            word.end = places.spans[places.covers[places.first[a] + i, 1]].end
            # What the evidence says just before, such as an "almost", and the sentence leaves out.
            for skipped in range(i - 1, i - 1 - _SKIPPED_WORDS_SEEN, -1):
                if skipped < 0 or scored.tokens[skipped].partner >= 0:
                    break
                _copy(scored.rows[scored.row_of[skipped]], words.columns, inputs)
    settled = True
    for word in words.linked:
        settled &= word.first_conflict or word.in_first > _SAME_WORD
    for word in words.linked:
        word.settled = settled


@inlined
def _conflicts(scored: _Scored, k: int) -> bool:
    return bool(r.DENIED <= scored.tokens[k].difference <= r.OTHER_MEMBER)


@subroutine
def _dropped_negation(scored: _Scored, k: int) -> int:
    """The evidence's negation that the sentence lacks, if word k is the first that it denies."""
    i = scored.tokens[k].partner
    negation = scored.tokens[i].scope if i >= 0 else -1
    if negation < 0 or not _conflicts(scored, negation):
        return -1
    for between in range(negation + 1, i):
        if scored.tokens[between].scope == negation and scored.tokens[between].partner >= 0:
            return -1
    return int(negation)


@inlined
def _similarity(scored: _Scored, n: int, m: int, j: int) -> float:
    if not 0 <= j < m or scored.tokens[n + j].partner < 0:
        return 0.0
    return float(scored.cells[scored.tokens[n + j].partner * m + j].similarity)


@subroutine
def _rivalled(scored: _Scored, n: int, m: int, j: int) -> float:
    """For each side of word j, a half if its neighbour's partner has a spare content word there."""
    found = 0.0
    for step in range(-1, 2, 2):
        if _similarity(scored, n, m, j + step) > 0.8:
            i = scored.tokens[n + j + step].partner - step
            if 0 <= i < n and scored.tokens[i].rank >= 0:
                found += 0.5 * (scored.tokens[i].partner < 0 or scored.tokens[i].partner == n + j)
    return found


@subroutine
def _copy(row: Record, columns: Array, inputs: Array) -> None:
    for k in range(row.count):
        column = columns[row.ids[k]]
        if column >= 0 and abs(row.values[k]) > abs(inputs[column]):
            inputs[column] = row.values[k]
