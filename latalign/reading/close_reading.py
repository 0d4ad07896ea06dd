"""The second pass over a pair's tokens: set phrases, spans with values, and words in other dress.

The tokeniser is frozen by saved models, so runs of its tokens are joined here.
"""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine
from latalign.compiled.lanes import WIDTH
from latalign.compiled.later import for_tokens
from latalign.compiled.prefetch import prefetch
from latalign.hashing import Strings, find
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.reading.pieces import absorb
from latalign.reading.spans import join_values, mark_letters
from latalign.reading.stretches import NO_STRETCHES, Stretches, read_values
from latalign.reading.terms import LONGEST_PHRASE, PHRASE_FACTOR, PHRASE_MASK, Phrases, load_terms
from latalign.reading.values import identify_values
from latalign.reading.variants import FREE, find_variants
from latalign.text.scanner import Scan

_CHAINS = 1024


class Joined(NamedTuple):
    """The tokens to score."""

    first: Array
    ids: Array
    notes: Array
    covers: Array
    """(token, 2): the first and the last of the given tokens that it stands for."""


class _Known(NamedTuple):
    pieces: Array
    stand_ins: Array
    phrases: Phrases
    breaks: Array
    stretches: Stretches
    variants: bool


class _Room(NamedTuple):
    places: Array
    chains: Array
    free: Array


def read_closely(
    texts: Strings,
    tokens: Scan,
    ids: Array,
    sides: Array,
    pieces: Array,
    stand_ins: Array,
    breaks: Array,
    without: tuple[str, ...],
) -> Joined:
    """`pieces` has a row for each word of the lexicon, and `stand_ins` the rows of `STAND_INS`.

    `breaks` is empty, or says of each token whether no span may run on into it.
    """
    found = NO_STRETCHES if "values" in without else read_values(texts, tokens, ids, pieces, breaks)
    phrases = load_terms().phrases
    known = _Known(pieces, stand_ins, phrases, breaks, found, "variants" not in without)
    longest = 2 * int(np.diff(tokens.first).max(initial=0))
    scratch = np.zeros(2 * longest + 3 * p.MARGIN, p.PIECE)
    # The first stays blank, and others are blanked by copying it.
    scratch[: p.MARGIN]["word"] = scratch[: p.MARGIN]["last"] = -2
    count = len(ids)
    out = Joined(
        np.zeros_like(tokens.first),
        np.empty(count, np.int32),
        np.empty(count, r.NOTE),
        np.empty((count, 2), np.int32),
    )
    room = _Room(
        np.empty(len(scratch), int), np.zeros(_CHAINS, np.int32), np.zeros(longest + WIDTH, FREE)
    )
    for_tokens(_read, count)(tokens, ids, sides, known, scratch, room, out)
    # The second texts were written where their tokens began, and joining has left a gap.
    first, seconds = out.first, len(sides)
    first[seconds + 1 :] -= (gap := tokens.first[seconds] - first[seconds])
    return Joined(first, *(_without(rows, first[seconds], gap)[: first[-1]] for rows in out[1:]))


def _without(rows: Array, start: int, count: int) -> Array:
    """Move up the rows after those `count`, in place. NumPy would copy records twice."""
    flat, size = rows.reshape(-1).view(np.uint8), rows[:1].nbytes
    flat[start * size : (len(rows) - count) * size] = flat[(start + count) * size :]
    return rows


@subroutine
def _load(w: Array, start: int, tokens: Scan, ids: Array, text: int, known: _Known) -> int:
    """Lay out a text's pieces from `start` on, a value or a set phrase as one. Return their end."""
    stop, offset, seen, none = start, -1, 0, -1
    has_values = len(known.stretches.numbers) > 0
    for token in range(tokens.first[text], tokens.first[text + 1]):
        if len(known.breaks) and known.breaks[token]:
            w[stop] = w[0]
            stop += 1
        w[stop] = known.pieces[ids[token]]
        piece, span = w[stop], tokens.spans[token]
        piece.word, piece.last = ids[token], token
        piece.uses |= p.GLUED * (span.start == offset)
        stop, offset, seen = stop + 1, span.end, seen | piece.uses
        none &= known.stretches.numbers[token] if has_values else -1
    _blank(w, stop, stop + p.MARGIN)
    for k in range(start, stop * (seen & (p.ENGLISH | p.FOREIGN) == p.ENGLISH | p.FOREIGN)):
        if w[k].uses & p.FOREIGN and w[k].uses & p.NEGATES:
            w[k].notes |= r.NEGATION
    end = stop
    if none >= 0:
        end = join_values(w, start, end, tokens.spans, known.stretches)
        _blank(w, end, stop)
    if seen & p.STARTS_PHRASE:
        end = _join_phrases(w, start, end, known)
        _blank(w, end, stop)
    if has_values and seen & (p.LETTER | p.SIGN):
        mark_letters(w, start, end, known.stretches.values)
    return end


