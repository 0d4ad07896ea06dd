"""The six encoders of Baudiš et al. (2016), each turning a text into one vector."""

import math
from typing import Any, ClassVar

from torch import Tensor, nn

from latalign.neural.design import Architecture, Times
from latalign.neural.layers import BidirectionalGRU, Convolutions, dense
from latalign.neural.texts import Texts, rows


class Encoder(nn.Module):
    """A subclass builds its layers, sets `size`, and implements `forward`.

    The network adds the input's dropout before it, and dropout and the projection after it.
    Layers are named as the setting `freeze` names them.
    """

    published: ClassVar[dict[str, Any]] = {}
    """The settings in which the encoder departs from the common defaults."""
    activation: ClassVar[type[nn.Module]] = nn.Tanh
    """Of the projection."""
    attends: ClassVar[bool] = False
    """Whether `second` depends on the first text."""
    size: int
    """Of a text's vector."""

    def __init__(self, inputs: int, shape: Architecture, dropout: float) -> None:
        super().__init__()
        self.size = inputs

    def forward(self, texts: Texts) -> Tensor:
        raise NotImplementedError

    def second(self, texts: Texts, first: Tensor) -> Tensor:
        """Encode second texts, given the vector of each one's first text."""
        return self.forward(texts)


class Average(Encoder):
    published: ClassVar = {"input_dropout": 1 / 3}

    def forward(self, texts: Texts) -> Tensor:
        return texts.mean()


class DeepAverage(Encoder):
    published: ClassVar = {"word_dropout": 1 / 3}
    activation = nn.ReLU

    def __init__(self, inputs: int, shape: Architecture, dropout: float) -> None:
        super().__init__(inputs, shape, dropout)
        self.size = size = shape.width
        self.dense = nn.Sequential(dense(inputs, size), nn.ReLU(), dense(size, size), nn.ReLU())

    def forward(self, texts: Texts) -> Tensor:
        vectors: Tensor = self.dense(texts.mean())
        return vectors


class Recurrent(Encoder):
    published: ClassVar = {"units": Times(2), "input_dropout": 4 / 5, "dropout": 4 / 5}

    def __init__(self, inputs: int, shape: Architecture, dropout: float) -> None:
        super().__init__(inputs, shape, dropout)
        self.rnn = BidirectionalGRU(inputs, shape.units)
        # Only the final states are used, so they must hold the whole of a typical sentence.
        self.rnn.lengthen_memory(tokens=30)
        self.size = shape.units

    def forward(self, texts: Texts) -> Tensor:
        return self.rnn.final(texts)


class Convolutional(Encoder):
    def __init__(self, inputs: int, shape: Architecture, dropout: float) -> None:
        super().__init__(inputs, shape, dropout)
        wider = dict.fromkeys((2, 3, 4, 5), math.ceil(shape.filters / 2))
        self.cnn = Convolutions(inputs, {1: shape.filters, **wider})
        self.size = self.cnn.size

    def forward(self, texts: Texts) -> Tensor:
        return self.cnn.forward(texts)


class RecurrentConvolutional(Convolutional):
    def __init__(self, inputs: int, shape: Architecture, dropout: float) -> None:
        super().__init__(shape.units, shape, dropout)
        self.rnn = BidirectionalGRU(inputs, shape.units)

    def forward(self, texts: Texts) -> Tensor:
        return self.cnn.forward(self.rnn(texts))


class Attentive(Encoder):
    """After Tan et al. (arXiv:1511.04108): the first text chooses what to read in the second."""

    published: ClassVar = {
        "filters": Times(2),
        "projection": 0,
        "input_dropout": 1 / 2,
        "dropout": 1 / 2,
    }
    attends = True

    def __init__(self, inputs: int, shape: Architecture, dropout: float) -> None:
        super().__init__(inputs, shape, dropout)
        self.rnn = BidirectionalGRU(inputs, shape.units)
        self.dropout = nn.Dropout(dropout)
        self.cnn = nn.ModuleList(Convolutions(shape.units, {3: shape.filters}) for _ in "ab")
        space = math.ceil(shape.width / 2)
        self.attention = nn.ModuleDict(
            {
                "query": dense(shape.filters, space),
                "key": dense(shape.units, space, bias=False),
                "score": dense(space, 1, bias=False),
            }
        )
        self.size = shape.filters

    def forward(self, texts: Texts) -> Tensor:
        states = self.rnn(texts).tokens
        vectors: Tensor = self.cnn[0](texts.with_tokens(self.dropout(states)))
        return vectors

    def second(self, texts: Texts, first: Tensor) -> Tensor:
        states = self.rnn(texts).tokens
        queries = rows(self.attention["query"](first), texts.owners)
        scores = self.attention["score"]((queries + self.attention["key"](states)).tanh())
        focused = self.dropout(states) * texts.with_tokens(scores).softmax()
        vectors: Tensor = self.cnn[1](texts.with_tokens(focused))
        return vectors


ENCODERS: dict[str, type[Encoder]] = {
    "avg": Average,
    "dan": DeepAverage,
    "rnn": Recurrent,
    "cnn": Convolutional,
    "rnn-cnn": RecurrentConvolutional,
    "attn1511": Attentive,
}
