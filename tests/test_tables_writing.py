"""What is written is read back by other libraries unchanged, and cannot run as a formula."""

import csv
import datetime
import json
import os
import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import latalign
from latalign.errors import InputError
from latalign.files import parquet
from latalign.files.cells import text_of
from latalign.files.reading import read_table
from latalign.files.writing import check_output, strict_json, write_table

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


def test_text_that_looks_like_a_workbooks_escapes_comes_back(tmp_path):
    pieces = ["_", "x", "_x1080", "_x0001", "x005F_", "_x005F", "_xd83d", "\r", "\x07", " y", "_"]
    generator = random.Random(0)
    texts = ["img_x1080_y", *("a" + "".join(generator.choices(pieces, k=5)) for _ in range(500))]
    write_table(tmp_path / "a.xlsx", ["text"], [[text] for text in texts])
    assert [row[0] for row in read_table(tmp_path / "a.xlsx", header=True).rows()] == texts
    assert pd.read_excel(tmp_path / "a.xlsx")["text"][0] == texts[0]

    def as_the_standard_says(run):
        return re.sub("_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), run.text)

    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        cells = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml")).findall(".//{*}c")
    assert ["".join(map(as_the_standard_says, c.findall(".//{*}t"))) for c in cells[1:]] == texts


def test_escapes_are_read_as_excel_and_pandas_mean_them(tmp_path):
    meant = {"a_x005F_x1080_b": "a_x1080_b", "a_x000D_b": "a\rb", "a_x1080_b": "a_x1080_b"}
    write_table(tmp_path / "inline.xlsx", ["text"], [[0], [1], [2]])
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    with (
        zipfile.ZipFile(tmp_path / "inline.xlsx") as inline,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as shared,
    ):
        listed = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/><Override '
        for name in inline.namelist():
            text = inline.read(name).decode().replace('t="n"', 't="s"')
            shared.writestr(name, text.replace("<Override ", listed, 1))
        strings = "".join(f"<si><t>{text}</t></si>" for text in meant)
        shared.writestr("xl/strings.xml", f'<sst xmlns="{main}">{strings}</sst>')
    rows = read_table(tmp_path / "a.xlsx", header=True).rows()
    assert [row[0] for row in rows] == list(meant.values())


def test_more_columns_than_a_sheet_holds_are_refused(tmp_path):
    with pytest.raises(InputError, match="16,385 columns, and a sheet holds 16,384"):
        write_table(tmp_path / "a.xlsx", list(map(str, range(16_385))), [])


@pytest.mark.skipif(sys.platform == "win32", reason="limits a file's size as only Unix can")
def test_a_full_disk_gives_one_message_that_names_the_file(tmp_path):
    program = f"""
import os, resource
from latalign.files.writing import write_table
for size, count in ((20_000, 3000), (2000, 1)):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    for name in {list(READERS)} if count > 1 else ["a.xlsx"]:
        try:
            write_table(name, ["text"], ([os.urandom(20).hex()] for _ in range(count)))
        except OSError as error:
            print(error)
"""
    command = [sys.executable, "-B", "-c", program]
    environment = os.environ | {"PYTHONPATH": str(Path(latalign.__file__).parents[1])}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    wanted = [f"cannot write {name}: File too large" for name in [*READERS, "a.xlsx"]]
    assert (done.stdout.splitlines(), done.stderr, list(tmp_path.iterdir())) == (wanted, "", [])


@pytest.mark.parametrize("name", READERS)
def test_a_float32_is_written_with_its_own_digits(tmp_path, name):
    short = pa.float32()
    types = {"x": short, "many": pa.list_(short), "named": pa.struct([("k", short)])}
    cells = {"x": [0.1, 2.5], "many": [[3.3, 1e-7], None], "named": [{"k": 0.7}, None]}
    pq.write_table(pa.table(cells, pa.schema(types)), tmp_path / "in.parquet")
    read = read_table(tmp_path / "in.parquet")
    write_table(tmp_path / name, read.columns, read.rows(), types=read.types)
    first = next(read_table(tmp_path / name, header=True).rows())
    assert list(map(text_of, first)) == ["0.1", "[3.3, 1e-07]", '{"k": 0.7}']
    if name == "a.parquet":
        assert pq.read_table(tmp_path / name) == pq.read_table(tmp_path / "in.parquet")


@pytest.mark.parametrize("name", READERS)
def test_days_and_moments_come_back_as_they_were(tmp_path, name):
    days = [datetime.date(*day) for day in ((2024, 3, 5), (1900, 1, 1), (1899, 12, 31), (1, 2, 3))]
    days += [datetime.datetime(1850, 6, 1, 9, 30), datetime.datetime(2024, 3, 5, 9, 30)]
    write_table(tmp_path / name, ["day"], [[day] for day in days])
    read = read_table(tmp_path / name, header=True)
    assert [str(day) for (day,) in read.rows()] == list(map(str, days))


def test_times_that_python_cannot_hold_pass_through(tmp_path):
    times = pa.array([1, 1000, None], pa.time64("ns"))
    days = pa.array([2_932_897, 0, -800_000], pa.date32())
    table = pa.table(
        {
            "time": times,
            "day": days,
            "moment": pa.array([253_402_300_800_000, 0, None], pa.timestamp("ms", "UTC")),
            "span": pa.array([2**62, 0, None], pa.duration("s")),
            "nested": pa.StructArray.from_arrays(
                [pa.ListArray.from_arrays(range(4), days), times], "ab"
            ),
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    read = read_table(tmp_path / "in.parquet")
    for name in ("out.parquet", "out.csv", "out.jsonl", "out.xlsx"):
        write_table(tmp_path / name, read.columns, read.rows(), types=read.types)
    assert pq.read_table(tmp_path / "out.parquet") == pq.read_table(tmp_path / "in.parquet")
    written = read_csv(tmp_path / "out.csv")
    assert written[1][:3] == ["00:00:00.000000001", "10000-01-01", "10000-01-01 00:00:00.000Z"]
    assert written[2][:2] == ["00:00:00.000001", "1970-01-01"]


@pytest.mark.parametrize("depth", [3, 39, 41, 70, 900])
@pytest.mark.parametrize("ends", [("[", "]"), ('{"k": ', "}")])
def test_deep_nesting_becomes_text_in_parquet(tmp_path, depth, ends):
    text = ends[0] * depth + "1" + ends[1] * depth
    write_table(tmp_path / "a.parquet", ["deep"], [[json.loads(text)]])
    (cell,) = pq.read_table(tmp_path / "a.parquet")["deep"].to_pylist()
    assert cell == (text if depth > 40 else json.loads(text))


@pytest.mark.parametrize("name", READERS)
def test_nesting_beyond_python_is_refused(tmp_path, name):
    deep = []
    for _ in range(20_000):
        deep = [deep]
    with pytest.raises(InputError, match="nested too deeply"):
        write_table(tmp_path / name, ["deep"], [[deep]])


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
