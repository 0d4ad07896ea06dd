"""Matching records: fields, learning without labels, one to one, known partners and samples."""

import csv
import io
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import precision_recall_fscore_support
from test_matching import Overlap, random_texts

from latalign import load, match
from latalign.errors import InputError, LatalignWarning

BRANDS = ["Norvik", "Altamar", "Quillon", "Brestwood", "Hexley", "Sundara", "Pellam", "Orvane"]
WARES = ["kettle", "drill", "lamp", "router", "blender", "heater", "scanner", "fan", "toaster"]
TRAITS = ["steel", "compact", "cordless", "black", "white", "digital", "quiet", "travel", "pro"]


def catalogues(shared=70, own=20, seed=0):
    """Two shops' lists. Rows with one number in their ids are one product, written two ways."""
    rng, ours, theirs = random.Random(seed), [], []
    for number in range(shared + 2 * own):
        brand, ware, traits = rng.choice(BRANDS), rng.choice(WARES), rng.sample(TRAITS, 3)
        letters, digits = "".join(rng.sample("BCDFGKMPRTXZ", 2)), rng.randrange(1000, 9999)
        price = rng.randrange(15, 400)
        if number < shared + own:
            name = f"{brand} {traits[0]} {traits[1]} {ware} {letters}-{digits}"
            ours.append((f"A{number}", name, brand, f"{price}.99"))
        if not shared <= number < shared + own:
            name = f"{ware} {traits[0]} {traits[2]} {letters}{digits}".lower()
            theirs.append((f"B{number}", name, brand.upper(), f"{price + rng.randint(-3, 3)}.95"))
    rng.shuffle(theirs)
    return [pd.DataFrame(rows, columns=["id", "name", "brand", "price"]) for rows in (ours, theirs)]


def right(frame):
    return frame.query_id.str[1:] == frame.candidate_id.str[1:]


def table(result):
    assert result.code == 0, result.err
    return pd.DataFrame(csv.DictReader(io.StringIO(result.out)))


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    path = tmp_path_factory.mktemp("learned") / "shops.latalign"
    return match(*catalogues(), learn=True, save=path, one_to_one=True), path


def test_learning_without_labels_pairs_the_products_and_leaves_the_rest(learned):
    found, _ = learned
    assert right(found).sum() >= 66
    assert (~right(found)).sum() <= 1
    assert 40 <= found.attrs["counts"]["trusted pairs"] <= 72
    assert found.attrs["counts"]["texts without a match"] == 90 - len(found)


def test_the_saved_model_matches_alike_whatever_the_order_and_case_of_the_columns(learned):
    found, path = learned
    ours, theirs = catalogues()
    theirs = theirs[["id", "price", "brand", "name"]].rename(columns={"name": "Name"})
    again = match(ours, theirs, model=path, one_to_one=True)
    columns = ["query_id", "candidate_id", "score", "reasons", "differences"]
    pd.testing.assert_frame_equal(again[columns], found[columns])


def test_columns_of_other_names_are_paired_by_option_and_a_missing_one_is_named(learned):
    found, path = learned
    ours, theirs = catalogues()
    theirs.columns = ["id", "product", "maker", "cost"]
    named = match(
        ours, theirs, model=path, one_to_one=True, candidate_text=["product", "maker", "cost"]
    )
    assert named.score.tolist() == found.score.tolist()
    with pytest.warns(LatalignWarning, match="no column is used for the model's 'price'"):
        assert right(match(ours, theirs, model=path, top=1)).sum() >= 66
    with pytest.raises(InputError, match="name a column for each"):
        match(ours, theirs, model=path, candidate_text=["product", "maker"])


def test_learning_works_when_most_rows_have_no_partner():
    found = match(*catalogues(shared=40, own=200), learn=True, one_to_one=True)
    assert right(found).sum() >= 34
    assert (~right(found)).sum() <= 3


def test_learning_finds_the_duplicates_in_one_file():
    found = match(pd.concat(catalogues(), ignore_index=True), learn=True, groups=True)
    products = found[found.group_size > 1].groupby("group").id.agg(lambda ids: {*ids.str[1:]})
    assert (products.map(len) == 1).sum() >= 64
    assert (products.map(len) > 1).sum() <= 1


