"""Trains the encoder of `check`, together with the network that turns its vectors into costs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.checking import grid as g
from latalign.checking.costs import INNOCENT, RESTING, STEPS_PER_UNIT, VERDICTS
from latalign.checking.encoder import ABSENT, HEADS, ClaimEncoder, Words, inputs_of
from latalign.checking.inputs import Examined
from latalign.checking.training import judged_batch
from latalign.learning import trainer
from latalign.pairs.dataset import Dataset

UNITS, MEANING, COST_UNITS, COMMON_STEMS = 64, 48, 96, 3000
EPOCHS, BATCH, RATE, DECAY, DROPOUT = 5, 96, 8e-3, 0.05, 0.1

_WIDTHS = {"vectors": MEANING, "cells": HEADS + 2, "near": HEADS, "costs": COST_UNITS, "cost": 1}
_WIDTHS |= {"query": 12 * HEADS, "key": 12 * HEADS, "value": 24 * HEADS, "own": 24 * HEADS}
_WIDTHS |= {"evidence widths": 2, "claim widths": 3}
_COSINES = 15 << 28
_FIRST_LOOKS: tuple[dict[int, float], ...] = (
    {g.SAYS: 4, g.RESEMBLES: 2},
    {g.RESEMBLES: 3, _COSINES: 0.8},
    {g.RIVALS: 4, _COSINES: 0.6, g.SAYS: -4},
    {g.LINKED: 2, _COSINES: 1, g.SAYS: -4},
    {g.SAYS: 3, g.RESEMBLES: 3},
    {g.SAYS: 2.5, g.RESEMBLES: 2.5, _COSINES: 0.5},
)
"""What the heads, the light and the matches heed before they have learned anything."""
_WORDS_DROPPED, WARM_UP, _LARGE = 0.1, 100, 16
_OF_SOUND_WORDS, _OF_MARKS = 0.3, 0.15
_LENGTHS, _MOST_TOKENS = (8, 12, 17, 23, 32), 260


class Lesson(NamedTuple):
    """One claim."""

    grid: g.Grid
    cues: Array
    blamed: Array
    marked: bool
    weight: float


Parts = Sequence[tuple[Sequence[Lesson], float]]
"""Lists of lessons, each with the share of it that an epoch takes."""


def lessons_in(batches: Iterable[tuple[list[int], Examined]], data: Dataset) -> Iterator[Lesson]:
    """Those claims of which it is known whether they are at fault."""
    for rows, examined in batches:
        judged, first = judged_batch(data.take(rows), examined), examined.text.first
        for start, end, weight, _, marked in judged.examples.tolist():
            claims = np.unique(examined.text.owners[start:end]).tolist()
            for k in claims if marked or len(claims) == 1 else ():
                own, grid = slice(first[k], first[k + 1]), examined.grids.get(k)
                if grid and len(grid.evidence) <= _MOST_TOKENS:
                    blamed = judged.blame[own] != INNOCENT
                    yield Lesson(grid, judged.inputs[own], blamed, marked, weight)


class Trained(ClaimEncoder):
    """Each layer is made when it is first used."""

    arrays = torch

    def __init__(self, stems: Array) -> None:
        self.stems, self.layers, self.learning = stems, nn.ModuleDict(), True
        self.weights = {"common": nn.Parameter(0.05 * torch.randn(len(stems) + 1, MEANING))}

    def raw_costs(self, lessons: Sequence[Lesson]) -> Tensor:
        grids = g.Grid(*map(_padded, zip(*(each.grid for each in lessons), strict=True)))
        *sides, cells = inputs_of(grids, self.stems)
        claim, evidence = (Words(*map(torch.from_numpy, side)) for side in sides)
        cues = self.noisy(torch.from_numpy(_padded([x.cues for x in lessons])) / STEPS_PER_UNIT)
        vectors = self.forward(claim, evidence, torch.from_numpy(cells), cues)[0]
        hidden = self._linear("costs", self._joined(cues, self.noisy(vectors))).relu()
        return (self._linear("cost", hidden)[..., 0] + RESTING).masked_fill(claim.present == 0, -40)

    def exported(self) -> tuple[ClaimEncoder, Network]:
        found = {"stems": self.stems, "common": _array(self.weights["common"])}
        for name, layer in self.layers.items():
            own = {key: _array(x.T if x.ndim > 1 else x) for key, x in layer.named_parameters()}
            if isinstance(layer, nn.LSTM):
                own["weight"], own["bias"] = own["weight_ih_l0"], own["bias_ih_l0"]
                found[f"{name} loop"] = own["weight_hh_l0"]
            found[name] = own["weight"]
            found |= {f"{name} bias": own["bias"]} if "bias" in own else {}
        outputs = np.zeros((2, 1, COST_UNITS), np.float32)
        outputs[VERDICTS] = found.pop("cost").T
        network = Network(found.pop("costs"), outputs)
        return ClaimEncoder(found), network

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        if name not in self.layers:
            width, bias = _WIDTHS.get(name, UNITS), not name.startswith("cost")
            self.layers[name] = _with_prior(name, nn.Linear(inputs.shape[-1], width, bias))
        return cast(Tensor, self.layers[name](inputs))

    def noisy(self, values: Tensor, whole: bool = False) -> Tensor:
        if not self.learning:
            return values
        if whole:
            return values * (torch.rand(*values.shape[:2], 1) > _WORDS_DROPPED)
        return values * ((torch.rand(len(values), 1, values.shape[2]) > DROPOUT) / (1 - DROPOUT))

    def softplus(self, values: Tensor) -> Tensor:
        return functional.softplus(values)

    def reach(self, widths: Tensor) -> Tensor:
        ends = widths.cumsum(1)
        starts = ends - widths
        left = (ends[:, None, :, 0] - starts[:, :, None, 0]).clip(ABSENT, 0).exp()
        right = (ends[:, :, None, 1] - starts[:, None, :, 1]).clip(ABSENT, 0).exp()
        return torch.stack([left.tril(-1), right.triu(1)], 1)

    def recurrent(self, name: str, inputs: Tensor, present: Tensor) -> Tensor:
        places, lengths = torch.arange(present.shape[1]), present.sum(1, keepdim=True).long()
        order = torch.where(places < lengths, lengths - 1 - places, places)
        order = (order + len(places) * torch.arange(len(order))[:, None]).ravel()

        def reversed_(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order).view(values.shape)

        def run(way: str, values: Tensor) -> Tensor:
            if way not in self.layers:
                self.layers[way] = nn.LSTM(UNITS, UNITS // 2, batch_first=True)
            return cast(Tensor, self.layers[way](values)[0])

        back = reversed_(run(f"{name} back", reversed_(inputs)))
        return torch.cat([run(f"{name} onwards", inputs), back], -1)


@torch.no_grad()
def _with_prior(name: str, layer: nn.Linear) -> nn.Linear:
    if name == "cells":
        for row, looks in zip(layer.weight, _FIRST_LOOKS, strict=True):
            for bits, weight in looks.items():
                row += weight * (bits >> torch.arange(g.CELL_BITS) & 1)
        layer.bias[-1] = -3.5
    elif name == "near":
        layer.weight.fill_(2)
    elif name.endswith("widths"):
        layer.weight *= 0.3
        layer.bias.fill_(-1.3)
    return layer


def _array(weights: Tensor) -> Array:
    return weights.detach().numpy().copy()


def _padded(arrays: Sequence[Array]) -> Array:
    found = np.zeros((len(arrays), *np.max([x.shape for x in arrays], axis=0)), arrays[0].dtype)
    for k, each in enumerate(arrays):
        found[k][tuple(slice(length) for length in each.shape)] = each
    return found


def loss(raw: Tensor, lessons: Sequence[Lesson]) -> Tensor:
    """The likelihood of `costs.py`, by claims. Beside a fault, the sound words count for less."""
    costs, blamed = functional.softplus(raw), torch.from_numpy(_padded([x.blamed for x in lessons]))
    faulty, marked = blamed.any(1), torch.tensor([each.marked for each in lessons])
    each = (costs * ~blamed).sum(1) * torch.where(faulty, _OF_SOUND_WORDS, 1.0)
    each -= faulty * torch.log(-torch.expm1(-(costs * blamed).sum(1) - 1e-5))
    missed = (functional.softplus(-raw) * blamed).sum(1) / blamed.sum(1).clamp(min=1).sqrt()
    return ((each + _OF_MARKS * marked * missed) * torch.tensor([x.weight for x in lessons])).mean()


def untrained(parts: Parts) -> Trained:
    some = [each for lessons, _ in parts for each in lessons[::5]]
    stems = Counter(x for each in some for x in {*each.grid.claim["stem"].tolist()})
    stems.update(x for each in some for x in {*each.grid.evidence["stem"].tolist()})
    encoder = Trained(np.sort([stem for stem, _ in stems.most_common(COMMON_STEMS)]))
    encoder.raw_costs(some[:1])
    return encoder


class EncoderLearner:
    def __init__(self, encoder: Trained, parts: Parts, epochs: int, rate: float) -> None:
        self.encoder, self._rate = encoder, rate
        layers = list(self.encoder.layers.parameters())
        self._weights = [*self.encoder.weights.values(), *layers]
        # For the large matrices, Muon needs about half the steps of Adam.
        large = {x: None for x in layers if x.ndim == 2 and min(x.shape) >= _LARGE}
        others = [x for x in self._weights if x not in large]
        self._optimisers = (
            torch.optim.AdamW(others, RATE, weight_decay=DECAY, fused=True),
            torch.optim.Muon(list(large), RATE, DECAY, 0.9, adjust_lr_fn="match_rms_adamw"),
        )
        self._parts, self._done = parts, 0
        self._steps = epochs * sum(len(lessons) * share for lessons, share in parts) / BATCH

    def batches(self, random: np.random.Generator) -> list[list[Lesson]]:
        """A share of each part, with claims of about one size together."""
        drawn = [
            lessons[k]
            for lessons, share in self._parts
            for k in random.permutation(len(lessons))[: round(share * len(lessons))]
        ]
        sizes = np.array([each.grid.cells.shape for each in drawn])
        words, tokens = (sizes * random.uniform(0.85, 1.15, sizes.shape)).T
        order = np.lexsort((tokens, np.digitize(words, _LENGTHS)))
        starts = random.permutation(np.arange(0, len(order), BATCH))
        return [[drawn[k] for k in order[start : start + BATCH]] for start in starts]

    def step(self, batch: list[Lesson]) -> None:
        self._done += 1
        ramp = min(self._done / WARM_UP, 1, 0.02 + 1.5 * max(1 - self._done / self._steps, 0))
        torch.autograd.backward(loss(self.encoder.raw_costs(batch), batch))
        nn.utils.clip_grad_norm_(self._weights, 1.0, foreach=True)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._rate * ramp
            optimiser.step()
            optimiser.zero_grad()

    def learned(self, epoch: int) -> Trained:
        return self.encoder


def learn(parts: Parts, epochs: int = EPOCHS, start: Trained | None = None) -> Trained:
    """Anew, or more gently from a `start`, which it changes."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    learner = EncoderLearner(start or untrained(parts), parts, epochs, RATE / (4 if start else 1))
    encoder = trainer.train(learner, epochs=epochs, seed=0).learned
    # PyTorch gives an LSTM two biases, and only their sum is saved.
    for layer in (x for x in encoder.layers.values() if isinstance(x, nn.LSTM)):
        weights = layer.state_dict()
        weights["bias_ih_l0"] += weights["bias_hh_l0"]
        weights["bias_hh_l0"].zero_()
    return encoder
