"""The word resources that a model uses, and finding the very same ones again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from latalign.embeddings.vectors import WordVectors, load_vectors

if TYPE_CHECKING:
    from latalign.embeddings.context import Encoder
    from latalign.embeddings.ppdb import Paraphrases
    from latalign.embeddings.wordnet import WordNet

Source: TypeAlias = Callable[[str, str], float]
"""A user's similarity of two normalised words, best from 0 (unrelated) to 1 (the same)."""

SETTING_OF_SIM = {"vectors": "vectors", "ppdb": "ppdb", "wordnet": "wordnet", "context": "encoder"}
"""The setting that says where each similarity source is."""


@dataclass(frozen=True)
class Resources:
    vectors: WordVectors | None = None
    ppdb: "Paraphrases | None" = None
    wordnet: "WordNet | None" = None
    context: "Encoder | None" = None
    sources: Mapping[str, Source] = field(default_factory=dict)
    lengths_matter: bool = False
    """Whether a vector's length is its word's importance, as only in the built-in vectors."""

    def fingerprints(self) -> dict[str, str]:
        used = {sim: getattr(self, sim) for sim in SETTING_OF_SIM}
        return {sim: found.fingerprint for sim, found in used.items() if found is not None}


def load_resources(settings: Any, fingerprints: Mapping[str, str]) -> Resources:
    """What `settings.sim` names. A resource that lacks its given fingerprint is refused."""
    found = {
        sim: _loader(sim)(getattr(settings, setting), fingerprints.get(sim))
        for sim, setting in SETTING_OF_SIM.items()
        if sim in settings.sim
    }
    built_in = "vectors" in found and not hasattr(found["vectors"], "words")
    sources = dict(sorted((settings.sources or {}).items()))
    return Resources(**found, sources=sources, lengths_matter=built_in)


def _loader(sim: str) -> Callable[[str | None, str | None], Any]:
    if sim == "ppdb":
        from latalign.embeddings.ppdb import load_paraphrases

        return load_paraphrases
    if sim == "wordnet":
        from latalign.embeddings.wordnet import load_wordnet

        return load_wordnet
    if sim == "context":
        from latalign.embeddings.context import load_encoder

        return load_encoder
    return load_vectors
