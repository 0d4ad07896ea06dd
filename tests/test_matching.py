"""Matching collections from Python, against exhaustive search and models with known scores."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from latalign import load
from latalign.api.match import match
from latalign.errors import InputError, LatalignWarning
from latalign.matching import exact_search, partners
from latalign.matching.exact_search import largest
from latalign.matching.linkage import WITNESSES
from latalign.matching.retriever import Retriever
from latalign.models.file import load_model
from latalign.models.settings import Settings
from latalign.pairs.dataset import Pairs, Target


class Overlap:
    """Scores by shared words: over all words, or if directed over the first text's."""

    def __init__(self, kind="similarity", symmetric=True, truncate=False, **target):
        scale = (0.0, 1.0) if kind == "similarity" else None
        self.target = Target(kind, symmetric, scale, **target)
        self.settings = Settings(n_jobs=1, truncate=truncate)
        self.scored = 0

    def of(self, a, b):
        a, b = set(a.split()), set(b.split())
        return len(a & b) / len(a | b if self.target.symmetric else a)

    def score(self, pairs):
        self.scored += len(pairs)
        scores = np.array(list(map(self.of, pairs.a, pairs.b)))
        if not self.target.classes:
            return scores
        others = [(1 - scores) / (len(self.target.classes) - 1)] * (len(self.target.classes) - 1)
        return np.column_stack([scores, *others])


def random_texts(seed, count, vocabulary=14):
    rng = random.Random(seed)
    words = [f"w{k}" for k in range(vocabulary)]
    return [" ".join(sorted(rng.sample(words, rng.randint(2, 5)))) for _ in range(count)]


def groups_in(frame):
    return sorted(sorted(rows) for rows in frame.groupby("group")["row"].agg(list))


@pytest.mark.parametrize(("width", "count"), [(5, 9), (40, 40), (1000, 3), (4099, 20), (9000, 800)])
def test_the_largest_scores_are_those_of_a_full_sort(width, count):
    scores = np.random.default_rng(width).normal(size=(7, width))
    scores[0, -1] = 9
    scores[1], scores[2] = 0, scores[2].round()
    expected = np.argsort(-scores, kind="stable")[:, :count]
    assert largest(scores, count).tolist() == expected.tolist()


def test_the_retriever_finds_synonyms_codes_and_chinese_at_any_thread_count():
    wanted = ["the automobile needs repair", "part XK-4471 in stock", "一个男人在弹吉他"]
    others = [
        "part XK-4417 in stock",
        "一只猫在睡觉",
        "the soup needs salt \ud83d",
        *random_texts(0, 900, 300),
    ]
    queries = ["my car is broken", "xk-4471", "男人弹吉他", *random_texts(1, 600, 300)]
    retriever = Retriever(wanted + others, len(queries))
    found = retriever.nearest(queries, 3, threads=1).indices
    assert found[:3, 0].tolist() == [0, 1, 2]
    assert (found == retriever.nearest(queries, 3, threads=3).indices).all()


@pytest.mark.parametrize("seed", range(3))
def test_partners_are_those_of_exhaustive_search(seed):
    model, queries, candidates = Overlap(), random_texts(seed, 30, 7), random_texts(seed + 9, 60, 7)
    frame = match(queries, candidates, model=model, top=4, threshold=0.6)
    for row, query in enumerate(queries):
        scores = sorted((model.of(query, text) for text in candidates), reverse=True)
        found = frame[frame.query_row == row]
        assert found.score.tolist() == [score for score in scores[:4] if score >= 0.6]
        assert found["rank"].tolist() == list(range(1, len(found) + 1))
        assert found.candidate_row.is_unique
    assert frame.score.tolist() == list(map(model.of, frame.query_text, frame.candidate_text))
    assert frame.candidate_text.tolist() == [candidates[row] for row in frame.candidate_row]
    assert "reasons" not in frame


