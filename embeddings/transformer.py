"""Loads a Hugging Face encoder and runs it on texts of any length."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from latalign.arrays import Array
from latalign.embeddings.cache import fingerprint_of
from latalign.embeddings.encoder_conventions import Conventions, unloadable
from latalign.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")


class Pieces(NamedTuple):
    """A text as the encoder splits it, with the marks and prefix that it adds around it."""

    ids: Array
    offsets: Array
    marks_before: int
    marks_after: int


class Transformer:
    def __init__(self, source: str | Path, conventions: Conventions) -> None:
        """`source` is a folder's path, or NAME[@REVISION] on the hub."""
        self.conventions = conventions
        tokenizer, model = _load(source)
        self._model = model.float().eval()
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # RoBERTa and its kin keep two positions for themselves.
        positions = getattr(model.config, "max_position_embeddings", 0) - 2
        self._window = min(conventions.window, tokenizer.model_max_length)
        self._window = min(self._window, positions) if positions > 0 else self._window
        try:
            self.dim: int = self.states(self.split(["a"]))[0].shape[1]
        except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"{source} does not work as a text encoder: {error}") from error
        self.fingerprint = _fingerprint(tokenizer.get_vocab(), self._model)

    def split(self, texts: Sequence[str]) -> list[Pieces]:
        pieces, prefix = [], self.conventions.prefix
        whole = [prefix + _SURROGATE.sub("\ufffd", text) for text in texts]
        for found in self._tokenizer.encode_batch(whole):
            offsets = np.array(found.offsets, np.int32).reshape(-1, 2) - np.int32(len(prefix))
            in_prefix = (offsets[:, 1] <= 0) & bool(prefix)
            own = np.flatnonzero(np.equal(found.special_tokens_mask, 0) & ~in_prefix)
            marks = (int(own[0]), len(found) - 1 - int(own[-1])) if len(own) else (len(found), 0)
            pieces.append(Pieces(np.array(found.ids, np.int64), offsets, *marks))
        return pieces

    def states(self, texts: Sequence[Pieces]) -> Sequence[Array]:
        """The last layer's vector of every piece, for texts with equally many pieces."""
        length = len(texts[0].ids)
        if length == 0:
            return [np.zeros((0, self.dim), np.float32) for _ in texts]
        if length > self._window:
            return [self._states_by_windows(text) for text in texts]
        return list(self._run(np.stack([text.ids for text in texts])))

    def _states_by_windows(self, text: Pieces) -> Array:
        """Windows overlap by half, and a piece takes its vector from the one it is central in."""
        first, end = text.marks_before, len(text.ids) - text.marks_after
        width = self._window - text.marks_before - text.marks_after
        starts = [*range(first, end - width, max(width // 2, 1)), end - width]
        states = np.empty((len(text.ids), self.dim), np.float32)
        for number, start in enumerate(starts):
            ids = np.concatenate([text.ids[:first], text.ids[start:][:width], text.ids[end:]])
            window = self._run(ids[None])[0]
            # Each window writes to its end, over which the next one writes from half-way.
            takeover = (starts[number - 1] + start + width) // 2 if number else 0
            shift = start - first
            states[takeover : shift + len(window)] = window[takeover - shift :]
        return states

    def _run(self, ids: Array) -> Array:
        tensor = torch.from_numpy(ids)
        with torch.inference_mode():
            output = self._model(input_ids=tensor, attention_mask=torch.ones_like(tensor))
        states: Array = output.last_hidden_state.numpy()
        return states


def _load(source: str | Path) -> tuple[Any, Any]:
    # The library raises errors of many kinds, from several packages, for a bad name or folder.
    try:
        if isinstance(source, Path):
            return _from_pretrained(str(source.expanduser()), None, local_files_only=True)
        name, _, revision = source.partition("@")
        with suppress(Exception):
            return _from_pretrained(name, revision or None, local_files_only=True)
        print(f"downloading the encoder {source}", file=sys.stderr, flush=True)
        return _from_pretrained(name, revision or None, local_files_only=False)
    except Exception as error:
        raise unloadable(source, error) from error


def _from_pretrained(source: str, revision: str | None, local_files_only: bool) -> tuple[Any, Any]:
    options = {
        "local_files_only": local_files_only,
        "trust_remote_code": False,
        "revision": revision,
    }
    with _quiet(keep_bars=not local_files_only):
        config = transformers.AutoConfig.from_pretrained(source, **options)
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        model, report = transformers.AutoModel.from_pretrained(
            source, config=config, output_loading_info=True, **options
        )
    if not tokenizer.is_fast:
        raise ValueError("its tokenizer gives no character offsets")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer's files are missing")
    if absent := [name for name in report["missing_keys"] if _is_used(name)]:
        raise ValueError(f"its files lack the weights {min(absent)}")
    return tokenizer, model.get_encoder() if config.is_encoder_decoder else model


def _is_used(parameter: str) -> bool:
    """A pooler is often absent from the files, and is then filled at random."""
    return "pooler" not in parameter and not parameter.startswith("decoder.")


def _fingerprint(vocabulary: dict[str, int], model: Any) -> str:
    """Leaves out the weights' names and order, which change with the library's version."""
    weights = sorted(
        fingerprint_of([tensor.detach().contiguous().numpy().data])
        for name, tensor in model.named_parameters()
        if _is_used(name)
    )
    return fingerprint_of([json.dumps([sorted(vocabulary.items()), weights]).encode()])


@contextmanager
def _quiet(keep_bars: bool) -> Iterator[None]:
    logging = transformers.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not keep_bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
