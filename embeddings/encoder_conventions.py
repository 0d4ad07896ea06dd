"""How an encoder's makers mean it to be used, as far as its files and its name say."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from latalign.errors import InputError, warn

# These were trained with a prefix on every text, and say so only in their README.
_E5 = re.compile(r"(?<![a-z0-9])e5-(small|base|large)(?!-instruct)", re.IGNORECASE)
_POOLINGS = ("cls_token", "max_tokens", "lasttoken")


class Conventions(NamedTuple):
    """Saved with a model. The defaults are how models without them read their encoder."""

    pinned: str | None = None
    """The hub's name and commit, as in NAME@COMMIT."""
    prefix: str = ""
    window: int = 512
    """The most pieces that are encoded at once."""
    pooling: str = "mean_tokens"


def find_conventions(source: str | Path) -> Conventions:
    """Read the files of sentence-transformers. `source` is a folder, or NAME[@REVISION]."""
    pinned = None if isinstance(source, Path) else _pinned(source)
    where = pinned or source
    general = _config(where, "config_sentence_transformers.json")
    prompts = general.get("prompts") or {}
    # A prompt for queries alone asks for a search, which is not what two texts are compared by.
    always = prompts.get("query") if prompts.get("passage") or prompts.get("document") else None
    prefix = prompts.get("STS") or prompts.get(general.get("default_prompt_name")) or always
    names = f"{source} {_config(where, 'config.json').get('_name_or_path')}"
    window = _config(where, "sentence_bert_config.json").get("max_seq_length") or 512
    modes = _config(where, "1_Pooling/config.json")
    chosen = (
        name
        for name in _POOLINGS
        if modes.get(f"pooling_mode_{name}") or modes.get("pooling_mode") == name.split("_")[0]
    )
    prefix = prefix or ("query: " if _E5.search(names) else "")
    return Conventions(pinned, str(prefix), min(int(window), 512), next(chosen, "mean_tokens"))


def unloadable(source: str | Path, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return InputError(
        f"cannot load the encoder {source}: {cause}. --encoder takes NAME or NAME@REVISION on the "
        "Hugging Face hub, or a folder with the model's files"
    )


def _pinned(source: str) -> str:
    from huggingface_hub import hf_hub_download

    name, _, revision = source.partition("@")
    # A copy that is here is used without asking whether there is a newer one.
    for local in (True, False):
        try:
            file = hf_hub_download(
                name, "config.json", revision=revision or None, local_files_only=local
            )
            return f"{name}@{Path(file).parent.name}"
        except Exception as error:  # The hub's client raises many kinds, from several packages.
            failure = error
    raise unloadable(source, failure)


def _config(source: str | Path, name: str) -> dict[str, Any]:
    path = source / name if isinstance(source, Path) else _downloaded(source, name)
    if path is None or not path.is_file():
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot load the encoder {source}: {name} is damaged ({error})") from None


def _downloaded(source: str, file: str) -> Path | None:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    name, _, commit = source.partition("@")
    # The cache also remembers that a file does not exist.
    if (known := try_to_load_from_cache(name, file, revision=commit)) is not None:
        return Path(known) if isinstance(known, str) else None
    try:
        return Path(hf_hub_download(name, file, revision=commit))
    except Exception as error:
        # The client takes a mirror's plain 404 for a failure to connect.
        response = getattr(error.__cause__ or error, "response", None)
        if getattr(response, "status_code", None) != 404:
            warn(f"the hub could not be asked for {file} of {name}; any settings in it are ignored")
        return None
