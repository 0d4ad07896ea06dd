"""A model that can be sent to the workers of a Dask cluster."""

import threading
from typing import Any

from latalign.models.protocol import Model
from latalign.models.registry import model_class

_restoring = threading.Lock()


class PortableModel:
    """It travels as its saved state, which each worker turns back into a model once."""

    def __init__(self, model: Model) -> None:
        self._model: Model | None = model
        self._saved: tuple[Any, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        if not self._saved and (model := self._model) is not None:
            running = vars(model.settings).items()
            options = {k: v for k, v in running if k in ("n_jobs", "truncate", "device")}
            self._saved = (model.method, model.target, model.state(), options)
        return {"_saved": self._saved, "_model": None}

    def restored(self) -> Model:
        with _restoring:
            if self._model is None:
                method, target, *_ = self._saved
                self._model = model_class(method, target.kind).restore(*self._saved)
            return self._model
