"""Beyond a stated limit, input is refused with its place before it can take long."""

import gzip
import json
import random
from pathlib import Path

import pandas as pd
import pytest

from latalign import AlignmentRegressor, InputError, load
from latalign.embeddings.glossary import read_glossary
from latalign.embeddings.vectors import load_vectors
from latalign.errors import LatalignWarning
from latalign.files import cells, delimited, input_file, parquet
from latalign.files.reading import read_table

LIMIT = 5000
MARKS = "\u0301\u0316" * 200_000


@pytest.fixture
def small_limit(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(input_file, "_BLOCK", 100)
    for module in (cells, input_file, delimited, parquet):
        monkeypatch.setattr(module, "MAX_CHARACTERS", LIMIT)


@pytest.mark.parametrize(
    ("read", "name", "start", "endless", "message"),
    [
        (read_table, "a.csv", "a,b\nx,y\n", "z", "line 3: the line"),
        (read_table, "a.csv", "a,b\nx,y\n", '"z",', "line 3: the line"),
        (read_table, "a.csv", 'a,b\nx,y\nx,"', "z\n", "line 3: the cell that opens"),
        (read_table, "a.jsonl", '{"a": 1}\n{"a": [', '"z",', "line 2: the line"),
        (read_table, "a.json", '[\n{"a": "', "z", "line 2: the line"),
        (read_glossary, "terms.csv", "a,b\n", "z", "line 2: the line"),
        (load_vectors, "v.txt", "a 1\n", "z", "line 2: the line"),
    ],
)
def test_an_endless_line_or_cell_is_refused_before_its_end(
    small_limit, read, name, start, endless, message
):
    # Cut short, so that whatever reads to the end gives another message.
    Path(name).write_bytes(gzip.compress((start + endless * 1_000_000).encode())[:-20])
    with pytest.raises(InputError, match=f"{name}, {message}.* more than 5,000 characters"):
        read(name)


def test_the_limit_is_exact_and_spares_json_on_one_line(small_limit):
    Path("a.txt").write_bytes(b"short\r\n" + b"z" * LIMIT + b"\r\nshort")
    assert read_table("a.txt").size == 3
    Path("a.txt").write_bytes(b"short\n" + b"z" * (LIMIT + 1) + b"\nshort")
    with pytest.raises(InputError, match="line 2"):
        read_table("a.txt")
    Path("a.json").write_text(json.dumps([{"a": str(n)} for n in range(LIMIT)]))
    assert list(read_table("a.json").rows()) == [[str(n)] for n in range(LIMIT)]
    pd.DataFrame({"a": ["z" * LIMIT, "z" * (LIMIT + 1)]}).to_parquet("a.parquet")
    with pytest.raises(InputError, match=r"a\.parquet, row 2: the cell"):
        list(read_table("a.parquet").rows())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blank_lines_are_counted_between_rows_and_kept_inside_cells(small_limit, end):
    generator = random.Random(0)
    text, wanted = f"{end * 400}text_a,text_b{end}", []
    for _ in range(40):
        text += generator.choice([end, " " + end]) * generator.choice([0, 1, 350])
        row = ["x", "y" + end * generator.choice([0, 1, 350])]
        wanted.append((text.count(end) + 1, row))
        text += f'x,"{row[1]}"{end}'
    Path("a.csv").write_bytes(text.encode())
    assert list(read_table("a.csv").records()) == wanted


@pytest.mark.parametrize("delimiter", ",\t")
def test_too_many_cells_are_refused(tmp_path, delimiter):
    (tmp_path / "a.csv").write_text(f"a{delimiter}b\n" * 2 + f"x{delimiter}" * 100_000)
    with pytest.raises(InputError, match="line 3: a row may have 100,000 cells"):
        read_table(tmp_path / "a.csv")


def test_a_source_of_200_000_escaped_words_fits_in_a_line(tmp_path):
    text = "источник " * 200_000
    (tmp_path / "a.jsonl").write_text(json.dumps({"source": text}) + '\n{"source": "x"}')
    assert list(read_table(tmp_path / "a.jsonl").rows()) == [[text], ["x"]]


def test_an_over_long_token_is_refused_skipped_or_cut(cli):
    Path("a.csv").write_text(f"text_a,text_b\na cat,a dog\na{MARKS},{MARKS}\n", encoding="utf-8")
    refusal = cli("score", "a.csv")
    assert refusal.code == 2
    assert "line 3: the first text has 400,001 characters in one token" in refusal.err
    assert "in one token; the limit is 10000" in cli("score", "a.csv", "--skip-long").out
    assert cli("score", "a.csv", "--truncate").code == 0
    match = ("match", "a.csv", "--text", "text_a")
    assert "a.csv, line 3: the text has 400,001 characters in one token" in cli(*match).err
    assert "one token and matches nothing" in cli(*match, "--skip-long").err
    Path("terms.csv").write_text(f"cat,dog\ncat,a{MARKS}\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 2: a term has over 10,000 characters"):
        read_glossary("terms.csv")
    assert len(load().predict([("a" * 10_000, "b")])) == 1


def test_labels_too_large_to_compute_with_are_refused():
    pairs = [("a cat", "a cat"), ("a cat", "the rain"), ("a dog", "one dog")]
    with pytest.raises(InputError, match=r"index 1: the label -1e\+308 is too large.* rescale"):
        AlignmentRegressor().fit(pairs, [1, -1e308, 1e308])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("unit", [1e50, 1e-50, 1e-300])
def test_the_unit_of_the_labels_does_not_matter(unit):
    pairs, labels = [("a cat", "a cat"), ("a cat", "the rain"), ("a dog", "one dog")], [1, -1, 0.5]
    plain, scaled = (AlignmentRegressor().fit(pairs, [u * y for y in labels]) for u in (1, unit))
    assert scaled.predict(pairs) / unit == pytest.approx(plain.predict(pairs), abs=1e-4)


@pytest.mark.parametrize("delimiter", [",", ";", ", "])
def test_rows_swallowed_by_stray_quotes_get_a_warning(tmp_path, delimiter):
    lines = ["text_a|text_b", "tea|tea", 'a hall|"a big hall', "a cat|a pet", 'a disc|a disc of 7"']
    (tmp_path / "a.csv").write_text("\n".join(lines).replace("|", delimiter))
    with pytest.warns(LatalignWarning, match='look like rows; look for a stray ".*line 3'):
        assert read_table(tmp_path / "a.csv").size == 2


def test_a_glossary_warns_of_stray_quotes_too(tmp_path):
    (tmp_path / "a.csv").write_text('sofa,couch\n\ndisc,"disk\ncat,feline\ninch,1"\n')
    with pytest.warns(LatalignWarning, match='look like rows; look for a stray ".*line 3'):
        read_glossary(tmp_path / "a.csv")


@pytest.mark.filterwarnings("error")
def test_a_letter_in_a_cell_gets_no_warning(tmp_path):
    letter = "Dear Sam,\nwell, it broke\nit cost 1,200\nsadly, again\n\nKim"
    (tmp_path / "a.csv").write_text(f'text_a,text_b\nfault,"{letter}"\n"one\ntwo",three\n')
    assert next(read_table(tmp_path / "a.csv").rows()) == ["fault", letter]