@pytest.mark.parametrize("sizes", [(6, 2), (0, 150)])
def test_with_too_little_to_learn_from_the_score_is_still_a_probability(sizes, tmp_path):
    ours, theirs = catalogues(*sizes)
    (path := tmp_path / "model").write_text("an older file")
    with pytest.warns(LatalignWarning, match="too little to learn from"):
        found = match(ours, theirs, learn=True, save=path, top=1, threshold=0.9)
    assert right(found).all() and len(found) >= sizes[0] - 1
    assert match(ours, theirs, model=path, top=1, threshold=0.9).score.equals(found.score)


def test_the_command_suggests_learning_for_records_only_and_says_what_it_learned(cli):
    for frame, name in zip(catalogues(), ("ours.csv", "theirs.csv"), strict=True):
        frame.to_csv(name, index=False)
    Path("faq.csv").write_text("id,question,team\n1,Where is my parcel?,post\n2,Can I pay?,bank\n")
    assert "--learn" in cli("match", "ours.csv", "theirs.csv", "--shortlist", 3).err
    assert "--learn" not in cli("match", "faq.csv", "faq.csv").err
    result = cli("match", "ours.csv", "theirs.csv", "--learn", "--save", "m.latalign", "--top", 1)
    assert right(table(result)).sum() >= 68
    assert "trusted pairs" in result.err and "not compared: 'id'" in result.err
    assert load("m.latalign").model_.fields == ("name", "brand", "price")


def test_a_model_trained_on_one_column_is_not_given_two(cli):
    ours, theirs = catalogues(30, 0)
    theirs = theirs.set_index(theirs.id.str[1:].astype(int)).sort_index()
    names = {"left_name": [*ours.name] * 2, "right_name": [*theirs.name, *theirs.name[::-1]]}
    pd.DataFrame(names | {"label": [1] * 30 + [0] * 30}).to_csv("pairs.csv", index=False)
    assert cli("train", "--train", "pairs.csv", "--cv", 0).code == 0
    plain = [frame[["name"]] for frame in (ours, theirs)]
    described = [frame.assign(description="a fine thing for any home") for frame in plain]
    found, expected = (match(*both, model="model.latalign") for both in (described, plain))
    assert found.score.tolist() == expected.score.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_one_to_one_reaches_the_total_of_a_dense_assignment(seed):
    model, queries, candidates = Overlap(), random_texts(seed, 40, 7), random_texts(seed + 9, 25, 7)
    found = match(queries, candidates, model=model, one_to_one=True, threshold=0.55)
    gains = np.array([[model.of(a, b) for b in candidates] for a in queries])
    gains[gains < 0.55] = 0
    assert found.score.sum() == pytest.approx(gains[linear_sum_assignment(-gains)].sum())
    assert found.query_row.is_unique and found.candidate_row.is_unique
    assert found.score.tolist() == gains[found.query_row, found.candidate_row].tolist()
    assert found.score.min() >= 0.55


def test_one_to_one_pairs_more_copies_than_a_shortlist_holds():
    found = match(["a b"] * 900, ["a b"] * 700 + ["c"], model=Overlap(), one_to_one=True)
    assert sorted(found.candidate_row) == list(range(700))


def test_the_figures_against_known_partners_are_scikit_learns():
    model = Overlap()
    queries, candidates = (list(dict.fromkeys(random_texts(k, 40, 8))) for k in (1, 2))
    scores = np.array([[model.of(a, b) for b in candidates] for a in queries])
    known = (scores > 0.5) & (np.random.default_rng(0).random(scores.shape) < 0.6)
    gold = pd.DataFrame(np.argwhere(known), columns=["query_row", "candidate_row"])
    found = match(queries, candidates, model=model, top=len(candidates), gold=gold)
    figures = found.attrs["gold"]
    assert (figures["known"], figures["lost"]) == (known.sum(), 0)
    first = found[found["rank"] == 1]
    hits = known[first.query_row, first.candidate_row].sum()
    assert figures["top_1"] == pytest.approx(hits / known.any(axis=1).sum())
    for point in figures["thresholds"]:
        chosen = (scores >= point["threshold"]).ravel()
        expected = precision_recall_fscore_support(known.ravel(), chosen, average="binary")
        assert [point[name] for name in ("precision", "recall", "f1")] == pytest.approx(
            expected[:3]
        )

    short = match(queries, candidates, model=model, top=2, shortlist=2, gold=gold)
    reached = known[short.query_row, short.candidate_row].sum()
    assert short.attrs["gold"]["lost"] == known.sum() - reached > 0


