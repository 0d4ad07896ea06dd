"""A batch of texts as one matrix with a row a token, so that no work is spent on padding."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from latalign.arrays import Array
from latalign.neural.corpus import ranges


@dataclass(frozen=True)
class Texts:
    """`tokens` holds the first text's vectors, then the second's, and so on."""

    tokens: Tensor
    lengths: Array
    """All above 0. They stay in NumPy, so that reading them never waits for a GPU."""

    @property
    def starts(self) -> Array:
        return np.asarray(np.cumsum(self.lengths) - self.lengths)

    @property
    def owners(self) -> Array:
        """For each token, the number of its text."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @property
    def positions(self) -> Array:
        """For each token, its place in its text."""
        return ranges(np.zeros_like(self.lengths), self.lengths)

    def with_tokens(self, tokens: Tensor) -> "Texts":
        return Texts(tokens, self.lengths)

    def take(self, texts: Array) -> "Texts":
        lengths = self.lengths[texts]
        return Texts(rows(self.tokens, ranges(self.starts[texts], lengths)), lengths)

    def mean(self) -> Tensor:
        tokens = self.tokens.float()
        zeros = tokens.new_zeros(len(self.lengths), tokens.shape[1])
        sums = zeros.index_add(0, self._tensor(self.owners), tokens)
        return sums / self._tensor(self.lengths)[:, None]

    def max(self) -> Tensor:
        # Repeating a text's last token pads it without changing its maximum.
        places = np.minimum(np.arange(self.lengths.max()), self.lengths[:, None] - 1)
        padded = self._tensor(self.starts[:, None] + places)
        with torch.no_grad():
            best = functional.embedding(padded, self.tokens).max(dim=1).indices
        return self.tokens.gather(0, padded.gather(1, best))

    def softmax(self) -> Tensor:
        """Normalise a one-column score over each text's tokens."""
        count, longest = len(self.lengths), int(self.lengths.max())
        cells = self._tensor(self.owners * longest + self.positions)
        scores = self.tokens[:, 0].float()
        padded = scores.new_full((count * longest,), -torch.inf).scatter(0, cells, scores)
        return padded.view(count, longest).softmax(dim=1).view(-1, 1).index_select(0, cells)

    def windows(self, width: int) -> Tensor:
        """Each token's vector joined with those after it; zeros past the end of its text."""
        count = len(self.tokens)
        ends = np.repeat(np.cumsum(self.lengths), self.lengths)
        places = np.arange(count)[:, None] + np.arange(width)
        places[places >= ends[:, None]] = count
        return rows(functional.pad(self.tokens, (0, 0, 0, 1)), places.ravel()).view(count, -1)

    def _tensor(self, values: Array) -> Tensor:
        return torch.as_tensor(values, device=self.tokens.device)


def rows(matrix: Tensor, indices: Array) -> Tensor:
    return matrix.index_select(0, torch.as_tensor(indices, device=matrix.device))
