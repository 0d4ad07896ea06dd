"""`latalign score --scheduler` on a real cluster of worker processes."""

from pathlib import Path

import pandas as pd
from dask_cluster import cluster  # noqa: F401

from latalign.pairs import pair_tables as chunking


def test_a_cluster_that_loses_a_worker_gives_the_local_output(cli, cluster, monkeypatch):  # noqa: F811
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
