"""Recognising the columns, the labels and the kind of task in users' files."""

import csv

import pytest

from latalign.errors import InputError, LatalignWarning
from latalign.pairs.dataset import GoldLinks, Target
from latalign.pairs.labels import Meaning
from latalign.pairs.layout import Layout
from latalign.pairs.user_files import read_labelled

pytestmark = pytest.mark.filterwarnings("ignore::latalign.errors.LatalignWarning")

SIZE = 12
CONTENT = {
    "A": [f"the first text, number {i // 3}" for i in range(SIZE)],
    "B": [f"second one {'long ' * (i % 3)}{i}" for i in range(SIZE)],
    "L": [i % 5 + 0.5 for i in range(SIZE)],
    "text": [f"some other rather long remark on row {i}" for i in range(SIZE)],
    "id": list(range(101, 101 + SIZE)),
    "person": ["Ada Byron", "Bo Li", "Cy Young"] * 4,
    "word": ["red", "green"] * 6,
    "five": [5] * SIZE,
}


@pytest.fixture
def read(tmp_path):
    def call(header, rows, meaning=None, **layout):
        with (tmp_path / "f.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *rows] if header else rows)
        return read_labelled(tmp_path / "f.csv", Layout(**layout), meaning or Meaning()).data

    return call


def table(roles):
    return list(zip(*(CONTENT[role] for role in roles.split()), strict=True))


def with_labels(labels):
    return list(zip(CONTENT["A"], CONTENT["B"], labels * SIZE, strict=False))


@pytest.mark.parametrize(
    ("header", "roles", "symmetric"),
    [
        ("SENTENCE1,Sentence2,Score", "A B L", True),
        ("id,qid1,qid2,question1,question2,similarity", "id id id A B L", True),
        ("sentence1_parse,sentence2_parse,sentence1,sentence2,label", "text text A B L", True),
        ("hypothesis,premise,label", "B A L", False),
        ("question,answer,score", "A B L", False),
        ("Question,Reference answer,Student answer,Grade (0-5)", "text A B L", False),
        ("Student,Question,Model answer,Answer,Max points,Points", "person text A B five L", False),
        ("Student name,Correct answer,Student response,Mark,Feedback", "person A B L text", False),
        ("question,desired_answer,student_answer,score_avg", "text A B L", False),
        ("question,reference,model_answer,score", "text A B L", False),
        ("question_id,question,answer_a,answer_b,score", "id text A B L", True),
        ("model,question,answer,rating", "person A B L", False),
        ("score,label,text1,text2", "id L A B", True),
        ("model,question,answer,rating", "word A B L", False),
        ("context,question,answer,score", "text A B L", False),
        ("category,left,right,grade", "word A B L", True),
        ("annotator1,annotator2,title_1,title_2,score", "person person A B L", True),
        ("who,before,after,score1,score", "person A B id L", True),
        ("ref,question,answer,score", "id A B L", False),
        ("question,key,answer,score", "text A B L", False),
        ("Nr,Frage,Antwort,Punkte", "id A B L", True),
        ("", "id word A B L", True),
        ("", "L A B", True),
    ],
)
def test_columns_are_recognised(read, header, roles, symmetric):
    data = read(header, table(roles))
    assert (data.pairs.a, data.pairs.b) == (CONTENT["A"], CONTENT["B"])
    assert data.labels.tolist() == CONTENT["L"]
    assert data.target == Target("similarity", symmetric, (0.5, 4.5))


def test_ambiguous_columns_are_named_by_the_message_and_settled_by_options(read):
    header, rows = "Frage,Lösung,Antwort,Punkte", table("text A B L")
    with pytest.raises(InputError, match=r"'Frage', 'Lösung', 'Antwort', 'Punkte'.*--text-a"):
        read(header, rows)
    data = read(header, rows, text_a="frage,2", text_b="ANTWORT")
    assert data.pairs.a[0] == f"{CONTENT['text'][0]} {CONTENT['A'][0]}"
    with pytest.raises(InputError, match="no column 'Note': its columns are 'Frage'"):
        read(header, rows, text_a="2", text_b="3", label="Note")


@pytest.mark.parametrize(
    ("header", "roles", "option"),
    [
        ("why,before,after,score", "text A B L", "--text-a"),
        ("question,first draft answer,final answer,score", "text A B L", "--text-a"),
        ("text_a,text_b,grade,rating", "A B L L", "--label"),
        ("text_a,text_b,model_score,human", "A B L L", "--label"),
        ("text_a,text_b,cosine_similarity,is_dup", "A B L word", "--label"),
        ("text_a,text_b,confidence,escalated", "A B L word", "--label"),
        ("text_a,text_b,category,Punkte", "A B word L", "--label"),
    ],
)
def test_what_the_rule_does_not_settle_is_not_guessed(read, header, roles, option):
    with pytest.raises(InputError, match=f"cannot tell which .* {option} COLUMN"):
        read(header, table(roles))


@pytest.mark.parametrize(
    "name",
    ["Duplicate (yes/no)", "Same? 1=yes 0=no", "dup", "decision", "annotation", "rater score"],
)
@pytest.mark.parametrize("other", ["word count", "category", "annotator", "target length"])
def test_the_labels_are_not_lost_to_a_column_beside_them(read, name, other):
    rows = [(*row, n % 3) for n, row in enumerate(with_labels([0, 1]))]
    assert read(f"text_a,text_b,{name},{other}", rows).labels.tolist() == [0, 1] * 6


def test_one_named_side_finds_the_other(read):
    data = read("question,reference,student answer,grade", table("A text B L"), text_a="question")
    assert (data.pairs.a, data.pairs.b) == (CONTENT["A"], CONTENT["B"])


def test_subject_and_body_make_one_text(read):
    data = read("subject1,body1,subject2,body2,score", table("word A word B L"))
    assert (data.pairs.a[1], data.pairs.b[0]) == (
        "green the first text, number 0",
        "red second one 0",
    )


def test_the_kind_chooses_between_two_label_columns(read):
    header, rows = "text_a,text_b,relatedness_score,entailment_judgment", table("A B L word")
    with pytest.raises(InputError, match=r"'entailment_judgment'. Name it with --label"):
        read(header, rows)
    assert read(header, rows, Meaning("similarity")).labels.tolist() == CONTENT["L"]
    assert set(read(header, rows, Meaning("classification")).target.classes) == {"red", "green"}


@pytest.mark.parametrize(
    ("header", "labels", "kind", "classes"),
    [
        ("a,b,label", [0, 1], "classification", (0, 1)),
        ("a,b,score", ["0.0", "1.0"], "classification", (0, 1)),
        ("a,b,label", [0, 1, 2], "classification", (0, 1, 2)),
        ("a,b,grade", [0, 1, 2], "similarity", ()),
        ("a,b,label", [1, 2, 3, 4, 5], "similarity", ()),
        ("a,b,score", [0, 100], "similarity", ()),
        ("a,b,label", ["Yes", " yes ", "NO", "Yes", "NO", "no."], "classification", ("NO", "Yes")),
        ("a,b,label", ["NA", "null", "None"], "classification", ("NA", "None", "null")),
        ("a,b,label", ["+", "-"], "classification", ("-", "+")),
        ("a,b,label", ["1", "2", "3+", "lots"], "classification", ("1", "2", "3+", "lots")),
        ("question,answer,label", [0, 0, 1], "ranking", ()),
        ("query,document,relevance", [0, 1, 3], "ranking", ()),
        ("query,passage,label", ["relevant", "irrelevant"], "ranking", ()),
        ("question,student answer,label", [0, 0, 1], "classification", (0, 1)),
        ("question,answer,result", ["correct", "wrong"], "classification", ("wrong", "correct")),
        ("reference,answer,correct", ["no", "yes"], "classification", ("no", "yes")),
    ],
)
def test_the_kind_follows_from_the_labels(read, header, labels, kind, classes):
    data = read(header, with_labels(labels))
    assert (len(data), data.target.kind, data.target.classes) == (SIZE, kind, classes)


@pytest.mark.parametrize(
    "labels",
    [["4,5", "0", "2"], [" 4.5", "+0", "2."], ["4.5/5", "0/5", "2 / 5"], ["４．５", "0%", "'2"]],
)
def test_numbers_as_people_type_them(read, labels):
    assert read("a,b,score", with_labels(labels)).labels[:3].tolist() == [4.5, 0, 2]


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        ("NaN", "line 4: the label is NaN"),
        ("-inf", "line 4: the label is -inf"),
        ("1e999", "line 4: the label is 1e999"),
        ("good", "line 4: the label 'good' is not a number"),
        ("1,250", "line 4: the label 1,250 could be 1.250 or 1250"),
    ],
)
def test_an_odd_score_is_refused_with_its_line(read, odd, message):
    with pytest.raises(InputError, match=message):
        read("a,b,score", with_labels([1, 2, odd, *range(9)]))


