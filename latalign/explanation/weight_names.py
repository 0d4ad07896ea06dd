"""The readable names of an aligner's weights, and changing a weight by its name."""

import difflib
from dataclasses import replace

import numpy as np

from latalign.alignment.weights import Weights
from latalign.errors import InputError
from latalign.explanation.effects import Weight
from latalign.features.catalogue import FeatureSet
from latalign.features.rows import SCALES, TEMPLATES
from latalign.features.whole_pair import WHOLE_PAIR
from latalign.hashing import string_keys
from latalign.reading.reader import Reader
from latalign.reading.word_facts import SHAPES


class Names:
    def __init__(self, reader: Reader, features: FeatureSet) -> None:
        words = [*reader.vocabulary.counts, *SHAPES]
        self._words = dict(zip(string_keys(words).tolist(), words, strict=True))
        catalogue, self._scaled = features.through(reader.lens)
        own = (index for index, feature in catalogue.items() if feature.group == "sources")
        self.catalogue = catalogue | {
            index: catalogue[index]._replace(name=f"source: {name}")
            for index, name in zip(own, reader.resources.sources, strict=False)
        }

    def words(self, first: int, second: int) -> tuple[str, ...]:
        return tuple(self._words[key] for key in (first, second) if key)

    def conjunction(self, template: int, first: int, second: int) -> str:
        return TEMPLATES[template].format(*self.words(first, second))

    def list_weights(self, weights: Weights) -> list[Weight]:
        dense = [
            Weight(name, self.catalogue[k].group, (), tuple(weights.dense[k, :, scale].tolist()))
            for name, (k, scale) in self._dense_places(weights).items()
        ]
        conjunctions = zip(weights.conjunctions.tolist(), weights.sparse.tolist(), strict=True)
        return dense + [
            Weight(self.conjunction(*parts), "conjunctions", self.words(*parts[1:]), tuple(values))
            for parts, values in conjunctions
        ]

    def with_weight(self, weights: Weights, name: str, value: float, output: int) -> Weights:
        """A feature's bare name stands for its first scale, and clears its other scales."""
        dense, sparse = weights.dense.copy(), weights.sparse.copy()
        places = self._dense_places(weights)
        conjunctions = [self.conjunction(*parts) for parts in weights.conjunctions.tolist()]
        if name in places:
            dense[places[name][0], output, places[name][1]] = value
        elif first := places.get(f"{name} ({SCALES[0]})"):
            dense[first[0], output] = value * np.eye(len(SCALES))[0]
        elif name in conjunctions:
            sparse[conjunctions.index(name), output] = value
        else:
            close = difflib.get_close_matches(name, [*places, *conjunctions], n=3)
            advice = f"; did you mean {' or '.join(map(repr, close))}?" if close else ""
            raise InputError(f"the model has no weight named {name!r}{advice}")
        return replace(weights, dense=dense, sparse=sparse)

    def _dense_places(self, weights: Weights) -> dict[str, tuple[int, int]]:
        places = {}
        for index in np.flatnonzero(weights.trainable).tolist():
            name = self.catalogue[index].name
            if not self._scaled or index >= WHOLE_PAIR.first:
                places[name] = index, 0
            else:
                places |= {f"{name} ({scale})": (index, k) for k, scale in enumerate(SCALES)}
        return places
