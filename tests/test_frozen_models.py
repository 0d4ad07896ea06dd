"""Saved models that were frozen after their format's own folder, which never changes."""

import json
from pathlib import Path
from unicodedata import is_normalized

import numpy as np
import pandas as pd
import pytest

from latalign.models.file import load_model, save_model
from latalign.pairs.python_input import as_pairs

FROZEN = sorted(
    path
    for path in Path(__file__).with_name("saved_models").glob("*/*.latalign")
    if not path.parent.name.startswith("format-")
)


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_frozen_model_predicts_what_it_did_and_again_once_saved(path, tmp_path):
    expected = json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))
    pairs = as_pairs(pd.DataFrame(expected["pairs"], dtype=object))
    # Close reading once took a decomposed accent for another spelling. That has been corrected.
    kept = [
        all(is_normalized("NFC", text) for text in two)
        for two in zip(pairs.a, pairs.b, strict=True)
    ]
    outputs = np.array(expected["outputs"][path.stem])[kept]
    save_model(load_model(path), tmp_path / "again")
    # On another CPU, one of the claim encoder's outputs may round to the next byte.
    tolerance = 2e-3 if path.parent.name == "claims" else 1e-5
    for model in map(load_model, (path, tmp_path / "again")):
        np.testing.assert_allclose(model.score(pairs)[kept], outputs, atol=tolerance)
        if path.stem in expected["links"]:
            links = [alignment.to_pharaoh() for alignment in model.explain(pairs)]
            assert links == expected["links"][path.stem]
