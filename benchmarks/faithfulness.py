"""Whether the links of an explanation are what moves the score, on STS Benchmark test pairs."""

import numpy as np
import results_page

from latalign.arrays import Array
from latalign.datasets.catalogue import load_task
from latalign.explanation.alignment import Alignment, Link
from latalign.models.file import load_model
from latalign.models.protocol import Model, explainer
from latalign.models.registry import create
from latalign.pairs.dataset import Pairs
from latalign.pairs.python_input import as_pairs


def variance_shares(alignments: list[Alignment]) -> Array:
    """Of links, unaligned words and whole-pair terms: each one's covariance with the raw score."""
    parts = np.array(
        [
            (
                sum(link.contribution for link in found.links if link.a and link.b),
                sum(link.contribution for link in found.links if not (link.a and link.b)),
                sum(term.contribution for term in found.terms),
            )
            for found in alignments
        ]
    )
    covariances = np.cov(parts.T).sum(axis=1)
    return covariances / covariances.sum()


def without(alignment: Alignment, link: Link) -> tuple[str, str]:
    a, b = (
        f"{text[: offsets[0][0]]} {text[offsets[-1][1] :]}"
        for text, offsets in (
            (alignment.text_a, link.offsets_a),
            (alignment.text_b, link.offsets_b),
        )
    )
    return a, b


def deletion_effects(model: Model, alignments: list[Alignment]) -> list[float]:
    """The mean change of prediction without the strongest link's words, and a random link's."""
    strongest, average = [], []
    for found in alignments:
        links = [link for link in found.links if link.a and link.b]
        if len(links) > 1:
            links.sort(key=lambda link: -abs(link.contribution))
            after = model.score(as_pairs([without(found, link) for link in links]))
            changes = np.abs(after - found.prediction)
            strongest.append(changes[0])
            average.append(changes.mean())
    return [np.mean(strongest), np.mean(average), np.mean(np.greater(strongest, average))]


def _cells(model: Model, pairs: Pairs) -> list[str]:
    alignments = list(explainer(model).explain(pairs))
    strongest, random, wins = deletion_effects(model, alignments)
    shares = (f"{share:.0%}" for share in variance_shares(alignments))
    return [*shares, f"{strongest:.2f}", f"{random:.2f}", f"{wins:.0%}"]


def main() -> None:
    train, dev, test = load_task("stsb")
    models = {"built-in": load_model()}
    for method in ("linear", "deep"):
        model = create(method, "similarity", {"sim": "vectors,ppdb,wordnet"})
        model.fit(train, dev)
        models[f"{method}, lexicons"] = model
    header = ["", "links", "unaligned words", "whole pair"]
    header += ["strongest link deleted", "random link deleted", "strongest moves more"]
    rows = ([name, *_cells(model, test.pairs)] for name, model in models.items())
    results_page.write("faithfulness", header, rows)
