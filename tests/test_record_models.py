"""Models that learn from labelled records."""

import json

import numpy as np
import pandas as pd
import pytest
from labelled_records import FIELDS, products
from sklearn.metrics import f1_score

from latalign import AlignmentClassifier, load

TRAIN, TEST = products(240, seed=0), products(120, seed=1)
KETTLE = {"name": "Norvik kettle XK-4410", "brand": "Norvik", "price": "199.99"}


@pytest.fixture(scope="module", params=["linear", "deep"])
def model(request):
    return AlignmentClassifier(request.param).fit(TRAIN.drop(columns="label"), TRAIN.label)


def chance(model, **changes):
    theirs = {"name": "kettle xk4410", "brand": "NORVIK", "price": "199.95"} | changes
    return model.predict_proba([(KETTLE, theirs)])[0, 1]


def test_new_products_are_told_apart(model):
    assert model.score(TEST.drop(columns="label"), TEST.label) > 0.95


def test_a_code_counts_whatever_its_dress_and_a_wrong_one_counts_against(model):
    assert min(chance(model), chance(model, name="kettle XK 4410")) > 0.5
    assert chance(model, name="kettle XK-7283") < 0.5


def test_prices_compare_by_closeness_and_a_missing_one_is_between(model):
    assert chance(model, price="1999.99") < chance(model, price="") < chance(model)


def test_the_fields_add_up_to_the_prediction_and_the_right_one_is_blamed(model):
    found = model.align(KETTLE, KETTLE | {"price": "1999.99"})
    points = found.by_field()
    rest = found.baseline + sum(term.points for term in found.terms if term.field is None)
    assert rest + sum(points.values()) == pytest.approx(found.probabilities[1])
    assert min(FIELDS, key=points.get) == "price"


def test_a_link_across_fields_says_so(model):
    found = model.align(KETTLE | {"brand": ""}, KETTLE | {"name": "kettle XK-4410"})
    crossing = [link for link in found.links if link.words_b == ("Norvik",)]
    assert [(link.field_a, link.field_b) for link in crossing] == [("name", "brand")]


def test_a_saved_model_takes_its_fields_in_any_order(model, tmp_path):
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(
        load(tmp_path / "model").predict_proba(TEST[TEST.columns[::-1]]), model.predict_proba(TEST)
    )


def test_the_threshold_of_best_f1_is_the_best_on_dev_and_serves_the_test_figures(cli):
    for seed, name in enumerate(("train", "dev", "test")):
        table = products(160, seed)
        flipped = np.random.default_rng(seed).random(len(table)) < 0.2
        table.assign(label=table.label ^ flipped).to_csv(f"{name}.csv", index=False)
    files = "--train", "train.csv", "--dev", "dev.csv", "--test", "test.csv"
    result = cli("train", *files, "--best-f1", "--cv", 0, "--json")
    assert result.code == 0, result.err
    figures, model = json.loads(result.out), load("model.latalign")
    dev, test = (pd.read_csv(f"{name}.csv") for name in ("dev", "test"))
    on_dev, on_test = (model.predict_proba(table)[:, 1] for table in (dev, test))
    best = max(f1_score(dev.label, on_dev >= threshold) for threshold in on_dev)
    assert f1_score(dev.label, on_dev >= figures["threshold"]) == pytest.approx(best)
    expected = f1_score(test.label, on_test >= figures["threshold"])
    assert figures["test"]["f1"] == pytest.approx(expected)


def test_a_few_matches_among_many_pairs_are_not_left_to_choose_the_epoch():
    table = products(200, seed=0)
    table = table[(table.label == 0) | (table.index < 24)]
    model = AlignmentClassifier(epochs=7, patience=1).fit(table.drop(columns="label"), table.label)
    assert model.model_.state().config["epochs"] == 7
