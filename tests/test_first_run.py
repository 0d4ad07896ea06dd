"""On a first run, a second process compiles the scorer."""

import pytest
from numba import typeof

import latalign
from latalign.alignment import inference
from latalign.alignment.dry_run import score_nothing
from latalign.pairs.python_input import as_pairs

PAIRS = [("a cat", "a dog"), ("a cat", "the cat"), ("rain", "two trains"), ("sun", "sun")]


@pytest.mark.parametrize("method", ["linear", "deep"])
def test_the_dry_run_compiles_what_a_loaded_model_calls(method, monkeypatch, tmp_path):
    estimator = latalign.AlignmentRegressor(method=method, epochs=1).fit(PAIRS, [2, 4, 0, 5])
    estimator.save(tmp_path / "model")
    models = [latalign.load(tmp_path / "model"), *([latalign.load()] * (method == "linear"))]
    types = []
    monkeypatch.setattr(inference, "_score_pairs", lambda *given: types.append(typeof(given)))
    score_nothing(method)
    for model in models:
        model.model_._tally(as_pairs(PAIRS))
    assert len(types) == 1 + len(models)
    assert len(set(types)) == 1
