"""`latalign align`, with the built-in model."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from latalign.models.file import load_model
from latalign.pairs import pair_tables
from latalign.pairs.dataset import Pairs

A, B = "A man plays a guitar", "A person is playing an instrument"


def as_json(cli, *arguments):
    result = cli("align", *arguments, "--format", "json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def linked(fields):
    return {(i, j) for link in fields["links"] for i in link["a"] for j in link["b"]}


def test_every_format_tells_of_the_same_alignment(cli):
    fields = as_json(cli, A, B)
    parts = fields["links"] + fields["terms"]
    assert fields["bias"] + sum(p["contribution"] for p in parts) == pytest.approx(fields["raw"])
    assert (2, 3) in linked(fields)
    pharaoh = cli("align", A, B, "--format", "pharaoh").out
    assert pharaoh == " ".join(f"{i}-{j}" for i, j in sorted(linked(fields))) + "\n"
    verdict = f"{fields['prediction']:.2f}"
    assert f"Prediction: {verdict} on a scale of 0 to 5" in cli("align", A, B).out
    assert verdict in ElementTree.fromstring(cli("align", A, B, "--format", "svg").out).itertext()
    assert f">{verdict}<" in cli("align", A, B, "--format", "html").out


@pytest.mark.parametrize(
    ("name", "start"),
    [("x.svg", "<svg"), ("x.HTML", "<!DOCTYPE"), ("x.jsonl", "{"), ("x.txt", "A:")],
)
def test_the_format_follows_the_extension(cli, name, start):
    assert cli("align", A, B, "-o", name).out == ""
    assert Path(name).read_text(encoding="utf-8").startswith(start)


def test_pretokenized_texts_split_only_at_spaces(cli):
    assert (
        cli("align", "x it's,z", "it's,z", "--pretokenized", "--format", "pharaoh").out == "1-0\n"
    )


@pytest.mark.parametrize("style", ["text", "json", "html", "svg"])
def test_escape_codes_never_reach_the_terminal(cli, style):
    text = "red \x1b[31m \x9b2J \x7f \u202e 茶"
    result = cli("align", text, "red", "--format", style)
    assert result.code == 0
    assert "茶" in result.out
    assert not set(result.out) & set("\x1b\x9b\x7f\u202e")
    if style == "json":
        assert json.loads(result.out)["text_a"] == text


def test_links_can_be_forced_and_forbidden_by_index_or_word(cli):
    before = as_json(cli, A, B)
    forbidden = as_json(cli, A, B, "--unlink", "2-3")
    assert (2, 3) not in linked(forbidden)
    assert forbidden["before"] == {"prediction": before["prediction"], "raw": before["raw"]}
    assert forbidden["prediction"] < before["prediction"]
    assert as_json(cli, A, B, "--unlink", "plays=playing") == forbidden
    assert (1, 5) in linked(as_json(cli, A, B, "--link", "man-instrument"))
    assert (2, 0) in linked(as_json(cli, "I have 2", "some cats", "--link", "2=some"))
    text = cli("align", A, B, "--unlink", "2-3").out
    assert f"Before the correction: {before['prediction']:.2f}" in text
    assert f"After it: {forbidden['prediction']:.2f}" in text


def test_a_file_streams_one_result_a_row(cli, monkeypatch):
    monkeypatch.setattr(pair_tables, "CHUNK_ROWS", 2)
    rows = [(A, B), ("tea", ""), ("一个男人", "一个女人"), ("tea", "tea"), (B, A)]
    table = "text_a,text_b\n" + "".join(f"{a},{b}\n" for a, b in rows)
    result = cli("align", "--input", "-", "--format", "json", stdin=table.encode())
    found = [json.loads(line) for line in result.out.splitlines()]
    assert [(fields["text_a"], fields["text_b"]) for fields in found] == rows
    expected = load_model().score(Pairs(*zip(*rows, strict=True)))
    assert [fields["prediction"] for fields in found] == pytest.approx(expected.tolist())
    for style, mark in (("text", "Prediction:"), ("html", "<svg"), ("svg", 'class="card"')):
        out = cli("align", "--input", "-", "--format", style, stdin=table.encode()).out
        assert out.count(mark) == len(rows)


def test_an_over_long_row_stops_the_job_unless_it_is_skipped(cli):
    Path("in.csv").write_text(f"text_a,text_b\ntea,tea\n{'word ' * 2001},word\nsea,sea\n")
    refused = cli("align", "--input", "in.csv", "-o", "out.jsonl")
    assert refused.code == 2
    assert "in.csv, line 3" in refused.err and "--skip-long" in refused.err
    assert "not both" in cli("align", "--input", "in.csv", "--skip-long", "--truncate").err
    assert [path.name for path in Path().iterdir()] == ["in.csv"]
    skipped = cli("align", "--input", "in.csv", "--skip-long", "--format", "pharaoh")
    assert skipped.out == "0-0\n\n0-0\n"
    assert "1 row skipped" in skipped.err
    lines = cli("align", "--input", "in.csv", "--skip-long", "--format", "json").out.splitlines()
    assert "line 3" in json.loads(lines[1])["skipped"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((A,), "two texts"),
        ((A, B, "--input", "in.csv"), "two texts"),
        (("--input", "absent.csv", "--format", "html"), "absent.csv"),
        (("--input", "in.csv", "--link", "0-0"), "one pair"),
        (("--input", "in.csv", "--format", "svg"), "at most 100 pairs"),
        ((A, B, "--link", "guitar"), "WORD=WORD"),
        ((A, B, "--link", "0-99"), "99"),
        ((A, B, "--link", "banjo=instrument"), "banjo"),
        ((A, B, "-o", "absent/x.svg"), "no folder"),
    ],
)
def test_mistakes_get_a_message(cli, arguments, message):
    Path("in.csv").write_text("text_a,text_b\n" + "tea,tea\n" * 101)
    result = cli("align", *arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_the_list_of_commands_needs_no_numpy():
    script = (
        "import sys; from latalign.cli.main import run; run(['-h']); print('numpy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "\n  align " in done.stdout and done.stdout.endswith("False\n")


def test_one_pair_needs_no_heavy_library_and_no_unicode_locale():
    script = (
        "import sys; from latalign.cli.main import run; run(['align', 'th\\xe9', '\\u8336']);"
        "heavy = {'pandas', 'sklearn', 'torch', 'scipy.sparse', 'rich.console'};"
        "print(sorted(heavy & {*sys.modules}))"
    )
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert done.stdout.decode().startswith("A:  thé\nB:  茶\n")
    assert done.stdout.splitlines()[-1] == b"[]"
