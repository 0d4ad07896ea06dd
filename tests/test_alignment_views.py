"""The terminal, SVG and HTML views of an alignment."""

import random
import re
import unicodedata
from dataclasses import replace
from html.parser import HTMLParser
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from made_up_alignments import build, line_of, linking_equal_words

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = (
    "<script>alert(1)</script> a&b \"q\" 'p' \x1b[31mred\x07 \u202eevil \ud800 \uffff ]]> [/b]"
)
AWKWARD = [
    ("", ""),
    ("", "one side only"),
    (HOSTILE, HOSTILE + " more"),
    ("x" * 500, "https://example.org/" + "path/" * 60),
    ("一个男人正在舞台上弹吉他" * 9, "一个女人没有在弹琴" * 5),
    ("הילד אוכל תפוח", "הילד אוכל 😀 é"),
    ("line one\nline two\ttabbed", "line\r\ntwo"),
]


@pytest.fixture
def guitar():
    links = [
        ([0], [1], {"cosine": 0.5, "position gap": -0.75, "ppdb": 0.375}),
        ([1, 2], [0], {"pair: passed away ~ died": 0.25}),
        ([3], [], {"unaligned: negation": -1.0}),
        ([], [2], {"unaligned": -0.125}),
    ]
    terms = [("cosine of the means", 2.0)]
    texts = ("man passed away not", "died person today")
    return build(*texts, links, terms, bias=-0.5, prediction=3.25, scale=(1, 5))


@pytest.fixture
def classified(guitar):
    links = [(link.a, link.b, {"cosine": 0.125}) for link in guitar.links]
    terms = [("cosine of the means", 0.25)]
    rival = build(guitar.text_a, guitar.text_b, links, terms, -0.25, prediction="neutral")
    probabilities = {"neutral": 0.4, "contradiction": 0.5, "entailment": 0.1}
    chosen = replace(guitar, prediction="contradiction", explained_class="contradiction")
    return replace(chosen, scale=None, probabilities=probabilities, runner_up=rival)


def cells(line):
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in line
    )


def row(text, start):
    return next(
        re.split(r"\s{2,}", s.strip()) for s in text.split("\n") if s.strip().startswith(start)
    )


def drawn_groups(svg):
    root = ElementTree.fromstring(svg)
    return [group for group in root.iter(f"{SVG}g") if group.get("class")]


def chips(group):
    boxes = group.findall(f"{SVG}rect")
    return [tuple(float(box.get(name)) for name in ("x", "y", "width")) for box in boxes]


def test_the_full_text_shows_every_reason_and_the_sum(guitar):
    text = guitar.to_text(full=True)
    assert row(text, "0 man") == ["0 man", "1 person", "+0.125", "cosine"]
    assert row(text, "1,2 passed away")[:3] == ["1,2 passed away", "0 died", "+0.250"]
    assert row(text, "3 not") == ["3 not", "-", "-1.000", "---", "unaligned: negation"]
    assert row(text, "cosine of the means")[1] == "+2.000"
    names = ("bias", "links", "unaligned words", "whole pair", "raw score")
    assert [row(text, name)[1] for name in names] == [
        "-0.500",
        "+0.375",
        "-1.125",
        "+2.000",
        "+0.750",
    ]
    assert "Prediction: 3.25 on a scale of 1 to 5" in text
    assert text.isascii()


def test_a_class_is_explained_against_the_runner_up(classified):
    text = classified.to_text(full=True)
    assert "Why contradiction and not neutral" in text
    assert "contradiction (50.0%; neutral: 40.0%, entailment: 10.0%)" in text
    assert row(text, "3 not")[2:4] == ["-1.000", "-1.125"]
    assert row(text, "bias")[1:] == ["-0.500", "-0.250"]
    assert row(text, "raw score")[1:] == ["+0.750", "+0.250"]
    assert "speaks for contradiction" in classified.to_svg()
    assert "lead over neutral" in classified.to_html()


def test_a_summary_names_the_strongest_words_and_an_objection():
    links = [([k], [k], {"identical": value}) for k, value in enumerate([0.2, 0.5, 0.4, 0.3])]
    alignment = build(
        "a b c d not", "a b c d", [*links, ([4], [], {"negation": -0.1})], scale=(0, 5)
    )
    assert line_of(alignment) == "shared: b c d (+1.20); missing: not (-0.10)"


