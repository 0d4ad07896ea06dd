"""The whole network: embeddings, an encoder for each text, and the scorer."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from latalign.arrays import Array
from latalign.neural.design import Design
from latalign.neural.encoders import Encoder
from latalign.neural.inputs import FLAGS, Batch
from latalign.neural.layers import dense
from latalign.neural.texts import Texts, rows

_FLAG_VALUE = 4.0
"""Of a raised flag. At 1, four flags among hundreds of inputs take many epochs to be heard."""


class ScoringLayer(nn.Module):
    """Turns two texts' vectors, and perhaps BM25, into one score an output."""

    def __init__(self, size: int, design: Design, outputs: int) -> None:
        super().__init__()
        self.hidden = dense(2 * size, design.hidden) if design.scorer == "mlp" else None
        self.head = dense(1 if self.hidden is None else design.hidden, outputs)
        # A lone number starts out favouring the last output: relevant, or the most similar.
        slopes = torch.linspace(1, -1, outputs).flip(0)
        self.bm25 = nn.Parameter(slopes) if design.bm25 else None
        if self.hidden is None:
            self.head.weight.detach().copy_(slopes[:, None])

    def forward(self, first: Tensor, second: Tensor, bm25: Array | None) -> Tensor:
        product = first * second
        if self.hidden is None:
            features = product.sum(dim=1, keepdim=True) / math.sqrt(product.shape[1])
        else:
            features = self.hidden(torch.cat([product, first + second], dim=1)).sigmoid()
        scores: Tensor = self.head(features)
        if self.bm25 is not None:
            scores = scores + torch.as_tensor(bm25).to(self.bm25)[:, None] * self.bm25
        return scores


class Tower(nn.Module):
    """An encoder and the projection that follows it."""

    def __init__(self, encoder: type[Encoder], inputs: int, design: Design) -> None:
        super().__init__()
        self.encoder = encoder(inputs, design, design.dropout)
        self.size = design.projection or self.encoder.size
        self.projection = nn.Sequential(nn.Dropout(design.dropout))
        if design.projection:
            self.projection.extend([dense(self.encoder.size, self.size), encoder.activation()])


class SiameseNetwork(nn.Module):
    def __init__(self, encoder: type[Encoder], table: Array, design: Design, outputs: int) -> None:
        super().__init__()
        self.design = design
        self.embeddings = nn.Parameter(torch.tensor(table))
        inputs = table.shape[1] + len(FLAGS) * design.flags
        self.first = self.second = Tower(encoder, inputs, design)
        layers = dict(self.first.encoder.named_children())
        if not design.shared:
            self.second = Tower(encoder, inputs, design)
        elif not design.shared_cnn and "cnn" in layers and not encoder.attends:
            self.second = Tower(encoder, inputs, design)
            self.second.projection = self.first.projection
            for name in layers.keys() - {"cnn"}:
                setattr(self.second.encoder, name, layers[name])
        self.scorer = ScoringLayer(self.first.size, design, outputs)

    @property
    def directional(self) -> bool:
        """Whether exchanging the texts can change the scores, BM25 aside."""
        return self.first is not self.second or self.first.encoder.attends

    def forward(self, batch: Batch) -> Tensor:
        first, second = self._encode(self._embed(batch), batch.firsts)
        scores: Tensor = self.scorer(first.float(), second.float(), batch.bm25)
        return scores.float()

    def _embed(self, batch: Batch) -> Texts:
        frozen = torch.as_tensor(batch.frozen).to(self.embeddings)
        tokens = rows(torch.cat([rows(self.embeddings, batch.table_rows), frozen]), batch.tokens)
        if self.design.flags:
            flags = _FLAG_VALUE * torch.as_tensor(batch.flags).to(tokens)
            tokens = torch.cat([tokens, flags], dim=1)
        if self.training and self.design.word_dropout:
            ones = tokens.new_ones(len(tokens), 1)
            tokens = tokens * functional.dropout(ones, self.design.word_dropout)
        tokens = functional.dropout(tokens, self.design.input_dropout, self.training)
        return Texts(tokens, batch.lengths)

    def _encode(self, texts: Texts, firsts: Array) -> tuple[Tensor, Tensor]:
        if not self.directional:
            vectors = self.first.projection(self.first.encoder(texts))
            return rows(vectors, firsts), vectors[-len(firsts) :]
        lengths = np.split(texts.lengths, [-len(firsts)])
        a, b = map(Texts, torch.split(texts.tokens, [int(n.sum()) for n in lengths]), lengths)
        first = rows(self.first.encoder(a), firsts)
        second = self.second.encoder.second(b, first)
        return self.first.projection(first), self.second.projection(second)

    def inherit(self, earlier: "SiameseNetwork", outputs: list[int] | None) -> None:
        """Copy its weights, and those of its `outputs`. Its words must be this one's first."""
        inherited = dict(earlier.named_parameters())
        for name, weights in self.named_parameters():
            of_outputs = name.startswith(("scorer.head", "scorer.bm25"))
            if name in inherited and (outputs or not of_outputs):
                values = inherited[name].detach()[outputs if of_outputs else slice(None)]
                weights.detach()[: len(values)].copy_(values)
