"""Grading answers to a question against references."""

import io

import pandas as pd
import pytest
from labelled_records import marked_answers

from latalign import AlignmentRegressor, load

QUESTION, REFERENCE = "What does the heart do?", "The heart pumps blood around the body"


@pytest.fixture(scope="module")
def marker():
    marked = marked_answers()
    marked.loc[len(marked)] = (QUESTION, REFERENCE, "body", 0)
    return AlignmentRegressor().fit(marked.drop(columns="mark"), marked.mark)


def mark(model, answer, reference=REFERENCE):
    return model.align(reference, answer, question=QUESTION).prediction


@pytest.mark.parametrize(
    "answer", ["", " ", "?", "banana", "I don't know", "We walked along the coast", QUESTION]
)
def test_an_empty_or_unrelated_answer_gets_at_most_a_fifth(marker, answer):
    assert mark(marker, answer) <= 1


def test_a_right_answer_in_other_words_is_not_taken_for_an_unrelated_one(marker):
    assert mark(marker, "moves the blood") > 2.5


@pytest.mark.parametrize("trained", [True, False])
def test_repeating_the_question_changes_nothing(marker, trained):
    model = marker if trained else load()
    assert mark(model, "the heart does pump blood") == pytest.approx(mark(model, "pump blood"))


def test_the_best_of_several_references_counts(marker):
    references = [REFERENCE, "It carries oxygen to every cell"]
    for answer in ("pumps blood", "carries oxygen", "beats"):
        best = max(mark(marker, answer, reference) for reference in references)
        assert mark(marker, answer, references) == pytest.approx(best)


def test_a_student_is_told_what_was_missing(marker, cli):
    marker.save("marker.latalign")
    row = {"question": QUESTION, "reference": REFERENCE, "answer": "It pumps"}
    pd.DataFrame([row]).to_csv("answers.csv", index=False)
    result = cli("score", "--model", "marker.latalign", "answers.csv", "--reasons")
    (scored,) = pd.read_csv(io.StringIO(result.out)).itertuples()
    assert scored.prediction == pytest.approx(mark(marker, "It pumps"), abs=1e-3)
    assert "blood" in scored.reasons.partition("missing")[2]
    assert "heart" not in scored.reasons
