"""Of several reference answers, the one that an answer fits best counts."""

from dataclasses import replace

import numpy as np

from latalign.arrays import Array
from latalign.learning.model_state import ModelState
from latalign.models.aligner.batches import batches
from latalign.pairs.dataset import Pairs
from latalign.pairs.references import Reference
from latalign.reading.reader import Reader


def with_best_references(pairs: Pairs, reader: Reader, model: ModelState, limit: int) -> Pairs:
    """The pairs, each with just the reference that `model` prefers. Texts are cut at `limit`."""
    choices = [
        (row, Reference([answer], text.question))
        for row, text in enumerate(pairs.a if pairs.are_graded else ())
        if isinstance(text, Reference) and len(text.answers) > 1
        for answer in text.answers
    ]
    if not choices:
        return pairs
    references, answers = [text for _, text in choices], [pairs.b[row] for row, _ in choices]
    parts = batches(reader.fitted(Pairs(references, answers, pairs.pretokenized)))
    raw = np.concatenate([model.raw(reader.read(part, limit).corpus) for part in parts])
    best = list(pairs.a)
    # The best comes last, and of equals the first that was given.
    for index in np.argsort(-_merit(raw, model), kind="stable")[::-1].tolist():
        row, reference = choices[index]
        best[row] = reference
    return replace(pairs, a=best)


def _merit(raw: Array, model: ModelState) -> Array:
    """For classes, how likely the one is whose texts match."""
    if model.head.outputs == 1:
        return raw[:, 0]
    scores = model.head.sharpness * raw
    return np.asarray(scores[:, model.plan.steering.output] - np.logaddexp.reduce(scores, axis=1))
