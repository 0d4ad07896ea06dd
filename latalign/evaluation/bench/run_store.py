"""Finished runs on disk, so that none is done twice."""

import gzip
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from latalign import __version__
from latalign.errors import InputError, warn
from latalign.evaluation.bench.runs import Run
from latalign.files.input_file import DAMAGED_ARCHIVE
from latalign.storage import atomic_path


def run_path(folder: Path, identity: dict[str, Any]) -> Path | None:
    """None if a setting is not plain data, such as a user's function."""
    try:
        document = json.dumps(identity | {"version": __version__}, sort_keys=True)
    except TypeError:
        return None
    return folder / f"{hashlib.sha256(document.encode()).hexdigest()[:32]}.json.gz"


def load_run(path: Path) -> Run | None:
    """A file that fails gzip's checksum counts as absent."""
    try:
        outputs, are_links, *rest = json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, ValueError, *DAMAGED_ARCHIVE):
        return None
    if are_links:
        return Run(np.fromiter((set(map(tuple, links)) for links in outputs), object), *rest)
    return Run(np.array(outputs), *rest)


def save_run(path: Path, run: Run) -> None:
    fields = [run.outputs.tolist(), run.outputs.dtype == object, run.figures, run.warnings]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch:
            scratch.write_bytes(gzip.compress(json.dumps(fields, default=sorted).encode(), 1))
    except (OSError, InputError):
        warn(f"cannot write to {path.parent}, so these runs cannot be resumed; see --store")
