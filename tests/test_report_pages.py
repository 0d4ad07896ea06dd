"""The pages of `eval --report` and `match --report`, as a browser shows them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from headless import chromium

from latalign.api.match import match
from latalign.datasets.catalogue import load_task
from latalign.models.file import fingerprint, load_model
from latalign.models.measuring import outputs_of
from latalign.models.registry import create
from latalign.pairs.dataset import Dataset, GoldLinks, Pairs, Target
from latalign.reports import plots, report
from latalign.reports.evaluation_page import write_evaluation_page

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> a &amp; b <!-- 'c'"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture(scope="module")
def demo():
    return load_task("demo").train


@pytest.fixture
def show(browser, tmp_path):
    def write_and_open(model, data, outputs=None):
        outputs = outputs_of(model, data) if outputs is None else outputs
        write_evaluation_page(tmp_path / "report.html", model, data, outputs)
        browser.open(tmp_path / "report.html")
        return outputs

    yield write_and_open
    assert browser.complaints() == []


def trained(method, data):
    model = create(method, data.target.kind)
    model.fit(data)
    return model


def heading(browser, title):
    return f"#pairs th:nth-child({browser.texts('#pairs th').index(title) + 2})"


def column(browser, title):
    return browser.texts(heading(browser, title).replace("th:", ".pair td:"))


def tiles(browser):
    return dict(zip(browser.texts("dt"), browser.texts("dd"), strict=True))


def test_the_page_gives_the_figures_and_the_worst_pairs_first(browser, show, model, demo):
    scores = show(model, demo)
    assert tiles(browser)["Pearson r"] == f"{np.corrcoef(scores, demo.labels)[0, 1]:.3f}"
    assert browser.texts("header code") == [fingerprint(model)]
    assert {"Predicted against gold", "Error by gold range", "Features", "Totals by group"} < set(
        browser.texts("h2")
    )
    worst = np.argsort(-np.abs(scores - demo.labels), kind="stable")
    assert column(browser, "text A") == [demo.pairs.a[row] for row in worst[:25]]
    assert browser.texts(".picture .verdict")[0] == f"{scores[worst[0]]:.2f}"
    browser.click("#next")
    assert column(browser, "text B") == [demo.pairs.b[row] for row in worst[25:50]]


def test_a_row_opens_its_own_alignment_after_sorting(browser, show, model, demo):
    scores = show(model, demo)
    errors = scores - demo.labels
    browser.click(heading(browser, "error"))
    assert column(browser, "error") == [f"{error:.2f}" for error in np.sort(errors)[:25]]
    browser.click(heading(browser, "error"))
    assert column(browser, "error")[0] == f"{errors.max():.2f}"

    best = int(np.argmin(np.abs(errors)))
    browser.type("input", f"{demo.pairs.a[best]} {demo.pairs.b[best]}".upper())
    assert column(browser, "text A") == [demo.pairs.a[best]]
    browser.click(".pair .text")
    browser.find(".picture svg")
    alignment = model.align(demo.pairs.a[best], demo.pairs.b[best])
    # The picture shows "didn't" whole, and a term of several words in one box.
    texts = "".join(token.text for token in alignment.tokens_a + alignment.tokens_b)
    assert sorted("".join(browser.texts(".picture .word")).replace(" ", "")) == sorted(texts)
    browser.click(".pair .text")
    assert browser.texts(".picture") == []


def test_five_thousand_pairs_are_all_searched_but_few_are_laid_out(browser, show, demo):
    pairs = Pairs([f"order n{k}x" for k in range(5000)], ["an order"] * 5000)
    show(trained("tfidf", demo), Dataset(pairs, np.linspace(0, 5, 5000), demo.target))
    assert browser.texts("output") == ["1–25 of 5,000"]
    assert browser.run("return document.querySelectorAll('#pairs *').length") < 1000
    browser.type("input", "n2500x")
    assert column(browser, "text A") == ["order n2500x"]
    assert "reasons" not in browser.texts("#pairs th")
    assert browser.texts(".pair button") == []


def test_a_cell_of_the_confusion_matrix_lists_its_pairs(browser, show, demo):
    names = ("different", HOSTILE, "same")
    labels = np.digitize(demo.labels, [2, 4])
    data = replace(demo, labels=labels, target=Target("classification", True, classes=names))
    model = trained("linear", data)
    labels[:20] = (labels[:20] + 1) % 3
    predicted = show(model, data).argmax(axis=1)
    counts = [((labels == i) & (predicted == j)).sum() for i in range(3) for j in range(3)]
    assert browser.texts(".matrix button") == list(map(str, counts))
    wrong = max(
        ((i, j) for i in range(3) for j in range(3) if i != j),
        key=lambda c: counts[3 * c[0] + c[1]],
    )
    browser.click(f".matrix tr:nth-child({wrong[0] + 1}) td:nth-child({wrong[1] + 2}) button")
    assert browser.texts("output")[0].endswith(f"of {counts[3 * wrong[0] + wrong[1]]}")
    assert set(column(browser, "gold")) == {names[wrong[0]]}
    assert set(column(browser, "predicted")) == {names[wrong[1]]}
    browser.click("#filter")
    assert browser.texts("output")[0].endswith(f"of {len(data)}")


def test_a_ranking_lists_misordered_candidates_first(browser, show):
    pairs = Pairs(["q"] * 3 + ["r"] * 2, ["high", "middle", "low", "good", "bad"])
    labels, queries = np.array([0.0, 1, 0, 1, 0]), np.array([0, 0, 0, 1, 1])
    data = Dataset(pairs, labels, Target("ranking"), queries)
    show(trained("bm25", data), data, np.array([3.0, 2, 1, 5, 4]))
    assert tiles(browser)["MRR"] == "0.750"
    assert column(browser, "text B")[:2] == ["high", "middle"]
    assert column(browser, "misordered") == ["1.00", "0.50", "0.00", "0.00", "0.00"]
    assert column(browser, "rank")[:2] == ["1", "2"]


def test_gold_links_are_compared_with_the_links_found(browser, show, model):
    pairs = Pairs(["red tea", "blue sky"], ["red tea", "sky blue"], pretokenized=True)
    gold = np.fromiter([GoldLinks(frozenset({(0, 0), (1, 1)}))] * 2, object)
    show(model, Dataset(pairs, gold, Target("alignment")))
    assert tiles(browser)["F1"] == "0.500"
    assert column(browser, "missed") == ["0-0 1-1", ""]
    assert column(browser, "extra") == ["0-1 1-0", ""]


def test_users_text_stays_text(browser, show, model, demo):
    pairs = Pairs([HOSTILE] * 4, ["<b>", "", "&", '"'], True, source=f"{HOSTILE}, line")
    show(model, Dataset(pairs, np.zeros(4), demo.target, genres=np.array([HOSTILE, "x"] * 2)))
    browser.click(".pair:last-child .text")
    browser.find(".picture:last-child svg")
    assert column(browser, "text A") == [HOSTILE] * 4
    assert sorted(column(browser, "text B")) == ["", '"', "&", "<b>"]
    assert "</script><img" in browser.texts(".picture:last-child .word")
    assert browser.run("return [document.title, document.images.length]") == ["Evaluation", 0]
    assert tiles(browser)["Pearson r"] == "undefined"


def test_the_match_page_justifies_each_match(browser, model, tmp_path):
    texts = ["How do I reset my password?", HOSTILE, "How can I reset my password?", HOSTILE]
    tickets = pd.DataFrame({"ticket_id": ["T1", "T2", "<T3>", "T4"], "text": texts})
    for groups in (False, True):
        frame = match(
            tickets, threshold=3.5, groups=groups, report=tmp_path / "matches.html"
        ).dropna()
        browser.open(tmp_path / "matches.html")
        assert tiles(browser)["threshold"] == "3.5"
        assert browser.texts("header code") == [fingerprint(model)]
        assert column(browser, "text B") == [texts[2], HOSTILE]
        assert column(browser, "id B") == ["<T3>", "T4"]
        assert column(browser, "score") == [f"{score:.3f}" for score in frame.score]
        assert column(browser, "reasons") == frame.reasons.tolist()
        assert len(browser.texts(".picture svg")) == 2
    match(["tea", "invoices"], threshold=4.9, report=tmp_path / "matches.html")
    browser.open(tmp_path / "matches.html")
    assert browser.texts("output") == ["no pairs"]
    assert browser.complaints() == []


def test_a_page_fetches_nothing_and_says_what_it_leaves_out(model, demo, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "_CHARACTERS_TO_DRAW", 1000)
    write_evaluation_page(tmp_path / "report.html", model, demo, outputs_of(model, demo))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'\b(src|href)=(?!"#)|url\((?!#)|@import', page)
    assert page.count('<tr class="pair"') == len(demo)
    drawn = page.count('<button aria-label="Alignment"')
    assert 0 < drawn < len(demo)
    assert f"one of the first {drawn} rows" in page


@pytest.mark.parametrize("threshold", [None, 0.5])
def test_scores_that_are_all_but_equal_get_a_bar_that_can_be_seen(browser, tmp_path, threshold):
    chart = plots.histogram("score", {"matches": np.array([1, 1 - 1e-9]), "none": []}, threshold)
    (tmp_path / "chart.html").write_text(chart, encoding="utf-8")
    browser.open(tmp_path / "chart.html")
    boxes = browser.run(
        "return [...document.querySelectorAll('[style*=--up]')].map(e => e.getBoundingClientRect())"
    )
    assert [box["width"] > 5 for box in boxes if box["height"] > 100] == [True]
