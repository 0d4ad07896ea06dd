"""Every method by name. A method's module is imported only when it is used."""

import importlib
import importlib.util
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from latalign.errors import InputError, missing_extra

if TYPE_CHECKING:
    from latalign.models.protocol import Model
    from latalign.pairs.dataset import Dataset, Kind


class Method(NamedTuple):
    module: str
    class_name: str
    random: bool = True
    """Whether the seed can change the result."""
    needs_torch: bool = False

    @property
    def takes_long_texts(self) -> bool:
        """Whether it has limits of its own, in place of the tokeniser's."""
        return self.needs_torch or self is METHODS[CHECK]


_ALIGNER = Method("latalign.models.aligner.model", "Aligner")
_BASELINE = Method("latalign.models.baselines", "Baseline", random=False)
_SIAMESE = Method("latalign.neural.model", "Siamese", needs_torch=True)

DEFAULT_METHOD, CHECK = "linear", "check"
METHODS = {
    **dict.fromkeys(("linear", "deep", "paper"), _ALIGNER),
    CHECK: Method("latalign.checking.model", "Checker"),
    "fields": Method("latalign.matching.records.model", "FieldModel", random=False),
    **dict.fromkeys(("tfidf", "char-tfidf", "bm25", "cosine"), _BASELINE),
    **dict.fromkeys(("avg", "dan", "rnn", "cnn", "rnn-cnn", "attn1511"), _SIAMESE),
}


def model_class(name: str, kind: "Kind") -> "type[Model]":
    if name not in METHODS:
        raise InputError(f"there is no method '{name}'; choose from {', '.join(METHODS)}")
    method = METHODS[name]
    if kind == "alignment" and name not in ("linear", "deep"):
        raise InputError(f"'{name}' cannot learn from gold links; use linear or deep")
    if method.needs_torch and importlib.util.find_spec("torch") is None:
        raise missing_extra(f"the method '{name}'", "neural")
    found: type[Model] = getattr(importlib.import_module(method.module), method.class_name)
    return found


def create(name: str, kind: "Kind", settings: Mapping[str, Any] | None = None) -> "Model":
    """An untrained model for one kind of task."""
    return model_class(name, kind)(name, settings or {}, kind)


def default_method(data: "Dataset") -> str:
    return DEFAULT_METHOD if data.marks is None else CHECK


def with_sources_of(
    start: "Model | None", method: str, settings: Mapping[str, Any]
) -> dict[str, Any]:
    """An aligner's weights go with its similarity sources, which stay unless others are named."""
    from latalign.models.settings import RESOURCE_SETTINGS

    saved = vars(start.settings) if start is not None and start.method == method else {}
    names = ("sim", *RESOURCE_SETTINGS)
    if "sim" not in saved or any(settings.get(name) is not None for name in names):
        return dict(settings)
    return {**settings, **{name: saved[name] for name in names if saved.get(name) is not None}}
