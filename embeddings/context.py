"""Frozen contextual word vectors from a Hugging Face encoder."""

import importlib.util
import re
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.cache import check_fingerprint, stamp_of
from latalign.embeddings.encoder_conventions import Conventions, find_conventions
from latalign.errors import InputError, missing_extra
from latalign.storage import PathLike

if TYPE_CHECKING:
    from latalign.embeddings.transformer import Pieces, Transformer

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_CACHE_BYTES = 500_000_000
_BYTES_OF_BOOKKEEPING = 500
_TEXTS_AT_ONCE = 10_000
_PIECES_IN_A_BATCH = 2048
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?(@\w[\w./-]*)?", re.ASCII)
_LOADING = threading.Lock()


class Encoded(NamedTuple):
    """Read-only arrays, shared with the encoder's cache."""

    words: Array
    """float16 (n, dim): the mean of the pieces that overlap each word, or zero if none does."""
    sentence: Array
    """float32 (dim,): all the pieces, pooled as the encoder's conventions say."""


class _Request(NamedTuple):
    text: str
    spans: bytes


class Encoder:
    """Encodes each distinct text once, as long as the results fit in its cache."""

    def __init__(self, name: str, transformer: "Transformer") -> None:
        self.name = name
        self.fingerprint = transformer.fingerprint
        self.dim, self.conventions = transformer.dim, transformer.conventions
        self._transformer = transformer
        self._cache: OrderedDict[_Request, Encoded] = OrderedDict()
        self._cached_bytes = 0
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str], spans: Sequence[Array]) -> list[Encoded]:
        """`spans[i]` holds the (n, 2) character offsets of the words of `texts[i]`."""
        requests = [
            _Request(text, np.asarray(offsets, np.int32).tobytes())
            for text, offsets in zip(texts, spans, strict=True)
        ]
        with self._lock:
            cache, distinct = self._cache, dict.fromkeys(requests)
            found = {request: cache[request] for request in distinct if request in cache}
            for request in found:
                cache.move_to_end(request)
            for request, encoded in self._encode_anew([r for r in distinct if r not in found]):
                found[request] = cache[request] = encoded
                self._cached_bytes += _size(request, encoded)
                while self._cached_bytes > _CACHE_BYTES:
                    self._cached_bytes -= _size(*cache.popitem(last=False))
        return [found[request] for request in requests]

    def _encode_anew(self, requests: list[_Request]) -> Iterator[tuple[_Request, Encoded]]:
        for start in range(0, len(requests), _TEXTS_AT_ONCE):
            chunk = requests[start : start + _TEXTS_AT_ONCE]
            pieces = self._transformer.split([request.text for request in chunk])
            for batch in _batches(pieces):
                states = self._transformer.states([pieces[number] for number in batch])
                for number, state in zip(batch, states, strict=True):
                    request, offsets = chunk[number], pieces[number].offsets
                    yield request, _pool(state, offsets, request.spans, self.conventions.pooling)


def load_encoder(
    name: PathLike | None = None,
    fingerprint: str | None = None,
    conventions: Conventions | None = None,
) -> Encoder:
    """The encoder in a local folder, or NAME[@REVISION] on the Hugging Face hub.

    A saved model gives its `fingerprint` and `conventions`; otherwise the encoder's own are used.
    """
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise missing_extra("--sim context", "context")
    source = DEFAULT_ENCODER if name is None else str(name)
    folder = Path(source).expanduser()
    if not folder.is_dir() and (folder.exists() or not _HUB_NAME.fullmatch(source)):
        raise InputError(f"there is no folder {source}. Say where the encoder is with --encoder")
    with _LOADING:
        if folder.is_dir():
            encoder = _load(source, stamp_of(folder), conventions or find_conventions(folder))
        else:
            conventions = conventions or find_conventions(source)
            encoder = _load_from_hub(source, conventions)
    check_fingerprint(f"the encoder {source}", encoder.fingerprint, fingerprint, "encoder")
    return encoder


def _load_from_hub(source: str, conventions: Conventions) -> Encoder:
    """The recorded commit or, if the hub has dropped it, whatever `source` now names."""
    pinned = conventions.pinned or ""
    if pinned.partition("@")[0] == source.partition("@")[0]:
        with suppress(InputError):
            return _load(pinned, None, conventions)
    return _load(source, None, conventions)


@lru_cache(maxsize=2)
def _load(source: str, folder_stamp: str | None, conventions: Conventions) -> Encoder:
    from latalign.embeddings.transformer import Transformer

    return Encoder(
        source, Transformer(source if folder_stamp is None else Path(source), conventions)
    )


def _batches(pieces: Sequence["Pieces"]) -> Iterator[list[int]]:
    """Texts with equally many pieces, so that no padding can change a result."""
    by_length = defaultdict(list)
    for number, text in enumerate(pieces):
        by_length[len(text.ids)].append(number)
    for length, numbers in by_length.items():
        size = max(_PIECES_IN_A_BATCH // max(length, 1), 1)
        yield from (numbers[start : start + size] for start in range(0, len(numbers), size))


def _pool(states: Array, offsets: Array, spans: bytes, pooling: str) -> Encoded:
    starts, ends = np.frombuffer(spans, np.int32).reshape(-1, 2).T
    overlap = np.minimum(ends[:, None], offsets[:, 1]) > np.maximum(starts[:, None], offsets[:, 0])
    means = overlap.astype(np.float32) @ states / np.maximum(overlap.sum(1, keepdims=True), 1)
    largest = np.finfo(np.float16).max
    words = means.clip(-largest, largest).astype(np.float16)
    sentence = states.sum(0) / np.float32(max(len(states), 1))
    if len(states) and pooling != "mean_tokens":
        pooled = {"cls_token": states[0], "lasttoken": states[-1], "max_tokens": states.max(0)}
        sentence = pooled[pooling].copy()
    words.flags.writeable = sentence.flags.writeable = False
    return Encoded(words, sentence)


def _size(request: _Request, encoded: Encoded) -> int:
    arrays = encoded.words.nbytes + encoded.sentence.nbytes
    return len(request.text) + len(request.spans) + arrays + _BYTES_OF_BOOKKEEPING
