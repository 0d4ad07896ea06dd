"""Scoring on a Dask cluster. The files stay on this machine; only texts and scores travel."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from latalign.cluster import share
from latalign.data.dataset import Pairs
from latalign.data.pair_tables import Chunk
from latalign.errors import LatalignError
from latalign.models.protocol import Model
from latalign.models.registry import model_class
from latalign.scoring.chunks import Request, Scores, score_pairs

# The rows of every chunk on its way wait in this machine's memory.
_FEWEST_CHUNKS_AWAY = 4
_MOST_CHUNKS_AWAY = 32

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
    shared = share(client, PortableModel(model))
    away: deque[tuple[Chunk, Any]] = deque()
    for chunk in chunks:
        away.append((chunk, client.submit(_score, shared, chunk.pairs, request, pure=False)))
        room = max(2 * sum(client.nthreads().values()), _FEWEST_CHUNKS_AWAY)
        if len(away) >= min(room, _MOST_CHUNKS_AWAY):
            yield _finished(*away.popleft())
    while away:
        yield _finished(*away.popleft())


def _score(model: PortableModel, pairs: Pairs, request: Request) -> Scores:
    return score_pairs(model.restored(), pairs, request)


def _finished(chunk: Chunk, future: Any) -> tuple[Chunk, Scores]:
    try:
        return chunk, future.result()
    except LatalignError:
        raise
    except Exception as error:
        raise LatalignError(
            f"the cluster could not score the rows from {chunk.pairs.place(0)}: "
            f"{type(error).__name__}: {error}"
        ) from None