@pytest.mark.parametrize("symmetric", [True, False])
def test_within_one_collection_each_pair_comes_once_and_no_text_meets_itself(symmetric):
    model, texts = Overlap(symmetric=symmetric), random_texts(3, 40, 6)
    frame = match(texts, model=model, top=len(texts), threshold=0.7)
    expected = {
        (i, j): score
        for (i, a), (j, b) in combinations(enumerate(texts), 2)
        if (score := max(model.of(a, b), model.of(b, a))) >= 0.7
    }
    found = zip(frame.query_row, frame.candidate_row, frame.score, strict=True)
    assert sorted((min(i, j), max(i, j), s) for i, j, s in found) == sorted(
        (*pair, score) for pair, score in expected.items()
    )


def test_copies_are_scored_once_and_all_are_matched():
    model = Overlap()
    frame = match(["a b"] * 3000 + ["a b c"], model=model, top=1)
    assert model.scored == 4
    assert {*frame.query_row, *frame.candidate_row} == set(range(3001))


def test_only_the_shortlist_is_scored():
    model = Overlap()
    candidates = list(dict.fromkeys(random_texts(5, 500, 200)))
    frame = match(candidates[:10], candidates, model=model, top=1, shortlist=7)
    assert model.scored == 70
    assert frame.candidate_row.tolist() == list(range(10))


def test_the_shortlist_grows_only_while_no_partner_stands_out(monkeypatch):
    monkeypatch.setattr(partners, "_TOKENS_FOR_A_SMALL_JOB", 0)
    candidates = [f"item n{k}" for k in range(1000)]
    order = Retriever(candidates, 1).nearest(["item"], 128, threads=1).indices[0]
    model = Overlap()
    noise = {candidates[k]: 0.1 * (place % 2) for place, k in enumerate(order)}
    for place, threshold, scored in (
        (3, None, 16),
        (50, None, 64),
        (100, None, 128),
        (100, 0.9, 16),
    ):
        scores = noise | {candidates[order[place]]: 0.5}
        model.of, model.scored = lambda a, b, scores=scores: scores[b], 0
        found = match(["item"], candidates, model=model, top=1, threshold=threshold)
        assert found.candidate_row.tolist() == ([] if threshold else [order[place]])
        assert model.scored == scored


def test_groups_do_not_chain():
    chain = ["a b c d", "b c d e f", "c d e f g", "x y z"]
    frame = match(chain, model=Overlap(), groups=True, threshold=0.5)
    assert groups_in(frame) == [[0], [1, 2], [3]]


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_every_member_of_a_group_matches_every_other(seed, symmetric):
    model, texts = Overlap(symmetric=symmetric), random_texts(seed, 90, 8)
    frame = match(texts, model=model, groups=True, threshold=0.5, shortlist=90)

    def together(rows):
        return all(model.of(texts[i], texts[j]) >= 0.5 for i in rows for j in rows)

    assert sorted(frame.row) == list(range(90))
    assert all(map(together, groups_in(frame)))
    assert not any(together(one + other) for one, other in combinations(groups_in(frame), 2))
    for _, group in frame.groupby("group"):
        head, *rest = group.text
        assert group.representative.tolist() == [True] + [False] * len(rest)
        assert set(group.group_size) == {len(group)}
        assert group.score.tolist()[1:] == [min(model.of(head, t), model.of(t, head)) for t in rest]


def test_a_group_larger_than_any_shortlist_stays_whole_at_linear_cost():
    model, count = Overlap(), 8 * WITNESSES
    texts = [f"your order has been sent today n{k}" for k in range(count)]
    frame = match(texts, model=model, groups=True, threshold=0.7)
    assert frame.group.nunique() == 1
    assert model.scored < count * count / 3


def test_the_representative_is_the_most_repeated_then_the_most_central_text():
    texts = ["a b c d x", "a b c d", "a b c d y", "p q r s t", "p q r s", "p q r s"]
    frame = match(texts, model=Overlap(), groups=True, threshold=0.6)
    assert frame[frame.representative].row.tolist() == [1, 4]


