"""Saves a small model of each sort in the current format, with what it predicts.

Run it from `tests/` once for a new format: `python -m saved_models.create`. The folders of released
formats never change.
"""

import json
from pathlib import Path

import numpy as np
from demo_data import AWKWARD, CLASSES, PAIRS, SCORES, TEST, as_ranking, classes_of

from latalign.models.file import FORMAT_VERSION, load_model, save_model
from latalign.models.protocol import Explains
from latalign.models.registry import create
from latalign.pairs.dataset import Dataset, GoldLinks, Pairs, Target
from latalign.pairs.python_input import as_dataset, as_pairs

COUNT = 40
PROBES = [
    *TEST[:20],
    *AWKWARD,
    ("Who painted the chapel in Rome?", "Michelangelo painted it in 1512."),
    ("A poodle is not chasing the geese", "The goose was chased by a dog"),
    ("The PO was approved while it was hot", "The purchase order bounced while it was cold"),
]
TINY = {"width": 4, "epochs": 1, "max_words": 10}
MODELS = {
    "linear-similarity": ("linear", "similarity", {}),
    "linear-ranking": ("linear", "ranking", {}),
    "linear-lexicons": ("linear", "classification", {"sim": "vectors,ppdb,wordnet"}),
    "deep-classification": ("deep", "classification", {"hidden": 4, "vector_inputs": 8}),
    "paper-classification": ("paper", "classification", {}),
    "linear-alignment": ("linear", "alignment", {}),
    "deep-alignment": ("deep", "alignment", {"hidden": 4}),
    "bm25-ranking": ("bm25", "ranking", {}),
    "tfidf-classification": ("tfidf", "classification", {}),
    "cosine-similarity": ("cosine", "similarity", {}),
    "rnn-cnn-similarity": ("rnn-cnn", "similarity", TINY),
    "attn1511-ranking": ("attn1511", "ranking", TINY),
}


def data_of(kind):
    pairs, scores = PAIRS[:COUNT], SCORES[:COUNT]
    if kind == "similarity":
        return as_dataset(pairs, scores, kind)
    if kind == "classification":
        return as_dataset(pairs, classes_of(scores), kind, classes=CLASSES)
    if kind == "ranking":
        return as_dataset(*as_ranking(pairs[:20], scores[:20]), kind)
    split = Pairs(*map(list, zip(*pairs, strict=True)), pretokenized=True)
    links = (GoldLinks(frozenset(found.index_pairs())) for found in load_model().explain(split))
    return Dataset(split, np.fromiter(links, object), Target(kind))


def main():
    folder = Path(__file__).with_name(f"format-{FORMAT_VERSION}")
    folder.mkdir(exist_ok=True)
    probes, expected = as_pairs(PROBES), {"pairs": PROBES, "outputs": {}, "links": {}}
    for name, (method, kind, settings) in MODELS.items():
        model = create(method, kind, settings)
        model.fit(data_of(kind))
        if isinstance(model, Explains):
            model.add_glossary([("po", "purchase order")], [("approved", "bounced")])
            expected["links"][name] = [found.to_pharaoh() for found in model.explain(probes)]
        expected["outputs"][name] = model.score(probes).round(8).tolist()
        save_model(model, folder / f"{name}.latalign")
    (folder / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
