"""A file as people really save it reads as the clean one does, or is refused with its place."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import random
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from latalign.errors import InputError
from latalign.files import input_file, json_tables, workbook
from latalign.files.input_file import read_text
from latalign.files.reading import read_table
from latalign.pairs.labels import Meaning
from latalign.pairs.layout import Layout
from latalign.pairs.user_files import read_labelled

pytestmark = pytest.mark.filterwarnings("ignore::latalign.errors.LatalignWarning")

HEADER = ("text_a", "text_b", "score")
ROWS = [
    ("A man plays a guitar.", "A person is playing, loudly.", 3.8),
    ("The café is open", "The shop isn’t open", 1.25),
    ('"Hello" she said', "She greeted them; then left", 2.5),
    ("NA", "null", 0.0),
    ("Snow covers the hill", 'The pipe is 3"', 0.2),
]
FRAME = pd.DataFrame(ROWS, columns=HEADER)
RECORDS = FRAME.to_dict("records")


def delimited(rows=(HEADER, *ROWS), **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | options).writerows(rows)
    return text.getvalue()


def bare_tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def zipped(text):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("pairs.csv", text)
    return saved.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


@pytest.fixture
def save(tmp_path):
    def write(content, name="pairs.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def triples(path, **layout):
    data = read_labelled(path, Layout(**layout), Meaning()).data
    return list(zip(data.pairs.a, data.pairs.b, data.labels.tolist(), strict=True))


COMMA_ROWS = [(a, b, str(score).replace(".", ",")) for a, b, score in ROWS]
SAVED_AS = {
    "clean.csv": delimited(),
    "bom.csv": delimited().encode("utf-8-sig"),
    "utf16.txt": delimited(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "utf16-no-mark.csv": delimited().encode("utf-16-be"),
    "windows.csv": delimited(lineterminator="\r\n"),
    "old-mac.csv": delimited(lineterminator="\r"),
    "semicolons.csv": delimited([HEADER, *COMMA_ROWS], delimiter=";"),
    "semicolons-no-header.csv": delimited(COMMA_ROWS, delimiter=";"),
    "quoted-decimal-commas.csv": delimited([HEADER, *COMMA_ROWS]),
    "declared.csv": "sep=|\n" + delimited(delimiter="|"),
    "all-quoted.tsv": delimited(delimiter="\t", quoting=csv.QUOTE_ALL),
    "bare-quotes.tsv": bare_tsv([HEADER, *ROWS]),
    "tabs-named.csv": bare_tsv(ROWS),
    "no-header.csv": delimited(ROWS),
    "title.csv": "Ratings, spring term\n\n" + delimited(),
    "padded-title.csv": "Ratings,,\n,,\n" + delimited([("Left one", "Right one", "Wert"), *ROWS]),
    "blank-rows.csv": delimited([(), HEADER, ROWS[0], ("", "", ""), *ROWS[1:], (), (" ",)]),
    "extra-columns.csv": delimited([("id", *HEADER, "note"), *((7, *r, "ok then") for r in ROWS)]),
    "reordered.csv": delimited([(" SCORE", "Text B", "Text A"), *(r[::-1] for r in ROWS)]),
    "trailing-commas.csv": delimited([(*row, "", "") for row in (HEADER, *ROWS)]),
    "joined.csv": delimited([HEADER, *ROWS[:2]]) + "\ufeff" + delimited([HEADER, *ROWS[2:]]),
    "total.csv": delimited([HEADER, *ROWS, ("Total", "", 7.75)]),
    "frame-index.csv": FRAME.to_csv(),
    "frame-unnamed.csv": pd.DataFrame(ROWS).to_csv(index=False),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "packed.csv.bz2": bz2.compress(delimited().encode(), 5),
    "packed.csv.xz": lzma.compress(delimited().encode()),
    "packed.csv.zip": zipped(delimited()),
    "packed-unnamed": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "lists.jsonl": "\n".join(map(json.dumps, ROWS)),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}, indent=2),
    "by-column.json": json.dumps(FRAME.to_dict("list")),
    **{f"{o}.json": FRAME.to_json(orient=o) for o in ("columns", "index", "split", "values")},
    "table.parquet": FRAME.to_parquet(),
    "book.xlsx": xlsx(pairs=[HEADER, *ROWS]),
    "notes-first.xlsx": xlsx(notes=[("Read me",)], pairs=[("Title",), (), HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_pairs(save, name):
    assert triples(save(SAVED_AS[name], name)) == ROWS


@pytest.mark.parametrize("delimiter", ",;\t")
def test_random_awkward_texts_survive_quoting(save, delimiter):
    generator = random.Random(0)
    pieces = ["a", "word", " ", '"', ",", ";", "\t", "\n", "\r\n", "é", "NA", "|", "'"]
    for _ in range(60):
        texts = ["x" + "".join(generator.choices(pieces, k=5)) for _ in range(6)]
        texts[0] = generator.choice(pieces) + texts[0]
        rows = [(texts[i], texts[i + 3], i + 0.5) for i in range(3)]
        content = delimited([HEADER, *rows], delimiter=delimiter, lineterminator="\r\n")
        assert triples(save(content)) == rows


def test_bare_quotes_that_would_pair_up_leave_three_rows_three(save):
    rows = [('"one opens', "b", 1.0), ("two", "b", 2.0), ('three closes"', "b", 3.5)]
    assert triples(save(bare_tsv([HEADER, *rows]), "q.tsv")) == rows
    assert triples(save(bare_tsv(rows), "q.tsv")) == rows
    whole = [('"Wholly quoted"', "b", 1.0), *rows[1:2]]
    assert triples(save(bare_tsv([HEADER, *whole]), "q.tsv")) == whole


def test_a_table_typed_with_spaces_after_its_commas(save):
    path = save('text_a, text_b, score\nthe cat, "a cat, black", 4\nthe dog, rain, 0.5\n')
    assert triples(path) == [("the cat", "a cat, black", 4), ("the dog", "rain", 0.5)]


@pytest.mark.parametrize(
    "first",
    [
        ("tea", "tea"),
        ("a cat", "a dog"),
        ("NA", "null"),
        ("Good morning", "Fine"),
        ("fix my address", "Help"),
    ],
)
def test_a_short_first_pair_is_not_taken_for_a_header(save, first):
    rows = [first, *(row[:2] for row in ROWS)]
    assert list(map(tuple, read_table(save(delimited(rows)), pairs=True).rows())) == rows
    labelled = [(*row, label) for row, label in zip(rows, ["same", "other"] * 3, strict=True)]
    assert read_table(save(delimited(labelled))).size == 6


@pytest.mark.parametrize("header", [(), ("question", "answer", "result"), ("x_1", "x_2", "y")])
def test_data_that_reads_like_names_stays_data(save, header):
    rows = [[f"question {n}", f"answer {n}", ("correct", "wrong")[n % 2]] for n in range(8)]
    assert list(read_table(save(delimited([header, *rows]))).rows()) == rows


@pytest.mark.parametrize(
    "text",
    [
        "company,Billing city\nAcme Inc,New York\nApex Inc,Hull\n",
        "Artikel,Kosten\nrote Lampe,$5\nTisch,$7.50\n",
        "Wer,Wann\nAnn,2024-01-31\nBo,2023-05-06\n",
        "word1,word2,score\ntext,message,7.5\nsun,moon,2.5\n",
    ],
)
def test_a_row_unlike_those_under_it_is_the_header(save, text):
    table = read_table(save(text))
    assert (",".join(table.columns), table.size) == (text.split("\n")[0], 2)


@pytest.mark.parametrize("size", [2, 3, 4, 6])
def test_ids_that_read_like_twin_names_stay_data(save, size):
    rows = [[f"A{n}", f"B{n}"] for n in range(size)]
    for header in [], [("ours", "theirs")]:
        assert list(read_table(save(delimited([*header, *rows]))).rows()) == rows


def test_a_year_can_name_a_column(save):
    assert read_table(save(delimited([("text_a", "text_b", 2024), *ROWS]))).size == len(ROWS)


def test_the_user_can_say_whether_there_is_a_header(save):
    for first in ("Frage", "Antwort"), ("Hello", "Hi"), ("Billing name", "Home address"):
        path = save(delimited([first, *(row[:2] for row in ROWS)]))
        with pytest.raises(InputError, match=r"line 1: cannot tell .* --header or --no-header"):
            read_table(path)
        assert [read_table(path, header=given).size for given in (True, False)] == [5, 6]
    path = save("links,rechts\neins zwei,drei vier\n")
    assert read_table(path, header=True).columns == ["links", "rechts"]
    assert read_table(path, expected=["Links"]).columns == ["links", "rechts"]
    assert read_table(save("text,answer\nfoo,bar\n"), header=False).size == 2


@pytest.mark.parametrize("name", ["texts.txt", "texts"])
def test_plain_lines_keep_their_commas_and_quotes(save, name):
    lines = ["Well, hello there", '"Yes", he said', "One, two", "No, same answer"]
    table = read_table(save("\n".join(lines[:2]) + "\n\n" + "\n".join(lines[2:]), name))
    assert table.columns == ["text"]
    assert list(table.records()) == [(n, [t]) for n, t in zip((1, 2, 4, 5), lines, strict=True)]


@pytest.mark.parametrize("quote", ['"', ""])
def test_a_csv_file_of_one_column(save, quote):
    table = read_table(save(f"question\n{quote}Hi, how are you{quote}\n{quote}So, why?{quote}\n"))
    assert (table.columns, list(table.rows())) == (
        ["question"],
        [["Hi, how are you"], ["So, why?"]],
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", "text_a,text_b,score\n", "a header but no rows"),
        ("a.csv", 'text_a,text_b,score\n"x\ny",b,1\na,b, c,2\n', "line 4: there are 4 cells"),
        ("a.csv", 'text_a,text_b,score\na,b,1\n"a,b,2\nc,d,3\n', 'line 3: a cell opens with "'),
        ("a.csv", "text_a,text_b,score\na,b,1\nbroken\nline,b,2\n", "line 3: the text 'text_b'"),
        ("a.csv", "text_a,text_b,score\nПривет,b,1\n".encode("cp1251"), "line 2: .*--encoding"),
        ("a.csv", bytes(9) + bytes(range(256)), "is not CSV, TSV"),
        ("a.csv.gz", gzip.compress(delimited().encode())[:-12], "cut short"),
        ("a.txt", "just one text\nand another\n", "has one column"),
        ("a.jsonl", '{"a": "x", "b": "y"}\n{"a": \n', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"a": "x", "b": "y"}\n7\n', "line 2: this is not a JSON object"),
        ("a.json", '[\n{"a": 1},\n{"a": 2}\n', "line 4: this is not valid JSON"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.json", json.dumps({"train": RECORDS, "test": RECORDS}), "keys .'train', 'test'"),
        ("a.json", "[]", "a.json is empty"),
        ("a.parquet", FRAME.to_parquet()[:-20], "cannot be read as Parquet"),
        ("a.xlsx", SAVED_AS["book.xlsx"][:900], "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0 old", "save it as xlsx"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_place_and_cause(save, name, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        triples(save(content, name))
    assert name in str(refusal.value)


def test_an_encoding_is_noticed_however_late_and_can_be_named(save):
    late = delimited([HEADER, *[("a", "b", 1)] * 3000, ("naïve", "b", 2)]).encode("cp1252")
    with pytest.raises(InputError, match=r"line 3002: this is not UTF-8 .* --encoding cp1252"):
        triples(save(late))
    assert triples(save(late), encoding="cp1252")[-1][0] == "naïve"
    russian = delimited([HEADER, ("Привет", "b", 1), ("a", "b", 2)]).encode("cp1251")
    assert triples(save(russian), encoding="cp1251")[0][0] == "Привет"
    for marked in ("bom.csv", "utf16.txt"):
        assert triples(save(SAVED_AS[marked], marked), encoding="cp1252") == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_document_keeps_its_line_ends_and_its_limit_is_exact(save, encoding):
    text = "Café\r\n\rsecond\n\n猫"
    path = save(text.encode(encoding), "a.md")
    assert read_text(path, limit=len(text)) == text
    with pytest.raises(InputError, match=f"a.md has more than {len(text) - 1} characters"):
        read_text(path, limit=len(text) - 1)


@pytest.mark.parametrize("name", ["list.json", "windows.csv", "old-mac.csv", "utf16.txt"])
def test_a_file_is_read_across_blocks(save, monkeypatch, name):
    clean = list(read_table(save(SAVED_AS[name], name)).records())
    for size in range(1, 70, 4):
        monkeypatch.setattr(input_file, "_BLOCK", size)
        assert list(read_table(save(SAVED_AS[name], name)).records()) == clean


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_keeps_every_row_however_it_is_cut(save, monkeypatch, indent):
    items = [{"a": n, "b": [{"c": []}, [n, {}]], "é": None} for n in range(9)]
    path = save(json.dumps(items, indent=indent, ensure_ascii=False), "a.json")
    monkeypatch.setattr(json_tables, "_MOST_HELD_WHOLE", 0)
    for size in (1, 7, 50, 10_000):
        monkeypatch.setattr(json_tables, "_CHUNK", size)
        assert list(read_table(path).rows()) == [list(item.values()) for item in items]


@pytest.mark.parametrize(
    "odd", ["NaN", "1e999", "9" * 30, '"a\tb"', r'"\ud83d cut"', r'"\ude00"', r'"\ud83d\ude00"']
)
def test_a_json_list_holds_whatever_python_reads(save, odd):
    text = '[{"a": "first"}, {"a": ' + odd + '}, {"a": [1, {"b": 2.5}]}]'
    wanted = [[item["a"]] for item in json.loads(text, strict=False)]
    assert repr(list(read_table(save(text, "a.json")).rows())) == repr(wanted)


def test_a_field_that_appears_late_is_a_column(save):
    lines = ['{"a": "x"}'] * 1500 + ['{"a": "y", "late": 1}']
    table = read_table(save("\n".join(lines), "a.jsonl"))
    assert (table.columns, list(table.rows())[-1]) == (["a", "late"], ["y", 1])


@pytest.mark.parametrize("loaded_whole", [10**6, 10])
def test_a_sheet_is_chosen_by_name_or_number(save, monkeypatch, loaded_whole):
    monkeypatch.setattr(workbook, "_BYTES_LOADED_WHOLE", loaded_whole)
    path = save(xlsx(Spring=[HEADER, *ROWS[:2]], Autumn=[HEADER, (), *ROWS[2:]]), "a.xlsx")
    assert triples(path, sheet="autumn") == triples(path, sheet="2") == ROWS[2:]
    with pytest.raises(InputError, match="sheets 'Spring', 'Autumn'; choose one with --sheet"):
        triples(path)
    with pytest.raises(InputError, match="no sheet 'Winter'; it has 'Spring', 'Autumn'"):
        triples(path, sheet="Winter")


def test_a_cell_merged_downwards_belongs_to_every_row(tmp_path):
    book = openpyxl.Workbook()
    for row in [("reference", "answer", "grade"), ("Paris", "It is Paris", 5), (None, 1789, 0)]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert triples(tmp_path / "a.xlsx") == [("Paris", "It is Paris", 5), ("Paris", "1789", 0)]


def test_a_day_in_a_workbook_has_no_time(save):
    days = [datetime.date(2024, 3, 5), datetime.datetime(2024, 3, 5), datetime.date(1900, 1, 1)]
    path = save(xlsx(days=[["day"], *([day] for day in days)]), "a.xlsx")
    assert [day for (day,) in read_table(path, header=True).rows()] == days


def test_a_parquet_dataset_keeps_its_partition_columns(tmp_path):
    FRAME.assign(year=[2020, 2020, 2021, 2021, 2021]).to_parquet(tmp_path, partition_cols=["year"])
    (tmp_path / "_SUCCESS").touch()
    assert triples(tmp_path) == ROWS
    assert [row[-1] for row in read_table(tmp_path).rows()] == [2020, 2020, 2021, 2021, 2021]


def test_reading_csv_imports_no_heavy_library(save):
    program = (
        "import sys; from latalign.pairs.user_files import *;"
        "read_labelled(sys.argv[1], Layout(), Meaning());"
        "print({'pandas', 'pyarrow', 'openpyxl', 'sklearn'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, save(delimited())]
    assert subprocess.check_output(command, text=True) == "set()\n"