def test_a_classifier_matches_by_its_positive_class():
    texts = ["a b c d", "a b c", "a z"]
    binary = Overlap("classification", classes=("duplicate", "other"), positive=0, threshold=0.8)
    assert match(texts, model=binary, threshold=0.5).score.tolist() == [0.75]
    assert groups_in(match(texts, model=binary, groups=True)) == [[0], [1], [2]]
    three = Overlap("classification", classes=("same", "related", "other"))
    assert match(texts, model=three, positive="Same", threshold=0.5).score.tolist() == [0.75]
    with pytest.raises(InputError, match=r"--positive.*same, related, other"):
        match(texts, model=three)


def test_frames_keep_their_index_and_columns():
    tickets = pd.DataFrame(
        {"id": [7, 8], "subject": ["a b", "x"], "body": ["c", None], "score": [0.5, 0.25]},
        index=["first", "second"],
    )
    faq = pd.DataFrame({"question": ["x", "a b c"], "answer": ["a much longer text"] * 2})
    frame = match(tickets, faq, model=Overlap(), top=1)
    assert frame[["query_row", "query_id", "candidate_row", "score"]].to_numpy().tolist() == [
        ["first", 7, 1, 1.0],
        ["second", 8, 0, 1.0],
    ]
    assert match(tickets, faq, model=Overlap(), top=1, text="subject").score[0] == 2 / 3
    assert match(tickets, model=Overlap(), groups=True).input_score.tolist() == [0.5, 0.25]


def test_columns_keep_their_dtypes_and_every_digit():
    frame = pd.DataFrame(
        {
            "text": ["a b", "b a", "c"],
            "n": pd.array([2**60 + 1, None, 3], "Int64"),
            "big": pd.Series([None, 2**60 + 1, 3], dtype=object),
            "kind": pd.Categorical(["x", None, "y"], ["y", "x", "z"]),
            "at": pd.to_datetime(["2024-03-01", None, "2024-03-02"], utc=True),
            "share": np.array([0.1, np.nan, 1], np.float32),
        }
    )
    grouped = match(frame, model=Overlap(), groups=True).set_index("row").sort_index()
    pd.testing.assert_frame_equal(grouped[frame.columns], frame, check_names=False)
    found = match(frame, frame, model=Overlap(), threshold=0.5)
    assert found.query_n.dtype == found.candidate_n.dtype == "Int64"


def test_a_single_precision_number_is_compared_as_it_is_written():
    frame = pd.DataFrame({"name": ["jug", "jug"], "price": np.array([19.99, 0.1], np.float32)})
    model, seen = Overlap(), set()
    model.of = lambda a, b: seen.update((a, b)) or 0.5
    match(frame, model=model, text=["name", "price"])
    assert seen == {"jug 19.99", "jug 0.1"}


def test_half_an_emoji_is_kept():
    assert match(["a \ud83d", "a"]).query_text.tolist() == ["a \ud83d"]


def test_searching_from_several_threads_leaves_blas_as_it_was(monkeypatch):
    searcher = Retriever(["a", "b"], 2)
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))

    def overlapping(scores, count):
        (first_began if count == 1 else second_began).set()
        (second_began if count == 1 else first_ended).wait(1)
        return largest(scores, count)

    def search(count):
        if count == 2:
            first_began.wait()
        searcher.nearest(np.arange(2), count, threads=1)
        first_ended.set()

    monkeypatch.setattr(exact_search, "largest", overlapping)
    before = threadpool_info()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(search, [1, 2]))
    assert threadpool_info() == before


def test_empty_texts_match_nothing_and_are_counted():
    texts = ["a", "", None, " ", "a", float("nan")]
    with pytest.warns(LatalignWarning, match=r"row 1 has no text.*3 more"):
        assert match(texts, model=Overlap())[["query_row", "candidate_row"]].shape == (1, 2)
    with pytest.warns(LatalignWarning):
        assert groups_in(match(texts, model=Overlap(), groups=True)) == [[0, 4], [1], [2], [3], [5]]


