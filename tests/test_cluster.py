"""`score` and `bench` on a real cluster of worker processes."""

import json
import socket
from pathlib import Path

import pandas as pd
import pytest
from dask_cluster import cluster  # noqa: F401

import latalign.streaming.cluster
from latalign.pairs import pair_tables as chunking

BENCH = ("bench", "--task", "demo", "--method", "bm25")


def figures(output):
    """All that a bench prints but its timings."""
    timings = ("train_seconds", "pairs_per_second")
    return json.loads(output, object_hook=lambda o: {k: o[k] for k in o if k not in timings})


def test_a_bench_that_loses_a_worker_gives_the_local_results(cli, cluster):  # noqa: F811
    command = [*BENCH, "--method", "tfidf", "--limit", "40,all", "--seeds", 4, "--json"]
    local = cli(*command, "--threads", 1, "--store", "here")
    cluster.kill_a_worker_during("_attempt")
    remote = cli(*command, "--scheduler", cluster.address, "--store", "there")

    assert remote.code == 0, remote.err
    assert cluster.a_worker_was_killed
    assert figures(remote.out) == figures(local.out)
    assert "reused 10 stored" in cli(*command, "--threads", 1, "--store", "there").err


def test_a_scoring_that_loses_a_worker_gives_the_local_output(cli, cluster, monkeypatch):  # noqa: F811
    monkeypatch.setattr(chunking, "CHUNK_ROWS", 3)
    rows = [(f"{n} blorfts sleep", f"{n % 4} cats are asleep", n // 8) for n in range(30)]
    frame = pd.DataFrame(rows, columns=["text_a", "text_b", "part"])
    frame.to_parquet("data", partition_cols=["part"])
    Path("long.csv").write_text(f"text_a,text_b\nshort,{'word ' * 2001}\nshort,text\n")
    Path("glossary.txt").write_text("blorfts\tcats\n")
    score = ("score", "data", "long.csv", "--glossary", "glossary.txt", "--reasons")

    cluster.kill_a_worker_during("_score")
    remote = cli(*score, "--skip-long", "--scheduler", cluster.address)
    assert (remote.code, cluster.a_worker_was_killed) == (0, True), remote.err
    assert len(remote.out.splitlines()) == 33
    assert (
        remote.out
        == cli(*score, "--skip-long").out
        != cli(*score[:3], "--reasons", "--skip-long").out
    )

    refused = cli(*score, "--scheduler", cluster.address, "-o", "out.csv")
    assert (refused.code, Path("out.csv").exists()) == (2, False)
    assert "long.csv, line 2" in refused.err


@pytest.fixture
def refusing_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{reserved.getsockname()[1]}"


def test_an_absent_scheduler_is_named(cli, monkeypatch, refusing_address):
    monkeypatch.setattr(latalign.streaming.cluster, "SECONDS_TO_CONNECT", 0.3)
    result = cli(*BENCH, "--store", "runs", "--scheduler", refusing_address)
    assert result.code == 1
    assert f"cannot reach a Dask scheduler at {refusing_address}" in result.err


@pytest.mark.parametrize("address", ["", "tcp://127.0.0.1:port", "pigeon://127.0.0.1"])
def test_a_malformed_address_is_bad_input(cli, address):
    result = cli(*BENCH, "--store", "runs", "--scheduler", address)
    assert result.code == 2
    assert "tcp://HOST:8786" in result.err
