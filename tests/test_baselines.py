import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.linear_model import LogisticRegression

from latalign.datasets.catalogue import load_task
from latalign.errors import InputError
from latalign.metrics.figures import measure
from latalign.models.file import load_model, save_model
from latalign.models.measuring import evaluate
from latalign.models.overlap import TermCounts
from latalign.models.registry import create
from latalign.pairs.dataset import Dataset, Pairs, Target

every_baseline = pytest.mark.parametrize("method", ["tfidf", "char-tfidf", "bm25", "cosine"])

CORPUS = Pairs(["The red fox.", "The red fox."], ["a red, red hen", "green hen house"])


@pytest.fixture(scope="module")
def demo():
    return load_task("demo")


def trained(method, data, **settings):
    model = create(method, data.target.kind, settings)
    model.fit(data)
    return model


def as_kind(data, kind):
    if kind == "classification":
        target = Target(kind, classes=("low", "middle", "high"))
        return Dataset(data.pairs, np.digitize(data.labels, [1.5, 3.5]), target)
    return replace(data, target=replace(data.target, kind=kind))


def test_bm25_follows_its_formula():
    # Three distinct texts of 2, 3 and 3 words that count; "red" is in two and "owl" in none.
    damping = 1.2 * (0.25 + 0.75 * 3 / (8 / 3))
    red = math.log(1 + 1.5 / 2.5) * 2 * 2.2 / (2 + damping)
    owl = math.log(1 + 3.5 / 0.5) * 2.2 / (1 + damping)
    pairs = Pairs(["the RED owl hen!", "the !", ""], ["The red red owl!", "the !", "fox"])
    assert TermCounts.of(CORPUS).bm25(pairs, symmetric=False) == approx([red + owl, 0, 0])


def test_tfidf_is_the_cosine_of_weighted_counts():
    red, fox = math.log(1 + 1.5 / 2.5), math.log(1 + 2.5 / 1.5)
    pairs = Pairs(["red", "owl", ""], ["red red fox", "an owl", ""])
    assert TermCounts.of(CORPUS).cosines(pairs) == approx(
        [2 * red / math.hypot(2 * red, fox), 1, 0]
    )


def test_char_tfidf_is_the_cosine_of_weighted_runs_of_letters():
    # Each word has five runs, of which only " re" is shared. Two of the three texts have it.
    opening, unseen = math.log(1 + 1.5 / 2.5), math.log(1 + 3.5 / 0.5)
    shared = opening**2 / (opening**2 + 4 * unseen**2)
    pairs = Pairs(["rex", "KX-T7", "", "\ud83d"], ["Rev", "kx-t7", "", "hen"])
    assert TermCounts.of(CORPUS, of_runs=True).cosines(pairs) == approx([shared, 1, 0, 0])


@pytest.mark.parametrize("pairs", [CORPUS, Pairs(["the"], [""])])
def test_bm25_survives_saving(pairs, tmp_path):
    model = trained("bm25", Dataset(pairs, np.ones(len(pairs)), Target("ranking")), k1=2.0)
    save_model(model, tmp_path / "model")
    probes = Pairs(["red hen", "the"], ["red red hen house", ""])
    assert load_model(tmp_path / "model").score(probes).tolist() == model.score(probes).tolist()


def test_cosine_is_that_of_the_mean_vectors(tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("north 0 1\neast 1 0\nsouth 0 -1\n")
    pairs = Pairs(
        ["north", "north", "north south", "lost"], ["North east", "south", "east", "east"]
    )
    model = trained("cosine", Dataset(pairs, np.zeros(4), Target("ranking")), vectors=vectors)
    assert model.score(pairs) == approx([math.sqrt(0.5), -1, 0, 0])

    save_model(model, tmp_path / "model")
    vectors.write_text("north 1 1\neast 1 0\n")
    with pytest.raises(InputError, match="not what the model was trained with"):
        load_model(tmp_path / "model")


@every_baseline
def test_scores_keep_their_order_on_the_scale_of_the_labels(method, demo):
    target = Target("similarity")
    train = Dataset(demo.train.pairs, 100 * (demo.train.labels > 2), target)
    raw = trained(method, as_kind(train, "ranking")).score(demo.test.pairs)
    scaled = trained(method, train).score(demo.test.pairs)
    assert stats.spearmanr(raw, scaled).statistic == approx(1)
    assert scaled.min() >= 0 and 80 < scaled.max() <= 100


def test_class_probabilities_are_a_logistic_regression_on_the_score(demo):
    data = as_kind(demo.train, "classification")
    raw = stats.zscore(TermCounts.of(data.pairs).cosines(data.pairs))[:, None]
    expected = LogisticRegression(C=10, tol=1e-8).fit(raw, data.labels).predict_proba(raw)
    assert trained("tfidf", data).score(data.pairs) == approx(expected, abs=0.01)


@every_baseline
@pytest.mark.parametrize("kind", ["similarity", "classification", "ranking"])
def test_a_saved_baseline_scores_the_same_in_any_batch(method, kind, demo, tmp_path):
    model = trained(method, as_kind(demo.train, kind))
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model", n_jobs=1, device="cpu")
    pairs = Pairs([*demo.test.pairs.a[:9], ""], [*demo.test.pairs.b[:9], ""])
    alone = np.concatenate([loaded.score(pairs.take([row])) for row in range(10)])
    assert np.array_equal(alone, model.score(pairs)) and np.isfinite(alone).all()
    assert len(loaded.score(Pairs([], []))) == 0


@every_baseline
def test_a_symmetric_baseline_ignores_the_order_of_the_texts(method, demo):
    model, pairs = trained(method, demo.train), demo.test.pairs
    assert np.array_equal(model.score(pairs), model.score(Pairs(pairs.b, pairs.a)))


@every_baseline
def test_an_over_long_text_is_refused_or_cut(method, demo):
    pairs = Pairs(["fox", "fox"], ["hen " * 2000, "hen " * 2000 + "fox"])
    with pytest.raises(InputError, match=r"index 1.*2000"):
        trained(method, demo.train).score(pairs)
    whole, cut = trained(method, demo.train, truncate=True).score(pairs)
    assert whole == cut


def test_bm25_on_wang_is_near_its_published_figure(public_data):
    public_data("wang")
    train, _, test = load_task("wang")
    assert evaluate(trained("bm25", train), test)["map"] == approx(0.630, abs=0.04)


def test_a_constant_scorer_gets_chance_on_wang(public_data):
    public_data("wang")
    test, random = load_task("wang").test, np.random.default_rng(0)
    chance = np.mean([measure(test, random.random(len(test)))["map"] for _ in range(200)])
    constant = measure(test, np.zeros(len(test)))
    assert constant["map"] == approx(chance, abs=0.005)
    assert (constant["queries"], constant["all_queries"]) == (68, 95)
