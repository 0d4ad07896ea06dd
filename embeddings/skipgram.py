"""Skip-gram vectors with negative sampling (Mikolov et al. 2013), trained by gensim."""

from collections.abc import Iterator

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.corpus import TrainingText
from latalign.progress import Progress, silent


def train_skipgram(
    corpus: TrainingText,
    *,
    dim: int,
    window: int,
    epochs: int,
    seed: int,
    progress: Progress = silent,
) -> Array:
    """A vector for each of the corpus's words."""
    from gensim.models import Word2Vec

    # With more than one worker, the result would depend on how their updates interleave.
    model = Word2Vec(vector_size=dim, window=window, sg=1, min_count=1, seed=seed, workers=1)
    counts = np.bincount(corpus.ids).tolist()
    model.build_vocab_from_freq(dict(zip(corpus.words, counts, strict=True)))
    model.train(_Passes(corpus, epochs, progress), total_words=len(corpus.ids), epochs=epochs)
    vectors: Array = model.wv[corpus.words]
    return vectors


class _Passes:
    """The corpus as gensim wants it: an iterable that starts again for each epoch."""

    def __init__(self, corpus: TrainingText, epochs: int, progress: Progress) -> None:
        self._corpus = corpus
        self._progress = progress
        self._done = 0
        self._total = epochs * len(corpus.ids)

    def __iter__(self) -> Iterator[list[str]]:
        for sentence in self._corpus.sentences():
            yield sentence
            self._done += len(sentence)
            self._progress("training on words", self._done, self._total)
