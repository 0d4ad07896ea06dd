"""Frames, weights and the other conventions that scikit-learn's users rely on."""

import inspect
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sklearn
from demo_data import PAIRS, SCORES, TEST
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import latalign
import latalign.neural
from latalign import AlignmentClassifier, AlignmentRanker, AlignmentRegressor, InputError, load
from latalign.errors import LatalignWarning
from latalign.models.settings import Settings, available_cores

FRAME = pd.DataFrame(PAIRS, columns=["reference", "answer"]).assign(grade=SCORES)
TEXTS = FRAME[["reference", "answer"]]


@pytest.fixture(scope="module")
def grader():
    return AlignmentRegressor(epochs=2).fit(TEXTS, SCORES)


def as_library(library, frame):
    if library == "polars":
        return pytest.importorskip("polars").from_pandas(frame)
    return pa.Table.from_pandas(frame) if library == "pyarrow" else frame


@pytest.mark.parametrize("library", ["pandas", "pyarrow", "polars"])
def test_columns_go_by_name(grader, library, tmp_path):
    expected = grader.predict(PAIRS)
    assert not np.allclose(expected, grader.predict([(b, a) for a, b in PAIRS]))
    grader.save(tmp_path / "model")
    half_known = FRAME[["answer", "reference"]].rename(columns={"reference": "gold"})
    for frame in (
        FRAME[["answer", "reference"]],
        FRAME[["grade", "answer", "reference"]],
        half_known,
    ):
        found = load(tmp_path / "model").predict(as_library(library, frame))
        np.testing.assert_array_equal(found, expected)
    labels = as_library(library, FRAME)["grade"]
    again = AlignmentRegressor(epochs=2).fit(as_library(library, TEXTS), labels)
    np.testing.assert_array_equal(again.predict(PAIRS), expected)
    assert again.feature_names_in_.tolist() == ["reference", "answer"]
    assert again.n_features_in_ == 2


@pytest.mark.parametrize("library", ["pyarrow", "polars"])
def test_match_takes_the_frames_and_columns_of_other_libraries(library):
    frame = FRAME[["answer"]][:20]
    for given in (as_library(library, frame), as_library(library, frame)["answer"]):
        found, expected = (latalign.match(rows)["score"] for rows in (given, frame))
        pd.testing.assert_series_equal(found, expected)


def test_a_baseline_has_no_weights_to_offer():
    model = AlignmentRegressor("tfidf").fit(PAIRS, SCORES)
    assert not hasattr(model, "feature_importances_") and not hasattr(model, "coef_")


def test_a_lazy_frame_is_refused_with_advice(grader):
    with pytest.raises(InputError, match="collect"):
        grader.predict(as_library("polars", TEXTS).lazy())


def test_dev_pairs_and_later_passes_go_by_name_too():
    def trained(later):
        model = AlignmentRegressor(epochs=3).fit(TEXTS, SCORES, dev=(later[:40], SCORES[:40]))
        return model.partial_fit(later, SCORES).predict(TEST)

    np.testing.assert_array_equal(trained(TEXTS), trained(TEXTS[["answer", "reference"]]))


def test_unknown_columns_go_by_position_with_a_warning(grader):
    with pytest.warns(LatalignWarning, match="trained on the columns 'reference' and 'answer'"):
        found = grader.predict(pd.DataFrame(TEST, columns=["x", "y"]))
    np.testing.assert_array_equal(found, grader.predict(TEST))
    assert not hasattr(AlignmentRegressor("tfidf").fit(PAIRS, SCORES), "feature_names_in_")


def test_a_column_of_numbers_as_a_text_is_pointed_out():
    with pytest.warns(LatalignWarning, match=r"every second text \(grade\) is a number"):
        AlignmentRegressor("tfidf").fit(FRAME[["answer", "grade"]], SCORES)


def test_merged_labels_are_named_and_can_be_kept_apart(tmp_path):
    labels = np.array(["a", "A", "B"])[np.digitize(SCORES, [1.5, 3.5])]
    with pytest.warns(LatalignWarning, match="'[aA]', '[aA]' count as one class"):
        assert len(AlignmentClassifier("tfidf").fit(PAIRS, labels).classes_) == 2
    AlignmentClassifier(classes=["a", "A", "B"]).fit(PAIRS, labels).save(tmp_path / "model")
    assert set(load(tmp_path / "model").predict(PAIRS)) == {"a", "A", "B"}
    with pytest.raises(InputError, match="one class twice"):
        AlignmentClassifier(classes=["a", "a", "B"]).fit(PAIRS, labels)


@pytest.mark.parametrize("library", ["pandas", "pyarrow"])
def test_an_ordered_categorical_orders_the_classes(library):
    order = ["tin", "bronze", "gold"]
    grades = pd.DataFrame({"y": pd.cut(SCORES, [-1, 1.5, 3.5, 5], labels=order)})
    model = AlignmentClassifier("paper", epochs=1).fit(PAIRS, as_library(library, grades)["y"])
    assert model.model_.target.classes == tuple(order)


