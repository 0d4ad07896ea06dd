"""The words that a model was trained on, and in how many texts each occurred."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from latalign.arrays import Array
from latalign.hashing import WordNumbers
from latalign.pairs.dataset import Pairs
from latalign.text.tokenizer import tokenize

_TEXTS_AT_ONCE = 10_000


@dataclass
class Vocabulary:
    counts: dict[str, int] = field(default_factory=dict)
    texts: int = 0

    def count(self, pairs: Pairs) -> "Vocabulary":
        """This vocabulary with the distinct texts of `pairs` counted in."""
        texts = list(dict.fromkeys(chain(pairs.a, pairs.b)))
        counts = Counter(self.counts)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            for words in tokenize(texts[start : start + _TEXTS_AT_ONCE], pairs.pretokenized):
                counts.update({word.form for word in words})
        return Vocabulary(dict(sorted(counts.items())), self.texts + len(texts))

    def learn_names(self, forms: Iterable[str]) -> None:
        """Remember words without changing how rare any word is."""
        for form in forms:
            self.counts.setdefault(form, 0)

    def rarity(self, keys: Array) -> Array:
        """The inverse document frequency of the forms with these keys: up to 1, if unseen."""
        return np.asarray(1 - np.log1p(self._counts_by_key[keys]) / math.log(self.texts + 10))

    @cached_property
    def _counts_by_key(self) -> WordNumbers:
        return WordNumbers(self.counts)
