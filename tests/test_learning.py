"""The learner's arithmetic, against the formulas written out in plain Python."""

import random
from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from demo_data import PAIRS, SCORES, TEST, classes_of, fitted
from scipy.optimize import linear_sum_assignment

from latalign import AlignmentClassifier, AlignmentRegressor, InputError
from latalign.features.prior import Prior
from latalign.learning import losses
from latalign.learning.examples import EXAMPLE, Labelled
from latalign.learning.heads import _best_cutoffs
from latalign.learning.latent_learner import LatentLearner
from latalign.learning.trainer import train
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Target
from latalign.pairs.python_input import as_pairs

WORDS = ["ant", "bee", "cow", "doe", "eel", "fox", "gnu", "hen"]


def made_up_similarity(x, y):
    # Eighths of a thousandth survive single precision exactly, and still seldom tie.
    return round(random.Random(f"{x} {y}").uniform(-0.5, 1) * 8192) / 8192


def published_features(weights, a, b):
    """The features of the best alignment, from the ILP as a square assignment with NULLs."""

    def features(i, j):
        if i < len(a) and j < len(b):
            return {f"pair: {a[i]} ~ {b[j]}": 1, "source: made up": made_up_similarity(a[i], b[j])}
        if i < len(a):
            return {f"unaligned word in a: {a[i]}": 1}
        return {f"unaligned word in b: {b[j]}": 1} if j < len(b) else {}

    size = len(a) + len(b)
    scores = [
        [sum(weights[name] * value for name, value in features(i, j).items()) for j in range(size)]
        for i in range(size)
    ]
    total = defaultdict(float)
    for i, j in zip(*linear_sum_assignment(scores, maximize=True), strict=True):
        for name, value in features(i, j).items():
            total[name] += value / size
    return total


def test_paper_takes_exactly_the_published_steps():
    rng, rate, penalty = random.Random(0), 0.05, 0.01
    sources = {"made up": made_up_similarity}
    model = AlignmentRegressor(
        "paper", sim="none", sources=sources, symmetric=False, penalty=penalty
    )
    weights = defaultdict(float, {"source: made up": 1.0})
    for step in range(60):
        a, b = (rng.sample(WORDS, rng.randint(1, 5)) for _ in "ab")
        # The first call sees both ends of the scale, on a pair without features.
        rows = [("", "", 1.0), ("", "", 5.0)] if step == 0 else [(a, b, rng.uniform(1, 5))]
        model.partial_fit([(" ".join(a), " ".join(b)) for a, b, _ in rows], [y for *_, y in rows])
        for a, b, label in rows:
            features = published_features(weights, a, b) if a else {}
            error = sum(weights[name] * value for name, value in features.items()) - label
            for name in {*weights, *features}:
                gradient = 2 * error * features.get(name, 0) + penalty * weights[name]
                weights[name] -= rate * gradient
    found = dict(model.weights()[["feature", "weight"]].to_numpy())
    assert found == pytest.approx({k: v for k, v in weights.items() if v}, abs=1e-5)
    assert len(found) > 40


class Counter:
    """A learner that has learned how many steps it took."""

    steps = 0

    def batches(self, random):
        return [None] * 3

    def step(self, batch):
        self.steps += 1

    def learned(self, epoch):
        return self.steps


def test_the_trainer_keeps_the_later_best_epoch_and_then_runs_out_of_patience():
    scores, learner = {3: 0.1, 6: 0.5, 9: 0.5, 12: 0.4, 15: 0.3, 18: 0.9}, Counter()
    assert train(learner, epochs=6, seed=0, dev_score=scores.get, patience=2) == (9, 3, 0.5)
    assert learner.steps == 15
    assert train(Counter(), epochs=6, seed=0, patience=2).learned == 18


