"""`latalign train` and `latalign eval` on users' files."""

import csv
import io
import json
import random
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy import stats

from latalign.models.baselines import Baseline
from latalign.models.file import load_model

WORDS = """apple river stone cloud engine garden window pencil tiger market violin candle bridge
forest doctor winter coffee island mirror ladder rocket button carpet desert""".split()  # noqa: SIM905


def overlapping(count, seed=0):
    """Pairs of five words, and how many of them the two texts share."""
    generator, rows = random.Random(seed), []
    for row in range(count):
        words, shared = generator.sample(WORDS, 10), row % 6
        rows.append((" ".join(words[:5]), " ".join(words[5 - shared : 10 - shared]), shared))
    return rows


def save(name, rows, header="text_a,text_b,label"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return name


def noisy_duplicates(name, seed):
    generator = random.Random(seed)
    rows = overlapping(150, seed)
    names = ("different", "duplicate")
    return save(name, [(a, b, names[n + generator.gauss(0, 1) > 2.5]) for a, b, n in rows])


def figures(cli, *arguments):
    result = cli(*arguments, "--json")
    assert result.code == 0, result.err
    return json.loads(result.out, parse_constant=pytest.fail)


def scored(cli, name):
    return list(csv.DictReader(io.StringIO(cli("score", "--model", "model.latalign", name).out)))


def test_train_eval_and_score_agree_with_scipy(cli):
    train = save("train.csv", [(a, b, 20 * n) for a, b, n in overlapping(30)])
    test = save("test.csv", [(a, b, 20 * n) for a, b, n in overlapping(40, seed=1)])
    trained = figures(cli, "train", "--train", train, "--test", test)
    assert "cv" not in trained
    assert figures(cli, "eval", "--model", "model.latalign", "--test", test) == {
        "dev": None,
        "test": trained["test"],
    }
    gold, predicted = np.array([(r["label"], r["prediction"]) for r in scored(cli, test)], float).T
    assert trained["test"]["pearson"] == pytest.approx(stats.pearsonr(gold, predicted)[0])
    assert trained["test"]["pearson"] > 0.9
    assert 0 <= predicted.min() < 20 < 80 < predicted.max() <= 100


@pytest.mark.parametrize("grades", [range(6), ["wrong"] * 2 + ["Partial"] * 2 + ["correct"] * 2])
def test_a_teachers_workbook_needs_no_options(cli, grades):
    book = openpyxl.Workbook()
    book.active.append(["Biology quiz, week 3"])
    book.active.append(["Student", "Question", "Reference answer", "Student answer", "Grade"])
    for row, (a, b, shared) in enumerate(overlapping(90)):
        book.active.append([f"Pupil {row}", f"What is item {row % 9}?", a, b, grades[shared]])
    book.active.append(["Late pupil", "What is it?", "apple river", "apple river", None])
    book.save("quiz.xlsx")
    result = cli("train", "--train", "quiz.xlsx")
    assert "the texts are 'Reference answer' and 'Student answer'" in result.err
    assert "1 row with no label" in result.err
    assert "not held out" in result.out
    assert "cross-validated in 5 folds (90 pairs)" in result.out
    assert not load_model("model.latalign").target.symmetric
    rows = scored(cli, "quiz.xlsx")
    assert len(rows) == 91
    top = rows[5]["prediction"]
    assert top == "correct" if "correct" in grades else float(top) > 4


def test_cross_validation_does_not_reward_remembering(cli):
    generator = random.Random(3)
    rows = [(a, b, generator.random()) for a, b, _ in overlapping(60)]
    twice = save("twice.csv", rows + [(b, a, label) for a, b, label in rows])
    found = figures(cli, "train", "--train", twice, "--cv", 3)
    assert (found["test"], found["cv"]["folds"]) == (None, 3)
    assert found["cv"]["pearson_low"] < found["cv"]["pearson"] < found["cv"]["pearson_high"]
    assert found["cv"]["pearson"] < 0.3


def test_without_a_held_out_figure_it_says_so(cli):
    result = cli("train", "--train", save("a.csv", overlapping(90)), "--cv", 0, "--method", "tfidf")
    assert "not held out" in result.out
    assert "there is no held-out figure" in result.err


def test_ctrl_c_on_the_test_pairs_does_not_lose_the_model(cli, monkeypatch):
    def score(model, pairs, usual=Baseline.score):
        if "stop" in pairs.a:
            raise KeyboardInterrupt
        return usual(model, pairs)

    monkeypatch.setattr(Baseline, "score", score)
    files = "--train", save("a.csv", overlapping(30)), "--test", save("b.csv", [("stop", "it", 1)])
    assert cli("train", *files, "--method", "tfidf", "--out", "m").code == 130
    assert load_model("m").method == "tfidf"


def test_overlap_with_the_test_pairs_is_counted(cli):
    rows = overlapping(40)
    test = save("test.csv", [(b.upper(), a, n) for a, b, n in rows[27:]])
    result = cli("train", "--train", save("a.csv", rows[:30]), "--test", test, "--method", "tfidf")
    assert "overlap: 3 of the 13 test pairs" in result.err


def test_a_wanted_precision_is_chosen_without_the_test_pairs_and_saved(cli):
    train = ("train", "--train", noisy_duplicates("a.csv", 0), "--method", "tfidf")
    alone = figures(cli, *train, "--precision", 0.95)
    test = noisy_duplicates("test.csv", 1)
    tested = figures(cli, *train, "--precision", 0.95, "--test", test)
    threshold = load_model("model.latalign").target.threshold
    assert threshold == alone["threshold"] == tested["threshold"] > 0.5
    (point,) = (row for row in tested["thresholds"] if row["threshold"] == threshold)
    assert point["precision"] >= 0.95

    found = [row for row in scored(cli, test) if float(row["probability_duplicate"]) >= threshold]
    assert found == [row for row in scored(cli, test) if row["prediction"] == "duplicate"]
    precision = np.mean([row["label"] == "duplicate" for row in found])
    evaluated = figures(cli, "eval", "--model", "model.latalign", "--test", test)
    assert tested["test"]["precision"] == evaluated["test"]["precision"] == pytest.approx(precision)
    assert "(saved)" in cli("eval", "--model", "model.latalign", "--test", test).out


def test_ranking_from_a_file_and_with_the_built_in_model(cli):
    rows = []
    for question, answer, _ in overlapping(72)[5::6]:
        rows += [(question, answer, 1), (question, "nothing much", 0), (question, "why not", 0)]
    name = save("a.csv", rows, "question,answer,label")
    assert figures(cli, "train", "--train", name)["cv"]["map"] == 1
    assert figures(cli, "eval", "--test", name, "--kind", "ranking")["test"]["mrr"] == 1
    assert "--kind ranking" in cli("eval", "--test", name).err


def test_gold_links_train_and_measure_an_aligner(cli):
    rows = overlapping(30)
    Path("bitext.txt").write_text("".join(f"{a} ||| {b}\n" for a, b, _ in rows))
    links = (" ".join(f"{5 - n + j}-{j}" for j in range(n)) for _, _, n in rows)
    Path("links.txt").write_text("\n".join(links) + "\n")
    files = ("bitext.txt", "--links", "links.txt")
    assert figures(cli, "eval", "--test", *files)["test"]["recall"] > 0.9
    assert figures(cli, "train", "--train", *files, "--kind", "alignment")["cv"]["f1"] > 0.9


def test_the_seed_decides_the_model_and_the_limit_its_pairs(cli):
    name = save("a.csv", overlapping(60))
    for out, seed in ("first", 1), ("again", 1), ("other", 2):
        result = cli("train", "--train", name, "--limit", 24, "--seed", seed, "--cv", 2, "-o", out)
        assert "(24 pairs)" in result.out
    assert Path("first").read_bytes() == Path("again").read_bytes() != Path("other").read_bytes()


def test_a_warm_start_keeps_the_method_and_sources_of_its_model(cli):
    train = ("train", "--train", save("a.csv", overlapping(30)), "--cv", 0)
    assert cli(*train, "--sim", "none", "--out", "cold").code == 0
    assert cli(*train, "--init", "cold", "--out", "warm").code == 0
    assert load_model("warm").settings.sim == ("none",)
    assert Path("warm").read_bytes() != Path("cold").read_bytes()
    assert cli(*train, "--init", "builtin").code == 0


def test_a_public_task_is_trained_and_evaluated_with_a_report(cli):
    trained = figures(cli, "train", "--task", "demo", "--method", "cosine")
    evaluated = figures(cli, "eval", "--task", "demo", "--model", "model.latalign", "--report", "r")
    assert evaluated == {"dev": trained["dev"], "test": trained["test"]}
    assert "Worst pairs" in Path("r").read_text(encoding="utf-8")


def test_training_reads_standard_input_and_shows_class_names_harmlessly(cli):
    names = ("\x1b[2Jlow", "[bold]high")
    content = Path(
        save("a.csv", [(a, b, names[n > 2]) for a, b, n in overlapping(30)])
    ).read_bytes()
    result = cli("train", "--train", "-", "--method", "tfidf", stdin=content)
    assert "[bold]high (positive)" in result.out
    assert "\x1b" not in result.out + result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train", "give --train FILE"),
        ("train --train a.csv --task demo", "not both"),
        ("train --task demo --label x", "--label is for your own files"),
        ("train --task demo --kind ranking", "demo is similarity, not ranking"),
        ("train --train missing.csv", "missing.csv: there is no such file"),
        ("train --train a.csv --out a.csv", "one of the inputs"),
        ("train --train a.csv --out no/folder", "there is no folder"),
        ("train --train a.csv --method guess", "no method 'guess'"),
        ("train --train a.csv --cv 1", "at least 2 folds"),
        ("train --train a.csv --precision 0.9", "two classes"),
        ("train --train a.csv --test long.csv", "long.csv, line 3: the second text has 2,001"),
        ("train --train two.csv --classes no,maybe", "two.csv, line 2: the label 'yes' is not"),
        ("train --train two.csv --positive maybe", "'maybe' is not one of 'no', 'yes'"),
        ("train --train two.csv --test a.csv", "a.csv, line 2: the label 0 is not one of"),
        ("train --train two.csv --precision 1 --method tfidf", "no threshold reaches"),
        ("eval", "either --task NAME or --test FILE"),
        ("eval --test two.csv", "two.csv, line 2: the label 'yes' is not a number"),
        ("eval --test two.csv --kind classification", "trained for similarity"),
        ("eval --test a.csv --report a.csv", "one of the inputs"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(cli, tmp_path, arguments, message):
    save("a.csv", overlapping(12))
    save("two.csv", [(a, b, label) for a, b, _ in overlapping(6) for label in ("yes", "no")])
    save("long.csv", [("a", "b", 1), ("a", "b " * 2001, 2)])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli(*arguments.split())
    assert (result.code, result.out) == (2, "")
    assert message in result.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


ANNOUNCING_EPOCHS = """
import contextlib, signal
from latalign.cli import main
from latalign.cli import train
signal.signal(signal.SIGINT, signal.default_int_handler)
train.show_progress = lambda: contextlib.nullcontext(lambda *step: print(*step, flush=True))
main.main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_training_and_leaves_the_earlier_model_whole(cli, tmp_path):
    train = ["train", "--train", save("a.csv", overlapping(90)), "--cv", "0"]
    assert cli(*train).code == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    endless = ["--set", "epochs=100000000", "--set", "patience=100000000"]
    command = [sys.executable, "-c", ANNOUNCING_EPOCHS, *train, *endless]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert all(process.stdout.readline() for _ in range(5))
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=120)[1].decode()
        finally:
            process.kill()
    assert (process.returncode, errors.splitlines()[-1]) == (130, "interrupted")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