@inlined
def _blank(w: Array, start: int, end: int) -> None:
    for k in range(start, end):
        w[k] = w[0]


@subroutine
def _join_phrases(w: Array, start: int, stop: int, known: _Known) -> int:
    k = end = start
    while k < stop:
        length, best, key = 1, -1, 0
        for more in range(LONGEST_PHRASE * (w[k].uses & p.STARTS_PHRASE != 0)):
            key = (key * PHRASE_FACTOR + w[k + more].plain) & PHRASE_MASK
            found = find(known.phrases.keys, key)
            if found >= 0 and w[k + more].dimension == 0:
                phrase = known.phrases.rows[found]
                fits = phrase.before == 0 or w[end - 1].uses & phrase.before != 0
                if fits and (phrase.after == 0 or w[k + more + 1].uses & phrase.after):
                    length, best = more + 1, found
        piece = w[k]
        if best >= 0:
            absorb(piece, w, k + 1, k + length)
            written = piece.letters, piece.shift, piece.length, piece.last, piece.uses & p.GLUED
            stand_in = known.stand_ins[known.phrases.rows[best].stand_in]
            w[k] = known.pieces[stand_in]
            piece.letters, piece.shift, piece.length, piece.last, glued = written
            piece.uses |= glued | p.JOINED | known.phrases.rows[best].uses
            piece.word, piece.spelling[0] = stand_in, 0
        if end < k:
            w[end] = piece
        k, end = k + length, end + 1
    return end


@subroutine
def _compare(w: Array, middle: int, end: int, room: _Room, values: Array) -> None:
    """The first text's pieces lie before `middle`, and the second's after it."""
    count = in_a = 0
    for k in range(p.MARGIN, end):
        room.places[count] = k
        count += w[k].dimension != 0
        in_a = count if k < middle else in_a
    if count:
        identify_values(w, room.places[:count], in_a, values)
    # The second text's words are chained by their keys' last bits.
    for j in range(middle + p.MARGIN, end):
        y, chain = w[j], w[j].plain & _CHAINS - 1
        room.places[j] = room.chains[chain]
        room.chains[chain] = j if (y.dimension == 0) & (y.word >= 0) else room.places[j]
    for i in range(p.MARGIN, middle):
        x = w[i]
        j = room.chains[x.plain & _CHAINS - 1] * ((x.dimension == 0) & (x.word >= 0))
        while j:
            y, j = w[j], room.places[j]
            same = (x.plain == y.plain) & ((x.form == y.form) | ((x.uses | y.uses) & p.JOINED != 0))
            x.notes |= r.MATCHED * same
            y.notes |= r.MATCHED * same
    for j in range(middle + p.MARGIN, end):
        room.chains[w[j].plain & _CHAINS - 1] = 0


@subroutine
def _write(w: Array, start: int, end: int, token: int, out: Joined, at: int) -> int:
    """Write from `at` on the pieces of the text that begins with `token`, and return their end."""
    for k in range(start, end):
        piece = w[k]
        if piece.word >= 0:
            note = out.notes[at]
            note.flags, note.identity, note.kin = piece.notes, piece.identity, piece.kin
            note.dimension, note.value = piece.dimension, piece.value
            out.ids[at], out.covers[at, 0], out.covers[at, 1] = piece.word, token, piece.last
            at, token = at + 1, piece.last + 1
    return at


@kernel
def _read(
    tokens: Scan, ids: Array, sides: Array, known: _Known, w: Array, room: _Room, out: Joined
) -> None:
    pairs, first = len(sides), tokens.first
    for pair in range(pairs):
        for text in range(pair + 1, 2 * pairs, pairs):
            for token in range(first[text], first[text + 1]):
                prefetch(known.pieces, ids[token])
                prefetch(out.notes, token)
                prefetch(out.covers, token)
                prefetch(out.ids, token)
        middle = _load(w, p.MARGIN, tokens, ids, sides[pair, 0], known)
        end = _load(w, middle + p.MARGIN, tokens, ids, sides[pair, 1], known)
        bounds = 0, middle, end
        _compare(w, middle, end, room, known.stretches.values)
        if known.variants:
            find_variants(w, middle, end, room.free)
        for side in range(2):
            text, start = sides[pair, side], bounds[side] + p.MARGIN
            at = first[text] if pair == 0 else out.first[text]
            out.first[text + 1] = _write(w, start, bounds[side + 1], first[text], out, at)
