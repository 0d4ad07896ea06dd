"""Reasons in the user's units and in whole words, and the display of differences."""

import csv
import io
import json
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from demo_data import AWKWARD, TEST
from made_up_alignments import build

from latalign import load
from latalign.data.dataset import Target
from latalign.data.python_input import as_pairs
from latalign.explanation.difference import Difference
from latalign.explanation.numbers import rounded_to_sum
from latalign.explanation.summary import summary
from latalign.learning import objectives
from latalign.learning.heads import Head
from latalign.learning.points import exchange


def test_the_printed_numbers_add_up_to_the_printed_prediction():
    model = load()
    for a, b in TEST + AWKWARD:
        alignment = model.align(a, b)
        table = str(alignment).partition("Baseline")[2]
        *parts, total = map(float, re.findall(r"  ([-+]?\d+\.\d+)(?: +[-+]+)?$", table, re.M))
        assert sum(parts) == pytest.approx(total, abs=1e-9)
        assert total == pytest.approx(alignment.prediction, abs=0.005)


def test_rounding_keeps_the_sum_and_moves_nothing_by_more_than_a_unit():
    rng = random.Random(0)
    for _ in range(200):
        values = [rng.gauss(0, 1) for _ in range(rng.randrange(1, 30))]
        found = rounded_to_sum(values, sum(values), 1)
        assert sum(found) == pytest.approx(round(sum(values), 1))
        assert found == pytest.approx(values, abs=0.1)


def test_points_keep_the_signs_and_proportions_of_the_contributions():
    found = load().align(*TEST[0])
    rates = [part.points / part.contribution for part in (*found.links, *found.terms)]
    assert min(rates) > 0
    assert rates == pytest.approx([rates[0]] * len(rates))


@pytest.mark.parametrize("size", [0, 1e-9, 1e-3, 1, 1000])
def test_probability_points_are_exact_for_a_step_of_any_size(size):
    head = Head(Target("classification", classes=tuple("wxyz")), objectives.SOFTMAX, 1.7)
    rng = np.random.default_rng(0)
    bias, steps = rng.normal(size=4), size * rng.normal(size=(50, 4))
    baselines, rates = exchange(head, bias + steps, bias)
    moved = np.einsum("pco,po->pc", rates, steps)
    np.testing.assert_allclose(baselines + moved, head.decode(bias + steps), atol=1e-12)
    # What adds the same to every class is worth nothing, and what one gains the others lose.
    np.testing.assert_allclose([rates.sum(axis=1), rates.sum(axis=2)], 0, atol=1e-12)


@pytest.mark.parametrize(
    ("a", "b", "word_a", "word_b"),
    [
        ("I won't go", "I can't go", "won't", "can't"),
        ("The shop is open", "The shop isn’t open", "is", "isn’t"),
        ("We cannot pay", "We can't pay", "cannot", "can't"),
        ("Anna's cat sleeps", "Anna's cat sleeps", "Anna's", "Anna's"),
    ],
)
def test_every_view_shows_whole_words(a, b, word_a, word_b):
    alignment = load().align(a, b)
    for text in (str(alignment), alignment.to_text(full=True)):
        assert re.search(rf"\d {word_a} +[\d,]+ {word_b} ", text)
    chips = re.findall(r'class="word">(.*?)<', alignment.to_svg().replace("&#x27;", "'"))
    assert sorted(chips) == sorted(f"{a} {b}".split())
    assert not re.search(r"\b(wo|ca|n['’]t)\b", summary(alignment))


def test_reasons_name_no_article_or_full_stop():
    texts = [*TEST, *AWKWARD, ("The end.", "The start."), ("A cat.", "The."), ("the", "the")]
    for line in load().model_.review(as_pairs(texts)).reasons:
        names = re.findall(r"(?:: |\), )(.*?) \([-+]", line)
        assert bool(names) == bool(line)
        assert not [name for name in names if name.casefold() in ("a", "an", "the", ".", ",")]


def test_reasons_tell_a_student_what_was_missing():
    links = [
        ([0], [0], {"identical": 0.9}),
        ([1], [1], {"cosine": 0.55}),
        ([2], [], {"unaligned": -0.6}),
        ([3], [], {"unaligned": -0.3}),
        ([4], [], {"unaligned": -0.2}),
        ([5], [3], {"identical": 2.0}),
        ([], [2], {"unaligned": -0.1}),
    ]
    alignment = build(
        "Plants absorb the carbon dioxide .", "plants take soil .", links, scale=(0, 5)
    )
    assert summary(alignment) == (
        "shared: Plants (+0.90); similar: absorb ~ take (+0.55); "
        "missing: carbon dioxide (-0.50); extra: soil (-0.10)"
    )


def test_whole_pair_terms_are_grouped_unless_all_are_asked_for(cli):
    texts = ("The shop is open", "The store isn't open")
    terms = json.loads(cli("align", *texts, "--format", "json").out)["terms"]
    plain, full = cli("align", *texts).out, cli("align", *texts, "--full").out
    groups = plain.partition("Whole pair\n")[2].partition("---\nPrediction")[0].splitlines()[:-1]
    assert 2 <= len(groups) <= len({term["group"] for term in terms}) + 1 < len(terms)
    assert all(term["name"][:30] in full for term in terms)
    assert "raw score" in full and "raw score" not in plain
    assert cli("align", *texts, "--full", "--format", "json").code == 2


def test_differences_come_before_the_links_in_every_view():
    dose = Difference("quantity", (1,), (1,), ("<5mg",), ("5g",), ((5, 9),), ((5, 7),))
    links = [([0], [0], {"identical": 1.0}), ([1], [1], {"cosine": -1.0})]
    alignment = build("take <5mg", "take 5g", links, differences=(dose,))
    for text in (str(alignment), alignment.to_text(full=True)):
        assert text.index("quantity: <5mg → 5g") < text.index("Links")
    for markup in (alignment.to_svg(), alignment.to_html()):
        assert markup.index("&lt;5mg → 5g") < markup.index('<g class="link')
    many = replace(alignment, differences=(dose,) * 20)
    assert "and 8 more" in str(many) and "and 15 more" in many.to_svg()
    assert many.to_text(full=True).count("quantity") == many.to_html().count("<li>") == 20


def test_score_adds_the_differences_of_each_row(cli):
    rows = [("Take 5 mg daily", "Take 5 g daily"), ("word " * 2001, "x"), ("tea", "tea")]
    Path("in.csv").write_text("text_a,text_b\n" + "".join(f"{a},{b}\n" for a, b in rows))
    out = cli("score", "in.csv", "--differences", "--reasons", "--skip-long").out
    dose, skipped, same = csv.DictReader(io.StringIO(out))
    assert dose["differences"] == "; ".join(map(str, load().align(*rows[0]).differences))
    assert (skipped["differences"], same["differences"]) == ("", "")
    assert same["reasons"].startswith("shared: tea (+")
