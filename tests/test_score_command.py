"""`latalign score`: one output row for each row read, however the work is divided."""

import csv
import datetime
import io
import json
import tracemalloc
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from latalign.models.file import load_model
from latalign.pairs import pair_tables as chunking
from latalign.pairs.dataset import Pairs

FRAME = pd.DataFrame(
    {
        "id": ["007", "008", "009", "010", "011"],
        "text_a": ["A man plays a guitar", "NA", "", "two\nlines", "The shop is open"],
        "text_b": ["A person makes music", "null", "empty", 'a "quote"', "The store is open"],
    }
)


@pytest.fixture(scope="module")
def expected():
    return load_model().score(Pairs(list(FRAME.text_a), list(FRAME.text_b))).tolist()


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunking, "CHUNK_ROWS", 2)


def records(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def predictions(rows):
    return [float(row["prediction"]) for row in rows]


def test_rows_order_and_columns_are_kept(cli, expected):
    result = cli("score", "-", stdin=FRAME.to_csv(index=False).encode())
    rows = records(result.out)
    assert predictions(rows) == expected
    assert list(rows[0]) == [*FRAME.columns, "prediction"]
    assert pd.DataFrame(rows).drop(columns="prediction").equals(FRAME)
    assert "1 row with an empty text (standard input, line 4)" in result.err


def test_two_empty_texts_and_a_header_alone_are_scored(cli):
    assert len(records(cli("score", "-", stdin=b"text_a,text_b\nx,y\n,\n\nz,y\n").out)) == 3
    assert cli("score", "-", stdin=b"text_a,text_b\n").out == "text_a,text_b,prediction\n"


def test_scoring_a_scored_file_loses_nothing(cli, expected):
    FRAME.assign(prediction="mine").to_csv("first.csv", index=False)
    assert "kept as 'previous_prediction'" in cli("score", "first.csv", "-o", "second.csv").err
    assert cli("score", "second.csv", "-o", "a.csv").code == 0
    rows = records(Path("a.csv").read_text())
    assert predictions(rows) == expected
    assert [row["previous_prediction"] for row in rows] == ["mine"] * 5
    assert [float(row["previous_prediction_2"]) for row in rows] == expected


def test_reasons_stay_beside_their_rows(cli):
    rows = [("tea", "tea"), ("word " * 2001, "word"), ("milk", "milk")]
    pd.DataFrame(rows, columns=["text_a", "text_b"]).to_csv("a.csv", index=False)
    reasons = [
        row["reasons"] for row in records(cli("score", "a.csv", "--reasons", "--skip-long").out)
    ]
    assert ("tea" in reasons[0], reasons[1], "milk" in reasons[2]) == (True, "", True)


def test_parquet_columns_keep_their_types(cli, expected):
    table = pa.Table.from_pandas(FRAME).replace_schema_metadata()
    extras = {
        "small": pa.array([None, None, 1, 2, 3], pa.int8()),
        "day": pa.array([datetime.date(2020, 1, 2)] * 5),
        "when": pa.array([1_600_000_000_123_456_789] * 5, pa.timestamp("ns", "UTC")),
        "tags": pa.array([[], ["a"], None, ["b", "c"], []]),
        "kind": pa.array(list("xyxyx")).dictionary_encode(),
    }
    for name, values in extras.items():
        table = table.append_column(name, values)
    pq.write_table(table, "a.parquet")
    assert cli("score", "a.parquet", "-o", "b.parquet").code == 0
    written = pq.read_table("b.parquet")
    assert written["prediction"].to_pylist() == expected
    assert written.drop_columns("prediction").equals(pq.read_table("a.parquet"))
    for name in ("b.xlsx", "b.json", "b.csv"):
        assert cli("score", "a.parquet", "-o", name).code == 0
    assert json.loads(Path("b.json").read_text())[3]["tags"] == ["b", "c"]


def test_many_files_make_one_table(cli, expected):
    FRAME[:1].to_csv("a.tsv", sep="\t", index=False)
    FRAME[1:3].iloc[:, ::-1].assign(more=1).to_json("b.jsonl", orient="records", lines=True)
    FRAME[3:].assign(part=[1, 2]).to_parquet("c", partition_cols=["part"], index=False)
    assert cli("score", "a.tsv", "b.jsonl", "c", "-o", "out.jsonl").code == 0
    rows = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert predictions(rows) == expected
    assert [row["id"] for row in rows] == list(FRAME.id)
    assert [row.get("more", row.get("part")) for row in rows] == [None, 1, 1, 1, 2]


def test_an_over_long_row_stops_the_job_or_is_flagged_or_cut(cli, tmp_path, expected):
    long = FRAME.copy()
    long.loc[1:3, "text_b"] = "word " * 2001
    long.to_csv("a.csv", index=False)
    refused = cli("score", "a.csv", "-o", "out.csv")
    assert refused.code == 2
    assert "a.csv, line 3: the second text has 2,001 tokens" in refused.err
    assert "--skip-long" in refused.err
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]

    assert "not both" in cli("score", "a.csv", "--skip-long", "--truncate").err
    flagged = cli("score", "a.csv", "--skip-long")
    rows = records(flagged.out)
    assert predictions(rows[::4]) == expected[::4]
    assert [(r["prediction"], r["skipped"]) for r in rows[1:4]] == [
        ("", "2001 tokens; the limit is 2000")
    ] * 3
    assert "3 rows skipped as too long (the first: a.csv, line 3)" in flagged.err
    assert len(predictions(records(cli("score", "a.csv", "--truncate").out))) == 5


def test_formulas_are_guarded_unless_verbatim(cli):
    content = b"text_a,text_b\n=1+1,-2\n"
    assert cli("score", "-", stdin=content).out.splitlines()[1].startswith("'=1+1,-2,")
    assert cli("score", "-", "--verbatim", stdin=content).out.splitlines()[1].startswith("=1+1,")


def test_memory_does_not_grow_with_the_file(cli, monkeypatch):
    monkeypatch.setattr(chunking, "CHUNK_ROWS", 500)

    def peak(size):
        Path("a.csv").write_text("text_a,text_b,note\n" + f"a cat,the dog,{'x' * 1000}\n" * size)
        tracemalloc.start()
        try:
            assert cli("score", "a.csv", "-o", "out.csv").code == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    cli("score", "-", stdin=b"text_a,text_b\na cat,the dog\n")
    assert peak(6000) < peak(2000) + 1_000_000
