"""Which columns become fields, references and questions, in files and in frames alike."""

import csv
import datetime
import pickle
import warnings

import pandas as pd
import pytest

from latalign.errors import InputError
from latalign.pairs.fields import RecordText
from latalign.pairs.layout import Layout
from latalign.pairs.origin import Origin
from latalign.pairs.pair_tables import read_pairs
from latalign.pairs.python_input import as_pairs
from latalign.pairs.references import Reference


def table(header):
    """Rows in which every cell is a different phrase."""
    return [[f"some {name} words {row}" for name in header] for row in "abc"]


def from_file(path, header, rows, **layout):
    with (path / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return next(read_pairs(path / "pairs.csv", Layout(header=True, **layout)).chunks()).pairs


@pytest.fixture(params=["file", "frame"])
def read(request, tmp_path):
    def reader(header, rows=None, **options):
        header = header.split(",")
        rows = rows or table(header)
        if request.param == "file":
            return from_file(tmp_path, header, rows, **options)
        return as_pairs(pd.DataFrame(rows, columns=header), **options)

    return reader


def test_a_record_is_its_joined_text_but_keeps_its_fields():
    record = RecordText(("name", "town", "zip"), ["Ann Lee", "", "04103"])
    assert record == "Ann Lee 04103"
    assert pickle.loads(pickle.dumps(record)).values == ["Ann Lee", "", "04103"]
    assert [record.field_at(offset) for offset in (0, 6, 8)] == ["name", "name", "zip"]
    assert len({record, RecordText(record.fields, ["Ann", "Lee", "04103"])}) == 2


@pytest.mark.parametrize(
    ("header", "fields"),
    [
        ("left_id,left_title,left_Price,right_id,right_title,right_Price", "title,Price"),
        ("name_a,name_b,model_no_a,model_no_b,row_a,row_b", "name,model_no"),
        ("Name 1,Phone number 1,Name 2,Phone number 2", "Name,Phone number"),
        ("line_1_a,line_2_a,line_1_b,line_2_b", "line_1,line_2"),
        ("line1_1,line2_1,line1_2,line2_2", "line1,line2"),
        ("artistA,artistB,albumA,albumB", "artist,album"),
        ("text_a,text_b,author_a,author_b,label_a,label_b", "text,author"),
        ("sentence1,sentence2,sentence1_parse,sentence2_parse", ""),
        ("qid1,qid2,question1,question2", ""),
    ],
)
def test_twins_are_fields_except_ids_and_labels(read, header, fields):
    pairs = read(header)
    assert ",".join(pairs.fields) == fields
    if fields:
        assert set(pairs.a[0].values).isdisjoint(pairs.b[0].values)


def test_a_text_that_only_joins_the_other_columns_is_no_field(read):
    rows = [["red mug 4 cups", "a jug 2 cups", "red mug", "a jug", "4 cups", "2 cups"]]
    assert read("text_a,text_b,name_a,name_b,size_a,size_b", rows).fields == ("name", "size")


def test_a_model_takes_its_own_fields_whatever_the_order_and_style(read):
    trained = Origin(
        (["l_name", "l_zip code"], ["r_name", "r_zip code"]), fields=("name", "zip code")
    )
    with pytest.warns(UserWarning, match="not trained on 'town_a', 'town_b'"):
        pairs = read("ZIP_CODE_a,ZIP_CODE_b,town_a,town_b,name_a,name_b", trained=trained)
    values = dict(zip(pairs.fields, pairs.b[0].values, strict=True))
    assert values == {"name": "some name_b words a", "zip code": "some ZIP_CODE_b words a"}


def test_a_model_of_joined_columns_gets_exactly_those_joined(read):
    rows = [["mug", "4.50", "red", "cup", "4.00", "blue"]]
    trained = Origin((["title_a", "price_a"], ["title_b", "price_b"]))
    with warnings.catch_warnings(action="error"):
        pairs = read("title_a,price_a,hue_a,title_b,price_b,hue_b", rows, trained=trained)
    assert (pairs.fields, pairs.a, pairs.b) == ((), ["mug 4.50"], ["cup 4.00"])


def test_columns_with_other_names_are_paired_by_option(tmp_path):
    header = ["product", "cost", "item", "price", "notes"]
    named = {"text_a": "product,cost", "text_b": "item,price"}
    assert from_file(tmp_path, header, table(header), **named).fields == ("product", "cost")
    trained = Origin(fields=("title", "brand", "price"))
    with pytest.raises(InputError, match="fields 'title', 'brand', 'price', not 'product', 'cost'"):
        from_file(tmp_path, header, table(header), trained=trained, **named)


def test_typed_cells_read_as_a_file_writes_them(tmp_path):
    header = ["name_a", "price_a", "born_a", "name_b", "price_b", "born_b"]
    written = from_file(tmp_path, header, [["Al Ng", "12.50", "1990-03-04", "Al Ng", "", ""]])
    day = datetime.datetime(1990, 3, 4)
    frame = pd.DataFrame([["Al Ng", 12.5, day, "Al Ng", float("nan"), pd.NaT]], columns=header)
    dicts = [({"id": 1, "name": "Al Ng", "price": 12.5, "born": day}, {"name": "Al Ng"})]
    for pairs in map(as_pairs, (frame, dicts)):
        assert (pairs.fields, pairs.a, pairs.b) == (written.fields, written.a, written.b)


@pytest.mark.parametrize(
    ("header", "references", "options"),
    [
        ("question,desired_answer,student_answer", ["desired_answer"], {}),
        ("Student answer,Prompt,Reference 1,Reference 2", ["Reference 1", "Reference 2"], {}),
        ("Frage,Musterlösung,Antwort", ["Musterlösung"], {"question": "Frage"}),
    ],
)
def test_a_question_goes_with_the_references(read, header, references, options):
    reference = read(header, **options).a[0]
    (asked,) = {"question", "Prompt", "Frage"} & set(header.split(","))
    assert reference.question == f"some {asked} words a"
    assert reference.answers == tuple(f"some {name} words a" for name in references)
    assert pickle.loads(pickle.dumps(reference)) == reference


def test_a_model_that_learned_without_the_question_is_not_given_it(read):
    trained = Origin((["reference"], ["answer"]))
    assert not isinstance(read("question,reference,answer", trained=trained).a[0], Reference)


def test_a_grading_model_says_when_the_question_is_missing(read):
    trained = Origin((["reference"], ["answer"]), question="task")
    assert read("task,reference,answer", trained=trained).a[0].question == "some task words a"
    with pytest.warns(UserWarning, match="trained with the column 'task'"):
        read("reference,answer", trained=trained)


def test_the_question_does_not_pass_for_a_missing_answer(read):
    trained = Origin((["reference"], ["answer"]), question="question")
    with pytest.raises(InputError, match="columns"):
        read("question,reference", trained=trained)


def test_an_id_is_a_field_if_it_belongs_to_the_person_or_the_model_has_learned_it(read):
    header = "name_a,national_id_a,member_id_a,id_a,name_b,national_id_b,member_id_b,id_b"
    with pytest.warns(UserWarning, match="ids are not compared, so 'member_id' is left out"):
        assert read(header).fields == ("name", "national_id")
    trained = Origin(fields=("name", "national_id", "member_id"))
    assert read(header, trained=trained).fields == trained.fields
    record = {"id": 1, "name": "Al Ng", "national_id": "X1", "member_id": 7}
    assert as_pairs([(record, record)], trained).fields == trained.fields