@pytest.mark.parametrize("texts", AWKWARD, ids=range(len(AWKWARD)))
@pytest.mark.parametrize("classes", [False, True])
def test_the_text_fits_80_columns_and_cannot_act_on_a_terminal(texts, classes):
    alignment = linking_equal_words(*texts)
    if classes:
        rival = linking_equal_words(*texts, seed=1, prediction="\x1b[2J" + "no " * 40)
        chances = {"是" * 50: 0.6, rival.prediction: 0.4}
        alignment = replace(alignment, prediction="是" * 50, explained_class="是" * 50)
        alignment = replace(alignment, runner_up=rival, probabilities=chances)
    lines = f"{alignment}\n{alignment.to_text(full=True)}".split("\n")
    assert max(map(cells, lines)) <= 80
    assert not [
        c for c in "".join(lines) if unicodedata.category(c) in ("Cc", "Cs") or c == "\u202e"
    ]


def test_numbers_line_up_beside_wide_characters():
    text = str(linking_equal_words("男人 plays 吉他", "男人 plays guitar"))
    ends = {cells(found[0]) for found in re.finditer(r"^  .*?[-+]\d\.\d{2}", text, re.MULTILINE)}
    assert len(ends) == 1


def test_the_picture_draws_each_link_between_its_words(guitar):
    groups = {g.find(f"{SVG}title").text.split("\n")[0]: g for g in drawn_groups(guitar.to_svg())}
    assert {name: group.get("class") for name, group in groups.items()} == {
        "man ~ person +0.12": "link up",
        "passed away ~ died +0.25": "link up",
        "not (only in A) -1.00": "alone down",
        "today (only in B) -0.12": "alone down",
    }
    link = groups["man ~ person +0.12"]
    x, _, *_, dx, _ = map(float, re.findall(r"-?\d+", link.find(f"{SVG}path").get("d")))
    middles = [left + width / 2 for left, _, width in chips(link)]
    assert [x, x + dx] == pytest.approx(middles, abs=1.5)


@pytest.mark.parametrize(("seed", "length"), [(0, 12), (1, 40), (2, 150), (3, 2000)])
def test_long_texts_wrap_with_no_word_lost_hidden_or_overlapping(seed, length):
    rng = random.Random(seed)
    words = ["w" * rng.randint(1, 9) + str(k) for k in range(length)]
    other = [word if rng.random() < 0.8 else "other" for word in words[: length * 3 // 4]]
    other = other[5:] + other[:5]
    alignment = linking_equal_words(" ".join(words), " ".join(other))
    root, groups = ElementTree.fromstring(alignment.to_svg()), drawn_groups(alignment.to_svg())
    shown = [text.text for text in root.iter(f"{SVG}text") if text.get("class") == "word"]
    assert sorted(shown) == sorted(words + other)
    boxes = sorted((y, x, width) for group in groups for x, y, width in chips(group))
    assert all(y < float(root.get("height")) for y, _, _ in boxes)
    assert all(x > 0 and x + width < float(root.get("width")) for _, x, width in boxes)
    assert all(a[0] != b[0] or a[1] + a[2] <= b[1] for a, b in pairwise(boxes))
    links = [group for group in groups if group.get("class").startswith("link")]
    curves = [link for link in links if link.find(f"{SVG}path") is not None]
    marks = [
        [t.text for t in link if t.get("class") == "mark"] for link in links if link not in curves
    ]
    assert len(links) == len(alignment.index_pairs())
    assert all(first == second for first, second in marks)
    assert len({first for first, _ in marks}) == len(marks) <= 5 + len(links) / 10


def test_a_right_to_left_text_starts_on_the_right():
    groups = drawn_groups(linking_equal_words("הילד אוכל", "the boy").to_svg())
    left = {g.find(f"{SVG}text").text: chips(g)[0][0] for g in groups}
    assert left["הילד"] > left["אוכל"]
    assert left["the"] < left["boy"]


@pytest.mark.parametrize("texts", AWKWARD, ids=range(len(AWKWARD)))
def test_users_text_stays_text_in_pictures_and_pages(texts):
    alignment = linking_equal_words(*texts, prediction=texts[0])
    elements = ElementTree.fromstring(alignment.to_svg().encode()).iter()
    assert f"{SVG}script" not in {element.tag for element in elements}
    for page in (alignment.to_html(), alignment._repr_html_()):
        tags, parser = [], HTMLParser()
        parser.handle_starttag = lambda tag, attributes, tags=tags: tags.append(tag)
        parser.feed(page.encode().decode())
        assert "svg" in tags
        assert "script" not in tags
        assert "\x1b" not in page


def test_the_page_splits_each_contribution_by_feature(guitar):
    assert "position gap -0.7500 · cosine +0.5000 · ppdb +0.3750" in guitar.to_html()


def test_a_notebook_cell_styles_nothing_but_itself(guitar):
    styles = re.search(r"<style>(.*?)</style>", guitar._repr_html_(), re.DOTALL)[1]
    rules = re.findall(r"([^{}]+)\{[^{}]*\}", re.sub(r"/\*.*?\*/", "", styles))
    assert rules
    assert all("latalign" in selector for rule in rules for selector in rule.split(","))
