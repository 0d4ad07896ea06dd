"""What must hold for every aligner, whatever its method and kind of task."""

import copy
import multiprocessing
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from demo_data import (
    AWKWARD,
    PAIRS,
    SCORES,
    TEST,
    TEST_SCORES,
    as_ranking,
    classes_of,
    fitted,
    outputs,
    pairs_with_ties,
)
from made_up_alignments import line_of

from latalign import AlignmentRegressor, InputError, load
from latalign.explanation.breakdown import Account
from latalign.models.aligner import batches
from latalign.pairs.python_input import as_pairs
from latalign.reading import lexicon

KINDS = ("similarity", "classification", "ranking")
CASES = [(method, kind) for method in ("linear", "deep", "paper") for kind in KINDS]
VARIED = TEST + AWKWARD + pairs_with_ties(60, seed=1)

trained = cache(fitted)
every_aligner = pytest.mark.parametrize(("method", "kind"), CASES)


@every_aligner
def test_it_learns_what_carries_over_to_new_pairs(method, kind):
    model = trained(method, kind)
    if kind == "similarity":
        found = np.corrcoef(model.predict(TEST), TEST_SCORES)[0, 1]
        assert found > (0.4 if method == "paper" else 0.65)
    elif kind == "classification":
        assert model.score(TEST, classes_of(TEST_SCORES)) > 0.45
    else:
        assert model.score(*as_ranking(TEST, TEST_SCORES)) > 0.85


@every_aligner
def test_the_parts_add_up_and_each_token_is_in_one_link(method, kind):
    model = trained(method, kind)
    for (a, b), prediction in zip(VARIED, model.predict(VARIED), strict=True):
        found = model.align(a, b)
        assert found.prediction == prediction
        for view in filter(None, (found, found.runner_up)):
            parts = [part.contribution for part in (*view.links, *view.terms)]
            assert view.bias + sum(parts) == pytest.approx(view.raw, abs=1e-9)
            outcome = (found.probabilities or {}).get(view.explained_class, prediction)
            points = [part.points for part in (*view.links, *view.terms)]
            assert view.baseline + sum(points) == pytest.approx(outcome, abs=1e-9)
            for link in view.links:
                assert sum(link.features.values()) == pytest.approx(link.contribution, abs=1e-9)
        assert sorted(i for link in found.links for i in link.a) == [*range(len(found.tokens_a))]
        assert sorted(j for link in found.links for j in link.b) == [*range(len(found.tokens_b))]
        for link in found.links:
            assert tuple(a[i:j] for i, j in link.offsets_a) == link.words_a
            assert tuple(b[i:j] for i, j in link.offsets_b) == link.words_b


def only_adds_words(alignment):
    linked = [reason for reason in Account(alignment).reasons if reason.section == "links"]
    conflict = any(difference.conflict for difference in alignment.differences)
    return not conflict and all(reason.words_a == reason.words_b for reason in linked)


@every_aligner
@pytest.mark.parametrize("glossary", [False, True])
def test_the_reasons_of_many_pairs_are_the_summaries_of_their_alignments(
    method, kind, glossary, monkeypatch
):
    monkeypatch.setattr(batches, "_CELLS_PER_BATCH", 5000)
    model = copy.deepcopy(trained(method, kind))
    if glossary:
        model.add_glossary(
            [("isn't  here", "away"), ("a man", "a woman")], [("on", "switched off")]
        )
    texts = [*VARIED, ("she isn't here", "she is away"), ("it is switched\noff", "it is on")]
    found = [model.align(a, b) for a, b in texts]
    reasons = model.model_.review(as_pairs(texts)).reasons
    # Close reading names how two words differ, which an alignment's links do not record.
    compared = [k for k, one in enumerate(found) if method == "paper" or only_adds_words(one)]
    assert len(compared) > 30
    assert [reasons[k] for k in compared] == [line_of(found[k]) for k in compared]
    assert model.model_.review(as_pairs([("", "")])).reasons == [""]
    assert not glossary or re.search("isn't here [→~] away", reasons[-2])


@every_aligner
def test_a_pair_scores_the_same_alone_in_any_batch_and_after_saving(method, kind, tmp_path):
    model = trained(method, kind)
    together = outputs(model, VARIED)
    assert np.isfinite(together).all()
    model.save(tmp_path / "model")
    fresh = load(tmp_path / "model")
    alone = [outputs(fresh, [pair])[0] for pair in reversed(VARIED)]
    np.testing.assert_array_equal(alone[::-1], together)
    np.testing.assert_array_equal(outputs(pickle.loads(pickle.dumps(model)), VARIED), together)


@every_aligner
def test_a_symmetric_model_ignores_the_order_of_the_texts_even_in_ties(method, kind):
    model = fitted(method, kind, symmetric=True, epochs=2)
    pairs = VARIED + pairs_with_ties(2000, seed=2)
    swapped = [(b, a) for a, b in pairs]
    np.testing.assert_array_equal(outputs(model, pairs), outputs(model, swapped))


