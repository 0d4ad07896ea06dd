"""The small encoder that reads a claim against its evidence, and gives each word a vector.

It reads the claim, then the evidence in the claim's light. Each word of the claim then looks at
a few tokens: where it is said, and where something else stands among the same neighbours.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.checking.grid import CELL_BITS, FIGURE, MARKS, OPENS, VECTOR_WIDTH, Grid
from latalign.compiled import inlined, kernel
from latalign.compiled.lanes import Lanes, as_lanes, load, store, where

Tensor = Any
"""An array, or while the recipe trains it a tensor of PyTorch."""

HEADS = 4
ABSENT = -30.0
_VECTOR_SCALE, _LEAST_NEARNESS = 1 / 64, 1e-3
_LANES, _GATE_LANES, _WORD_BITS = 16, 64, 4 * CELL_BITS
_PLACES = (1 << np.arange(CELL_BITS)).astype(np.int32)


class Words(NamedTuple):
    """One side of some grids, padded to one length: (grid, word, …)."""

    bits: Tensor
    """Its own, and then all that its cells have."""
    vectors: Tensor
    numbers: Tensor
    """Among the encoder's common stems, from 1; or 0."""
    opens: Tensor
    present: Tensor


class ClaimEncoder:
    """The recipe trains a subclass, which does the same arithmetic in PyTorch."""

    arrays: Any = np

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.weights = weights
        self.width = 2 * len(weights["compare bias"])

    def encode(self, grid: Grid, cues: Array) -> tuple[Array, Array]:
        """A vector for each word, and how well its neighbours stand round each token."""
        alone = Grid(*(part[None] for part in grid))
        vectors, near = self.forward(*inputs_of(alone, self.weights["stems"]), cues[None])
        return vectors[0], near[0].sum(axis=-1) + _LEAST_NEARNESS

    def forward(
        self, claim: Words, evidence: Words, cells: Tensor, cues: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`cells` is (grid, word, token, bit)."""
        words = self._hidden(self._words("claim", claim) + self._linear("cues", cues))
        read = self.recurrent("claim", words, claim.present)
        looks = self._linear("cells", cells)
        saying = self._attention(looks[..., HEADS].swapaxes(1, 2), claim.present[:, None], 3.0)
        light = saying @ self._linear("light", read)
        tokens = self._hidden(self._words("evidence", evidence) + light)
        states = self.recurrent("evidence", tokens, evidence.present)
        near = self._nearness(claim, read, evidence, states, looks[..., HEADS + 1])

        fits = self._heads("query", read) @ self._heads("key", states).swapaxes(2, 3)
        leanings = (looks[..., :HEADS] + self._linear("near", near)).swapaxes(2, 3).swapaxes(1, 2)
        sights = self._attention(fits + leanings, evidence.present[:, None, None], 4.0)
        seen = (sights @ self._heads("value", self._joined(tokens, states))).swapaxes(1, 2)
        own = self._heads("own", self._joined(words, read)).swapaxes(1, 2)
        sights = sights.swapaxes(1, 2)
        found = self._joined(seen, seen * own, sights @ cells, sights @ near)
        found = self._joined(found.reshape(*read.shape[:2], -1), read)
        compared = self._hidden(self._linear("compare", found) + words)
        again = self.recurrent("again", compared, claim.present)
        return 2 * self._joined(self.arrays.tanh(compared / 2), again), near

    def _nearness(
        self, claim: Words, read: Tensor, evidence: Words, states: Tensor, matches: Tensor
    ) -> Tensor:
        """How far a word's left and right neighbours stand on each side of each token.

        Each word has a learned width, so that a comma or an "and" can keep things far apart.
        """
        matches = (1 + self.arrays.tanh(matches / 2)) * (evidence.present[:, None] / 2)
        widths = self.softplus(self._linear("evidence widths", states)) + evidence.opens[..., None]
        sides = self.arrays.tanh(matches[:, None] @ self.reach(widths).swapaxes(2, 3))
        widths = self.softplus(self._linear("claim widths", read))
        pulls = self.reach(widths) * (widths[..., 2] * claim.present)[:, None, None]
        pulls = pulls / (pulls.sum((1, 3))[:, None, :, None] / 3 + 0.02)
        near = (pulls[:, :, None] @ sides[:, None]).reshape(len(sides), 4, *sides.shape[2:])
        return near.swapaxes(1, 2).swapaxes(2, 3)

    def _words(self, side: str, words: Words) -> Tensor:
        meaning = self._linear("vectors", words.vectors) + self.weights["common"][words.numbers]
        return self._linear(side, self._joined(words.bits, self.noisy(meaning, whole=True)))

    def _attention(self, fits: Tensor, present: Tensor, of_nothing: float) -> Tensor:
        """Shares that add up to less than 1, the more so the less anything fits."""
        shares = self.arrays.exp(fits.clip(ABSENT, -ABSENT)) * present
        return shares / (math.exp(of_nothing) + shares.sum(-1)[..., None])

    def _heads(self, name: str, inputs: Tensor) -> Tensor:
        """(grid, head, word, unit)"""
        return self._linear(name, inputs).reshape(*inputs.shape[:2], HEADS, -1).swapaxes(1, 2)

    def _hidden(self, sums: Tensor) -> Tensor:
        return self.noisy(sums.clip(0, None))

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        rows, weights = inputs.reshape(-1, inputs.shape[-1]), self.weights[name]
        # NumPy is slow along a short axis, so a few outputs each get a plane of their own.
        sums = rows.dot(weights) if weights.shape[1] >= _LANES else weights.T.dot(rows.T).T
        sums += self.weights[f"{name} bias"]
        return sums.reshape(*inputs.shape[:-1], -1)

    def _joined(self, *parts: Tensor) -> Tensor:
        return self.arrays.concatenate(parts, -1)

    def noisy(self, values: Tensor, whole: bool = False) -> Tensor:
        """Training drops some of the `values`, or of the `whole` vectors."""
        return values

    def softplus(self, values: Tensor) -> Tensor:
        return np.logaddexp(0, values)

    def reach(self, widths: Tensor) -> Tensor:
        """(grid, left or right, word, other word): exp(-the `widths` of the words between)."""
        found = np.zeros((1, 2, widths.shape[1], widths.shape[1]), np.float32)
        _fill_reach(np.exp(-widths[0].T, order="C"), found[0])
        return found

    def recurrent(self, name: str, inputs: Tensor, present: Tensor) -> Tensor:
        """An LSTM in each direction, here over one grid."""
        states = np.zeros((inputs.shape[1] + 3, inputs.shape[2]), np.float32)
        for back, way in enumerate((f"{name} onwards", f"{name} back")):
            gates, bias = inputs[0].dot(self.weights[way]), self.weights[f"{way} bias"]
            # The kernel works on whole lanes, and would otherwise write past a row's end.
            assert len(bias) == 2 * states.shape[1] and len(bias) % _GATE_LANES == 0
            _recur(gates, bias, self.weights[f"{way} loop"], back, states)
        return states[None, 2:-1]


def inputs_of(grids: Grid, stems: Array) -> tuple[Words, Words, Array]:
    """From some `grids` that are padded with zeros, and an encoder's sorted common `stems`."""

    def side(words: Array, axis: int) -> Words:
        rows, crossing = words.shape, np.bitwise_or.reduce(grids.cells, axis)
        bits, vectors = (np.empty((*rows, n), np.float32) for n in (_WORD_BITS, VECTOR_WIDTH))
        opens, present = np.empty(rows, np.float32), np.empty(rows, np.float32)
        found = Words(bits, vectors, stems.searchsorted(words["stem"]), opens, present)
        _fill_words(words, crossing, stems, *found)
        return found

    cells = np.empty((*grids.cells.shape, CELL_BITS), np.float32)
    _fill_cells(grids.cells.ravel(), cells.ravel())
    return side(grids.claim, 2), side(grids.evidence, 1), cells


@inlined
def _unpack(bits: Any, found: Array, place: int) -> None:
    places = load(_PLACES, 0, as_lanes(0, np.int32, CELL_BITS))
    store(found, place * CELL_BITS, as_lanes(bits, np.int32, CELL_BITS) & places != 0)


@kernel
def _fill_cells(cells: Array, found: Array) -> None:
    for k in range(len(cells)):
        _unpack(cells[k], found, k)


@kernel
def _fill_words(words: Array, crossing: Array, stems: Array, *found: Array) -> None:
    """The `numbers` come as the places where the words would stand among the `stems`."""
    bits, vectors, numbers, opens, present = found
    for k in np.ndindex(words.shape):
        word: Record = words[k]
        marks, place = word.bits[MARKS], numbers[k]
        for part in range(4):
            _unpack(word.bits[part] if part <= MARKS else crossing[k], bits[k], part)
        worded, vector = marks & FIGURE == 0, vectors[k]
        for unit in range(VECTOR_WIDTH):
            vector[unit] = word.vector[unit] * np.float32(_VECTOR_SCALE * worded)
        numbers[k] = (place + 1) * (worded and place < len(stems) and stems[place] == word.stem)
        opens[k], present[k] = marks & OPENS != 0, marks != 0


@kernel
def _fill_reach(kept: Array, found: Array) -> None:
    """Each row is its neighbour's, times what is `kept` in passing that word."""
    count, least = kept.shape[1], np.float32(math.exp(ABSENT))
    for step in range(1, count):
        for side in range(2):
            word, passed = (count - 1 - step, count - step) if side else (step, step - 1)
            row, last, share = found[side, word], found[side, passed], kept[side, passed]
            for other in range(count):
                row[other] = last[other] * share if last[other] > least else 0
            row[passed] = 1


@kernel
def _recur(gates: Array, bias: Array, loop: Array, back: int, states: Array) -> None:
    """Row 0 of the `states` is the memory, and row k + 2 word k's. Going `back` fills the right."""
    units, zero = len(loop), as_lanes(0, np.float32, _LANES)
    for step in range(len(gates)):
        k = len(gates) - 1 - step if back else step
        sums, before = gates[k], states[k + 1 + 2 * back, back * units :]
        for start in range(0, len(bias), _GATE_LANES):
            block = load(sums, start, as_lanes(0, np.float32, _GATE_LANES))
            block = block + load(bias, start, block)
            for unit in range(units):
                block = block + before[unit] * load(loop[unit], start, block)
            store(sums, start, block)
        for at in range(0, units, _LANES):
            taken, kept = _sigmoid(load(sums, at, zero)), _sigmoid(load(sums, at + units, zero))
            new, own = _tanh(load(sums, at + 2 * units, zero)), at + back * units
            memory = load(states[0], own, zero) * kept + new * taken
            store(states[0], own, memory)
            store(states[k + 2], own, _tanh(memory) * _sigmoid(load(sums, at + 3 * units, zero)))


@inlined
def _sigmoid(x: Lanes) -> Lanes:
    return 0.5 + 0.5 * _tanh(0.5 * x)


@inlined
def _tanh(x: Lanes) -> Lanes:
    """Lambert's continued fraction, right to 0.0001."""
    x = where(x > 4.97, 4.97, where(x > -4.97, x, -4.97))
    y = x * x
    return x * (135135 + y * (17325 + y * (378 + y))) / (135135 + y * (62370 + y * (3150 + y * 28)))
