"""Reading pairs that are more than two texts: records with fields, or answers to a question."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from latalign.arrays import Array
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import Fields
from latalign.reading.layouts import Cues
from latalign.text.scanner import Scan


class Cue(NamedTuple):
    """A feature that a lens works out."""

    meaning: str
    start: float = 0.0
    """Its weight before training."""
    firm: bool = False
    """Whether training moves that weight only slowly, as the cases that need it are rare there."""


class Tokens(NamedTuple):
    """A batch's tokens, as the reader has them before it makes a corpus of them."""

    scan: Scan
    ids: Array
    words: Array
    units: Array
    notes: Array
    """Empty unless the pairs were read closely."""
    look_up: Callable[[Sequence[str]], "Tokens"]
    """The tokens of other texts, as they are written."""

    @property
    def owners(self) -> Array:
        """Each token's text."""
        return np.repeat(np.arange(len(self.scan.first) - 1), np.diff(self.scan.first))


class View(NamedTuple):
    kept: Array
    """For each token, whether it counts at all."""
    cues: Cues | None
    """Of the tokens that are kept."""


class Lens(Protocol):
    fields: Fields
    group: str
    features: Mapping[str, Cue]
    """By name, in the order in which `features.cues` numbers them."""
    left_out: str
    """What an explanation says of a word that does not count."""

    def fitted(self, pairs: Pairs) -> Pairs:
        """The pairs in the form that `view` needs, or an error that says why they cannot be."""

    def view(self, pairs: Pairs, tokens: Tokens) -> View: ...

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Entries for the model's settings, and for its arrays."""


def only(kept: Array, first: Array, covers: Array | None) -> tuple[Array, Array]:
    """Where each text starts among the tokens that are kept, and which as written each covers."""
    covers = np.argwhere(kept).repeat(2, axis=1) if covers is None else covers[kept]
    return np.concatenate([[0], np.cumsum(kept)])[first], covers
