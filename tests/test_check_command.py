"""`latalign check`: its views, its tables and its exit codes."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest
from check_data import LEAFLET, STOCK, facts, sentence_of
from dask_cluster import cluster  # noqa: F401
from headless import chromium

from latalign import check
from latalign.pairs import pair_tables

GOOD = "Zolvex is used to treat high blood pressure."
BAD = "Adults take 50 mg once a day."
HOSTILE = "Wombats juggle <img src=x onerror=\"document.title='run'\"> \x1b[2J </script> tonight."


@pytest.fixture(autouse=True)
def files(cli):
    Path("leaflet.md").write_text(LEAFLET, encoding="utf-8")
    Path("stock.json").write_text(json.dumps(STOCK))


def rows_of(result):
    assert result.code == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out)))


def test_the_terminal_view_needs_no_colour(cli):
    result = cli("check", f"{GOOD} {BAD} {HOSTILE}", "--source", "stock.json", "leaflet.md")
    assert (result.code, result.err) == (0, "")
    assert "Adults take [[50 mg]] once a day.\n    contradicted (0." in result.out
    assert 'the source says 5 mg\n    leaflet.md, line 7, under "Dosage": Adults' in result.out
    assert "3 sentences: 1 supported, 1 contradicted, 1 unsupported" in result.out
    assert "\x1b" not in result.out


def test_json_is_what_python_gives(cli):
    arguments = "--text", "-", "--source", "leaflet.md", "--source", "stock.json", "-o", "out.json"
    assert cli("check", *arguments, stdin=BAD.encode()).code == 0
    found = json.loads(Path("out.json").read_text(encoding="utf-8"))
    assert found == check(BAD, [Path("leaflet.md"), Path("stock.json")]).to_dict()
    assert found["unsupported"] == [{"text": "50 mg", "start": 12, "end": 17}]
    (conflict,) = found["sentences"][0]["conflicts"]
    assert conflict["message"] == "the source says 5 mg"
    assert LEAFLET[conflict["evidence"]["start"] : conflict["evidence"]["end"]] == "5 mg"
    assert "in stock: no" in found["sources"][1]["lines"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_saved_on_windows_gives_the_same_support(cli, encoding):
    Path("saved.md").write_text(LEAFLET, encoding=encoding, newline="\r\n")
    text = "Store the tablets below 25 °C."
    result = cli("check", text, "--source", "saved.md", "--format", "json")
    assert json.loads(result.out)["support"] == check(text, LEAFLET).support


def test_a_least_support_sets_the_exit_code_after_the_output(cli):
    least = "--min-support", "0.5"
    assert cli("check", GOOD, "--source", "leaflet.md", *least).code == 0
    assert cli("check", "", "--source", "leaflet.md", *least).code == 1
    failed = cli("check", BAD, "--source", "leaflet.md", *least)
    assert (failed.code, "[[50 mg]]" in failed.out, "below 0.5" in failed.err) == (1, True, True)
    pd.DataFrame({"source": LEAFLET, "text": [GOOD, BAD]}).to_json(
        "rows.jsonl", orient="records", lines=True
    )
    failed = cli("check", "--input", "rows.jsonl", "-o", "out.csv", *least)
    assert (failed.code, len(pd.read_csv("out.csv"))) == (1, 2)
    assert "1 of 2 texts" in failed.err and "line 2" in failed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((GOOD,), "--source"),
        ((GOOD, "--source", "leaflet.md", "lost.md"), "'lost.md' is neither"),
        ((GOOD, "--source", "lost.md"), "lost.md: there is no such file"),
        ((GOOD, "--source", "scan.pdf"), "scan.pdf"),
        ((GOOD, "--source", "huge.txt"), "huge.txt has 250,001 words, and the limit is 250,000"),
        ((GOOD, "--source", "leaflet.md", "-o", "leaflet.md"), "input"),
        ((GOOD, "--source", "leaflet.md", "-o", "out.csv"), "--format"),
        ((GOOD, "--source", "leaflet.md", "--model", "builtin"), "--method check"),
        (("stock.json", "--source", "leaflet.md"), "use --text"),
        (("answr.md", "--source", "leaflet.md"), "there is no such file"),
        ((GOOD, "--input", "rows.csv"), "takes no TEXT"),
        (("--input", "rows.csv"), "no column 'source'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, arguments, message):
    Path("scan.pdf").write_bytes(b"%PDF-1.7 stream")
    Path("huge.txt").write_text("a " * 250_001)
    Path("rows.csv").write_text("context,answer\nCats sleep.,Dogs bark.\n")
    result = cli("check", *arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_files_name_in_a_table_is_warned_of(cli):
    Path("rows.csv").write_text(f"source,text\nleaflet.md,{GOOD}\n")
    assert "the name of a file" in cli("check", "--input", "rows.csv").err


def test_a_table_keeps_its_rows_and_gains_three_columns(cli, monkeypatch):
    monkeypatch.setattr(pair_tables, "CHUNK_ROWS", 2)
    pairs = [(LEAFLET, BAD), (STOCK, "A pack has 28 tablets."), (["Geese fly.", LEAFLET], GOOD)]
    pairs += [("", "Cats sleep."), (LEAFLET, "")]
    lines = ({"id": k, "text": text, "source": source} for k, (source, text) in enumerate(pairs))
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, lines)))
    rows = rows_of(cli("check", "--input", "rows.jsonl"))
    assert list(rows[0]) == ["id", "text", "source", "support", "verdict", "unsupported"]
    marked = [row["unsupported"] for row in rows]
    assert marked == ["50 mg", "", "", "Cats sleep", "(the text is empty)"]
    assert [row["verdict"] for row in rows] == [check(b, a).verdict for a, b in pairs]
    expected = [check(text, source).support for source, text in pairs]
    assert [float(row["support"]) for row in rows] == pytest.approx(expected, abs=0.01)


def test_a_question_is_an_option_or_a_column(cli):
    question = "How many tablets are in a pack?"
    asked = "--question", question, "--source", "stock.json", "--min-support", "0.5"
    assert [cli("check", answer, *asked).code for answer in ("28", "30")] == [0, 1]
    table = {"question": [question, question, ""], "text": ["28", "30", "28"]}
    pd.DataFrame(table | {"source": json.dumps(STOCK)}).to_csv("rows.csv", index=False)
    rows = rows_of(cli("check", "--input", "rows.csv"))
    assert [row["verdict"] == "supported" for row in rows] == [True, False, False]


def test_weights_shows_what_moves_a_support(cli):
    assert cli("weights", "--model", "check").code == 0
    pd.DataFrame({"source": LEAFLET, "text": [GOOD, BAD]}).to_csv("rows.csv", index=False)
    result = cli("weights", "--model", "check", "--input", "rows.csv", "-o", "effects.csv")
    assert result.code == 0, result.err
    effects = pd.read_csv("effects.csv").set_index("feature")
    assert effects.fires["the first evidence has another word"] == 0.5
    assert effects.direction["the first evidence has another word"] == "lowers"


def test_an_over_long_row_is_refused_or_flagged(cli):
    Path("rows.csv").write_text(f"context,answer\nA cat.,{'a ' * 20_001}\nA cat.,A cat.\n")
    command = "check", "--input", "rows.csv", "--text-a", "context", "--text-b", "answer"
    refused = cli(*command)
    assert refused.code == 2 and "line 2: the text has 20,001 words" in refused.err
    skipped, kept = rows_of(cli(*command, "--skip-long"))
    assert (skipped["support"], kept["skipped"]) == ("", "")
    assert "20,001 words" in skipped["skipped"] and float(kept["support"]) > 0.9


def test_a_cluster_that_loses_a_worker_gives_the_local_output(cli, cluster, monkeypatch):  # noqa: F811
    monkeypatch.setattr(pair_tables, "CHUNK_ROWS", 3)
    rows = [(sentence_of(x), sentence_of(x, number=k)) for k, x in enumerate(facts(1)[:18])]
    pd.DataFrame(rows, columns=["source", "text"]).to_csv("rows.csv", index=False)
    cluster.kill_a_worker_during("_added_cells")
    remote = cli("check", "--input", "rows.csv", "--scheduler", cluster.address)
    assert (len(rows_of(remote)), cluster.a_worker_was_killed) == (18, True)
    assert remote.out == cli("check", "--input", "rows.csv").out


def test_choosing_a_sentence_on_the_page_shows_its_evidence_and_links(cli, tmp_path):
    filler = "\n\n".join(map(sentence_of, facts(0)))
    Path("<b>long.md").write_text(f"{filler}\n\n{LEAFLET}\n{HOSTILE}", encoding="utf-8")
    text = f"{GOOD}\n{BAD}\nA pack has 28 tablets.\n{HOSTILE}"
    assert cli("check", text, "--source", "stock.json", "<b>long.md", "-o", "page.html").code == 0
    in_view = """const [box, pane] = ["#sources .chosen", "#sources"].map(
        name => document.querySelector(name).getBoundingClientRect());
        return pane.top <= box.top && box.bottom <= pane.bottom"""
    with chromium(tmp_path / "profile") as browser:
        browser.open(tmp_path / "page.html")
        # It opens at the first sentence that is not supported.
        assert browser.texts("#text .chosen") == [BAD]
        assert browser.texts("#text [data-details] mark") == ["50 mg"]
        assert browser.texts("#sources .chosen") == ["Adults take 5 mg once a day, with food."]
        assert "the source says 5 mg" in browser.texts("#details > :not([hidden])")[0]
        assert browser.run(in_view)

        browser.click(".sentence:nth-child(3)")
        assert browser.texts("#sources .chosen") == ["tablets per pack: 28"]
        assert "28" in browser.texts("#sources .lit")
        assert "tabletstablets" in browser.texts("#details > :not([hidden]) .links")[0]
        assert browser.run(in_view)

        browser.type(".sentence:first-child", "\ue004")  # Tab
        assert browser.texts("#text .chosen") == [BAD]
        assert browser.texts("img, #sources b") == []
        assert browser.complaints() == []
