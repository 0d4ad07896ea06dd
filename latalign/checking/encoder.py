"""The small encoder that reads a claim against its evidence, and gives each word a vector.

It reads the claim, then the evidence in the claim's light. Each word of the claim then looks at
a few tokens: where it is said, and where something else stands among the same neighbours.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.grid import CELL_BITS, FIGURE, MARKS, OPENS, Grid
from latalign.compiled import inlined, kernel

Tensor = Any
"""An array, or while the recipe trains it a tensor of PyTorch."""

HEADS = 4
_ABSENT = -30.0
_VECTOR_SCALE, _LEAST_NEARNESS = 1 / 64, 1e-3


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
        fits = fits + self.arrays.moveaxis(looks[..., :HEADS] + self._linear("near", near), 3, 1)
        sights = self._attention(fits, evidence.present[:, None, None], 4.0)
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
        matches = (1 + self.arrays.tanh(matches / 2)) / 2 * evidence.present[:, None]
        widths = self.softplus(self._linear("evidence widths", states)) + evidence.opens[..., None]
        sides = [self.arrays.tanh(matches @ x.swapaxes(1, 2)) for x in self._reach(widths)]
        widths = self.softplus(self._linear("claim widths", read))
        pulls = [x * (widths[..., 2] * claim.present)[:, None] for x in self._reach(widths)]
        total = (pulls[0] + pulls[1]).sum(-1)[..., None] / 3 + 0.02
        return self.arrays.stack([pull / total @ side for pull in pulls for side in sides], -1)

    def _reach(self, widths: Tensor) -> tuple[Tensor, Tensor]:
        """(grid, word, other word), to the left and to the right: less the more lies between."""
        ends = widths.cumsum(1)
        starts, xp = ends - widths, self.arrays
        left = xp.exp((ends[:, None, :, 0] - starts[:, :, None, 0]).clip(_ABSENT, 0))
        right = xp.exp((ends[:, :, None, 1] - starts[:, None, :, 1]).clip(_ABSENT, 0))
        return xp.tril(left, -1), xp.triu(right, 1)

    def _words(self, side: str, words: Words) -> Tensor:
        meaning = self._linear("vectors", words.vectors) + self.weights["common"][words.numbers]
        return self._linear(side, self._joined(words.bits, self.noisy(meaning, whole=True)))

    def _attention(self, fits: Tensor, present: Tensor, of_nothing: float) -> Tensor:
        """Shares that add up to less than 1, the more so the less anything fits."""
        shares = self.arrays.exp(fits.clip(_ABSENT, -_ABSENT) - of_nothing) * present
        return shares / (1 + shares.sum(-1)[..., None])

    def _heads(self, name: str, inputs: Tensor) -> Tensor:
        """(grid, head, word, unit)"""
        return self._linear(name, inputs).reshape(*inputs.shape[:2], HEADS, -1).swapaxes(1, 2)

    def _hidden(self, sums: Tensor) -> Tensor:
        return self.noisy(sums.clip(0, None))

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        sums = inputs.reshape(-1, inputs.shape[-1]).dot(self.weights[name])
        sums += self.weights[f"{name} bias"]
        return sums.reshape(*inputs.shape[:-1], -1)

    def _joined(self, *parts: Tensor) -> Tensor:
        return self.arrays.concatenate(parts, -1)

    def noisy(self, values: Tensor, whole: bool = False) -> Tensor:
        """Training drops some of the `values`, or of the `whole` vectors."""
        return values

    def softplus(self, values: Tensor) -> Tensor:
        return np.logaddexp(0, values)

    def recurrent(self, name: str, inputs: Tensor, present: Tensor) -> Tensor:
        """An LSTM in each direction, here over one grid."""
        both = []
        for way, step in ((f"{name} onwards", 1), (f"{name} back", -1)):
            loop, gates = self.weights[f"{way} loop"], self._linear(way, inputs[0, ::step])
            states = np.zeros((len(gates) + 2, len(loop)), np.float32)
            _recur(loop, gates, states)
            both.append(states[2:][::step])
        return self._joined(*both)[None]


def inputs_of(grids: Grid, stems: Array) -> tuple[Words, Words, Array]:
    """From some `grids` that are padded with zeros, and an encoder's sorted common `stems`."""

    def side(words: Array, axis: int) -> Words:
        marks, crossing = words["bits"][..., MARKS], np.bitwise_or.reduce(grids.cells, axis)
        numbers = stems.searchsorted(words["stem"]).clip(0, len(stems) - 1)
        worded = marks & FIGURE == 0
        return Words(
            _unpacked(np.concatenate([words["bits"], crossing[..., None]], axis=-1)),
            words["vector"] * np.float32(_VECTOR_SCALE * worded[..., None]),
            (numbers + 1) * (worded & (stems[numbers] == words["stem"])),
            np.float32(marks & OPENS != 0),
            np.float32(marks != 0),
        )

    cells = _unpacked(grids.cells).reshape(*grids.cells.shape, CELL_BITS)
    return side(grids.claim, 2), side(grids.evidence, 1), cells


def _unpacked(bits: Array) -> Array:
    as_bytes = np.ascontiguousarray(bits, "<u4").view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, bitorder="little").astype(np.float32)


@kernel
def _recur(loop: Array, gates: Array, states: Array) -> None:
    """Row 0 of the `states` is the memory, and row k + 2 the state after word k."""
    units, memory, half = len(loop), states[0], np.float32(0.5)
    for k in range(len(gates)):
        sums, before, after = gates[k], states[k + 1], states[k + 2]
        for unit in range(units):
            state, weights = before[unit], loop[unit]
            for gate in range(len(sums)):
                sums[gate] += state * weights[gate]
        taken, kept, new, shown = sums, sums[units:], sums[2 * units :], sums[3 * units :]
        for unit in range(units):
            new[unit] += new[unit]
        for gate in range(len(sums)):
            sums[gate] = half + half * _tanh(half * sums[gate])
        for unit in range(units):
            memory[unit] = memory[unit] * kept[unit] + (new[unit] - half) / half * taken[unit]
        for unit in range(units):
            after[unit] = _tanh(memory[unit]) * shown[unit]


@inlined
def _tanh(value: float) -> float:
    """Lambert's continued fraction, right to 0.0001. Unlike the library's, it is vectorised."""
    f = np.float32
    x = min(max(f(value), f(-4.97)), f(4.97))
    y = x * x
    above = x * (f(135135) + y * (f(17325) + y * (f(378) + y)))
    return above / (f(135135) + y * (f(62370) + y * (f(3150) + y * f(28))))  # type: ignore[return-value]
