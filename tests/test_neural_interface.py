"""The Siamese baselines from the command line and from Python, with and without torch."""

import csv
import importlib.util
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from neural_data import KINDS, pairs_of, write_vectors
from sklearn.base import clone

import latalign

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs torch")
TINY = ("--set", "width=8", "--set", "epochs=2", "--threads", "1")


def write_pairs(path, kind, count, seed):
    data = pairs_of(kind, count, seed)
    labels = np.array(["no", "yes"])[data.labels] if kind == "classification" else data.labels
    rows = zip(data.pairs.a, data.pairs.b, labels, strict=True)
    path.write_text("text_a,text_b,label\n" + "".join(f"{a},{b},{y}\n" for a, b, y in rows))
    return path


@needs_torch
@pytest.mark.parametrize(
    ("kind", "method"), list(zip(KINDS, ("attn1511", "rnn", "cnn"), strict=True))
)
def test_train_eval_score_and_load_agree(cli, tmp_path, kind, method):
    train = write_pairs(tmp_path / "train.csv", kind, 80, 0)
    test = write_pairs(tmp_path / "test.csv", kind, 24, 1)
    data = ("--train", train, "--test", test, "--kind", kind)
    result = cli("train", *data, "--method", method, *TINY, "--out", "m", "--json")
    assert result.code == 0, result.err
    evaluated = cli("eval", "--model", "m", "--test", test, "--threads", "1", "--json")
    assert json.loads(evaluated.out)["test"] == json.loads(result.out)["test"]

    rows = list(csv.DictReader(io.StringIO(cli("score", "--model", "m", test).out)))
    loaded = latalign.load("m")
    predicted = loaded.predict([(row["text_a"], row["text_b"]) for row in rows])
    assert type(loaded).__name__.startswith("Siamese") and loaded.method == method
    if kind == "classification":
        assert [row["prediction"] for row in rows] == predicted.tolist()
    else:
        np.testing.assert_allclose([float(row["prediction"]) for row in rows], predicted, atol=1e-3)

    refused = cli("align", "--model", "m", "a cat", "a dog")
    assert refused.code == 2 and "has no alignment" in refused.err


@needs_torch
def test_init_and_bench(cli, tmp_path):
    first = write_pairs(tmp_path / "first.csv", "classification", 40, 0)
    second = write_pairs(tmp_path / "second.csv", "ranking", 40, 1)
    vectors = write_vectors(tmp_path / "vectors.txt")
    assert cli("train", "--train", first, "--method", "dan", "--vectors", vectors, *TINY).code == 0
    data = ("--train", second, "--kind", "ranking")
    result = cli("train", *data, "--init", "model.latalign", "--set", "epochs=1", "--out", "next")
    assert result.code == 0, result.err
    assert latalign.load("next").model_.design.width == 8

    methods = ("--method", "bm25,avg:preset=wang", "--seeds", "2", "--store", "runs")
    result = cli("bench", *data, "--test", second, *methods, *TINY, "--json")
    assert result.code == 0, result.err
    assert [len(found["runs"]) for found in json.loads(result.out)["results"]] == [1, 2]


@needs_torch
def test_the_estimators_follow_scikit_learn(tmp_path):
    from latalign.neural import SiameseClassifier, SiameseRanker, SiameseRegressor

    data = pairs_of("ranking", 256, 0)
    X, y = list(zip(data.pairs.a, data.pairs.b, strict=True)), data.labels
    settings = {"width": 8, "epochs": 12, "epoch_share": 1, "rate": 0.02, "batch_size": 32}
    settings |= {"vectors": write_vectors(tmp_path / "vectors.txt"), "n_jobs": 1}
    for kind in (SiameseRegressor, SiameseClassifier, SiameseRanker):
        model = clone(kind(**settings)).fit(X, y)
        assert model.score(X, y) > 0.8
        model.save(tmp_path / "model")
        loaded = latalign.load(tmp_path / "model")
        assert type(loaded) is kind and loaded.get_params()["rate"] == 0.02
        np.testing.assert_allclose(loaded.predict(X), model.predict(X), atol=1e-5)
    assert SiameseClassifier(init=model, epochs=1).fit(X, y).predict_proba(X).shape == (256, 2)


@needs_torch
def test_a_new_encoder_is_one_class(monkeypatch, tmp_path):
    from latalign.models.registry import METHODS
    from latalign.neural import SiameseClassifier
    from latalign.neural.encoders import ENCODERS, Average

    class Maximum(Average):
        def forward(self, texts):
            return texts.max()

    monkeypatch.setitem(ENCODERS, "max", Maximum)
    monkeypatch.setitem(METHODS, "max", METHODS["avg"])
    data = pairs_of("classification", 256, 0)
    X = list(zip(data.pairs.a, data.pairs.b, strict=True))
    vectors = write_vectors(tmp_path / "vectors.txt")
    model = SiameseClassifier("max", vectors=vectors, rate=0.02, input_dropout=0, n_jobs=1)
    assert model.fit(X, data.labels).score(X, data.labels) > 0.9


def test_without_torch_the_rest_works_and_the_install_command_is_given(tmp_path):
    program = """
import sys
from latalign.cli.main import run
import latalign.neural

assert run(["align", "a cat", "a dog"]) == 0
assert run(["train", "--task", "demo", "--method", "bm25"]) == 0
assert "torch" not in sys.modules and "sklearn" not in sys.modules

sys.modules["torch"] = None
assert run(["train", "--task", "demo", "--method", "rnn"]) == 2
try:
    from latalign.neural import SiameseRanker
except ImportError as error:
    print(error, file=sys.stderr)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count('pip install ".[neural]"') == 2


@needs_torch
def test_a_pair_counts_by_its_weight():
    """Every pair is given with both scores, so the weights decide which one is learned."""
    from latalign.neural import SiameseRegressor

    texts = pairs_of("similarity", 40, 0).pairs
    pairs, scores = [*zip(texts.a, texts.b, strict=True)] * 2, np.repeat([0.0, 5.0], 40)
    low, high = (
        SiameseRegressor("avg", epochs=3, n_jobs=1)
        .fit(pairs, scores, sample_weight=np.where(scores, share, 1 - share))
        .predict(pairs)
        .mean()
        for share in (0.05, 0.95)
    )
    assert low + 1 < high
