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
from demo_data import AWKWARD, PAIRS, SCORES, TEST, fitted
from made_up_alignments import build, line_of, table_of

from latalign import AlignmentClassifier, load
from latalign.explanation.difference import Difference
from latalign.explanation.gathering import gather
from latalign.explanation.numbers import rounded_to_sum
from latalign.explanation.points import exchange
from latalign.learning import losses
from latalign.learning.heads import Head
from latalign.models.aligner import model as aligner
from latalign.pairs.dataset import Target
from latalign.pairs.python_input import as_pairs

FIRST_BUILT_IN = Path(__file__).with_name("saved_models") / "first-built-in" / "similarity.latalign"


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
    head = Head(Target("classification", classes=tuple("wxyz")), losses.SOFTMAX, 1.7)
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
    chips = re.findall(r'class="word">(.*?)<', alignment.to_svg().replace("&#39;", "'"))
    assert sorted(chips) == sorted(f"{a} {b}".split())
    said = " ".join([*map(str, alignment.differences), reasons_of(load(), a, b)])
    assert not re.search(r"\b(wo|ca|n['’]t)\b", said)


@pytest.mark.parametrize("saved", [None, FIRST_BUILT_IN], ids=["today's", "the first"])
@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ("We won't sail", "We can't sail", "won't → can't"),
        ("The pier is open", "The pier isn't open", "is → isn't"),
        ("You cannot moor here", "You can moor here", "cannot → can"),
        ("我爱你", "我不爱你", "added “不”"),
    ],
)
def test_a_difference_has_whole_words_and_no_more(saved, a, b, words):
    (difference,) = load(saved).align(a, b).differences
    assert str(difference) == f"{difference.kind}: {words}"


def test_a_negation_with_a_hyphen_shows_the_word_that_it_denies():
    (difference,) = load().align("The paint is toxic", "The paint is non-toxic").differences
    assert str(difference) == "negation: toxic → non-toxic"


def test_a_link_of_several_words_is_one_difference():
    links = [([0], [0], {}), ([1, 2, 3], [1, 2], {})]
    (found,) = gather(table_of(build("he kicked the bucket", "he passed away", links)))
    assert str(found) == "replaced: kicked the bucket → passed away"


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
    assert line_of(alignment) == (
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


@pytest.fixture(scope="module")
def reader():
    return fitted("linear", "similarity")


def reasons_of(model, a, b):
    return model.model_.review(as_pairs([(a, b)])).reasons[0]


@pytest.mark.parametrize(
    ("a", "b", "start"),
    [
        ("Pour 3 litres of oil slowly", "Pour 3 ml of oil slowly", "quantity: 3 litres → 3 ml ("),
        ("The gate is locked tonight", "The gate isn't locked tonight", "negation: is → isn't ("),
        ("Never feed the geese", "Feed the geese", "negation: dropped “Never” ("),
        ("Export slides to video", "Export video to slides", "swapped: "),
    ],
)
def test_reasons_lead_with_a_conflict(reader, a, b, start):
    assert reasons_of(reader, a, b).startswith(start)


def test_a_word_that_the_other_text_has_is_not_missing(reader):
    line = reasons_of(reader, "queue beside another queue, with Kyoto", "queue")
    assert "Kyoto" in line.partition("missing")[2]
    assert "queue" not in line.partition("missing")[2].partition(";")[0]


@pytest.mark.parametrize("flags", [["--reasons"], ["--reasons", "--differences"]])
def test_score_scores_each_pair_once_whatever_it_says_about_it(cli, monkeypatch, flags):
    Path("in.csv").write_text("text_a,text_b\ngreen tea,black tea\nit rains,it pours\n")
    plain = [row["prediction"] for row in csv.DictReader(io.StringIO(cli("score", "in.csv").out))]
    scored, raw_scores = [], aligner.raw_scores

    def counting(scorer, corpus, *rest):
        scored.append(len(corpus.sides))
        return raw_scores(scorer, corpus, *rest)

    monkeypatch.setattr(aligner, "raw_scores", counting)
    monkeypatch.delattr(aligner, "PairRows")
    rows = csv.DictReader(io.StringIO(cli("score", "in.csv", *flags).out))
    assert [row["prediction"] for row in rows] == plain
    assert sum(scored) == 2


@pytest.mark.parametrize("method", ["linear", "paper"])
def test_many_pairs_have_the_differences_of_their_alignments(method):
    model, pairs = fitted(method, "similarity"), TEST + AWKWARD
    expected = [model.align(a, b).differences for a, b in pairs]
    assert any(expected)
    assert model.model_.review(as_pairs(pairs)).differences == expected


def test_of_two_classes_the_points_always_count_towards_the_positive_one():
    model = AlignmentClassifier(epochs=2).fit(PAIRS, np.where(SCORES > 3, "duplicate", "different"))
    alignment = model.align("A dog sleeps", "A dog ate seventeen invoices from Peru")
    assert (alignment.prediction, alignment.explained_class) == ("different", "duplicate")
    points = sum(part.points for part in (*alignment.links, *alignment.terms))
    chance = alignment.probabilities["duplicate"]
    assert alignment.baseline + points == pytest.approx(chance)
    assert re.search(rf"Probability of duplicate +{100 * chance:.1f}", str(alignment))
    assert model.effects().set_index("feature").loc["identical", "direction"] == "raises"


def test_records_add_up_by_field_in_every_view():
    def record(text, k):
        return {"title": text, "maker": f"firm{k % 7}", "price": str(10 + k % 5)}

    records = [
        (record(a, k), record(b, k + int(score < 3)))
        for k, ((a, b), score) in enumerate(zip(PAIRS, SCORES, strict=True))
    ]
    model = AlignmentClassifier(epochs=2).fit(records, SCORES >= 3)
    pairs = as_pairs(records[:20])
    alignments = list(model.model_.explain(pairs))
    for alignment, line in zip(alignments, model.model_.review(pairs).reasons, strict=True):
        sums = alignment.by_field()
        rest = sum(term.points for term in alignment.terms if term.field is None)
        total = alignment.baseline + sum(sums.values()) + rest
        assert total == pytest.approx(alignment.probabilities[True])
        named = re.findall(r"(\w+) \(([-+][\d.]+)%\)", line.partition(";")[0])
        assert line.startswith("by field: ") and named[0][0] == max(
            sums, key=lambda f: abs(sums[f])
        )
        assert [float(x) for _, x in named] == pytest.approx(
            [100 * sums[f] for f, _ in named], abs=0.5
        )
        assert "maker: firm" in str(alignment)
    effects = model.effects(records[:20], by="field").set_index("field")
    for field in ("title", "maker", "price"):
        mean = np.mean([alignment.by_field()[field] for alignment in alignments])
        assert effects.loc[field, "mean_True"] == pytest.approx(mean, abs=1e-6)


def test_a_long_run_of_unaligned_words_takes_few_rows_and_still_adds_up():
    words = [f"w{k}" for k in range(40)]
    links = [([k], [], {"unaligned": -1.0 if k == 17 else -0.1}) for k in range(40)]
    table = str(build(" ".join(words), "", links)).partition("Unaligned words\n")[2]
    rows = re.findall(r"^  [\d.,]+ (.*?)  +- +(-[\d.]+)", table, re.M)
    assert " ".join(name for name, _ in rows).split() == words
    assert len(rows) < 15 and "w17" in dict(rows)
    assert sum(float(points) for _, points in rows) == pytest.approx(-4.9)
