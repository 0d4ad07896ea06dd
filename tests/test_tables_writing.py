"""What is written is read back by other libraries unchanged, and cannot run as a formula."""

import csv
import json
import sys

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

from latalign.errors import InputError
from latalign.tables import parquet
from latalign.tables.reading import read_table
from latalign.tables.writing import check_output, strict_json, write_table

COLUMNS = ["text", "score"]
ROWS = [['a "quoted", text', -1.5], ["two\nlines\tand a tab", 2.25], ["naïve 猫; 007", 1e-9]]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "-1e1+cmd|x"]
READERS = {
    "a.csv": pd.read_csv,
    "a.CSV.gz": pd.read_csv,
    "a.tsv": lambda path: pd.read_csv(path, sep="\t"),
    "a.json": pd.read_json,
    "a.jsonl": lambda path: pd.read_json(path, lines=True),
    "a.parquet": pd.read_parquet,
    "a.xlsx": pd.read_excel,
}


def read_csv(path, **options):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, **options))


@pytest.mark.parametrize("name", READERS)
def test_pandas_reads_back_what_was_written(tmp_path, name):
    write_table(tmp_path / name, COLUMNS, iter(ROWS))
    pd.testing.assert_frame_equal(READERS[name](tmp_path / name), pd.DataFrame(ROWS, None, COLUMNS))
    assert [row[0] for row in read_table(tmp_path / name).rows()] == [row[0] for row in ROWS]
    write_table(tmp_path / name, COLUMNS, [])
    assert len(READERS[name](tmp_path / name)) == 0


@pytest.mark.parametrize("name", READERS)
def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path, name):
    def failing():
        yield from ROWS * 1000
        raise InputError("bad row")

    (tmp_path / name).write_text("earlier")
    with pytest.raises(InputError, match="bad row"):
        write_table(tmp_path / name, COLUMNS, failing())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_formulas_are_guarded_but_numbers_are_not(tmp_path, name, delimiter):
    numbers = ["-3", "-0.5", "+1", "-1,5", "-1e-05", "-"]
    rows = [[text] for text in FORMULAS + numbers]
    write_table(tmp_path / name, ["=name"], rows)
    guarded = [["'" + text] for text in ["=name", *FORMULAS]] + [[text] for text in numbers]
    assert read_csv(tmp_path / name, delimiter=delimiter) == guarded
    write_table(tmp_path / name, ["=name"], rows, verbatim=True)
    assert read_csv(tmp_path / name, delimiter=delimiter) == [["=name"], *rows]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    texts = [*FORMULAS, "#N/A", "007", "bell\x07 and \x1b[0m", "12345678901234567890"]
    write_table(tmp_path / "a.xlsx", ["=text"], [[text] for text in [*texts, "-4.5"]])
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active]
    assert [cell.data_type for cell in cells] == ["s"] * (len(texts) + 1) + ["n"]
    assert [row[0] for row in read_table(tmp_path / "a.xlsx").rows()] == [*texts, -4.5]


def test_a_text_too_long_for_a_cell_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="row 3 has a text of 40,000 characters"):
        write_table(tmp_path / "a.xlsx", ["text"], [["short"], ["x" * 40_000]])


def test_parquet_types_suit_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_ROWS_A_GROUP", 1)
    write_table(tmp_path / "a.parquet", "abcd", [[None, 1, 1, {}], ["x", 2.5, "y", {}]])
    expected = {"a": [None, "x"], "b": [1.0, 2.5], "c": ["1", "y"], "d": ["{}", "{}"]}
    assert pq.read_table(tmp_path / "a.parquet").to_pydict() == expected


@pytest.mark.parametrize("terminal", [True, False])
def test_escape_codes_do_not_reach_standard_output(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    write_table(None, ["text"], [["\x1b[31mred\x9b"]])
    assert capsys.readouterr().out == "text\n\\x1b[31mred\\x9b\n"
    write_table(None, ["text"], [["\x1b[31m"]], verbatim=True)
    assert ("\x1b" in capsys.readouterr().out) != terminal


def test_json_is_strict_and_inert():
    text = strict_json({"x": [float("nan"), 1], "é": "\x1b\x9b\ud800"})
    assert text == '{"x": [null, 1], "é": "\\u001b\\u009b\\ud800"}'
    assert json.loads(text)["é"] == "\x1b\x9b\ud800"


@pytest.mark.parametrize("name", ["a.xls", "a.xlsx.gz", "missing/a.csv"])
def test_an_unusable_output_is_refused_beforehand(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"):
        check_output(tmp_path / name)
