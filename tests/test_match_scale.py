"""What large collections need: the index, streaming, progress and a cluster."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dask_cluster import cluster  # noqa: F401
from test_matching import Overlap

from latalign import match
from latalign.datasets.catalogue import load_task
from latalign.files.table import Table
from latalign.matching import groups, job, partners, retriever
from latalign.matching.job import Job
from latalign.matching.options import Options
from latalign.matching.preparing import prepare
from latalign.matching.retriever import Retriever
from latalign.matching.text_columns import InputTable
from latalign.streaming.cluster import Workers


@pytest.fixture
def indexed(monkeypatch):
    monkeypatch.setattr(retriever, "_MOST_PAIRS_SEARCHED_EXACTLY", 0)
    monkeypatch.setattr(retriever, "_FEWEST_CANDIDATES_INDEXED", 0)


def with_near_copies(count):
    """Texts, and after them each again with one word changed."""
    pairs, rng = load_task("demo").train.pairs, random.Random(0)
    words = sorted({word for text in pairs.a for word in text.lower().split() if word.isalpha()})
    texts = [rng.sample(words, 9) for _ in range(count)]
    return [" ".join(text) for text in texts + [[*t[1:], rng.choice(words)] for t in texts]]


def test_the_index_finds_what_the_exact_search_does_at_any_thread_count(indexed):
    texts = with_near_copies(1200)
    own, index = np.arange(len(texts)), Retriever(texts, len(texts))
    found = index.nearest(own, 6, threads=1)
    exact = Retriever(texts, len(texts), exact=True).nearest(own, 6, threads=1)
    assert (found.indices[:, 1] == exact.indices[:, 1]).mean() > 0.99
    same = found.indices == exact.indices
    assert 0.5 < same.mean() < 1
    assert found.closeness[same] == pytest.approx(exact.closeness[same], abs=1e-3)
    anew = Retriever(texts, len(texts)).nearest(own, 6, threads=3)
    assert all(map(np.array_equal, found, anew))


def test_the_index_finds_a_shared_code_between_texts_of_other_meanings(indexed):
    texts = with_near_copies(1000)
    wanted = [f"{text} qz{k}x" for k, text in enumerate(texts[:50])]
    found = Retriever(wanted + texts[50:], 50).nearest([f"part qz{k}x" for k in range(50)], 20, 1)
    assert (found.indices == np.arange(50)[:, None]).any(axis=1).all()


@pytest.mark.parametrize("exact", [True, False])
def test_a_value_is_found_among_many_that_are_written_more_like_the_query(indexed, exact):
    pairs = {
        "2024-03-05": "5 March 2024",
        "due on 17 June 2023": "due on 2023-06-17",
        "1500 g of flour": "1.5 kg of flour",
        "gates open at 8:30 am": "gates open at half past eight in the morning",
        "35,000 points": "thirty-five thousand points",
    }
    others = [f"2024-{month:02}-{day:02}" for month in range(1, 13) for day in range(6, 29)]
    others += [f"due on {day} June {year}" for day in range(1, 17) for year in range(2015, 2026)]
    others += [f"{k}00 g of flour" for k in range(16, 99)]
    others += [f"gates open at {hour}:{k} am" for hour in range(1, 12) for k in (15, 35, 45)]
    others += [f"{k},000 points" for k in range(36, 99)]
    found = Retriever([*pairs.values(), *others], 5, exact=exact).nearest(list(pairs), 1, 1)
    assert found.indices.ravel().tolist() == list(range(5))


def test_groups_by_the_index_are_those_of_the_exact_search(indexed):
    texts = with_near_copies(1100)
    found, exact = (
        match(texts, model=Overlap(), groups=True, threshold=0.75, exact=exact)
        for exact in (False, True)
    )
    pd.testing.assert_frame_equal(found, exact)
    assert set(found.groupby("group").row.agg(np.ptp)) == {1100}


def start_job(*collections, read=None, progress=None, **options):
    def table(texts, count):
        def records():
            for number, text in enumerate(texts):
                count[:] = [number]
                yield number, [text]

        return InputTable(Table("texts", "row", ["text"], len(texts), records), "--text")

    sources = [table(texts, [] if k else read or []) for k, texts in enumerate(collections)]
    prepared = prepare(Overlap(), sources, Options(**options), print)
    return Job(prepared, Options(**options), Workers(), print, progress or (lambda *_: None))


def test_the_first_matches_come_before_the_later_queries_are_read(monkeypatch):
    monkeypatch.setattr(partners, "_MOST_QUERIES_IN_A_BATCH", 20)
    monkeypatch.setattr(job, "_PAIRS_IN_A_BATCH", 20)
    texts, read = with_near_copies(150), [0]
    rows = iter(start_job(texts, texts[:30], read=read, top=1).table().rows)
    next(rows)
    assert read[0] < 50
    assert len(list(rows)) == 299


def test_each_stage_reports_its_progress(indexed):
    texts, stages = with_near_copies(300), {}

    def progress(stage, done, total):
        assert 0 <= done <= total
        stages[stage] = None

    list(start_job(texts, progress=progress, groups=True, threshold=0.7).table().rows)
    list(start_job(texts[:9], texts, progress=progress).table().rows)
    assert list(stages) == [
        *("reading texts", "building the index", "finding candidates", "scoring candidates"),
        *("grouping", "writing", "matching"),
    ]


def test_a_cluster_that_loses_a_worker_gives_the_local_output(cli, cluster, indexed, monkeypatch):  # noqa: F811
    monkeypatch.setattr(partners, "_MOST_QUERIES_IN_A_BATCH", 40)
    monkeypatch.setattr(groups, "_QUERIES_IN_A_BATCH", 200)
    texts = with_near_copies(300)
    Path("a.txt").write_text("\n".join(texts[:200]))
    Path("b.txt").write_text("\n".join(texts))
    cluster.kill_a_worker_during("_shortlists")
    for arguments in (("a.txt", "b.txt", "--shortlist", 8), ("b.txt", "--groups")):
        remote = cli("match", *arguments, "--scheduler", cluster.address)
        assert (remote.code, cluster.a_worker_was_killed) == (0, True), remote.err
        assert len(remote.out.splitlines()) == 601
        assert remote.out == cli("match", *arguments).out
