"""Finds the stretches of text that may hold values, and reads each distinct one once."""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine
from latalign.compiled.later import for_tokens
from latalign.compiled.prefetch import prefetch
from latalign.hashing import KeyTable, Strings, empty_table, intern, mix, span_key
from latalign.reading import pieces as p
from latalign.text.scanner import Scan
from latalign.text.values import stretch as s
from latalign.text.values import value as v
from latalign.text.values.finding import find_values

_STRETCH = np.dtype([(name, np.int64) for name in ("token", "start", "end", "around")])
_LETTERS, _SPARE_VALUES, _AHEAD = 26, 3, 16
_TRAIL, _TRAIL_A_CHARACTER = 1024, 8


class Stretches(NamedTuple):
    numbers: Array
    """For each token, the number of the stretch that it starts, or -1."""
    first: Array
    """Stretch k has the values from first[k] up to first[k + 1]."""
    values: Array
    """The letters from a to z come first."""


NO_STRETCHES = Stretches(np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, v.VALUE))


class _Room(NamedTuple):
    seen: KeyTable
    chars: Array
    spans: Array
    named_spans: Array
    trail: Array
    spare: Array


def read_values(
    texts: Strings, tokens: Scan, ids: Array, pieces: Array, breaks: Array
) -> Stretches:
    """`pieces` has a row for each word, and no stretch runs on into a token that `breaks`."""
    uses, found = np.empty(len(ids) + 1, np.int64), np.empty(len(ids), _STRETCH)
    found = found[: _find(texts, tokens, ids, pieces, breaks, uses, found)]
    lengths, tables = found["end"] - found["start"], s.load_tables()
    longest, total = int(lengths.max(initial=0)), int(lengths.sum())
    named_spans = np.zeros(1, s.load_program().groups)
    room = _Room(
        empty_table(len(found)),
        np.empty(longest, s.CHARACTER),
        named_spans.view(np.int64),
        named_spans,
        np.empty(_TRAIL + _TRAIL_A_CHARACTER * longest, np.int64),
        np.empty(_SPARE_VALUES, v.VALUE),
    )
    first, values = np.full(len(found) + 1, _LETTERS), np.empty(_LETTERS + total + 1, v.VALUE)
    values[:_LETTERS] = tables["known"][0, :_LETTERS]
    out = Stretches(np.full(len(ids), -1, np.int32), first, values)
    for_tokens(_read_all, total // 2)(texts.chars, s.character_table(), found, tables, room, out)
    return out


@kernel
def _read_all(
    chars: Array, characters: Array, found: Array, tables: Array, room: _Room, out: Stretches
) -> None:
    groups, unit, part, rate = room.named_spans[0], room.spare[0], room.spare[1], room.spare[2]
    for stretch in found:
        start, end, count = stretch.start, stretch.end, room.seen.used[0]
        key = mix(span_key(chars, start, end), stretch.around)
        out.numbers[stretch.token] = intern(room.seen, key)
        if room.seen.used[0] > count:
            own = room.chars[: s.spell_out(chars[start:end], characters, room.chars)]
            text = s.Stretch(own, room.trail, room.spans, groups, tables[0], unit, part, rate)
            at = out.first[count]
            out.first[count + 1] = at + find_values(text, stretch.around, out.values[at:])


@kernel
def _find(
    texts: Strings, tokens: Scan, ids: Array, pieces: Array, breaks: Array, uses: Array, out: Array
) -> int:
    """`uses` is room for those of each token."""
    count = 0
    for text in range(len(tokens.first) - 1):
        start, stop = tokens.first[text], tokens.first[text + 1]
        while start < stop:
            end, offset, anchored, before = start, -1, 0, 0
            while end < stop and not (end > start and len(breaks) and breaks[end]):
                prefetch(pieces, ids[end + _AHEAD * (end + _AHEAD < len(ids))])
                own = pieces[ids[end]].uses | p.GLUED * (tokens.spans[end].start == offset)
                wanted = p.UNIT * (before & p.PER != 0) | p.COUNTABLE * (before & p.BEFORE_ONE != 0)
                before = uses[end] = own | (p.ANCHOR | p.CLOSES | p.INSIDE) * (own & wanted != 0)
                end, offset, anchored = end + 1, tokens.spans[end].end, anchored | before
            if anchored & p.DIGITS:
                _take_in_codes(uses, start, end)
            k = start if anchored & p.ANCHOR else end
            while k < end:
                first, last, k = _next_stretch(uses, k, start, end)
                if first <= last:
                    found, count = out[count], count + 1
                    found.token, found.around = first, _around(uses, first, last, start, end)
                    found.start = texts.bounds[text] + tokens.spans[first].start
                    found.end = texts.bounds[text] + tokens.spans[last].end
            start = end
    return count


@subroutine
def _take_in_codes(uses: Array, start: int, end: int) -> None:
    """Letters that touch a digit may be part of a code, but not the word of "24-pack"."""
    first = start
    while first < end:
        stop, seen = first + 1, uses[first]
        while stop < end and uses[stop] & p.GLUED:
            stop, seen = stop + 1, seen | uses[stop]
        for k in range(first, stop * (seen & p.DIGITS != 0)):
            is_word = uses[k] & (p.REAL | p.LONG | p.CAPITAL) == p.REAL | p.LONG
            if uses[k] & p.WORD and not is_word and not uses[k] & p.UNSPACED:
                uses[k] |= p.INSIDE | p.OPENS | p.CLOSES
        first = stop


@subroutine
def _next_stretch(uses: Array, k: int, start: int, end: int) -> tuple[int, int, int]:
    """The first and last token of the run from k on, if it has an anchor, and where to go on."""
    first, stop, seen = k, k, 0
    while stop < end and uses[stop] & p.INSIDE:
        stop, seen = stop + 1, seen | uses[stop]
    if not seen & p.ANCHOR:
        return k, k - 1, stop + 1
    # The less there is around its values, the likelier it has been met before.
    while not _opens(uses, first, start):
        first += 1
    last = stop - 1
    while not uses[last] & p.CLOSES or uses[last] & p.PAUSE:
        last -= 1
    return first, last, stop


@inlined
def _opens(uses: Array, k: int, start: int) -> bool:
    if uses[k] & p.ANCHOR:
        return True
    if not uses[k] & p.PAUSE:
        return bool(uses[k] & p.OPENS)
    # A sign, a point or a bracket clings to its number, and a hyphen to the word before.
    after_word = k > start and uses[k - 1] & (p.WORD | p.UNSPACED) == p.WORD
    joins = uses[k] & p.JOINER != 0 and uses[k] & p.GLUED != 0 and after_word
    return bool(uses[k + 1] & p.GLUED) and not joins


@inlined
def _around(uses: Array, first: int, last: int, start: int, end: int) -> int:
    """Only what may change the reading, so that more stretches have been met before."""
    before, after = uses[first - 1] if first > start else 0, uses[last + 1] * (last + 1 < end)
    before *= uses[first] & (p.WORD | p.ANCHOR) != p.WORD
    after *= uses[last] & p.WORD != 0
    around = v.BEFORE_WORD * (after & p.ALPHANUMERIC != 0 or after & p.HYPHEN != 0)
    if before & p.STOP:
        return int(around | v.AFTER_WORD | v.AFTER_STOP_WORD)
    in_brackets = not uses[first] & p.ALPHANUMERIC
    around |= v.AFTER_WORD * (before & p.WORD != 0)
    around |= v.AFTER_VERB * (before & p.VERB != 0 and in_brackets)
    around |= v.AFTER_CAPITAL * (before & p.CAPITAL != 0)
    return int(around | v.AFTER_LABEL * (before & (p.CAPITALS | p.LABEL) != 0))
