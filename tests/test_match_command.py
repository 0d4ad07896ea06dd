"""`latalign match` on files, with the built-in model."""

import csv
import io
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from latalign.datasets.catalogue import load_task

BM25 = Path(__file__).parent / "saved_models/format-1/bm25-ranking.latalign"
FAQ = """id,question,answer
F1,When does the shop open?,At nine every morning except on public holidays and on Sundays.
F2,How do I reset my password?,Follow the link on the sign-in page and choose a new one.
F3,Can I get a refund?,Yes if you send the goods back to us within thirty days.
"""


@pytest.fixture
def match(cli):
    Path("faq.csv").write_text(FAQ)

    def call(*arguments, **options):
        result = cli("match", *arguments, **options)
        assert result.code == 0, result.err
        return list(csv.DictReader(io.StringIO(result.out))), result.err

    return call


def test_queries_find_their_answers_with_all_columns_kept(match):
    Path("tickets.csv").write_text(
        "ticket,customer,subject,body\n"
        "007,Ada,Refund,I want my money back\n"
        "008,=cmd(),Password,I forgot it and need a reset\n"
    )
    rows, notes = match("tickets.csv", "faq.csv", "--top", 1)
    assert [(row["query_ticket"], row["candidate_id"]) for row in rows] == [
        ("007", "F3"),
        ("008", "F2"),
    ]
    assert rows[1]["candidate_answer"].startswith("Follow the link")
    assert rows[1]["query_customer"] == "'=cmd()"
    assert "Password (+" in rows[1]["reasons"]
    assert "'subject' + 'body'" in notes
    rows, _ = match("tickets.csv", "faq.csv", "--top", 1, "--text", "body", "--candidate-text", "3")
    assert "Refund" not in rows[0]["reasons"] + rows[1]["reasons"]


def test_plain_lines_and_a_threshold(match):
    lines = "Hello, how can I reset my password?\nSnow covers the hill\n"
    rows, notes = match("-", "faq.csv", "--threshold", 3, "--no-reasons", stdin=lines.encode())
    assert [(row["query_row"], row["candidate_id"]) for row in rows] == [("1", "F2")]
    assert rows[0]["query_text"] == "Hello, how can I reset my password?"
    assert "reasons" not in rows[0]
    assert "texts without a match: 1" in notes


def test_groups_keep_every_row(match):
    texts = ["The shop is open", "Snow covers the hill", "the shop is open.", "The shop is open"]
    Path("texts.txt").write_text("\n".join(texts))
    _, notes = match("texts.txt", "--groups", "-o", "groups.xlsx", "--report", "groups.html")
    assert pd.read_excel("groups.xlsx")[["row", "group", "representative"]].to_numpy().tolist() == [
        [1, 1, True],
        [3, 1, False],
        [4, 1, False],
        [2, 2, True],
    ]
    assert "the threshold is 4" in notes
    assert "the shop is open." in Path("groups.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "other",
    [
        "2024-03-0{} 10:15:00",
        "2024-03-0{}T10:15:00+01:00",
        "3/{}/24 9:15 PM",
        "Friday, March {}th 2024 at 10:15 CEST",
        "{} Sep 2024",
        "2024年3月{}日 10时",
        "https://example.org/a/long/path/{}",
    ],
)
def test_a_date_or_an_address_is_not_taken_for_the_text(match, other):
    frame = pd.DataFrame({"id": [1, 2, 3], "ware": ["Hose", "Shirt", "Hose"]})
    frame.assign(added=[other.format(day) for day in (1, 1, 2)]).to_csv("a.csv", index=False)
    rows, notes = match("a.csv", "--threshold", 4)
    assert "the text is 'ware'" in notes
    assert [(row["query_id"], row["candidate_id"]) for row in rows] == [("1", "3")]


def test_a_title_is_the_text_even_beside_a_longer_column(match):
    Path("a.csv").write_text(
        "id,Title,seller\n1,Red hat,Hats and Sons Ltd\n2,Blue cup,Cups Galore Inc\n"
    )
    assert "the text is 'Title'" in match("a.csv")[1]


def test_a_list_of_texts_is_numbered_by_its_lines_and_a_doubtful_header_is_pointed_out(match):
    Path("a.csv").write_text("garments\nRed shirt\n\nGarden hose\nShirt red\n")
    rows, notes = match("a.csv", "--groups")
    assert [row["row"] for row in rows if row["group"] == "1"] == ["2", "5"]
    assert "'garments' is read as a text" in notes
    rows, notes = match("a.csv", "--groups", "--header")
    assert len(rows) == 3 and "read as a text" not in notes


def test_parquet_columns_keep_their_types(match):
    stock = pa.array([None, None], pa.int32())
    pq.write_table(pa.table({"text": ["red shirt", "shirt red"], "stock": stock}), "a.parquet")
    for options, name in ((["--groups"], "stock"), ([], "candidate_stock")):
        match("a.parquet", *options, "-o", "out.parquet")
        assert pq.read_schema("out.parquet").field(name).type == pa.int32()


def test_two_sheets_of_one_workbook(match):
    with pd.ExcelWriter("shops.xlsx") as book:
        for sheet, names in (
            ("ours", ["红色的杯子", "木头椅子"]),
            ("theirs", ["椅子（木头）", "红杯子"]),
        ):
            pd.DataFrame({"name": names, "price": [3, 4]}).to_excel(
                book, sheet_name=sheet, index=False
            )
    sheets = ("--sheet", "ours", "--candidate-sheet", "theirs")
    rows, _ = match("shops.xlsx", "shops.xlsx", *sheets, "--top", 1)
    assert [row["candidate_name"] for row in rows] == ["红杯子", "椅子（木头）"]


def test_a_labelled_sample_trains_a_model_that_matches(match, cli):
    pairs = load_task("demo").train.pairs
    pd.DataFrame({"text": [*pairs.a[:60], *pairs.b[:60]]}).to_csv("texts.csv", index=False)
    match("texts.csv", "--sample", 40, "-o", "sample.csv")
    sample = pd.read_csv("sample.csv")
    assert len(sample) == 40
    sample["label"] = ((sample.row_a - sample.row_b).abs() == 60).map({True: "yes", False: "no"})
    sample.to_csv("sample.csv", index=False)
    trained = cli("train", "--train", "sample.csv", "--out", "mine.latalign")
    assert trained.code == 0, trained.err
    rows, notes = match("texts.csv", "--model", "mine.latalign", "--threshold", 0.5)
    assert "the probability of 'yes'" in notes
    right = [abs(int(row["query_row"]) - int(row["candidate_row"])) == 60 for row in rows]
    assert sum(right) > len(rows) / 2 > 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("absent.csv",), "absent.csv"),
        (("faq.csv", "--text", "title"), "no column 'title'"),
        (("faq.csv", "--top", 0), "--top"),
        (("faq.csv", "--threshold", 80), "from 0 to 5"),
        (("faq.csv", "faq.csv", "--groups"), "within one collection"),
        (("faq.csv", "--groups", "--sample", 5), "not both"),
        (("faq.csv", "--candidate-text", "answer"), "need a CANDIDATES file"),
        (("faq.csv", "--truncate", "--skip-long"), "not both"),
        (("faq.csv", "--reasons", "--model", BM25), "has no alignment"),
        (("-", "-"), "standard input"),
        (("faq.csv", "--report", "absent/report.html"), "no folder"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(cli, arguments, message):
    Path("faq.csv").write_text(FAQ)
    result = cli("match", *arguments, "-o", "out.csv")
    assert result.code == 2
    assert message in result.err
    assert not Path("out.csv").exists()
