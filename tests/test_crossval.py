"""Cross-validated figures and thresholds, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import precision_recall_curve, precision_score, recall_score

from latalign.errors import InputError
from latalign.evaluation.crossval import cross_validate, intervals
from latalign.evaluation.thresholds import operating_point, threshold_for
from latalign.metrics.statistics import share_interval
from latalign.pairs.dataset import Dataset, Pairs, Target

TWO_CLASSES = Target("classification", classes=("no", "yes"), positive=1)


def dataset(labels, target):
    texts = [str(row) for row in range(len(labels))]
    return Dataset(Pairs(texts, texts), np.asarray(labels), target)


def two_columns(scores):
    return np.stack([1 - scores, scores], axis=1)


def test_each_pair_is_scored_once_by_a_model_that_saw_all_but_its_fold():
    data = dataset(np.arange(20.0), Target("similarity"))
    held_out = np.split(np.random.default_rng(0).permutation(20), 4)

    def fit(train, unseen):
        assert sorted([*train.pairs.a, *unseen.pairs.a]) == sorted(data.pairs.a)
        return np.array(unseen.pairs.a, dtype=float)

    assert cross_validate(fit, data, held_out).tolist() == list(range(20))


def test_the_interval_of_a_mean_is_students_over_the_folds():
    random = np.random.default_rng(1)
    gold, noise = random.normal(size=(2, 100))
    held_out = np.split(np.arange(100), 5)
    found = intervals(dataset(gold, Target("similarity")), gold + noise, held_out)
    errors = [np.mean(noise[rows] ** 2) for rows in held_out]
    expected = stats.t.interval(0.95, 4, np.mean(errors), stats.sem(errors))
    assert found["mse"] == pytest.approx(expected)


def test_the_interval_of_a_correlation_covers_the_truth_as_often_as_it_says():
    random, covered = np.random.default_rng(2), 0
    for _ in range(200):
        gold, noise = random.normal(size=(2, 100))
        data = dataset(gold, Target("similarity"))
        found = intervals(data, gold + noise, np.split(np.arange(100), 5))
        low, high = found["pearson"]
        covered += low <= 0.5**0.5 <= high
    assert 180 <= covered <= 198


def test_a_few_right_answers_do_not_give_a_certain_accuracy():
    labels = np.arange(20) % 2
    data = dataset(labels, TWO_CLASSES)
    found = intervals(data, two_columns(labels * 1.0), np.split(np.arange(20), 5))
    assert found["accuracy"] == pytest.approx((0.8389, 1), abs=1e-4)
    wilson = stats.binomtest(13, 40).proportion_ci(method="wilson")
    assert share_interval(13 / 40, 40) == pytest.approx(tuple(wilson))


@pytest.mark.parametrize("seed", range(20))
def test_the_threshold_has_the_best_recall_at_the_wanted_precision(seed):
    random = np.random.default_rng(seed)
    scores = random.integers(1, 15, size=60) / 15
    labels = (random.random(60) < scores).astype(int)
    data, wanted = dataset(labels, TWO_CLASSES), random.uniform(0.5, 1)
    precisions, recalls, _ = precision_recall_curve(labels, scores)
    reachable = recalls[:-1][precisions[:-1] >= wanted]
    if not len(reachable):
        with pytest.raises(InputError, match="no threshold reaches"):
            threshold_for(data, two_columns(scores), wanted)
        return
    threshold = threshold_for(data, two_columns(scores), wanted)
    point = operating_point(data, two_columns(scores), threshold)
    assert point.precision == pytest.approx(precision_score(labels, scores >= threshold))
    assert point.recall == pytest.approx(recall_score(labels, scores >= threshold))
    assert point.precision >= wanted
    assert point.recall == pytest.approx(reachable.max())
