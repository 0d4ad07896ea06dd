import csv
import hashlib
import io
import json
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from latalign.datasets.catalogue import TASKS, load_task
from latalign.errors import InputError, LatalignWarning
from latalign.files import download
from latalign.pairs.dataset import GoldLinks
from latalign.pairs.layout import Layout
from latalign.pairs.user_files import read_labelled

# The files written here are not the published ones.
pytestmark = pytest.mark.filterwarnings("ignore:.*differs from the published file")

SICK = (
    "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment\r\n"
    "1\tA kite flies\tNo kite flies\t3.5\tCONTRADICTION\r\n"
    "2\tA kite flies\tA toy flies\t4.5\tENTAILMENT\r\n"
)
ANSWERS = 'qtext,label,atext\nWho?,1,"Ann, ""the cook"""\nWhen?,0,NA\nWho?,0,"two\nlines"\n'
SNLI = "".join(
    json.dumps({"gold_label": label, "sentence1": "It rains.", "sentence2": b}) + "\n"
    for label, b in (("entailment", "It is wet."), ("-", "Perhaps."), ("neutral", "Ça dure."))
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LATALIGN_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def place(folder):
    """Puts one text in every file of a task."""

    def write(name, text):
        for file in TASKS[name].files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(text.encode())

    return write


def rows(data):
    classes = data.target.classes
    labels = [classes[label] for label in data.labels] if classes else data.labels.tolist()
    return list(zip(data.pairs.a, data.pairs.b, labels, strict=True))


ANSWER_ROWS = [("Who?", 'Ann, "the cook"', 1), ("When?", "NA", 0), ("Who?", "two\nlines", 0)]
NATIVE_FILES = {
    "sick-sts": (
        SICK,
        [("A kite flies", "No kite flies", 3.5), ("A kite flies", "A toy flies", 4.5)],
    ),
    "sick-rte": (
        SICK,
        [
            ("A kite flies", "No kite flies", "CONTRADICTION"),
            ("A kite flies", "A toy flies", "ENTAILMENT"),
        ],
    ),
    "stsb": (
        'news\tx\t2012\t1\t2.500\t"Half\tquoted\nnews\tx\t2012\t2\t0.000\tup\tdown\tmore\tcolumns\n',
        [('"Half', "quoted", 2.5), ("up", "down", 0)],
    ),
    "stsb-de": ('"Ja, gern",Nein,0.4\n', [("Ja, gern", "Nein", 0.4)]),
    "stsb-zh": ("下雨了,天气不好,3.0\n", [("下雨了", "天气不好", 3)]),
    "msrp": (
        "\ufeffQuality\t#1 ID\t#2 ID\t#1 String\t#2 String\r\n"
        '1\t1\t2\t"Go\tLeave\r\n0\t3\t4\tx\ty"\r\n',
        [('"Go', "Leave", "1"), ("x", 'y"', "0")],
    ),
    "snli": (
        SNLI,
        [("It rains.", "It is wet.", "entailment"), ("It rains.", "Ça dure.", "neutral")],
    ),
    **dict.fromkeys(("wang", "wang-all", "wqmprop", "yodaqa-curatedv2"), (ANSWERS, ANSWER_ROWS)),
    "yodaqa-large2470": (
        "qtext,label,kwweight,atext,toklabels\nWho?,1,0.5,Ann,1\n",
        [("Who?", "Ann", 1)],
    ),
    "mtref": (
        "0:0\ta b\tN/A\tc d\tN/A\t1\t1\t0-0 1-1\t1-1 1-0\t\t \n",
        [("a b", "c d", GoldLinks({(0, 0), (1, 1)}, {(1, 0)}))],
    ),
    "edinburgh": (
        json.dumps([{"source": "a b", "target": "c", "sureAlign": "1-0", "possibleAlign": ""}]),
        [("a b", "c", GoldLinks({(1, 0)}))],
    ),
}


@pytest.mark.parametrize("name", NATIVE_FILES)
def test_native_formats_are_read(name, place):
    text, expected = NATIVE_FILES[name]
    place(name, text)
    train, _, test = load_task(name)
    assert rows(train) == rows(test) == expected
    assert test.pairs.pretokenized == (name in ("mtref", "edinburgh"))
    if expected is ANSWER_ROWS:
        assert test.queries.tolist() == [0, 1, 0]


def test_semeval_has_genres_and_leaves_out_unlabelled_rows(place, cli):
    place("semeval-sts", "\tnot\tscored\n4.2\tup\thigh\n")
    train, dev, test = load_task("semeval-sts")
    assert (len(train), dev.genres.tolist(), len(set(test.genres))) == (14, ["tweet-news"], 5)

    place("semeval-sts", "5\tred fox\tred fox\n2\tred fox\tred hen\n0\tred fox\towl\n")
    header = cli("bench", "--task", "semeval-sts", "--method", "bm25", "--store", "runs").out
    assert all(name in header for name in ("pearson_genre_mean", "pearson (pooled)", " dev "))


def test_snli_is_read_from_inside_its_archive(folder):
    (folder / "snli").mkdir(parents=True)
    with zipfile.ZipFile(folder / "snli/snli_1.0.zip", "w") as archive:
        for part in ("train", "dev", "test"):
            archive.writestr(f"snli_1.0/snli_1.0_{part}.jsonl", SNLI)
    assert rows(load_task("snli").dev) == NATIVE_FILES["snli"][1]
    (folder / "snli/snli_1.0.zip").write_bytes(b"not a zip")
    with pytest.raises(InputError, match=r"snli_1\.0\.zip: this is not the published format"):
        load_task("snli")


def test_ubuntu_gives_every_context_a_true_and_a_false_reply(place, folder, cli):
    header = "Context,Ground Truth Utterance," + ",".join(f"Distractor_{i}" for i in range(9))
    place("ubuntu", header + "\nwifi down,restart wifi,a,b,c,d,e,f,g,h,i" * 2)
    (folder / "ubuntu/train.csv").write_text(
        "Context,Utterance,Label\nc1,r1,0.0\nc2,r2,1.0\nc3,r3,1\nc4,r4,0\n"
    )
    train, _, test = load_task("ubuntu")
    assert sorted(rows(train)) == [
        ("c2", "r1", 0),
        ("c2", "r2", 1),
        ("c3", "r3", 1),
        ("c3", "r4", 0),
    ]
    assert np.bincount(train.queries).tolist() == [2, 2]
    assert np.bincount(test.queries).tolist() == [10, 10]
    result = cli(*["bench", "--task", "ubuntu", "--method", "bm25", "--store", "runs", "--json"])
    assert json.loads(result.out)["results"][0]["test"]["recall_1_of_10"] == 1


def test_a_file_that_must_be_generated_says_how(folder):
    with pytest.raises(InputError, match=r"ubuntu.train\.csv; generate it with"):
        load_task("ubuntu")


def test_a_partial_task_is_split_by_query_and_says_that_it_is_partial(place):
    lines = (f"q{query},{label},answer\n" for query in range(10) for label in (1, 0))
    place("wqmprop-partial", "qtext,label,atext\n" + "".join(lines))
    with pytest.warns(LatalignWarning, match="not comparable with published"):
        splits = load_task("wqmprop-partial")
    assert [(len(part), len(set(part.queries))) for part in splits] == [(12, 6), (4, 2), (4, 2)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sick-sts", SICK + "3\tcut short", r"SICK_train\.txt, line 4: this is not the published"),
        ("sick-sts", SICK.replace("4.5", "nan"), "sick-sts train, pair 2: the label is nan"),
        ("sick-rte", SICK.replace("ENTAILMENT", "YES"), "pair 2: the label 'YES' is not one of"),
        ("wang", "<html>\nNot found</html>", "line 2: .*'qtext'"),
        ("stsb", "", "holds no labelled pairs"),
        ("snli", SNLI + '{"gold', "line 4: this is not the published"),
        (
            "mtref",
            "0\ta\t-\tb\t-\t1\t1\t0-1\t\n",
            "pair 1: the link 0-1 is outside texts of 1 and",
        ),
    ],
)
def test_a_damaged_file_is_refused_with_its_place(name, text, message, place):
    place(name, text)
    with pytest.raises(InputError, match=message):
        load_task(name)


