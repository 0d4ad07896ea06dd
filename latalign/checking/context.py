"""The inputs that `--sim context` adds: what an encoder makes of a claim behind its evidence."""

from collections.abc import Sequence

import numpy as np

from latalign.arrays import Array
from latalign.checking.evidence import MOST_EVIDENCE
from latalign.checking.passages import Passage
from latalign.checking.sources import ReadSources
from latalign.embeddings.context import Encoder

_SEPARATOR = " [SEP] "
_LONGEST_EVIDENCE = 1200
_SCALE = 0.25


def context_vectors(
    encoder: Encoder, sources: Sequence[ReadSources], candidates: Array, text: Passage
) -> Array:
    """For each word of the `text`, its own vector and its claim's. Each claim has its `sources`."""
    worded, pairs, spans = np.flatnonzero(np.diff(text.first)).tolist(), [], []
    offsets = np.column_stack([text.spans["start"], text.spans["end"]])
    for k in worded:
        numbers = sorted(x for x in candidates[k, :MOST_EVIDENCE].tolist() if x >= 0)
        evidence = " ".join(sources[k].passage.sentences[number] for number in numbers)
        before = evidence[:_LONGEST_EVIDENCE] + _SEPARATOR
        pairs.append(before + text.sentences[k])
        spans.append(offsets[text.first[k] : text.first[k + 1]] + len(before))
    found = np.zeros((len(text.ids), 2, encoder.dim), np.float32)
    for k, encoded in zip(worded, encoder.encode(pairs, spans), strict=True):
        own = found[text.first[k] : text.first[k + 1]]
        own[:, 0], own[:, 1] = encoded.words, encoded.sentence
    return found.reshape(len(found), 2 * encoder.dim) * _SCALE