@pytest.mark.parametrize("method", ["linear", "deep"])
def test_a_directional_model_learns_which_text_says_more(method):
    pairs = [(f"{a} {b}", a) for a, b in PAIRS] + [(a, f"{a} {b}") for a, b in PAIRS]
    labels = [1.0] * len(PAIRS) + [0.0] * len(PAIRS)
    model = AlignmentRegressor(method, symmetric=False).fit(pairs, labels)
    assert model.predict([(f"{a} {b}", a) for a, b in TEST]).min() > 0.5
    assert model.predict([(a, f"{a} {b}") for a, b in TEST]).max() < 0.5


@every_aligner
def test_the_seed_decides_the_model(method, kind):
    runs = [outputs(fitted(method, kind, epochs=2, seed=seed), TEST) for seed in (1, 1, 2)]
    np.testing.assert_array_equal(runs[0], runs[1])
    assert not np.array_equal(runs[0], runs[2])


@every_aligner
def test_an_empty_text_has_no_link_between_words(method, kind):
    assert trained(method, kind).align("", "a cup of tea").index_pairs() == []


@pytest.mark.parametrize("method", ["linear", "deep", "paper"])
def test_thirty_rows_from_0_to_100_give_predictions_on_that_scale(method):
    grades = 20 * SCORES[:30]
    predicted = AlignmentRegressor(method).fit(PAIRS[:30], grades).predict(VARIED)
    assert grades.min() <= predicted.min() < 50 < predicted.max() <= grades.max()
    assert np.corrcoef(predicted[: len(TEST)], TEST_SCORES)[0, 1] > 0.3


def test_the_longest_texts_are_scored_and_longer_ones_refused_or_cut():
    words = [f"w{number:x}q" for number in range(2000)]
    longest = " ".join("".join(filter(str.isalpha, word)) for word in words)
    assert load().predict([(longest, longest)])[0] > 4.5
    with pytest.raises(InputError, match=r"index 1: the first text has 2,001 tokens"):
        load().predict([("a", "b"), (f"{longest} more", "b")])
    cut = load(truncate=True).predict([(f"{longest} more", "b"), (longest, "b")])
    assert cut[0] == cut[1]


def test_threads_and_a_full_lexicon_change_no_score(monkeypatch):
    pairs = VARIED + PAIRS
    expected = load(n_jobs=1).predict(pairs)
    monkeypatch.setattr(batches, "_CELLS_PER_BATCH", 3000)
    monkeypatch.setattr(lexicon, "CAPACITY", 64)
    model = load(n_jobs=3)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(model.predict, [pairs] * 8):
            np.testing.assert_array_equal(found, expected)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_scores_with_its_parents_model(monkeypatch):
    monkeypatch.setattr(batches, "_CELLS_PER_BATCH", 3000)
    model, context = load(n_jobs=2), multiprocessing.get_context("fork")
    model.predict(PAIRS)
    results = context.Queue()
    # As if another thread were meeting a new word at the moment of the fork.
    with model.model_.reader._lexicon._lock:
        child = context.Process(target=lambda: results.put(model.predict(TEST)), daemon=True)
        child.start()
    np.testing.assert_array_equal(results.get(timeout=120), model.predict(TEST))


def test_the_ilp_trains_and_scores_as_the_assignment_does():
    models = [
        AlignmentRegressor(solver=solver, epochs=1, share=0.1).fit(PAIRS[:25], SCORES[:25])
        for solver in ("assignment", "ilp")
    ]
    np.testing.assert_allclose(*(model.predict(TEST[:20]) for model in models), atol=1e-6)
    usual, by_ilp = (model.model_.review(as_pairs(TEST[:5])) for model in models)
    assert by_ilp.reasons == usual.reasons


def test_the_ilp_can_forbid_crossing_links_and_has_its_own_limit():
    model = AlignmentRegressor(solver="ilp", no_crossing=True, epochs=1).fit(PAIRS[:9], SCORES[:9])
    pair = "dogs chase small cats", "small cats chase dogs"
    assert len(load().align(*pair).index_pairs()) == 4
    assert model.align(*pair).index_pairs() == [(2, 0), (3, 1)]
    with pytest.raises(InputError, match="the ILP solver's limit is 100"):
        model.predict([("word " * 101, "word")])


def test_common_words_from_the_cache_score_as_if_they_were_met_anew(monkeypatch):
    pairs = VARIED + PAIRS
    monkeypatch.setattr(lexicon, "_FEW_WORDS", 10**9)
    expected = load(n_jobs=1).predict(pairs)
    monkeypatch.setattr(lexicon, "_FEW_WORDS", 0)
    np.testing.assert_array_equal(load(n_jobs=1).predict(pairs), expected)