def test_a_job_gets_the_rows_of_an_aligned_pair():
    pairs = as_pairs([("a cow", "no hen"), ("the red fox", "red fox")])
    aligner = Aligner.untrained(pairs, Target("similarity"), Prior())
    whole, *rows = aligner.rows(pairs).align(1).rows
    assert [(row["a"], row["b"]) for row in rows] == [(0, -1), (1, 3), (2, 4)]
    assert "bias" in [aligner.features.get(k) for k in whole["ids"][: whole["count"]]]
    assert "identical" in [aligner.features.get(k) for k in rows[1]["ids"][: rows[1]["count"]]]


def test_paper_needs_its_classes_in_order():
    with pytest.raises(InputError, match="needs the classes in order"):
        AlignmentClassifier("paper").fit(PAIRS, classes_of(SCORES))


@pytest.mark.parametrize("seed", range(20))
def test_cutoffs_are_the_best_of_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=15)
    scores = (labels + rng.normal(size=15)).round(1)

    def right(cutoffs):
        return (np.searchsorted(cutoffs, scores) == labels).sum()

    gaps = np.arange(-9.95, 10, 0.1)
    best = max(right(cuts) for cuts in product(gaps[40:170], repeat=2) if cuts[0] <= cuts[1])
    assert right(_best_cutoffs(scores, np.eye(3)[labels].T)) == best


@pytest.mark.parametrize("layer", ["inputs", "outputs"])
def test_the_networks_gradient_agrees_with_finite_differences(layer):
    model = fitted("deep", "classification", epochs=2, hidden=8, share=0).model_
    reading, label = model.reader.read(as_pairs(TEST[:1])), 1
    trained = model.trained
    plan = trained.plan._replace(optimiser=trained.plan.optimiser._replace(dropout=0.0))
    assert plan.optimiser.objective == losses.SOFTMAX
    learner = LatentLearner(trained._replace(plan=plan), Labelled(None, reading))
    learner.latent_steps(np.array([(0, 0, label, 1.0)], EXAMPLE))

    weights, gradient = (getattr(n, layer) for n in (trained.weights.network, learner.gradient))
    direction = np.sign(gradient)

    def loss(step):
        moved = trained.weights.network._replace(**{layer: weights + np.float32(step) * direction})
        (raw,) = trained._replace(weights=replace(trained.weights, network=moved)).raw(
            reading.corpus
        )
        return np.logaddexp.reduce(raw) - raw[label]

    assert np.abs(gradient).sum() > 0.01
    slope = (loss(1e-4) - loss(-1e-4)) / 2e-4
    assert slope == pytest.approx(np.abs(gradient).sum(), rel=0.03)


def test_learned_scores_move_links_only_when_they_have_a_share():
    def links(share, weight):
        model = AlignmentRegressor(share=share, epochs=1).fit(PAIRS, SCORES)
        return model.set_weight("identical", weight).align("tea", "tea").index_pairs()

    assert links(0.0, -50) == links(1.0, 1) == [(0, 0)]
    assert links(1.0, -50) == []


# Least squares learns no log odds: it leans to one class a little, which no temperature corrects.
@pytest.mark.parametrize(("loss", "tolerance"), [("log", 0.04), ("squared", 0.06)])
def test_probabilities_are_calibrated_under_label_noise(loss, tolerance):
    # The 270 noisy pairs that calibrate one model leave it up to 0.1 out, so take several.
    found = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        pairs = [(a, a if same else b) for a, b in rng.choice(WORDS, (900, 2)) for same in (0, 1)]
        same = np.array([a == b for a, b in pairs])
        labels = same ^ (rng.random(len(pairs)) < 0.2)
        model = AlignmentClassifier(loss=loss, without="conjunctions").fit(pairs, labels)
        probabilities = model.predict_proba(pairs)[:, 1]
        found.append([probabilities[same].mean(), probabilities[~same].mean()])
    assert np.mean(found, axis=0) == pytest.approx([0.8, 0.2], abs=tolerance)