def test_groups_are_measured_by_their_pairs():
    texts = ["a b c", "a b c", "a b c d", "x y", "x z"]
    found = match(texts, model=Overlap(), groups=True, threshold=0.7, gold=[(1, 0), (3, 4)])
    figures = found.attrs["gold"]
    assert (figures["precision"], figures["recall"], figures["pairs"]) == (1 / 3, 1 / 2, 3)


@pytest.mark.parametrize(
    "gold",
    [
        "ours,theirs\nA1,B2\nA2,B1\n",
        "theirs_id;ours_id\r\nB2;A1\r\nB1;A2\r\n",
        "A1,B2\nA2,B1\n",
        "query_row,candidate_row\n1,2\n2,1\n",
        "left_id,right_id,label\nA1,B2,1\nA1,B1,0\nA2,B1,1\n",
        "query,answer\nred kettle,kettle in red\nblue lamp,lamp in blue\n",
    ],
)
def test_known_partners_are_named_by_id_row_or_text(cli, gold):
    Path("a.csv").write_text("id,name\nA1,red kettle\nA2,blue lamp\n")
    Path("b.csv").write_text("id,name\nB1,lamp in blue\nB2,kettle in red\n")
    Path("gold.csv").write_text(gold)
    result = cli("match", "a.csv", "b.csv", "--gold", "gold.csv", "-o", "out.csv")
    assert "top-1: 1.0000; known pairs: 2; lost by the retriever: 0" in result.out
    assert "warning" not in result.err


def test_known_partners_that_name_no_row_are_reported():
    ours, theirs = catalogues(3, 0)
    with pytest.warns(LatalignWarning, match="1 row of known partners with no such row"):
        match(ours, theirs, model=Overlap(), gold=[("A0", "B0"), ("A1", "B77")])
    with pytest.raises(InputError, match="names no row"):
        match(ours, theirs, model=Overlap(), gold=[("A0", "Z0")])


def test_a_sample_keeps_every_column_and_trains_a_model_of_fields(cli):
    ours, theirs = catalogues()
    ours.to_csv("ours.csv", index=False)
    theirs.rename(columns={"name": "title"}).assign(stock=3).to_csv("theirs.csv", index=False)
    sample = table(cli("match", "ours.csv", "theirs.csv", "--sample", 120))
    for side, frame in (("a", ours), ("b", theirs)):
        kept = sample[[f"{name}_{side}" for name in frame.columns]].to_numpy()
        assert kept.tolist() == frame.iloc[sample[f"row_{side}"].astype(int) - 1].values.tolist()
    assert set(sample.stock_b) == {"3"}
    sample["label"] = np.where(sample.id_a.str[1:] == sample.id_b.str[1:], "yes", "no")
    sample.to_csv("labelled.csv", index=False)
    assert cli("train", "--train", "labelled.csv", "--cv", 0).code == 0
    assert load("model.latalign").model_.fields == ("name", "brand", "price")
    found = cli("match", "ours.csv", "theirs.csv", "--model", "model.latalign", "--top", 1)
    assert right(table(found)).sum() >= 66


def test_a_classifiers_sample_has_its_most_doubtful_pairs_and_clear_ones_of_both_sorts():
    model = Overlap("classification", classes=("same", "other"), positive=0, threshold=0.3)
    queries, candidates = (list(dict.fromkeys(random_texts(k, 18, 12))) for k in (1, 2))
    sample = match(queries, candidates, model=model, sample=40)
    doubts = sorted(abs(model.of(a, b) - 0.3) for a in queries for b in candidates)
    gaps = np.vectorize(model.of)(sample.text_a, sample.text_b) - 0.3
    assert sorted(abs(gaps))[:20] == doubts[:20]
    assert (gaps > doubts[40]).sum() >= 5 and (gaps < -doubts[40]).sum() >= 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learn": True, "model": Overlap()}, "leave out --model"),
        ({"save": "model.latalign"}, "is for the model that --learn"),
        ({"one_to_one": True, "candidates": None}, "between two collections"),
        ({"one_to_one": True, "top": 2}, "one partner at most"),
        ({"one_to_one": True, "by": "text"}, "not both"),
        ({"sample": 3, "gold": [(0, 0)]}, "leave out --gold"),
        ({"gold": 7}, "gold must be"),
        ({"join_conflicts": True}, "is for --groups"),
        ({"by": "intent"}, "no column 'intent'"),
    ],
)
def test_requests_that_cannot_go_together_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        match(**{"queries": ["a", "b"], "candidates": ["a"]} | arguments)
