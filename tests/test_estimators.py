import numpy as np
import pandas as pd
import pytest
from demo_data import (
    CLASSES,
    DEV,
    DEV_SCORES,
    PAIRS,
    SCORES,
    TEST,
    TEST_SCORES,
    as_ranking,
    classes_of,
    fitted,
    outputs,
)
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import latalign
from latalign import AlignmentClassifier, AlignmentRanker, AlignmentRegressor, InputError, load


def test_every_exported_name_exists():
    assert all(getattr(latalign, name).__name__ == name for name in latalign.__all__)


def test_clone_keeps_the_settings_and_drops_the_fit():
    model = AlignmentRegressor(sim="none", epochs=2).fit(PAIRS, SCORES)
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    assert is_regressor(copy)
    assert is_classifier(AlignmentClassifier())
    with pytest.raises(NotFittedError):
        copy.predict(TEST)
    np.testing.assert_array_equal(copy.fit(PAIRS, SCORES).predict(TEST), model.predict(TEST))


def test_grid_search_in_worker_processes_finds_that_vectors_help():
    search = GridSearchCV(AlignmentRegressor(epochs=3), {"sim": ["none", "vectors"]}, n_jobs=2)
    assert search.fit(PAIRS, SCORES).best_params_ == {"sim": "vectors"}


def test_scikit_learns_scorers_read_the_probabilities():
    labels = np.where(SCORES > 3, "same", "different")
    found = cross_val_score(AlignmentClassifier(), PAIRS, labels, cv=3, scoring="roc_auc")
    assert found.mean() > 0.7


def test_lists_arrays_and_frames_are_the_same_pairs():
    model = load()
    for pairs in (np.array(TEST), pd.DataFrame(TEST, index=range(len(TEST), 0, -1)), iter(TEST)):
        np.testing.assert_array_equal(model.predict(pairs), model.predict(TEST))
    assert model.predict([]).shape == (0,)


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 1), (False, True), (3, 7)])
def test_predictions_are_the_users_own_labels(labels, tmp_path):
    given = [labels[int(score > 3)] for score in SCORES]
    AlignmentClassifier().fit(PAIRS, given).save(tmp_path / "model")
    model = load(tmp_path / "model")
    predicted = model.predict([("tea", "tea"), ("tea time", "a bus stop")]).tolist()
    assert predicted == [labels[1], labels[0]]
    assert type(predicted[0]) is type(labels[0])
    np.testing.assert_allclose(model.predict_proba(TEST).sum(axis=1), 1)


@pytest.mark.parametrize("kind", ["similarity", "classification"])
def test_coef_holds_the_named_weights(kind):
    model = fitted("linear", kind, epochs=1)
    table = model.weights()
    assert table["feature"].is_unique
    columns = ["weight"] if kind == "similarity" else [f"weight_{name}" for name in CLASSES]
    np.testing.assert_array_equal(np.atleast_2d(model.coef_), table[columns].to_numpy().T)


@pytest.mark.parametrize("method", ["linear", "deep"])
def test_partial_fit_goes_on_from_a_saved_model_as_from_a_live_one(method, tmp_path):
    model = AlignmentRegressor(method).fit(PAIRS, SCORES)
    model.save(tmp_path / "model")
    error = np.square(model.predict(DEV) - DEV_SCORES).mean()
    reopened = load(tmp_path / "model").partial_fit(DEV, DEV_SCORES)
    model.partial_fit(DEV, DEV_SCORES)
    assert np.square(model.predict(DEV) - DEV_SCORES).mean() < error
    np.testing.assert_array_equal(reopened.predict(TEST), model.predict(TEST))
    reopened.save(tmp_path / "model")
    assert load(tmp_path / "model").weights().equals(model.weights())


def test_a_model_can_be_learned_by_partial_fit_alone():
    regressor, classifier, ranker = AlignmentRegressor(), AlignmentClassifier(), AlignmentRanker()
    classifier.partial_fit([("tea", "tea")], ["same"], classes=CLASSES)
    for _ in range(3):
        regressor.partial_fit(PAIRS, SCORES)
        classifier.partial_fit(PAIRS, classes_of(SCORES))
        ranker.partial_fit(*as_ranking(PAIRS, SCORES))
    assert regressor.score(TEST, TEST_SCORES) > 0.35
    assert classifier.score(TEST, classes_of(TEST_SCORES)) > 0.45
    assert ranker.score(*as_ranking(TEST, TEST_SCORES)) > 0.85


def test_one_new_pair_teaches_the_built_in_model_without_upsetting_it():
    model, pair = load(), [("the blorft is late", "the zingle is late")]
    before, others = model.predict(pair)[0], model.predict(TEST)
    model.partial_fit(pair, [5.0])
    assert model.predict(pair)[0] > before
    assert np.abs(model.predict(TEST) - others).max() < 0.5


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("method", ["linear", "deep"])
def test_a_warm_start_that_learns_nothing_is_its_model(method, symmetric):
    start = fitted(method, "similarity", sim="none", share=0, epochs=2)
    still = {"learning_rate": 1e-12, "conjunction_rate": 0, "share": 0}
    still |= {"network_rate": 1e-12} if method == "deep" else {}
    # Texts that it has seen leave every word as rare as it was, near enough.
    model = AlignmentRegressor(method, init=start, symmetric=symmetric, **still)
    model.fit([PAIRS[SCORES.argmin()], PAIRS[SCORES.argmax()]], [SCORES.min(), SCORES.max()])
    assert model.model_.settings.sim == ("none",)
    assert np.abs(model.predict(TEST) - start.predict(TEST)).mean() < (0.05 if symmetric else 0.2)


@pytest.mark.parametrize("kind", ["classification", "ranking"])
def test_the_built_in_model_starts_any_kind_of_task(kind):
    model = fitted("linear", kind, init="builtin", epochs=1)
    assert {"pair: guitar ~ guitar"} < set(model.weights()["feature"])
    assert np.isfinite(outputs(model, TEST)).all()


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({}, [*SCORES[:7], np.nan, *SCORES[8:]], "index 7"),
        ({}, SCORES[:5], "5"),
        ({"epoch": 3}, SCORES, "did you mean 'epochs'"),
        ({"sim": "glove"}, SCORES, "sim must be"),
        ({"without": "nouns"}, SCORES, "without must be"),
        ({"no_crossing": True}, SCORES, "--solver ilp"),
        ({"method": "paper", "init": "builtin"}, SCORES, "cannot start from"),
    ],
)
def test_bad_input_is_refused_with_its_cause(settings, labels, message):
    with pytest.raises(InputError, match=message):
        AlignmentRegressor(**settings).fit(PAIRS, labels)
