"""The word resources that a model uses, and finding the very same ones again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from latalign.embeddings.vectors import WordVectors, load_vectors

if TYPE_CHECKING:
    from latalign.embeddings.context import Encoder
    from latalign.embeddings.ppdb import Paraphrases
    from latalign.embeddings.wordnet import WordNet

WordSimilarity: TypeAlias = Callable[[str, str], float]
"""A user's similarity of two normalised words, best from 0 (unrelated) to 1 (the same)."""

SETTING_OF_SIM = {"vectors": "vectors", "ppdb": "ppdb", "wordnet": "wordnet", "context": "encoder"}
"""The setting that says where each similarity source is."""


@dataclass(frozen=True)
class Resources:
    vectors: WordVectors | None = None
    ppdb: "Paraphrases | None" = None
    wordnet: "WordNet | None" = None
    context: "Encoder | None" = None
    sources: Mapping[str, WordSimilarity] = field(default_factory=dict)
    lengths_matter: bool = False
    """Whether a vector's length is its word's importance."""
    close_reading: bool = False
    without: tuple[str, ...] = ()
    """The groups of features that are left out, for which nothing need be read."""

    def fingerprints(self) -> dict[str, str]:
        used = {sim: getattr(self, sim) for sim in SETTING_OF_SIM}
        return {sim: found.fingerprint for sim, found in used.items() if found is not None}

    def conventions(self) -> dict[str, Any]:
        """How the resources are read, which a saved model keeps whatever later releases prefer."""
        encoder = {} if self.context is None else self.context.conventions._asdict()
        return {"lengths_matter": self.lengths_matter, "encoder": encoder}


def load_resources(
    settings: Any, fingerprints: Mapping[str, str], conventions: Mapping[str, Any] | None = None
) -> Resources:
    """What `settings.sim` names. A saved model gives its `fingerprints` and `conventions`."""
    found: dict[str, Any] = {}
    if "vectors" in settings.sim:
        vectors = found["vectors"] = load_vectors(settings.vectors, fingerprints.get("vectors"))
        found["lengths_matter"] = (conventions or {}).get("lengths_matter", vectors.lengths_matter)
    if "ppdb" in settings.sim:
        from latalign.embeddings.ppdb import load_paraphrases

        found["ppdb"] = load_paraphrases(settings.ppdb, fingerprints.get("ppdb"))
    if "wordnet" in settings.sim:
        from latalign.embeddings.wordnet import load_wordnet

        found["wordnet"] = load_wordnet(settings.wordnet, fingerprints.get("wordnet"))
    if "context" in settings.sim:
        from latalign.embeddings.context import load_encoder
        from latalign.embeddings.encoder_conventions import Conventions

        saved = None if conventions is None else Conventions(**conventions["encoder"])
        found["context"] = load_encoder(settings.encoder, fingerprints.get("context"), saved)
    found |= {"close_reading": settings.close_reading, "without": settings.without}
    return Resources(**found, sources=dict(sorted((settings.sources or {}).items())))
