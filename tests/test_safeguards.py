"""Mistakes that would otherwise lose a file, or give a wrong figure without a word."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from demo_data import PAIRS, SCORES, TEST, TEST_SCORES
from sklearn.model_selection import cross_val_score

from latalign import AlignmentRegressor, InputError, load
from latalign.errors import LatalignWarning
from latalign.pairs.labels import Meaning
from latalign.pairs.layout import Layout
from latalign.pairs.pair_tables import read_pairs
from latalign.pairs.user_files import read_labelled


def write(name, pairs=PAIRS, labels=SCORES, **more):
    frame = pd.DataFrame(pairs, columns=["text_a", "text_b"]).assign(score=labels, **more)
    frame.to_csv(name, index=False)
    return frame


@pytest.mark.parametrize(
    "line",
    [
        "score a.csv -o a.csv",
        "match a.csv -o a.csv",
        "match a.csv --report a.csv",
        "align --input a.csv --format json -o a.csv",
        "bench --train a.csv --method bm25 -o a.csv",
        "train --train a.csv -o ./a.csv",
        "eval --test a.csv --report a.csv",
        "embed skipgram a.csv -o a.csv",
    ],
)
def test_no_command_writes_over_its_input(cli, line):
    write("a.csv")
    before, result = Path("a.csv").read_bytes(), cli(*line.split())
    assert (result.code, Path("a.csv").read_bytes()) == (2, before)
    assert "one of the inputs" in result.err


@pytest.mark.parametrize(
    "line", ["align a b -o x.png", "eval --task demo --report x.pdf", "align a b --sheet x"]
)
def test_an_option_that_cannot_be_obeyed_is_refused(cli, line):
    assert cli(*line.split()).code == 2


def test_a_figure_on_training_pairs_says_so(cli):
    write("a.csv")
    write("b.csv", [*TEST, *((b.upper(), a) for a, b in PAIRS[:7])], [*TEST_SCORES, *SCORES[:7]])
    write("c.csv", TEST, TEST_SCORES)
    cli("train", "--train", "a.csv", "--cv", 0, "-o", "m")
    result = cli("eval", "--model", "m", "--test", "b.csv", "--report", "r.html")
    assert "trained on 7 of these" in result.err
    assert "trained on 7 of these" in Path("r.html").read_text(encoding="utf-8")
    assert "trained on" not in cli("eval", "--model", "m", "--test", "c.csv").err
    result = cli("train", "--train", "b.csv", "--init", "m", "--cv", 0)
    assert "starting model was trained on 7" in result.err


def test_a_model_reads_the_columns_that_it_was_trained_on(cli):
    write("a.csv", aside=[b for _, b in PAIRS[::-1]])
    cli(
        "train", "--train", "a.csv", "--text-a", "text_a", "--text-b", "aside", "--cv", 0, "-o", "m"
    )
    for command in (["score"], ["align", "--input"], ["eval", "--test"]):
        assert "are 'text_a' and 'aside'" in cli(*command, "a.csv", "--model", "m").err
    write("b.csv")
    assert "are 'text_a' and 'text_b'" in cli("score", "b.csv", "--model", "m").err


@pytest.mark.parametrize(
    ("reference", "student"),
    [
        ("Teacher answer", "Student answer"),
        ("Answer", "Student response"),
        ("Mark scheme", "Response"),
        ("Exemplar", "Response"),
        ("Sample answer", "Answer given"),
    ],
)
def test_beside_a_question_the_two_answers_are_compared(tmp_path, reference, student):
    rows = [(PAIRS[k][1], f"What about part {k % 4}?", PAIRS[k % 4][0], k % 3) for k in range(24)]
    pd.DataFrame(rows, columns=[student, "Question", reference, "Mark"]).to_csv(tmp_path / "a.csv")
    assert read_pairs(tmp_path / "a.csv", Layout()).names == (reference, student)


@pytest.mark.filterwarnings("ignore::latalign.errors.LatalignWarning")
@pytest.mark.parametrize(
    ("labels", "kind", "expected"),
    [
        (["0", "2", "TBD"], "similarity", [0, 2]),
        (["1/2", "6/6", "0/4"], "similarity", [0.5, 1, 0]),
        (["yes", "y", "no", "N"], "classification", [1, 1, 0, 0]),
        (["apt", "inapt", "?"], "classification", None),
    ],
)
def test_untidy_labels_do_not_change_the_task(tmp_path, labels, kind, expected):
    write(tmp_path / "a.csv", PAIRS[:24], labels * (24 // len(labels)))
    data = read_labelled(tmp_path / "a.csv", Layout(), Meaning()).data
    assert (data.target.kind, len(data.target.classes)) == (kind, 2 * (kind == "classification"))
    assert expected is None or data.labels[: len(expected)].tolist() == expected


def test_two_typos_do_not_hide_each_other(tmp_path):
    write(tmp_path / "a.csv", labels=[50, 50, *SCORES[2:]])
    with pytest.warns(LatalignWarning, match="the label 50 .* typo"):
        read_labelled(tmp_path / "a.csv", Layout(), Meaning())


def test_query_ids_with_two_labels_are_a_ranking(tmp_path):
    write(tmp_path / "a.csv", PAIRS[:24], [1, 0, 0] * 8, query_id=np.arange(24) // 3)
    assert read_labelled(tmp_path / "a.csv", Layout(), Meaning()).data.target.kind == "ranking"


def test_reordered_predictions_with_a_changed_text_are_refused(cli):
    write("test.csv", TEST, TEST_SCORES)
    write("train.csv")
    theirs = write("theirs.csv", TEST, TEST_SCORES, prediction=TEST_SCORES).sort_values("score")
    theirs.iloc[0, 0] = "changed"
    theirs.to_csv("theirs.csv", index=False)
    files = "--train", "train.csv", "--test", "test.csv", "--predictions", "theirs.csv"
    assert "cannot be matched" in cli("bench", *files, "--method", "bm25").err


def test_a_comparison_names_the_settings_that_it_shared(cli):
    options = "--set", "epochs=2", "--set", "dropout=0.1", "--seeds", 1, "--threads", 1
    out = cli("bench", "--task", "demo", "--method", "bm25,linear,deep", *options).out
    assert "Settings: linear with epochs=2; deep with epochs=2, dropout=0.1." in out


def test_match_keeps_to_a_saved_threshold_and_names_rows_as_the_file_does(cli):
    write("a.csv", labels=np.where(SCORES > 3.5, "yes", "no"))
    cli("train", "--train", "a.csv", "--precision", 0.8, "-o", "m")
    Path("q.csv").write_text('id,text\n1,"green\ntea"\n2,\n3,green tea\n4,The bus is late\n')
    result = cli("match", "q.csv", "--model", "m", "-o", "out.csv")
    assert "q.csv, line 4 has no text" in result.err
    assert pd.read_csv("out.csv")[["query_id", "candidate_id"]].to_numpy().tolist() == [[1, 3]]


def test_parameters_are_attributes_and_a_fitted_start_survives_cloning():
    model = AlignmentRegressor(epochs=3, init=load())
    assert model.epochs == 3
    model.without = "conjunctions"
    assert "conjunctions" not in set(model.fit(PAIRS, SCORES).weights()["group"])
    assert cross_val_score(model, PAIRS, SCORES, cv=2, error_score="raise").min() > 0
    assert len(model.set_params(truncate=True).predict([("word " * 2001, "word")])) == 1
    with pytest.raises(InputError, match="dropout must be left out for 'linear'"):
        AlignmentRegressor(dropout=0.9).fit(PAIRS, SCORES)


def test_a_glossary_file_may_list_several_synonyms_in_a_cell(tmp_path):
    (tmp_path / "terms.csv").write_text('word,synonyms\nblorft,"zingle, quux"\n')
    model = load("builtin").add_glossary(tmp_path / "terms.csv")
    assert model.predict([("blorft", "zingle"), ("quux", "blorft")]).min() > 4.5
