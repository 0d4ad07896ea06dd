import json

import numpy as np
import pytest

from latalign import load
from latalign.datasets.catalogue import load_task
from latalign.models.file import NAMED_MODELS, load_model
from latalign.models.measuring import evaluate

MODEL = load("entailment")


@pytest.mark.parametrize("name", NAMED_MODELS)
def test_every_built_in_model_is_under_five_megabytes(name):
    assert NAMED_MODELS[name].stat().st_size < 5_000_000


@pytest.mark.parametrize(
    ("premise", "hypothesis", "label"),
    [
        ("A poodle is running in the park", "A dog is running", "entailment"),
        ("A dog is running", "A poodle is running to its new owner in the park", "neutral"),
        ("The gate is open", "The gate is not open", "contradiction"),
        ("The water is hot", "The water is cold", "contradiction"),
        ("The cable is 2 km long", "The cable is 2000 m long", "entailment"),
        ("The cable is 2 km long", "The cable is 2 m long", "contradiction"),
    ],
)
def test_it_tells_the_three_classes_apart(premise, hypothesis, label):
    assert MODEL.predict([(premise, hypothesis)])[0] == label


def test_the_command_line_knows_it_by_name(cli):
    pair = "The gate is open", "The gate is not open"
    found = json.loads(cli("align", "--model", "entailment", *pair, "--format", "json").out)
    assert found["prediction"] == "contradiction"
    assert [each["kind"] for each in found["differences"]] == ["negation"]
    assert np.isclose(MODEL.predict_proba([pair]).sum(), 1)


@pytest.mark.filterwarnings("ignore::latalign.errors.LatalignWarning")
def test_it_is_accurate_and_calibrated_on_pairs_that_it_never_met(public_data):
    public_data("partial")
    figures = evaluate(load_model("entailment"), load_task("snli-partial").test)
    assert figures["accuracy"] > 0.79 and figures["ece"] < 0.04
