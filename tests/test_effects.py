"""The effects of features, against sums over the alignments of the same pairs."""

import csv
import pickle
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from demo_data import AWKWARD, PAIRS, SCORES, TEST, fitted

from latalign import AlignmentRegressor, InputError, load
from latalign.errors import LatalignWarning
from latalign.explanation.groups import GROUP_MEANINGS
from latalign.features.catalogue import FEATURES, GROUPS
from recipes.feature_page import feature_page

FIRST_BUILT_IN = Path(__file__).with_name("saved_models") / "first-built-in" / "similarity.latalign"
trained = cache(fitted)


def points_by_feature(alignment):
    parts = [*alignment.links, *alignment.terms]
    rate = sum(part.points for part in parts) / sum(part.contribution for part in parts)
    points = defaultdict(float, {term.name: term.points for term in alignment.terms})
    for link in alignment.links:
        for name, contribution in link.features.items():
            points[name] += rate * contribution
    return points


@pytest.mark.parametrize("kind", ["similarity", "ranking"])
def test_an_effect_is_the_mean_size_of_what_a_feature_adds_in_alignments(kind):
    model = trained("linear", kind)
    points = pd.DataFrame([points_by_feature(model.align(a, b)) for a, b in TEST]).fillna(0)
    words = model.effects(TEST, by="word").rename(columns={"word": "feature"})
    table = pd.concat([model.effects(TEST), words]).set_index("feature")
    assert table.index.is_unique and set(points) <= set(table.index)
    points = points.reindex(columns=table.index, fill_value=0)
    np.testing.assert_allclose(table["effect"], points.abs().mean(), atol=1e-9)
    np.testing.assert_allclose(table["mean"], points.mean(), atol=1e-9)
    assert table.loc["identical", "fires"] == (points["identical"] != 0).mean()
    assert table.loc["identical", "direction"] == "raises"


@pytest.mark.parametrize("method", ["linear", "deep", "paper"])
@pytest.mark.parametrize("kind", ["similarity", "classification"])
def test_the_mean_effects_lead_from_the_baseline_to_the_mean_prediction(method, kind):
    model, pairs = trained(method, kind), TEST + AWKWARD
    if kind == "similarity":
        column, moved = "mean", model.predict(pairs).mean() - model.align(*TEST[0]).baseline
    else:
        found = model.align(*TEST[0])
        index = model.classes_.tolist().index(found.prediction)
        column = f"mean_{found.prediction}"
        moved = model.predict_proba(pairs)[:, index].mean() - found.baseline
    features, words, groups = (model.effects(pairs, by) for by in ("feature", "word", "group"))
    assert features[column].sum() + words[column].sum() == pytest.approx(moved, abs=1e-6)
    assert groups[column].sum() == pytest.approx(moved, abs=1e-6)
    assert features["effect"].is_monotonic_decreasing
    assert ("word vectors" in set(features["feature"])) == (method == "deep")
    assert features["meaning"].str.endswith(".").all()


def test_the_training_effects_are_saved_without_any_pair(tmp_path):
    model = trained("deep", "similarity")
    model.save(tmp_path / "model")
    expected = model.effects(PAIRS).drop(columns="example")
    for reopened in (load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(reopened.effects(), expected, rtol=1e-4)
        shares = expected["effect"] / expected["effect"].sum()
        np.testing.assert_allclose(reopened.feature_importances_, shares, rtol=1e-3)
    for saved in ((tmp_path / "model").read_bytes().lower(), pickle.dumps(model).lower()):
        assert not [a for a, _ in PAIRS if " " in a and a.lower().encode() in saved]


def test_a_corrected_weight_changes_its_effect():
    model = AlignmentRegressor(epochs=1).fit(PAIRS, SCORES)
    assert model.effects().set_index("feature").loc["identical", "effect"] > 0.1
    model.set_weight("identical", 0)
    assert model.effects().set_index("feature").loc["identical", "effect"] == 0


def test_an_older_file_says_what_is_measured_instead(cli):
    assert "demo pairs" in " ".join(cli("weights", "--model", FIRST_BUILT_IN).out.split())
    with pytest.warns(LatalignWarning, match="demo pairs"):
        load(FIRST_BUILT_IN).effects()
    with pytest.raises(InputError, match="one of feature"):
        load(FIRST_BUILT_IN).effects(by="features")


def test_the_command_gives_examples_meanings_an_export_and_a_plot(cli):
    Path("in.csv").write_text("text_a,text_b\ngreen tea,green tea\n$x$ \x1b[2J,$x$ cake\n")
    shown = cli("weights", "--input", "in.csv", "--meanings", "--top", 500).out
    assert "e.g. green ~ green" in shown or "e.g. tea ~ tea" in shown
    assert "The linked words are the same" in shown and "Totals by group" in shown
    assert "(by rarity)" not in shown and "\x1b" not in shown
    assert cli("weights", "--input", "in.csv", "-o", "out.csv", "--plot", "plot.svg").code == 0
    with Path("out.csv").open(encoding="utf-8", newline="") as file:
        rows = {row["feature"]: row for row in csv.DictReader(file)}
    assert float(rows["identical"]["fires"]) == 1
    assert "identical" in Path("plot.svg").read_text(encoding="utf-8")
    assert "does not compare records" in cli("weights", "--by", "field").err


def test_every_feature_and_group_has_a_meaning_of_one_sentence():
    listed = re.findall(r"^\| `.*?` \| (\S+) \| (.*) \|$", feature_page(), re.MULTILINE)
    assert {*GROUPS, *(group for group, _ in listed)} <= {*GROUP_MEANINGS}
    meanings = [meaning for _, meaning in listed] + [f.meaning for f in FEATURES.values()]
    for meaning in [*meanings, *GROUP_MEANINGS.values()]:
        assert meaning[0].isupper() and meaning.endswith(".") and ". " not in meaning, meaning
    assert trained("deep", "similarity").effects(by="group")["meaning"].str.endswith(".").all()


def test_the_page_of_features_is_current():
    page = Path(__file__).parents[1] / "docs" / "reference" / "features.md"
    advice = "run: python -m recipes.feature_page > docs/reference/features.md"
    assert page.read_text(encoding="utf-8") == feature_page(), advice
