"""`latalign match` on files, with the built-in model."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest

from latalign.tasks.catalogue import load_task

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
    assert "Password ~ password +" in rows[1]["reasons"]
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
