"""The layers that encoders are built from, initialised as Keras would."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence

from latalign.arrays import Array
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
        windows = texts.with_tokens(_in_working_precision(texts.tokens)).windows(self.widest)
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
        every_token = np.arange(len(texts.tokens))
        forwards, backwards = self._states(texts, every_token, every_token)
        return texts.with_tokens(forwards + backwards)

    def final(self, texts: Texts) -> Tensor:
        """The sum of the two directions' states after reading each whole text."""
        forwards, backwards = self._states(texts, texts.starts + texts.lengths - 1, texts.starts)
        return forwards + backwards

    def _states(
        self, texts: Texts, forwards_at: Array, backwards_at: Array
    ) -> tuple[Tensor, Tensor]:
        # Step by step, longest text first: the texts still being read are then always a prefix.
        longest_first = np.argsort(-texts.lengths, kind="stable")
        lengths, starts = texts.lengths[longest_first], texts.starts[longest_first]
        steps, ranks = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        sizes = np.bincount(steps)
        ahead = starts[ranks] + steps
        if self._is_fused(texts.tokens):
            forwards, backwards = self._run_fused(rows(texts.tokens, ahead), sizes)
            behind = ahead
        else:
            behind = starts[ranks] + lengths[ranks] - 1 - steps
            forwards = self._run(rows(texts.tokens, ahead), sizes, "l0")
            backwards = self._run(rows(texts.tokens, behind), sizes, "l0_reverse")
        return (
            rows(forwards, np.argsort(ahead)[forwards_at]),
            rows(backwards, np.argsort(behind)[backwards_at]),
        )

    @staticmethod
    def _is_fused(tokens: Tensor) -> bool:
        """Whether torch has one kernel for the whole GRU, which is so with cuDNN."""
        return tokens.is_cuda

    def _run_fused(self, tokens: Tensor, sizes: Array) -> tuple[Tensor, Tensor]:
        states, _ = self.gru(PackedSequence(tokens, torch.as_tensor(sizes)))
        forwards, backwards = states.data.chunk(2, dim=1)
        return forwards, backwards

    def _run(self, tokens: Tensor, sizes: Array, direction: str) -> Tensor:
        """One direction of `nn.GRU`, whose own backward pass is quadratic in length on a CPU."""
        input_weights, state_weights, input_bias, state_bias = (
            getattr(self.gru, f"{name}_{direction}")
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        steps = functional.linear(tokens, input_weights, input_bias).split_with_sizes(
            sizes.tolist()
        )
        units = self.gru.hidden_size
        parts = [2 * units, units]
        state = steps[0].new_zeros(len(steps[0]), units)
        states: list[Tensor] = []
        for step in steps:
            state = state[: len(step)]
            if states:
                recalled = functional.linear(state, state_weights, state_bias)
            else:
                # The first state is zero, and so is its product with the weights.
                recalled = state_bias.to(step.dtype)[None]
            gates, news = step.split_with_sizes(parts, dim=1)
            recalled_gates, memory = recalled.split_with_sizes(parts, dim=1)
            reset, keep = (gates + recalled_gates).sigmoid().chunk(2, dim=1)
            state = torch.lerp(torch.addcmul(news, reset, memory).tanh(), state, keep)
            states.append(state)
        return torch.cat(states)


def _in_working_precision(values: Tensor) -> Tensor:
    """Round now what autocast would round later, before it is copied several times over."""
    device = values.device.type
    autocast = device != "mps" and torch.is_autocast_enabled(device)
    return values.to(torch.get_autocast_dtype(device)) if autocast else values
