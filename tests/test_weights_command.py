"""`latalign weights`: reading, exporting and correcting."""

import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from latalign.datasets.catalogue import load_task
from latalign.models.file import load_model, save_model
from latalign.models.registry import create
from latalign.pairs.dataset import Target


@pytest.fixture(scope="module")
def weights():
    return load_model().weights()


def shown(result):
    assert result.code == 0, result.err
    return [re.split(r"\s{2,}", line) for line in result.out.splitlines()[2:]]


def save_classifier(method):
    demo = load_task("demo").train
    target = Target("classification", True, classes=("different", "related", "same"))
    model = create(method, "classification")
    model.fit(
        replace(demo, labels=(demo.labels >= 2).astype(int) + (demo.labels >= 4), target=target)
    )
    save_model(model, "classes.latalign")
    return model


def test_the_strongest_come_first(cli, weights):
    strongest = sorted(weights, key=lambda weight: -abs(weight.values[0]))[:5]
    rows = shown(cli("weights", "--raw", "--top", 5))
    assert [row[0] for row in rows] == [weight.name for weight in strongest]
    assert [float(row[2]) for row in rows] == pytest.approx(
        [w.values[0] for w in strongest], abs=1e-3
    )


def test_a_word_shows_only_its_own_weights(cli, weights):
    names = {weight.name for weight in weights if "man" in weight.words}
    assert names
    assert {row[0] for row in shown(cli("weights", "--word", "Man", "--top", 9999))} == names
    unknown = cli("weights", "--word", "blorft")
    assert (unknown.code, unknown.out) == (0, "")
    assert "blorft" in unknown.err


def test_the_export_holds_every_weight_exactly(cli, weights):
    assert cli("weights", "-o", "weights.csv").code == 0
    with Path("weights.csv").open(encoding="utf-8", newline="") as file:
        exported = [(row["feature"], float(row["weight"])) for row in csv.DictReader(file)]
    assert sorted(exported) == sorted((weight.name, weight.values[0]) for weight in weights)


def test_a_weight_that_is_set_and_saved_changes_its_contribution(cli):
    def identical(*model):
        fields = json.loads(cli("align", "tea", "tea", "--format", "json", *model).out)
        return fields["links"][0]["features"].get("identical", 0.0)

    for value in (1, 3):
        assert (
            cli("weights", "--set", f"identical={value}", "--save", f"{value}.latalign").code == 0
        )
    once, thrice = (identical("--model", f"{value}.latalign") for value in (1, 3))
    assert thrice == pytest.approx(3 * once)
    assert once > 0
    assert identical() != pytest.approx(thrice)
    assert "not kept" in cli("weights", "--set", "identical=1").err


def test_a_glossary_is_saved_with_the_model(cli):
    def prediction(*options):
        texts = ("the blorft is late", "the invoice is late")
        return json.loads(cli("align", *texts, "--format", "json", *options).out)["prediction"]

    Path("terms.csv").write_text("blorft,invoice\n")
    assert cli("weights", "--glossary", "terms.csv", "--save", "mine.latalign").code == 0
    assert prediction("--model", "mine.latalign") == prediction("--glossary", "terms.csv")
    assert prediction("--model", "mine.latalign") > prediction() + 0.5


def test_a_classifier_has_a_weight_for_each_class(cli):
    name = "identical (by rarity)"
    (before,) = (w.values for w in save_classifier("linear").weights() if w.name == name)
    model = ("--model", "classes.latalign")
    assert cli("weights", "--raw", *model).out.split()[:5] == [
        "feature",
        "group",
        "different",
        "related",
        "same",
    ]
    cli("weights", *model, "--set", f"{name}=2", "--class", "Related", "--save", "new.latalign")
    (after,) = (w.values for w in load_model("new.latalign").weights() if w.name == name)
    assert after == (before[0], 2, before[2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--set", "identical"), "NAME=NUMBER"),
        (("--set", "identical=nan"), "NAME=NUMBER"),
        (("--set", "no such feature=1"), "no such feature"),
        (("--set", "identical=1", "--class", "yes"), "no class 'yes'"),
        (("--class", "yes"), "--set"),
        (("--raw", "--by", "group"), "are for effects"),
        (("--plot", "effects.doc"), ".svg"),
        (("--text-a", "x"), "--input"),
        (("-o", "weights.doc"), ".csv"),
    ],
)
def test_mistakes_get_a_message_and_save_nothing(cli, arguments, message):
    result = cli("weights", *arguments, "--save", "new.latalign")
    assert result.code == 2
    assert message in result.err
    assert not list(Path().iterdir())


def test_a_model_without_links_says_so(cli):
    save_classifier("tfidf")
    for command in (("weights",), ("align", "tea", "tea")):
        result = cli(*command, "--model", "classes.latalign")
        assert result.code == 2
        assert "has no alignment" in result.err
