"""Scoring on a Dask cluster. The files stay on this machine; only texts and scores travel."""

import threading
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from latalign.models.protocol import Model
from latalign.models.registry import model_class
from latalign.pairs.dataset import Pairs
from latalign.pairs.pair_tables import Chunk
from latalign.streaming.chunks import Request, Scores, score_pairs
from latalign.streaming.cluster import Workers

_restoring = threading.Lock()


class PortableModel:
    """A model as its saved state, which each worker turns back into a model once."""

    def __init__(self, model: Model) -> None:
        running = vars(model.settings).items()
        options = {k: v for k, v in running if k in ("n_jobs", "truncate", "device")}
        self._saved = (model.method, model.target, model.state(), options)
        self._model: Model | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {"_saved": self._saved, "_model": None}

    def restored(self) -> Model:
        with _restoring:
            if self._model is None:
                method, target, *_ = self._saved
                self._model = model_class(method, target.kind).restore(*self._saved)
            return self._model


def score_on_cluster(
    client: Any, model: Model, chunks: Iterable[Chunk], request: Request
) -> Iterator[tuple[Chunk, Scores]]:
    """The chunks in their order. One whose worker dies is scored again by another."""
    tasks = ((chunk, chunk.pairs) for chunk in chunks)
    return Workers(client).map(partial(_score, request=request), (PortableModel(model),), tasks)


def _score(model: PortableModel, pairs: Pairs, request: Request) -> Scores:
    return score_pairs(model.restored(), pairs, request)
