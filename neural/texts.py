"""A batch of texts as one matrix with a row a token, so that no work is spent on padding."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from latalign.arrays import Array


class Texts(NamedTuple):
    """`tokens` holds the first text's vectors, then the second's, and so on."""

    tokens: Tensor
    lengths: Array
    """All above 0. They stay in NumPy, so that reading them never waits for a GPU."""

    @property
    def owners(self) -> Array:
        """For each token, the number of its text."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def with_tokens(self, tokens: Tensor) -> "Texts":
        return Texts(tokens, self.lengths)

    def mean(self) -> Tensor:
        return self._reduced("mean")

    def max(self) -> Tensor:
        return self._reduced("amax")

    def softmax(self) -> Tensor:
        """Normalise the scores over each text's tokens."""
        powers = (self.tokens - rows(self.max().detach(), self.owners)).exp()
        return powers / rows(self.with_tokens(powers)._reduced("sum"), self.owners)

    def windows(self, width: int) -> Tensor:
        """Each token's vector joined with those after it; zeros past the end of its text."""
        count = len(self.tokens)
        places = np.arange(count)[:, None] + np.arange(width)
        places[places >= np.cumsum(self.lengths)[self.owners, None]] = count
        return rows(functional.pad(self.tokens, (0, 0, 0, 1)), places.ravel()).view(count, -1)

    def _reduced(self, how: str) -> Tensor:
        tokens = self.tokens.float()
        owners = torch.as_tensor(self.owners, device=tokens.device)[:, None].expand_as(tokens)
        empty = tokens.new_zeros(len(self.lengths), tokens.shape[1])
        return empty.scatter_reduce(0, owners, tokens, how, include_self=False)


def rows(matrix: Tensor, indices: Array) -> Tensor:
    return matrix.index_select(0, torch.as_tensor(indices, device=matrix.device))