@pytest.mark.parametrize(
    "labels", [[1, "", 2.5, "n/a"], ["neutral", "-", "entailment", " "], ["yes", "?", "no", ""]]
)
def test_unlabelled_rows_are_counted(read, labels):
    with pytest.warns(LatalignWarning, match=r"6 rows .*unlabelled .the first: .*f.csv, line 3"):
        data = read("a,b,label", with_labels(labels))
    assert data.pairs.b == CONTENT["B"][::2]
    assert data.pairs.place(1).endswith("f.csv, line 4")


def test_labels_that_teach_nothing_are_refused(read):
    for labels, message in ([3], "every label is 3"), (["x"], "two classes"), ([""], "no labels"):
        with pytest.raises(InputError, match=message):
            read("a,b,label", with_labels(labels))


def test_likely_typos_are_pointed_out(read):
    with pytest.warns(LatalignWarning, match="line 4: the label 45 is far from the others"):
        read("a,b,score", with_labels([1, 2, 45, 5, 4, 3, 2, 1, 2, 3, 4, 5]))
    with pytest.warns(LatalignWarning, match="line 26: this is the only row of the class 'yse'"):
        read("a,b,label", [*with_labels(["yes", "no"]) * 2, ("x", "y", "yse")])


def test_a_query_id_groups_the_rows(read):
    rows = [(i // 6, *row) for i, row in enumerate(with_labels([0, 1]))]
    data = read("topic,text_a,text_b,label", rows, query_id="topic")
    assert (data.target.kind, data.queries.tolist()) == ("ranking", [0] * 6 + [1] * 6)
    assert read("query_id,query,doc,label", rows).queries.tolist() == [0] * 6 + [1] * 6


@pytest.mark.parametrize(
    "total",
    [
        ("", "Average", "", 2.5, "out of five"),
        ("Total", "", "", 30, "all raters"),
        ("", "", "Mean", "#DIV/0!", ""),
    ],
)
def test_a_row_of_totals_is_no_pair_whatever_stands_beside_it(read, total):
    rows = list(zip(*(CONTENT[name] for name in ("id", "A", "B", "L", "word")), strict=True))
    assert read("id,text_a,text_b,score,note", [*rows, total]).labels.tolist() == CONTENT["L"]


def test_gold_links_come_from_a_column_or_from_a_pharaoh_file(read, tmp_path):
    gold = [GoldLinks({(0, 0), (1, 2)}, {(1, 1)}), GoldLinks(set(), set()), GoldLinks({(0, 1)})]
    rows = [("he died", "he passed away", "0-0 1-2 1?1"), ("a b", "c d", ""), ("x", "y x", "0-1")]
    data = read("source,target,alignment", rows)
    assert (data.target.kind, data.pairs.pretokenized) == ("alignment", True)
    assert data.labels.tolist() == gold
    apart = [(*rows[0][:2], "0-0 1-2", "1-1"), *((*row, "") for row in rows[1:])]
    assert read("source,target,links,possible", apart).labels.tolist() == gold
    unnamed = read("", [(*rows[0][:2], "0-0 1-2", "1-1 0-1")], text_a="1", text_b="2", label="3")
    assert unnamed.labels[0].possible == {(1, 1), (0, 1)}

    bitext, links = tmp_path / "bitext.txt", tmp_path / "links.txt"
    bitext.write_text("".join(f"{a} ||| {b}\n" for a, b, _ in rows))
    links.write_text("".join(f"{row[2]}\n" for row in rows))
    data = read_labelled(bitext, Layout(), Meaning(), links=links).data
    assert (data.pairs.a, data.labels.tolist()) == (["he died", "a b", "x"], gold)
    for text, message in ("0-0\n", "1 lines of links, but"), ("\n\n1-2\n", "line 3: the link 1-2"):
        links.write_text(text)
        with pytest.raises(InputError, match=message):
            read_labelled(bitext, Layout(), Meaning(), links=links)


@pytest.mark.parametrize(
    ("name", "size", "kind", "symmetric"),
    [
        ("stsb/sts-dev.csv", 1500, "similarity", True),
        ("stsb/sts-test.csv", 1379, "similarity", True),
        ("stsb-multi/stsb-zh-test.csv", 1379, "similarity", True),
        ("semeval-sts/2015/belief.test.tsv", 375, "similarity", True),
        ("msrp/msr-para-test.tsv", 1725, "classification", True),
        ("partial/snli-train-1666.tsv", 1666, "classification", False),
        ("formats/snli_1.0_dev.jsonl", 10, "classification", False),
        ("wang/test.csv", 1517, "ranking", False),
        ("mtref/mtref-dev.tsv", 800, "alignment", False),
        ("edinburgh/gold.test.sure.json", 306, "alignment", False),
    ],
)
def test_public_files_need_no_options(public_data, name, size, kind, symmetric):
    data = read_labelled(public_data(name), Layout(), Meaning()).data
    assert (len(data), data.target.kind, data.target.symmetric) == (size, kind, symmetric)
