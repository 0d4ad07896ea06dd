"""Pairs and labels passed from Python."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from latalign.errors import InputError
from latalign.pairs.python_input import as_dataset, as_pairs

PAIRS = [("a cat sat", "a cat sat down"), ("rain fell", "pay the bill"), ("NA", "")]


def classes_of(labels, X=None, **options):
    X = [(f"text {i}", "other") for i in range(len(labels))] if X is None else X
    return as_dataset(X, labels, "classification", **options)


@pytest.mark.parametrize(
    "convert",
    [list, iter, np.array, pd.DataFrame, pd.Series, lambda rows: (iter(row) for row in rows)],
)
def test_every_container_gives_the_same_pairs(convert):
    pairs = as_pairs(convert(PAIRS))
    assert list(zip(pairs.a, pairs.b, strict=True)) == PAIRS
    assert {type(text) for text in pairs.a} == {str}


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (("ab", "cd"), "index 0 is a str, not a pair"),
        ("ab", "not str"),
        ([("a", "b"), ("a", None)], "index 1: the second text is missing"),
        (pd.DataFrame([("a", "b"), (np.nan, "c")]), "index 1: the first text is missing"),
        (pd.DataFrame([("a", pd.NA)], dtype="string"), "index 0: the second text is missing"),
        ([("a", "b", "c")], "3 items"),
        ([(b"a", "b")], "is a bytes"),
        (pd.DataFrame([("a", "b", 1)]), "exactly two columns"),
    ],
)
def test_bad_pairs_are_refused_with_their_place(X, message):
    with pytest.raises(InputError, match=message):
        as_pairs(X)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, np.nan, 2], "index 1: the label is missing"),
        ([1, 2, np.inf], "index 2: the label is inf"),
        ([1, "high", 2], "index 1: the label 'high' is not a number"),
        ([1, 2], "3 pairs but 2 labels"),
        (np.float64(3), "must be a list or array"),
        (np.ones((3, 2)), "index 0: the label is a list"),
    ],
)
def test_bad_scores_are_refused_with_their_place(y, message):
    with pytest.raises(InputError, match=message):
        as_dataset(PAIRS, y, "similarity")


@pytest.mark.parametrize(
    ("labels", "classes", "symmetric"),
    [
        (np.array([1, 0]), (0, 1), True),
        ([True, False], (False, True), True),
        (["Yes", "no", " yes", "Yes"], ("no", "Yes"), True),
        (["duplicate", "not_duplicate"], ("not_duplicate", "duplicate"), True),
        (["duplicate", "different"], ("different", "duplicate"), True),
        (["correct", "wrong"], ("wrong", "correct"), False),
        (["entailment", "not entailment"], ("not entailment", "entailment"), False),
        (["spam", "non-spam"], ("non-spam", "spam"), False),
        (["NEUTRAL", "ENTAILMENT", "contradiction"], ("contradiction", "NEUTRAL", "ENTAILMENT"), 0),
        (["correct", "wrong", "partial"], ("wrong", "partial", "correct"), False),
        ([10, 2, 1], (1, 2, 10), False),
    ],
)
def test_familiar_classes_get_their_order_and_symmetry(labels, classes, symmetric):
    target = classes_of(labels).target
    assert (target.classes, target.symmetric, target.ordered) == (classes, symmetric, True)
    assert list(map(type, target.classes)) == list(map(type, classes))
    assert target.positive == (1 if len(classes) == 2 else None)


def test_the_positive_of_two_unfamiliar_classes_has_the_more_alike_texts():
    for alike, unlike in (("apple", "pear"), ("pear", "apple")):
        assert classes_of([alike, unlike], PAIRS[:2]).target.classes == (unlike, alike)
    assert classes_of([1, 0], positive=0).target.classes == (1, 0)


def test_unfamiliar_classes_are_ordered_only_by_the_user():
    assert not classes_of(["x", "z", "y"]).target.ordered
    data = classes_of(["x", "z", "y"], classes=["Z", "y", "x"])
    assert (data.target.classes, data.target.ordered) == (("z", "y", "x"), True)
    assert data.labels.tolist() == [2, 0, 1]
    with pytest.raises(InputError, match="index 1: the label 'w' is not one of"):
        classes_of(["x", "w"], target=data.target)


@pytest.mark.parametrize(
    ("columns", "symmetric"),
    [
        (["question1", "question2"], True),
        (["premise", "hypothesis"], False),
        (["Reference answer", "studentAnswer"], False),
        (["question", "answer"], False),
        ([0, 1], True),
    ],
)
def test_column_names_can_make_a_pair_directed(columns, symmetric):
    frame = pd.DataFrame(PAIRS, columns=columns)
    assert as_dataset(frame, [1, 2, 3], "similarity").target.symmetric == symmetric
    assert as_dataset(frame, [1, 2, 3], "similarity", symmetric=True).target.symmetric


def test_numpys_values_in_a_record_are_written_as_a_person_would():
    record = {"price": np.float32(19.99), "sold": np.datetime64("2031-05-03", "ns")}
    assert list(as_pairs([(record, record)]).a[0].values) == ["19.99", "2031-05-03"]
    prices = np.float32([19.99, np.nan])
    columns = {"name_a": ["x", "y"], "price_a": prices, "name_b": ["x", "y"], "price_b": prices}
    for frame in pd.DataFrame(columns), pd.DataFrame(columns).convert_dtypes(), pa.table(columns):
        assert [text.values[1] for text in as_pairs(frame).a] == ["19.99", ""]


def test_queries_come_from_the_first_text_or_from_groups():
    X = [("q", "a"), ("r", "b"), ("q", "c")]
    data = as_dataset(X, ["yes", "no", "no"], "ranking")
    assert (data.queries.tolist(), data.labels.tolist()) == ([0, 1, 0], [1, 0, 0])
    assert as_dataset(X, [1, 0, 0], "ranking", groups=[7, 7, 9]).queries.tolist() == [0, 0, 1]
