import numpy as np
import pytest
from labelled_data import classed, graded, ranked
from pytest import approx
from scipy import stats
from sklearn.metrics import average_precision_score

from latalign.evaluation.bench.significance import gather, paired_test


def compare(data, metric, ours, theirs):
    return paired_test(gather(data, metric, ours), gather(data, metric, theirs))


def test_without_randomness_it_is_the_paired_t_test_over_pairs():
    random = np.random.default_rng(0)
    data, (ours, theirs) = classed(random.integers(0, 3, 90)), random.random((2, 90, 3))
    right = [(outputs.argmax(axis=1) == data.labels).astype(float) for outputs in (ours, theirs)]
    expected = stats.ttest_rel(*right)
    found = compare(data, "accuracy", [ours], [theirs])
    assert found.p_value == approx(expected.pvalue)
    assert found.value + found.interval == approx(expected.confidence_interval().high)


def test_a_ranking_is_paired_over_queries():
    labels = [1, 1, 0, 0, 0]
    data = ranked(np.repeat(range(15), 5), labels * 15)
    ours, theirs = np.random.default_rng(1).random((2, 15, 5))
    by_query = [[average_precision_score(labels, row) for row in side] for side in (ours, theirs)]
    found = compare(data, "map", [ours.ravel()], [theirs.ravel()])
    assert found.p_value == approx(stats.ttest_rel(*by_query).pvalue)


def test_equal_outputs_do_not_differ():
    scores = np.random.default_rng(2).random(40)
    assert compare(graded(range(40)), "spearman", [scores] * 3, [scores]) == approx((0, 0, 1))


def test_the_interval_of_a_correlation_agrees_with_the_bootstrap():
    random = np.random.default_rng(3)
    gold = random.normal(size=400)
    ours, theirs = gold + random.normal(size=400), gold + 2 * random.normal(size=400)
    rows = random.integers(0, 400, (500, 400))
    resampled = [
        stats.pearsonr(gold[rows], side[rows], axis=1).statistic for side in (ours, theirs)
    ]
    found = compare(graded(gold), "pearson", [ours], [theirs])
    assert found.interval == approx(2 * np.std(resampled[0] - resampled[1]), rel=0.25)
    assert found.p_value < 0.001


@pytest.mark.parametrize("luck", ["of the test pairs", "of the seeds"])
def test_equally_good_methods_are_seldom_called_different(luck):
    """A test over seeds alone fails the first case, and one over pairs alone the second."""
    random = np.random.default_rng(4)
    data, alarms = graded(np.zeros(300)), 0
    for _ in range(200):
        theirs = random.normal(size=300)
        if luck == "of the test pairs":
            ours = random.normal(size=300) + random.normal(scale=0.001, size=(6, 300))
        else:
            ours = theirs * np.sqrt(random.uniform(0.5, 1.5, size=(6, 1)))
        alarms += compare(data, "mse", list(ours), [theirs]).p_value < 0.05
    assert 2 <= alarms <= 20
