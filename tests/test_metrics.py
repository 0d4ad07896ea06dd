import itertools
import math

import numpy as np
import pytest
import pytrec_eval
import sklearn.metrics
from labelled_data import classed, graded, linked, ranked
from pytest import approx
from scipy import stats

from latalign.errors import InputError
from latalign.metrics.figures import measure, selection_score
from latalign.metrics.statistics import mean_interval
from latalign.reports.metrics import print_metrics


@pytest.fixture(params=range(5))
def random(request):
    return np.random.default_rng(request.param)


def test_correlations_and_error_agree_with_scipy(random):
    gold = random.integers(0, 6, 80)
    scores = np.round(gold + random.normal(size=80))
    found = measure(graded(gold), scores)
    assert found["pearson"] == approx(stats.pearsonr(gold, scores).statistic)
    assert found["spearman"] == approx(stats.spearmanr(gold, scores).statistic)
    assert found["mse"] == approx(sklearn.metrics.mean_squared_error(gold, scores))
    assert selection_score(graded(gold), scores) == found["pearson"]


def test_constant_scores_have_no_correlation_and_constant_labels_an_undefined_one():
    assert measure(graded([1, 2, 3]), np.full(3, 0.1))["pearson"] == 0
    assert math.isnan(measure(graded([2, 2, 2]), np.arange(3.0))["pearson"])
    assert selection_score(graded([2, 2, 2]), np.arange(3.0)) == -math.inf


@pytest.mark.parametrize(
    ("scale", "gold", "expected"),
    [
        ((1, 5), [1, 1.5, 2, 4, 5], {"[1,2)": 1.625, "[2,3)": 4, "[4,5]": 20.5}),
        ((0, 1), [0.6, 0.5], {"[0.4,0.6)": 0.25, "[0.6,0.8)": 0.36}),
        (None, [0, 30, 100], {"[0,20)": 0, "[20,40)": 900, "[80,100]": 10000}),
    ],
)
def test_error_by_gold_range(scale, gold, expected):
    found = measure(graded(gold, scale), np.zeros(len(gold)))
    assert {key[3:]: found[key] for key in found if key.startswith("mse[")} == approx(expected)


def test_genres_are_reported_apart_from_the_pooled_figure(capsys):
    data = graded([0, 1, 2, 3, 4, 5], genres=["up"] * 4 + ["down"] * 2)
    scores = np.array([0.0, 1, 2, 3, 5, 4])
    found = measure(data, scores)
    assert (found["pearson[up]"], found["pearson[down]"]) == approx((1, -1))
    assert found["pearson_genre_mean"] == approx(0)
    assert found["pearson_genre_weighted_mean"] == approx(1 / 3)
    assert found["pearson"] == approx(stats.pearsonr(data.labels, scores).statistic)
    print_metrics("test", data, scores)
    shown = capsys.readouterr().out
    assert "pooled over genres" in shown and "mean over genres" in shown


def test_class_figures_agree_with_scikit_learn(random):
    gold, probabilities = random.integers(0, 3, 60), random.dirichlet(np.ones(3), 60)
    predicted = probabilities.argmax(axis=1)
    found = measure(classed(gold), probabilities)
    assert found["accuracy"] == approx(sklearn.metrics.accuracy_score(gold, predicted))
    assert found["f1"] == approx(sklearn.metrics.f1_score(gold, predicted, average="macro"))
    expected = sklearn.metrics.precision_recall_fscore_support(gold, predicted)
    for name, values in zip(("precision", "recall", "f1"), expected[:3], strict=True):
        assert [found[f"{name}[{c}]"] for c in "xyz"] == approx(values)
    counts = [[found[f"confusion[{true} as {as_}]"] for as_ in "xyz"] for true in "xyz"]
    assert counts == sklearn.metrics.confusion_matrix(gold, predicted).tolist()


def test_two_classes_use_the_positive_class_and_its_threshold(random):
    gold, probabilities = random.integers(0, 2, 60), random.dirichlet(np.ones(2), 60)
    predicted = np.where(probabilities[:, 0] >= 0.8, 0, 1)
    found = measure(classed(gold, ("same", "other"), positive=0, threshold=0.8), probabilities)
    expected = sklearn.metrics.precision_recall_fscore_support(
        gold, predicted, pos_label=0, average="binary"
    )
    assert [found[name] for name in ("precision", "recall", "f1")] == approx(expected[:3])


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.array([[0.25, 0.75]] * 4 + [[1.0, 0.0]] * 4)
    assert measure(classed([1, 1, 1, 0, 0, 0, 0, 0], "ny"), probabilities)["ece"] == 0
    overconfident = classed([1, 1, 0, 0, 0, 0, 0, 1], "ny")
    assert measure(overconfident, probabilities)["ece"] == approx(0.25)


