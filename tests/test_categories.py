"""`train --category` and `match --by`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from test_matching import Overlap, random_texts

from latalign import load, match
from latalign.datasets.catalogue import load_task
from latalign.datasets.categories import hard_pairs
from latalign.embeddings.pooled import cosines, count_words, pooled_units
from latalign.features import category_lens
from latalign.matching.categories import SAME_CATEGORY
from latalign.pairs.categories import Example

# Each desk takes topics that have nothing in common, so only the labels can tell.
DESKS = {
    "north": ["parcel", "password", "piano"],
    "south": ["invoice", "bicycle", "holiday"],
    "west": ["printer", "garden", "salary"],
}
OPENINGS = ["Help with my", "A question on the", "What about our", "Trouble with a", "Who has the"]


def tickets(openings=OPENINGS):
    rows = [
        (f"{start} {topic}", desk) for desk in DESKS for topic in DESKS[desk] for start in openings
    ]
    return pd.DataFrame(rows, columns=["text", "desk"])


def examples():
    return [Example(*row) for row in tickets().to_numpy()]


def test_a_model_learns_the_categories_and_is_measured_on_texts_that_it_never_met(cli):
    tickets().to_csv("examples.csv", index=False)
    new = tickets(["Please see to this"])
    new.loc[0, "desk"] = "west"
    new.to_csv("new.csv", index=False)
    options = "--category", "desk", "--test", "new.csv", "--cv", 3, "--json"
    result = cli("train", "--train", "examples.csv", *options)
    assert result.code == 0, result.err
    figures = json.loads(result.out)
    found = match(new, tickets(), model="model.latalign", by="desk", top=1)
    assert figures["test"]["top_1"] == (found.query_desk == found.candidate_desk).mean() == 8 / 9
    assert figures["cv"]["texts"] == 45 and figures["cv"]["top_1"] > 0.9

    model = load("model.latalign")
    alignment = model.align("Where is my parcel", "Where is my piano")
    assert "both resemble one category" in [term.name for term in alignment.terms]
    same, other = model.predict_proba([("parcel", "piano"), ("parcel", "invoice")])[:, 1]
    assert same > 0.5 > other


def test_categories_drawn_at_random_are_not_learned_even_from_copies(cli):
    frame = tickets().assign(desk=np.random.default_rng(0).permutation(45) % 5)
    pd.concat([frame, frame.assign(text=frame.text.str.upper())]).to_csv("a.csv", index=False)
    result = cli("train", "--train", "a.csv", "--category", "desk", "--json")
    assert json.loads(result.out)["cv"]["top_1"] < 0.45


def test_a_training_texts_profile_is_that_of_a_regression_without_it():
    texts = examples()
    lens, units = category_lens.CategoryLens.learned(texts), pooled_units(*count_words(texts))
    kernel = np.maximum(cosines(units, units), 0) ** 2
    wanted = pd.get_dummies(tickets().desk).to_numpy(float)
    for k in (0, 17, 44):
        rest = np.arange(45) != k
        oracle = KernelRidge(alpha=category_lens._RIDGE, kernel="precomputed")
        expected = oracle.fit(kernel[rest][:, rest], wanted[rest]).predict(kernel[[k]][:, rest])
        assert lens._unlabelled[texts[k]] == pytest.approx(expected[0], abs=1e-3)


def test_each_example_meets_its_own_category_and_another_but_never_itself():
    rare = [Example("Help with my parcel now", "east"), Example("Zebras graze", "east")]
    data = hard_pairs([*examples(), *rare, Example("All alone", "none")], SAME_CATEGORY)
    frame = pd.DataFrame({"a": map(str, data.pairs.a), "b": map(str, data.pairs.b)})
    assert data.labels.tolist() == [
        a.category == b.category for a, b in zip(data.pairs.a, data.pairs.b, strict=True)
    ]
    assert (frame.a != frame.b).all()
    assert frame.assign(label=data.labels).groupby("a").label.nunique().tolist() == [2] * 47


def test_by_lists_each_category_once_with_its_best_example():
    model, queries = Overlap(), random_texts(0, 20)
    known = pd.DataFrame({"text": random_texts(1, 90), "kind": np.arange(90) % 7})
    found = match(queries, known, model=model, by="kind", top=4)
    for row, own in found.groupby("query_row"):
        best = (
            known.text.map(lambda text, q=queries[row]: model.of(q, text)).groupby(known.kind).max()
        )
        assert own.score.tolist() == best.nlargest(4).tolist() == best[own.candidate_kind].tolist()
        assert own.candidate_kind.is_unique


def test_known_categories_serve_as_known_partners():
    new = tickets(["Please see to this"])
    gold = pd.DataFrame({"row": new.index, "desk": ["west", *new.desk[1:]]})
    assert match(new, tickets(), by="desk", gold=gold).attrs["gold"]["top_1"] == 8 / 9


def test_rows_without_a_category_are_counted_and_left_out(cli):
    frame = tickets()
    frame.loc[[3, 9], "desk"] = None
    frame.to_csv("a.csv", index=False)
    result = cli("train", "--train", "a.csv", "--category", "desk", "--cv", 0)
    assert "2 rows without a text or without a category" in result.err
    assert "43 texts of 'text' in 3 categories" in result.err


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,desk\nred cup,a\nblue cup,b\n", (), "two different texts in some"),
        ("text,desk\nred cup,a\nblue cup,a\n", (), "two categories or more"),
        ("text,team\nred cup,a\n", (), "no column 'desk'"),
        ("text,desk\nred cup,a\n", ("--text-a", "desk"), "both text and category"),
        ("text,desk\nred cup,a\n", ("--label", "desk"), "--label is for pairs"),
        ("text,desk\nred cup,a\n", ("--best-f1",), "--best-f1 is for pairs"),
        (f"text,desk\nred cup,a\n{'cup ' * 2001},b\n", (), "a.csv, line 3"),
    ],
    ids=range(7),
)
def test_mistakes_get_a_message_and_save_nothing(cli, content, options, message):
    Path("a.csv").write_text(content)
    result = cli("train", "--train", "a.csv", "--category", "desk", *options)
    assert (result.code, Path("model.latalign").exists()) == (2, False)
    assert message in result.err


def test_banking77_ranks_ten_examples_of_each_intent_for_every_test_question(public_data):
    first = pd.read_csv(public_data("banking77/train.csv")).groupby("category").head(10)
    questions = pd.read_csv(public_data("banking77/test.csv"))
    train, _, test = load_task("banking77")
    assert {*train.pairs.a, *train.pairs.b, *test.pairs.b} == set(first.text)
    assert list(test.pairs.a[::64]) == questions.text.tolist()
    intents = first.set_index("text").category[list(test.pairs.b)].to_numpy()
    assert (test.labels == (intents == questions.category.repeat(64).to_numpy())).all()
    assert test.labels.reshape(-1, 64).any(axis=1).all()
