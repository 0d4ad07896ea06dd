"""Brings a file of an earlier format up to date as it is opened, so that no model need know of it.

A step spells out all that the release took for granted, in values that never change.
"""

from typing import Any

import numpy as np

from latalign.arrays import Array

_ALIGNERS = ("linear", "deep", "paper")
_ENCODER_AS_FIRST_READ = {"pinned": None, "prefix": "", "window": 512, "pooling": "mean_tokens"}


def migrate(document: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Change a file's `document` and `arrays` in place, a format at a time."""
    for step in _STEPS[document["format"] - 1 :]:
        step(document, arrays)


def _from_format_1(document: dict[str, Any], arrays: dict[str, Array]) -> None:
    document["language"] = "english"
    for key, unsaid in (("fields", ()), ("question", None), ("general", False)):
        document.setdefault(key, unsaid)
    config = document["config"]
    if document["method"] == "check":
        _spell_out_reading(config["aligner"])
        as_released = {"with_context": False, "conflict_cost": 0.0, "sentences_add_up": True}
        config["design"] = config.pop("inputs") | as_released
        config["effects"] = None
    elif document["method"] in _ALIGNERS:
        _spell_out_reading(config)
        if document["target"]["kind"] == "alignment":
            _passes_as_weights(config, arrays)
    elif "architecture" in config:
        config["design"] = config.pop("architecture") | config.pop("recipe")


def _spell_out_reading(config: dict[str, Any]) -> None:
    """The first release knew nothing of close reading, conventions, or phrases that outrank."""
    settings = config["settings"]
    settings.setdefault("close_reading", False)
    # To it, only the unadjusted built-in vectors had meaningful lengths.
    as_first_read = {"lengths_matter": settings["vectors"] is None}
    config.setdefault("conventions", as_first_read | {"encoder": _ENCODER_AS_FIRST_READ})
    config["glossary"] = [[*entry, False][:4] for entry in config["glossary"]]


def _passes_as_weights(config: dict[str, Any], arrays: dict[str, Array]) -> None:
    """A model of gold links had arrays of its own, with the passes stacked in each."""
    from latalign.alignment.weights import numbered, word_keys

    conjunctions, sparse = arrays.pop("conjunctions").copy(), arrays.pop("sparse")[:, None]
    conjunctions[:, 0] = np.array([0, 5, 6, 7])[conjunctions[:, 0]]
    words = arrays["words"].tobytes().decode("utf-8", "surrogatepass").split("\n")[:-1]
    conjunctions = numbered(conjunctions, word_keys(words))
    stacks = [arrays.pop(f"passes_{name}") for name in ("linear", "even", "odd", "output")]
    first_scale = np.eye(4, dtype=np.float32)[0]
    for number, (linear, even, odd, output) in enumerate(zip(*stacks, strict=True), 1):
        is_last = number == len(stacks[0])
        dense, kept = linear[:, None, None] * first_scale, slice(None if is_last else 0)
        own = {"dense": dense, "conjunctions": conjunctions[kept], "sparse": sparse[kept]}
        own |= {f"{name}_squares": np.ones_like(own[name]) for name in ("dense", "sparse")}
        if len(output):
            own |= {"network_features": even, "network_vectors": odd}
            own["network_outputs"] = np.outer(first_scale, output)[None]
        arrays |= {name if is_last else f"pass_{number}_{name}": own[name] for name in own}
    config |= {"epochs": config["settings"]["epochs"], "objective": 5, "network": (0, 0)}
    config |= {"share": 0.0, "steering_output": 0, "penalty": 0.0, "sharpness": 1.0, "cutoffs": ()}


_STEPS = [_from_format_1]
FORMAT_VERSION = len(_STEPS) + 1