def trec_eval(queries, labels, scores):
    judged, run = {}, {}
    for row, query in enumerate(map(str, queries)):
        judged.setdefault(query, {})[str(row)] = int(labels[row])
        run.setdefault(query, {})[str(row)] = float(scores[row])
    names = {"map", "recip_rank", "P.1", "recall.1,2,5"}
    return pytrec_eval.RelevanceEvaluator(judged, names).evaluate(run)


def test_ranking_agrees_with_trec_eval_without_ties(random):
    queries, labels = random.integers(0, 40, 150) * 7, random.choice([0, 0, 1, 2], 150)
    scores = random.permutation(150).astype(float)
    expected = trec_eval(queries, labels, scores)
    both = [q for q in expected if len(set(labels[queries == int(q)] > 0)) == 2]
    found = measure(ranked(queries, labels), scores)
    assert found["queries"] == len(both) < found["all_queries"] == len(expected)
    for ours, theirs in (("map", "map"), ("mrr", "recip_rank"), ("precision_at_1", "P_1")):
        assert found[ours] == approx(np.mean([expected[q][theirs] for q in both]))
    for ours, theirs in (("map_all_queries", "map"), ("mrr_all_queries", "recip_rank")):
        assert found[ours] == approx(np.mean([each[theirs] for each in expected.values()]))


def test_ties_give_the_mean_over_every_order(random):
    labels = random.permutation([0, 0, 1, *random.integers(0, 2, 3)])
    scores = random.integers(0, 3, 6).astype(float)
    orders = [
        trec_eval([0] * 6, labels, scores + np.array(nudges) / 10)["0"]
        for nudges in itertools.permutations(range(6))
    ]
    found = measure(ranked([0] * 6, labels), scores)
    for ours, theirs in (("map", "map"), ("mrr", "recip_rank"), ("precision_at_1", "P_1")):
        assert found[ours] == approx(np.mean([order[theirs] for order in orders]))


def test_ranking_ignores_the_order_of_rows(random):
    data = ranked(random.integers(0, 9, 90), random.integers(0, 2, 90))
    scores, order = random.integers(0, 3, 90).astype(float), random.permutation(90)
    assert measure(data.take(order), scores[order]) == measure(data, scores)


def test_recall_among_ten_candidates(random):
    queries, labels = np.repeat(range(12), 10), np.tile([1] + [0] * 9, 12)
    scores = random.permutation(120).astype(float)
    expected = trec_eval(queries, labels, scores).values()
    found = measure(ranked(queries, labels), scores)
    for k in (1, 2, 5):
        assert found[f"recall_{k}_of_10"] == approx(np.mean([e[f"recall_{k}"] for e in expected]))
    table = scores.reshape(12, 10)
    assert found["recall_1_of_2"] == approx(np.mean(table[:, :1] > table[:, 1:]))
    chance = measure(ranked(queries, labels), np.zeros(120))
    assert (chance["recall_1_of_2"], chance["recall_2_of_10"]) == approx((0.5, 0.2))


def test_ranking_with_no_query_to_count_is_undefined():
    data = ranked([0, 0, 1], [1, 1, 0])
    assert math.isnan(measure(data, np.zeros(3))["map"])
    assert selection_score(data, np.zeros(3)) == -math.inf


def test_links_are_measured_against_the_sure_ones():
    data = linked(({(0, 0), (1, 1), (2, 2)}, {(3, 3)}), ({(0, 1), (1, 0)}, set()))
    links = np.array([{(0, 0), (1, 1), (3, 3), (2, 0)}, set()])
    assert measure(data, links) == approx(
        {"precision": 2 / 4, "recall": 2 / 5, "f1": 4 / 9, "aer": 5 / 9, "aer_with_possible": 4 / 9}
    )


def test_unusable_outputs_are_refused_with_their_place():
    data, scores = graded([1, 2, 3]), np.array([1, np.nan, 3])
    with pytest.raises(InputError, match="index 1: the prediction is not a finite"):
        measure(data, scores)
    assert selection_score(data, scores) == -math.inf
    with pytest.raises(InputError, match="another kind of task"):
        measure(data, np.ones((3, 2)))


def test_the_interval_is_students(random):
    values = random.normal(size=7)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values) == approx(((low + high) / 2, (high - low) / 2))
    assert math.isnan(mean_interval([0.5])[1])


def test_the_terminal_view_says_what_it_counts_and_keeps_names_inert(capsys):
    print_metrics("dev", ranked([0, 0, 1], [1, 0, 1]), np.array([0.0, 1, 0]))
    assert "the 1 of 2 queries with both labels): map 0.5000" in capsys.readouterr().out
    print_metrics("dev", classed([0, 1, 1], ("\x1b[2J", "[red]"), positive=1), np.eye(2)[[0, 1, 0]])
    shown = capsys.readouterr().out
    assert "accuracy 0.6667" in shown and "[red] (positive)" in shown and "\x1b" not in shown
    print_metrics("dev", linked(({(0, 0)}, {(1, 1)})), np.array([{(0, 0), (1, 1)}]))
    assert "sure links): precision 0.5000" in capsys.readouterr().out
