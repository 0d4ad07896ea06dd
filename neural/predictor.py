"""A network with all that it takes to get from pairs of texts to its outputs."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from latalign.arrays import Array
from latalign.neural.batches import Batcher, scoring_batches
from latalign.neural.corpus import read_corpus
from latalign.neural.design import Architecture, Recipe
from latalign.neural.network import SiameseNetwork
from latalign.neural.objectives import objective_for
from latalign.neural.prescoring import Prescorer, Shortlist
from latalign.neural.runtime import arithmetic
from latalign.neural.vocabulary import Vocabulary
from latalign.pairs.dataset import Pairs, Target
from latalign.text.tokenizer import MAX_TOKENS

_SCORING_BATCH = 128


class Prepared(NamedTuple):
    """Pairs that are tokenised and pruned, so that every epoch can score them cheaply."""

    batcher: Batcher
    shortlist: Shortlist | None


@dataclass(frozen=True)
class Predictor:
    target: Target
    architecture: Architecture
    recipe: Recipe
    vocabulary: Vocabulary
    prescorer: Prescorer | None
    network: SiameseNetwork

    def prepare(self, pairs: Pairs) -> Prepared:
        bm25 = None if self.prescorer is None else self.prescorer.score(pairs)
        shortlist = None
        if bm25 is not None and self.recipe.prune:
            numbers: dict[str, int] = {}
            queries = np.array([numbers.setdefault(text, len(numbers)) for text in pairs.a])
            shortlist = Shortlist(bm25, queries, self.recipe.prune)
            pairs, bm25 = pairs.take(shortlist.kept), bm25[shortlist.kept]
        if self.target.symmetric:
            pairs = _in_canonical_order(pairs)
        corpus = read_corpus(pairs, self.recipe.max_tokens or MAX_TOKENS)
        return Prepared(Batcher(corpus, self.vocabulary, bm25), shortlist)

    def predict(self, prepared: Prepared, precision: str = "float32") -> Array:
        """Class probabilities, ranking scores, or similarities as a share of the scale."""
        batcher, shortlist = prepared
        self.network.eval()
        outputs = self._outputs(batcher, precision, swap=False)
        if self.target.symmetric and self.network.directional:
            outputs = (outputs + self._outputs(batcher, precision, swap=True)) / 2
        return outputs if shortlist is None else shortlist.complete(outputs)

    def _outputs(self, batcher: Batcher, precision: str, swap: bool) -> Array:
        objective = objective_for(self.target)
        scores = np.empty((len(batcher.sizes), objective.outputs))
        with torch.no_grad(), arithmetic(precision, self.network.embeddings.device):
            for indices in scoring_batches(batcher.sizes, _SCORING_BATCH):
                scores[indices] = self.network(batcher.batch(indices, swap)).cpu().numpy()
        return objective.predict(torch.from_numpy(scores)).numpy()


def _in_canonical_order(pairs: Pairs) -> Pairs:
    """So that not even rounding can tell (a, b) from (b, a)."""
    return replace(pairs, a=list(map(min, pairs.a, pairs.b)), b=list(map(max, pairs.a, pairs.b)))
