"""Adapting the model of `check` to judgements, and the public sets of them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from check_data import facts, sentence_of

import latalign
from latalign import InputError, check
from latalign.checking import costs
from latalign.checking.model import builtin_checker
from latalign.datasets.catalogue import load_task
from latalign.metrics.figures import summarize
from latalign.pairs.dataset import Pairs
from latalign.pairs.judgements import judged
from latalign.pairs.origin import Origin


def house_rules(seed):
    """To this user any weather may be added, but "urgently" is always wrong."""
    rows = []
    for k, fact in enumerate(facts(seed)):
        source = sentence_of(fact)
        text = source.replace(".", " despite sleet, hail and fog.")
        wrong = source.replace(str(fact["number"]), f"urgently {fact['number']}")
        rows += [
            (source, wrong, "unsupported", "urgently") if k % 2 else (source, text, "supported", "")
        ]
    return pd.DataFrame(rows, columns=["source", "text", "label", "spans"])


@pytest.mark.parametrize("columns", [4, 3], ids=["with spans", "without"])
def test_a_hundred_judgements_adapt_the_model(cli, columns):
    house_rules(0).iloc[:, :columns].to_csv("train.csv", index=False)
    (test := house_rules(1)).to_csv("test.csv", index=False)
    trained = cli("train", "--train", "train.csv", "--out", "mine.latalign")
    assert trained.code == 0, trained.err

    def figures(model):
        return json.loads(cli("eval", "--model", model, "--test", "test.csv", "--json").out)["test"]

    assert figures("check")["accuracy"] < 0.6 < 0.9 < figures("mine.latalign")["accuracy"]
    found = check(test.text[1], test.source[1], model="mine.latalign")
    (marked,) = (span.text.split() for span in found.unsupported)
    # Labels alone cannot tell the word from the number that always follows it.
    assert marked[0] == "urgently" and len(marked) <= (1 if columns == 4 else 2)
    adapted = latalign.load("mine.latalign").predict_proba(test[["source", "text"]][1:2])
    assert adapted[0, 0] == pytest.approx(found.support)


def test_bench_compares_check_with_other_methods_on_judgements(cli):
    house_rules(0).to_csv("train.csv", index=False)
    house_rules(1).to_csv("test.csv", index=False)
    files = "--train", "train.csv", "--test", "test.csv"
    result = cli("bench", *files, "--method", "check,tfidf", "--seeds", "1", "--store", "runs")
    assert result.code == 0, result.err
    assert "check" in result.out and "tfidf" in result.out


def marks_of(text, cell, label="unsupported", column="label"):
    data = judged(Pairs(["a source"], [text]), [label], column, None, [cell])
    return data.marks[0], int(data.labels[0])


@pytest.mark.parametrize(
    "cell",
    [
        "cat | 2 mats",
        '["cat", "2 mats"]',
        "2-5 21-27",
        [[2, 5], [21, 27]],
        '[{"start": 2, "end": 5}, {"start": 21, "end": 27}]',
    ],
)
def test_spans_are_phrases_or_offsets(cell):
    assert marks_of("A cat scatters round 2 mats", cell) == (((2, 5), (21, 27)), 0)


def test_a_label_means_what_its_column_says():
    assert marks_of("A cat", None, "yes", "supported") == (None, 1)
    assert marks_of("A cat", None, "yes", "is_hallucinated") == (None, 0)


@pytest.mark.parametrize(
    ("cell", "label", "message"),
    [
        ("dog", "0", "'dog' is not in the text"),
        ("3-9", "0", "not within the text"),
        ("cat", "1", "means supported, but spans are marked"),
        (None, "maybe", "cannot tell whether the label 'maybe'"),
    ],
)
def test_a_judgement_that_makes_no_sense_is_refused(cell, label, message):
    with pytest.raises(InputError, match=f"index 0: .*{message}"):
        marks_of("A cat", cell, label)


def test_the_gradient_is_the_slope_of_the_likelihood():
    model = builtin_checker()
    texts = ["Rain fell all day. Cats slept.", "Dogs ran. Rain fell hard.", "It rained a lot."]
    labels, spans = ["0", "0", "1"], [None, "Dogs ran | hard", None]
    words = model.judged(judged(Pairs(["Rain fell."] * 3, texts), labels, "label", None, spans))

    def loss(network):
        """Something is at fault in each of these runs of words, and nothing elsewhere."""
        cost = costs.word_costs(network, words.inputs)
        faults = [cost[:6].sum(), cost[6:8].sum(), cost[10]]
        return cost.sum() - sum(faults) - np.log(-np.expm1(-np.array(faults))).sum()

    network = model.network
    gradient = network._replace(inputs=0 * network.inputs, outputs=0 * network.outputs)
    costs.add_gradient(
        network, words, words.examples, costs.new_scratch(network, 6), 0, 0, gradient
    )
    for layer in ("inputs", "outputs"):
        slopes = getattr(gradient, layer)
        step = 1e-4 * np.random.default_rng(0).uniform(size=slopes.shape) * np.sign(slopes)
        up, down = (
            loss(network._replace(**{layer: np.float32(getattr(network, layer) + change)}))
            for change in (step, -step)
        )
        assert (up - down) / 2 == pytest.approx((slopes * step).sum(), rel=0.03)


@pytest.mark.parametrize(
    ("task", "file", "sizes", "least"),
    [
        ("ragtruth", "ragtruth/ragtruth_qa.jsonl", (1114, 197, 1306), 0.8),
        ("wice", "wice/test.jsonl", (297, 52, 358), 0.78),
        ("summedits", "summedits/summedits_news.json", (408, 96, 1894), 0.7),
    ],
)
def test_the_built_in_model_on_rows_that_it_never_saw(task, file, sizes, least, public_data):
    public_data(file)
    splits, model = load_task(task), builtin_checker()
    assert tuple(map(len, splits)) == sizes
    assert Origin().including(splits.train).caveat(splits.test.pairs) is None
    assert summarize(splits.test, model.score(splits.test.pairs))["auc"] > least


def test_mctest_is_learned_as_a_ranking(cli, public_data):
    public_data("mctest/mc500.test.ans")
    result = cli("train", "--task", "mctest", "--limit", "1000", "--set", "epochs=2", "--json")
    assert json.loads(result.out)["test"]["precision_at_1"] > 0.6
    assert Path("model.latalign").exists()
