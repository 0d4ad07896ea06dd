"""The model file: safetensors arrays, with one JSON document in the header."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from latalign import __version__
from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.models.migration import FORMAT_VERSION, migrate
from latalign.models.protocol import Model, State
from latalign.models.registry import model_class
from latalign.models.settings import RUNTIME_SETTINGS
from latalign.pairs.dataset import Target
from latalign.pairs.origin import Origin
from latalign.storage import PathLike, atomic_path

BUILTIN_MODEL = Path(__file__).with_name("builtin.latalign")
NAMED_MODELS = {"similarity": BUILTIN_MODEL} | {
    name: BUILTIN_MODEL.with_name(f"{name}.latalign")
    for name in ("entailment", "check", "check-context")
}
"""The built-in models by name. An existing file of that name wins."""

_HEADER_KEY = "latalign"
_DIGESTS = "training_digests"
LANGUAGE = "english"
"""Of the word lists, the stemmer and the words for values, which are in `latalign.english`."""


def save_model(model: Model, path: PathLike) -> None:
    document, arrays = _contents(model)
    document |= {"checksum": _checksum(document, arrays), "written_by": __version__}
    data = safetensors.numpy.save(arrays, metadata={_HEADER_KEY: json.dumps(document)})
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)


def load_model(path: PathLike | None = None, **options: Any) -> Model:
    """Open a model file; None and "builtin" are the built-in one. `options` are for run time."""
    for name in options.keys() - set(RUNTIME_SETTINGS):
        raise InputError(f"'{name}' cannot be set on loading; only {', '.join(RUNTIME_SETTINGS)}")
    file = BUILTIN_MODEL if path is None or path == "builtin" else Path(path)
    if isinstance(path, str) and path in NAMED_MODELS and not file.is_file():
        file = NAMED_MODELS[path]
    document, arrays = _read(file)
    saved = document["target"].items()
    meaning: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in saved}
    target = Target(**meaning)
    given = {name: value for name, value in options.items() if value is not None}
    method = document["method"]
    origin = Origin(
        document["columns"],
        arrays.pop(_DIGESTS),
        tuple(document["fields"]),
        document["question"],
        document["general"],
    )
    state = State(document["config"], arrays)
    model = model_class(method, target.kind).restore(method, target, state, given)
    model.origin = origin
    if given.get("device") in ("cuda", "mps") and not hasattr(model.settings, "device"):
        warn(f"a '{method}' model runs on the CPU; only the Siamese models use another device")
    return model


def fingerprint(model: Model) -> str:
    """Identifies a model by its content, corrections included."""
    return _checksum(*_contents(model))[:16]


def _contents(model: Model) -> tuple[dict[str, Any], dict[str, Array]]:
    config, arrays = model.state()
    document = {
        "format": FORMAT_VERSION,
        "language": LANGUAGE,
        "method": model.method,
        "target": asdict(model.target),
        "config": config,
        "columns": model.origin.columns,
        "fields": model.origin.fields,
        "question": model.origin.question,
        "general": model.origin.general,
    }
    arrays = arrays | {_DIGESTS: model.origin.digests}
    contiguous = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    return json.loads(json.dumps(document)), contiguous


def _checksum(document: dict[str, Any], arrays: dict[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(document, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def _read(file: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    if not file.is_file():
        cause = "it is a folder" if file.is_dir() else "there is no such file"
        raise InputError(f"cannot open the model {file}: {cause}")
    try:
        with safetensors.safe_open(file, framework="numpy") as opened:
            document = json.loads((opened.metadata() or {})[_HEADER_KEY])
            version = int(document["format"])
            arrays = {name: opened.get_tensor(name) for name in opened.offset_keys()}
    except OSError as error:
        raise InputError(f"cannot open the model {file}: {error}") from None
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        if _starts_like_a_model(file):
            raise InputError(f"the model {file} is truncated or damaged") from None
        raise InputError(f"{file} is not a latalign model file") from None
    written_by = document.pop("written_by", "an unknown version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"the model {file} has format {version}, from a newer latalign ({written_by}); "
            f"this one reads up to format {FORMAT_VERSION}, so upgrade it"
        )
    if document.pop("checksum", None) != _checksum(document, arrays):
        raise InputError(f"the model {file} is damaged: its checksum does not match")
    migrate(document, arrays)
    if document["language"] != LANGUAGE:
        raise InputError(
            f"the model {file} reads {document['language']}, and this latalign only {LANGUAGE}"
        )
    return document, arrays


def _starts_like_a_model(file: Path) -> bool:
    with file.open("rb") as opened:
        return f'"__metadata__":{{"{_HEADER_KEY}"'.encode() in opened.read(64)
