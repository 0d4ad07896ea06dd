"""The layers that encoders are built from, initialised as Keras would."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from latalign.neural.texts import Texts, rows


def dense(inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.xavier_uniform_(layer.weight)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


class Convolutions(nn.Module):
    """ReLU filters of several widths, each reduced to its maximum over a text."""

    def __init__(self, inputs: int, filters_by_width: Mapping[int, int]) -> None:
        super().__init__()
        self.widest = max(filters_by_width)
        self.size = sum(filters_by_width.values())
        self.filters = nn.ModuleList(dense(inputs * w, n) for w, n in filters_by_width.items())

    def forward(self, texts: Texts) -> Tensor:
        windows = texts.windows(self.widest)
        responses = [layer(windows[:, : layer.in_features]) for layer in self.filters]
        return texts.with_tokens(torch.cat(responses, dim=1)).max().relu()


class BidirectionalGRU(nn.Module):
    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.gru = nn.GRU(inputs, units, bidirectional=True)
        for name, weights in self.gru.named_parameters():
            for gate in weights.detach().chunk(3):
                if name.startswith("bias"):
                    gate.zero_()
                elif name.startswith("weight_hh"):
                    nn.init.orthogonal_(gate)
                else:
                    nn.init.xavier_uniform_(gate)

    def lengthen_memory(self, tokens: int) -> None:
        """Start the units out remembering from one to so many tokens, instead of about two."""
        for name, biases in self.gru.named_parameters():
            if name.startswith("bias_ih"):
                _, keep, _ = biases.detach().chunk(3)
                keep.uniform_(1, tokens).log_()

    def forward(self, texts: Texts) -> Texts:
        """The sum of the two directions' states at each token."""
        return texts.with_tokens(torch.add(*self._states(texts)))

    def final(self, texts: Texts) -> Tensor:
        """The sum of the two directions' states after reading each whole text."""
        ends, (forwards, backwards) = np.cumsum(texts.lengths), self._states(texts)
        return rows(forwards, ends - 1) + rows(backwards, ends - texts.lengths)

    def _states(self, texts: Texts) -> tuple[Tensor, ...]:
        # Step by step, longest text first: the texts still being read are then always a prefix.
        longest_first = np.argsort(-texts.lengths, kind="stable")
        lengths, ends = texts.lengths[longest_first], np.cumsum(texts.lengths)[longest_first]
        steps, ranks = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        sizes, ahead = np.bincount(steps), ends[ranks] - lengths[ranks] + steps
        if self._is_fused(texts.tokens):
            both, _ = self.gru(PackedSequence(rows(texts.tokens, ahead), torch.as_tensor(sizes)))
            return rows(both.data, np.argsort(ahead)).chunk(2, dim=1)
        found = []
        # The backward pass of `nn.GRU` itself is quadratic in length on a CPU.
        for order, weights in zip(
            (ahead, ends[ranks] - 1 - steps), self.gru.all_weights, strict=True
        ):
            state, states = texts.tokens.new_zeros(len(lengths), self.gru.hidden_size), []
            for step in torch.split(rows(texts.tokens, order), sizes.tolist()):
                states.append(state := torch.gru_cell(step, state[: len(step)], *weights))
            found.append(rows(torch.cat(states), np.argsort(order)))
        return tuple(found)

    @staticmethod
    def _is_fused(tokens: Tensor) -> bool:
        """Whether torch has one kernel for the whole GRU, which is so with cuDNN."""
        return tokens.is_cuda
