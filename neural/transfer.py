"""Starting from another Siamese model's vectors and weights."""

from latalign.embeddings.vectors import WordVectors
from latalign.errors import InputError, warn
from latalign.neural.network import SiameseNetwork
from latalign.pairs.dataset import Target


def check_vectors(vectors: WordVectors, earlier: WordVectors, path: str) -> None:
    if vectors.dim != earlier.dim:
        raise InputError(
            f"the vectors in {path} have {vectors.dim} dimensions, "
            f"but those of the model to start from have {earlier.dim}"
        )
    if vectors.fingerprint != earlier.fingerprint:
        warn(
            f"the model to start from was trained with other vectors than {path}; "
            "new words will make sense only if both come from one set"
        )


def inherit(
    network: SiameseNetwork, target: Target, earlier: SiameseNetwork, earlier_target: Target
) -> None:
    """Copy the earlier weights. The vocabulary must begin with the earlier one's words."""
    inherited = dict(earlier.named_parameters())
    outputs = _matching_outputs(target, earlier_target)
    for name, weights in network.named_parameters():
        if name not in inherited:
            continue
        values = inherited[name].detach()
        if name.startswith(("scorer.head", "scorer.bm25")):
            if outputs is None:
                continue
            values = values[outputs]
        weights.detach()[: len(values)].copy_(values)


def _matching_outputs(target: Target, earlier: Target) -> list[int] | slice | None:
    """Which earlier output means the same as each new one; None if the task is another."""
    if target.kind != earlier.kind:
        return None
    if target.kind != "classification":
        return slice(None) if target.kind == "ranking" or target.scale == earlier.scale else None
    for spelling in (str, lambda label: str(label).casefold()):
        names, earlier_names = (list(map(spelling, t.classes)) for t in (target, earlier))
        if sorted(names) == sorted(set(earlier_names)):
            return [earlier_names.index(name) for name in names]
    return None