@pytest.mark.parametrize("method", ["linear", "deep", "paper", "tfidf"])
def test_a_pair_counts_by_its_weight(method):
    """Every pair is given as both classes, so the best probability is that class's share."""
    pairs, labels = [*PAIRS, *PAIRS], np.repeat([0, 1], len(PAIRS))
    for share in (0.25, 0.75):
        weights = np.where(labels, share, 1 - share) / 1000
        model = (
            AlignmentClassifier(method, epochs=6)
            if method != "tfidf"
            else AlignmentClassifier(method)
        )
        found = model.fit(pairs, labels, sample_weight=weights).predict_proba(PAIRS)[:, 1]
        if method == "paper":
            assert (found.mean() > 0.5) == (share > 0.5)
        else:
            # The aligner fits noise in these few pairs. The temperature that tames the noise
            # draws the classes' shares towards a half too, which a baseline's line does not.
            assert found.mean() == pytest.approx(share, abs=0.01 if method == "tfidf" else 0.12)


def test_a_weighted_baseline_is_weighted_least_squares():
    weights = np.random.default_rng(0).exponential(size=len(PAIRS))
    model = AlignmentRegressor("cosine").fit(PAIRS, SCORES, sample_weight=weights).model_
    cosines = model._raw(latalign.pairs.python_input.as_pairs(PAIRS))
    oracle = LinearRegression().fit(cosines[:, None], SCORES, sample_weight=weights)
    np.testing.assert_allclose(model._line, [oracle.intercept_, *oracle.coef_])


def test_a_weight_of_zero_leaves_the_pair_out():
    kept = np.arange(len(PAIRS)) % 3 > 0
    weighted = AlignmentRegressor(epochs=2).fit(PAIRS, np.where(kept, SCORES, 99), 7 * kept)
    without = AlignmentRegressor(epochs=2).fit(np.array(PAIRS)[kept], SCORES[kept])
    np.testing.assert_array_equal(weighted.predict(TEST), without.predict(TEST))


@pytest.mark.parametrize("weight", [-1, np.inf, np.nan, "2"])
def test_a_bad_weight_is_refused_with_its_place(weight):
    with pytest.raises(InputError, match="index 1: the weight is"):
        AlignmentRegressor().fit(PAIRS[:3], SCORES[:3], sample_weight=[1, weight, 1])


def test_a_generator_seeds_the_model_and_is_cloned_unused():
    model = AlignmentRegressor(epochs=1, random_state=np.random.RandomState(3))
    first, second = (clone(model).fit(PAIRS, SCORES).predict(TEST) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    model.set_params(random_state=np.random.RandomState(4))
    assert not np.allclose(first, model.fit(PAIRS, SCORES).predict(TEST))


def test_negative_jobs_count_back_from_all_cores():
    assert Settings(n_jobs=-2).threads == max(available_cores() - 1, 1)
    assert Settings(n_jobs=-9999).threads == 1


def test_a_ranker_gets_its_groups_in_a_cross_validated_pipeline():
    groups = np.arange(len(PAIRS)) // 8
    with sklearn.config_context(enable_metadata_routing=True):
        ranker = AlignmentRanker(epochs=2).set_fit_request(groups=True)
        pipeline = make_pipeline(FunctionTransformer(), ranker.set_score_request(groups=True))
        found = cross_val_score(
            pipeline, TEXTS, SCORES > 3, cv=GroupKFold(2), params={"groups": groups}
        )
    assert found.min() > 0.5


def test_the_command_and_python_train_the_same_model(cli, tmp_path):
    many = pd.concat([FRAME.assign(answer=FRAME["answer"] + f" {k}") for k in range(12)])
    assert len(many) > 2000
    many.to_csv(tmp_path / "many.csv", index=False)
    out = tmp_path / "model"
    cli("train", "--train", tmp_path / "many.csv", "--cv", 0, "--set", "epochs=1", "-o", out)
    model = AlignmentRegressor(epochs=1).fit(many[["reference", "answer"]], many["grade"])
    np.testing.assert_array_equal(load(out).predict(TEST), model.predict(TEST))


def test_a_text_of_white_space_counts_as_empty(cli, tmp_path):
    (tmp_path / "blank.csv").write_text('text_a,text_b\n,\n" ","\t"\nx,x\n')
    assert "2 rows with an empty text" in cli("score", tmp_path / "blank.csv").err


def public_callables():
    for module in (latalign, latalign.neural):
        for found in (getattr(module, name) for name in module.__all__):
            yield found
            members = (
                inspect.getmembers(found, inspect.isfunction) if isinstance(found, type) else ()
            )
            for name, member in members:
                if not name.startswith("_") and member.__module__.startswith("latalign"):
                    yield member


def test_every_public_docstring_names_its_parameters():
    for found in public_callables():
        assert found.__doc__, found
        if inspect.isfunction(found):
            parameters = inspect.signature(found).parameters.values()
            named = {p.name for p in parameters if p.kind != p.VAR_KEYWORD} - {"self"}
        else:
            named = set(found().get_params()) if hasattr(found, "get_params") else set()
        assert named <= set(re.findall(r"\w+", found.__doc__)), found