def test_every_file_can_be_downloaded_or_says_how_to_get_it(folder, monkeypatch):
    monkeypatch.setattr(download, "fetch", lambda name, url, check: folder / name)
    for task in TASKS.values():
        if task.how_to_get is None:
            assert all(task.fetch(file).is_absolute() for file in task.files)


def test_an_unknown_task_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'sick-sts'"):
        load_task("sick_sts")


@pytest.fixture
def served_sick(tmp_path, folder, monkeypatch):
    """The task sick-sts, with its files on a loopback server. Yields the served file."""
    served = tmp_path / "served" / "sick.txt"
    served.parent.mkdir()
    served.write_bytes(SICK.encode())
    handler = partial(SimpleHTTPRequestHandler, directory=served.parent)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        digest = hashlib.sha256(SICK.encode()).hexdigest()
        url = f"http://127.0.0.1:{server.server_port}/sick.txt"
        monkeypatch.setattr(
            download, "_listing", lambda: {"sick/sick.txt": (f"sha256:{digest}", url)}
        )
        files = ["sick/sick.txt"]
        task = replace(TASKS["sick-sts"], train=files, dev=files, test=files)
        monkeypatch.setitem(TASKS, "sick-sts", task)
        yield served
        server.shutdown()


def test_a_task_is_downloaded_on_first_use_only(served_sick):
    assert len(load_task("sick-sts").test) == 2
    served_sick.unlink()
    assert len(load_task("sick-sts").test) == 2