@pytest.mark.parametrize("texts", [[], ["alone"]])
def test_too_few_texts_give_no_matches(texts):
    assert match(texts, model=Overlap()).empty
    assert match(texts, [], model=Overlap()).empty
    assert len(match(texts, model=Overlap(), groups=True)) == len(texts)


def test_an_over_long_text_is_refused_skipped_or_cut():
    texts = ["a b", "a " * 2001, "a"]
    with pytest.raises(InputError, match="row 1: the text has 2,001 tokens and the limit is 2000"):
        match(texts, model=Overlap())
    with pytest.warns(LatalignWarning, match="row 1 has more than 2000 tokens"):
        assert len(match(texts, model=Overlap(), skip_long=True)) == 1
    assert len(match(texts, model=Overlap(truncate=True))) == 3
    assert len(match(texts, truncate=True, n_jobs=1)) == 3
    model = load()
    assert len(match(texts, model=model, truncate=True, n_jobs=1)) == 3
    with pytest.raises(InputError, match="the limit is 2000"):
        match(texts, model=model)


def test_a_sample_covers_the_range_of_scores_without_repeats():
    model, texts = Overlap(), random_texts(4, 400, 60) * 2
    sample = match(texts, model=model, top=8, sample=30)
    pairs = list(zip(sample.text_a, sample.text_b, strict=True))
    assert len({frozenset(pair) for pair in pairs if pair[0] != pair[1]}) == 30
    assert sample.label.isna().all()
    scores = match(texts, model=model, top=8).query("score < 1").score
    assert (scores >= 0.5).mean() < 0.2 < np.mean([model.of(*pair) >= 0.5 for pair in pairs]) < 0.7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"queries": "one text"}, "must be a list of texts"),
        ({"queries": [("a", "b")]}, "row 0: a tuple is not a text"),
        ({"top": 0}, "top must be a whole number"),
        ({"threshold": float("nan")}, "must be a number"),
        ({"threshold": 80}, "similarity from 0 to 1"),
        ({"groups": True, "top": 3}, "leave out --top"),
        ({"groups": True, "candidates": ["a"]}, "within one collection"),
        ({"groups": True, "model": Overlap("ranking")}, "need a --threshold"),
        ({"truncate": True, "skip_long": True}, "not both"),
        ({"text": "body"}, "no column 'body'"),
        ({"model": object()}, "fitted"),
        ({"positive": "yes"}, "no class 'yes'"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        match(**{"queries": ["a", "b"], "model": Overlap()} | arguments)


def test_the_built_in_model_scores_and_gives_reasons():
    faq = ["When does the shop open?", "How do I reset my password?", "Can I get a refund?"]
    (found,) = match(["I forgot my password"], faq, top=1).itertuples()
    assert found.candidate_row == 1
    assert found.score == load_model().score(Pairs([found.query_text], [faq[1]]))[0]
    assert "shared: password (+" in found.reasons


def test_the_built_in_model_keeps_conflicting_texts_apart_unless_asked():
    dose = "Give the patient {} of the medicine with a glass of water after the evening meal"
    texts = [dose.format(amount) for amount in ("500 mg", "0.5 g", "500 g")]
    apart = match(texts, groups=True, threshold=1)
    assert groups_in(apart) == [[0, 1], [2]]
    assert apart.attrs["counts"]["close pairs kept apart by a conflict"] == 2
    joined = match(texts, groups=True, threshold=1, join_conflicts=True)
    assert groups_in(joined) == [[0, 1, 2]]
    assert match(texts[:1], texts[2:]).differences.tolist() == ["quantity: 500 mg → 500 g"]


def test_a_conflict_is_seen_between_late_members_of_a_large_group():
    note = "Please take the tablets with a glass of water after the evening meal"
    marks = [f"{note}{'!' * k}" for k in range(WITNESSES + 10)]
    texts = [*marks, f"{note} on Monday", f"{note} on Friday"]
    frame = match(texts, groups=True, threshold=1).set_index("text")
    assert frame.group[texts[-1]] != frame.group[texts[-2]]
    assert frame.group_size.max() > WITNESSES
