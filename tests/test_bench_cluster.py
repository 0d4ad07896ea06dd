import json
import socket

import pytest
from dask_cluster import cluster  # noqa: F401

import latalign.streaming.cluster

BENCH = ("bench", "--task", "demo", "--method", "bm25")


def figures(output):
    """All that a bench prints but its timings."""
    timings = ("train_seconds", "pairs_per_second")
    return json.loads(output, object_hook=lambda o: {k: o[k] for k in o if k not in timings})


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cli, cluster):  # noqa: F811
    command = [*BENCH, "--method", "tfidf", "--limit", "40,all", "--seeds", 4, "--json"]
    local = cli(*command, "--threads", 1, "--store", "here")
    cluster.kill_a_worker_during("_attempt")
    remote = cli(*command, "--scheduler", cluster.address, "--store", "there")

    assert remote.code == 0, remote.err
    assert cluster.a_worker_was_killed
    assert figures(remote.out) == figures(local.out)
    assert "reused 10 stored" in cli(*command, "--threads", 1, "--store", "there").err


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
