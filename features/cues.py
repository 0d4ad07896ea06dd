"""Features that a lens works out before a pair is aligned, and how they join its rows.

They are numbered after the catalogue's: first the terms of the whole pair, then a block for all
fields together and one for each field. A block holds the word cues once for each standing, then
the word cues that count however the word is linked, then the field's terms.
"""

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, subroutine
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import has
from latalign.reading import layouts as r
from latalign.reading.layouts import Cues, Pair

STANDINGS = ("matched", "matched in another field", "linked to a different word", "unaligned")
_MATCHED, _ELSEWHERE, _DIFFERENT, _UNALIGNED = range(len(STANDINGS))

CUE = np.dtype([("row", np.int32), ("field", np.int32), ("feature", np.int32), ("value", "f4")])
"""A feature of a row, at the row's first scale. The field of a whole-pair term is -1."""
END = -1
"""The row of the entry after a pair's last."""

_OWN_FIELD = 0.2
_ALIKE = 0.85
_OTHER_WORD_IN_OTHER_FIELD = 0.4


def room_for_cues(cues: Cues | None, tokens: int) -> Array:
    """Enough for a pair of this many tokens."""
    if cues is None:
        return np.empty(0, CUE)
    per_field: int = tokens * cues.words.shape[1] + cues.field_terms[0].size
    return np.empty(2 * per_field + len(cues.terms[0]) + 1, CUE)


@subroutine
def prefer_own_field(cues: Cues | None, pair: Pair, gains: Array) -> None:
    """Words link within their field if they can, and across fields only if much alike."""
    if cues is None:
        return
    for i in range(pair.n):
        field = cues.fields[pair.tokens[i].position]
        for j in range(pair.m):
            if cues.fields[pair.tokens[pair.n + j].position] == field:
                gains[i * pair.m + j] += _OWN_FIELD
            elif pair.cells[i * pair.m + j].similarity < _ALIKE:
                gains[i * pair.m + j] -= _OTHER_WORD_IN_OTHER_FIELD


@inlined
def _standing(cues: Cues, pair: Pair, a: int, b: int) -> int:
    if a < 0 or b < 0:
        return _UNALIGNED
    if not has(pair.cells[a * pair.m + b - pair.n].relations, r.IDENTICAL | r.STEM | r.COMPOUND):
        return _DIFFERENT
    own = cues.fields[pair.tokens[a].position] == cues.fields[pair.tokens[b].position]
    return _MATCHED if own else _ELSEWHERE


@inlined
def _note(found: Array, count: int, row: int, field: int, feature: int, value: float) -> int:
    entry = found[count]
    entry.row, entry.field, entry.feature, entry.value = row, field, feature, value
    return count + (value != 0)


@subroutine
def _list_cues(cues: Cues, pair: Pair, index: int, rows: Array, found: Array) -> None:
    """Fill `found` for the corpus's pair `index`, whose links are chosen."""
    count = 0
    for term in range(cues.terms.shape[1]):
        count = _note(found, count, 0, -1, FEATURE_COUNT + term, cues.terms[index, term])
    shared, repeats = FEATURE_COUNT + cues.terms.shape[1], (len(STANDINGS) - 1) * cues.by_standing
    first_term = repeats + cues.words.shape[1]
    block = first_term + cues.field_terms.shape[2]
    for field in range(cues.field_terms.shape[1]):
        for term in range(cues.field_terms.shape[2]):
            feature, value = shared + first_term + term, cues.field_terms[index, field, term]
            count = _note(found, count, 0, field, feature, value)
            count = _note(found, count, 0, field, feature + (field + 1) * block, value)
    for row in range(1, len(rows)):
        standing = _standing(cues, pair, rows[row].a, rows[row].b)
        for end in (rows[row].a, rows[row].b):
            for cue in range(cues.words.shape[1] if end >= 0 else 0):
                token = pair.tokens[end].position
                field, value = cues.fields[token], cues.words[token, cue]
                feature = shared + cue
                feature += standing * cues.by_standing if cue < cues.by_standing else repeats
                count = _note(found, count, row, field, feature, value)
                count = _note(found, count, row, field, feature + (field + 1) * block, value)
    found[count].row = END


@subroutine
def score_cues(
    cues: Cues | None,
    dense: Array,
    pair: Pair,
    index: int,
    rows: Array,
    found: Array,
    scores: Array,
) -> None:
    """Add to the `scores` of the pair's rows, leaving the reasons in `found`."""
    if cues is None:
        return
    _list_cues(cues, pair, index, rows, found)
    for k in range(len(found)):
        entry = found[k]
        if entry.row == END:
            return
        for output in range(scores.shape[1]):
            scores[entry.row, output] += dense[entry.feature, output, 0] * entry.value


@subroutine
def sum_cues(cues: Cues | None, found: Array, sign: float, features: Array) -> None:
    """Add a pair's cues to an example's feature vector."""
    if cues is None:
        return
    for k in range(len(found)):
        if found[k].row == END:
            return
        features[found[k].feature, 0] += sign * found[k].value
