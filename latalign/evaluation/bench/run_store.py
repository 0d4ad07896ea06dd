"""Finished runs on disk, so that none is done twice."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from latalign import __version__
from latalign.arrays import Array
from latalign.embeddings.cache import checksum_of
from latalign.errors import InputError, warn
from latalign.evaluation.bench.runs import Run
from latalign.storage import PathLike, atomic_path, cache_dir


def run_key(**identity: Any) -> str | None:
    """None if a setting is not plain data, such as a user's function."""
    try:
        document = json.dumps(identity | {"version": __version__}, sort_keys=True)
    except TypeError:
        return None
    return hashlib.sha256(document.encode()).hexdigest()[:32]


class RunStore:
    """One file a run. A damaged file counts as absent, and an unwritable folder is done without."""

    def __init__(self, folder: PathLike | None = None, fresh: bool = False) -> None:
        self.folder = cache_dir() / "bench" if folder is None else Path(folder)
        self.reused = 0
        self._fresh = fresh
        self._writable = True

    def get(self, key: str) -> Run | None:
        run = None if self._fresh else self._read(key)
        self.reused += run is not None
        return run

    def _read(self, key: str) -> Run | None:
        try:
            with safetensors.safe_open(self._path(key), framework="numpy") as opened:
                notes = json.loads(opened.metadata()["run"])
                arrays = {name: opened.get_tensor(name) for name in opened.offset_keys()}
            if notes.pop("checksum") != checksum_of(arrays):
                return None
            outputs = {part: _decode(arrays, part) for part in ("test", "dev") if part in arrays}
            return Run(**(notes | outputs | {"warnings": tuple(notes["warnings"])}))
        except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError):
            return None

    def put(self, key: str, run: Run) -> None:
        if not self._writable:
            return
        arrays = _encode("test", run.test) | ({} if run.dev is None else _encode("dev", run.dev))
        notes = {name: value for name, value in vars(run).items() if name not in ("test", "dev")}
        header = {"run": json.dumps(notes | {"checksum": checksum_of(arrays)})}
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with atomic_path(self._path(key)) as scratch:
                scratch.write_bytes(safetensors.numpy.save(arrays, metadata=header))
        except (OSError, InputError):
            self._writable = False
            warn(f"cannot write to {self.folder}, so these runs cannot be resumed; see --store")

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.safetensors"


def _encode(part: str, outputs: Array) -> dict[str, Array]:
    """Sets of links become their sizes and one long list."""
    if outputs.dtype != object:
        return {part: np.ascontiguousarray(outputs)}
    links = [link for found in outputs for link in sorted(found)]
    return {
        part: np.array([len(found) for found in outputs], dtype=np.int64),
        f"{part}.links": np.array(links, dtype=np.int64).reshape(-1, 2),
    }


def _decode(arrays: dict[str, Array], part: str) -> Array:
    if f"{part}.links" not in arrays:
        return arrays[part]
    by_pair = np.split(arrays[f"{part}.links"], np.cumsum(arrays[part])[:-1])
    return np.fromiter((set(map(tuple, links.tolist())) for links in by_pair), dtype=object)