def test_data_lists_and_fetches(served_sick, cli, folder):
    def present():
        return {item["name"]: item["present"] for item in json.loads(cli("data", "--json").out)}

    assert present().keys() == {*TASKS, "ppdb", "wordnet"}
    assert present()["demo"] and not present()["sick-sts"]
    result = cli("data", "fetch", "ubuntu,sick-sts")
    assert result.code == 2 and "generate it" in result.err
    assert str(folder / "sick/sick.txt") in result.out and present()["sick-sts"]
    shown = cli("data", "list", "sick-sts").out
    assert all(fact in shown for fact in ("4,927", "yes", "CC BY-NC-SA", "Marelli"))
    assert cli("data", "fetch", "nothing").code == 2


def test_a_download_with_the_wrong_hash_is_not_kept(served_sick, cli, folder):
    served_sick.write_text(SICK.replace("3.5", "1.0"))
    result = cli("data", "fetch", "sick-sts")
    assert result.code == 1 and "is not the published file" in result.err
    assert not list((folder / "sick").iterdir())


@pytest.mark.parametrize("name", ["sick-sts", "sick-rte", "wang", "mtref"])
def test_exported_pairs_read_back_the_same(name, place, cli, tmp_path):
    place(name, NATIVE_FILES[name][0])
    test = load_task(name).test
    assert cli("data", "export", name, "-o", "test.jsonl").code == 0
    assert rows(read_labelled(tmp_path / "test.jsonl", Layout(), test.target).data) == rows(test)
    printed = list(csv.DictReader(io.StringIO(cli("data", "export", name).out)))
    assert [row["text_b"] for row in printed] == test.pairs.b


def test_the_demo_needs_no_data_folder(folder):
    train, dev, test = load_task("demo")
    assert len(train) > len(dev) + len(test) > 100
    assert not set(train.pairs.a) & set(test.pairs.a) and not folder.exists()


@pytest.mark.filterwarnings("error:.*differs from the published file")
@pytest.mark.filterwarnings("ignore:.*not comparable")
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        *((name, [4500, 500, 4927]) for name in ("sick-sts", "sick-rte")),
        *((name, [5749, 1500, 1379]) for name in ("stsb", "stsb-de", "stsb-zh")),
        ("semeval-sts", [8342, 750, 3000]),
        ("msrp", [3576, 500, 1725]),
        ("wang", [4718, 1148, 1517]),
        ("snli-partial", [1666, 9842, 9824]),
        ("yodaqa-partial", [9063, 4946, 3396]),
        ("wqmprop-partial", [16210, 6421, 5469]),
        ("mtref", [2398, 800, 800]),
        ("edinburgh", [607, 107, 306]),
    ],
)
def test_the_public_files_have_their_hashes_and_sizes(name, sizes, public_data):
    for file in TASKS[name].files:
        public_data(file)
    assert [len(part) for part in load_task(name)] == sizes


@pytest.mark.parametrize(
    ("name", "samples", "sizes"),
    [
        ("snli", [f"snli_1.0_{part}.jsonl" for part in ("train", "dev", "test")], [10, 10, 10]),
        ("ubuntu", [f"ubuntu-v2-{part}.csv" for part in ("train", "valid", "valid")], [2, 10, 10]),
    ],
)
def test_samples_of_the_large_sets_run_end_to_end(
    name, samples, sizes, public_data, cli, monkeypatch, tmp_path
):
    contents = [public_data(f"formats/{sample}").read_bytes() for sample in samples]
    monkeypatch.setenv("LATALIGN_DATA", str(tmp_path))
    for file, content in zip(TASKS[name].files, contents, strict=True):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_bytes(content)
    assert [len(part) for part in load_task(name)] == sizes
    assert cli("bench", "--task", name, "--method", "tfidf", "--store", "runs").code == 0
