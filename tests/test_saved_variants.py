"""Records, categories and known partners, as people and spreadsheets really save them."""

from pathlib import Path

import pytest

from latalign.errors import LatalignWarning
from latalign.files.reading import read_table
from latalign.matching.categories import read_examples
from latalign.matching.texts import Collection
from latalign.pairs.labels import Meaning
from latalign.pairs.layout import Layout
from latalign.pairs.pair_tables import read_pairs
from latalign.pairs.sides import field_text
from latalign.pairs.user_files import read_labelled

SAME_NUMBER = {
    "1234.5": "1234,50|1,234.50|1.234,5|1 234,5|1\xa0234,50|1'234.5|1.2345E+03|１２３４．５",
    "1200000": "1,200,000.00|1.200.000,00|1\u202f200\u202f000|1.2e6|1.20E+06",
    "-0.05": "-0,05|-5e-02|-0.0500",
    "": "#DIV/0!|#REF!|#N/A|n/a|NaN|NULL",
}
NO_PLAIN_NUMBER = "1,500|1.500|12E3|555 123 456|192.168.100.200|1.2.3|007|1,2,3|31.01.2024|v1.10|NA"


def test_a_number_is_one_value_however_it_is_written():
    for plain, forms in SAME_NUMBER.items():
        assert set(map(field_text, forms.split("|"))) == {plain}
    assert "|".join(map(field_text, NO_PLAIN_NUMBER.split("|"))) == NO_PLAIN_NUMBER


def test_a_catalogue_is_read_as_the_twin_columns_that_trained_the_model(tmp_path):
    (tmp_path / "a.csv").write_text("name_a;price_a;name_b;price_b\nred lamp;1.234,50;a lamp;9\n")
    (record,) = Collection(read_table(tmp_path / "a.csv"), [[0], [1]], ("name", "price"))
    pairs = next(read_pairs(tmp_path / "a.csv", Layout()).chunks()).pairs
    assert record.text.values == pairs.a[0].values == ["red lamp", "1234.5"]


def test_a_row_of_totals_under_records_is_no_pair(tmp_path):
    rows = ["red lamp,5,a lamp,5,1", "Total,2,Total,2,1", "a desk,4,Total,2,0", "Total,11,,9,2"]
    (tmp_path / "a.csv").write_text("\n".join(["name_a,price_a,name_b,price_b,label", *rows]))
    with pytest.warns(LatalignWarning, match="1 row left out as a total .*line 5"):
        data = read_labelled(tmp_path / "a.csv", Layout(), Meaning()).data
    assert data.labels.tolist() == [1, 1, 0]


def test_categories_that_look_alike_are_pointed_out(cli):
    rows = "text,intent\nmy bill,Billing\na fee,billing.\nsome tea,café\na cake,cafe\u0301 \n"
    Path("a.csv").write_text(rows, encoding="utf-8")
    message = "a.csv: 'Billing', 'billing.' count as different categories;"
    with pytest.warns(LatalignWarning, match=message):
        examples = read_examples("a.csv", Layout(), "intent", False, print)
    assert [text.category for text in examples.texts] == ["Billing", "billing.", "café", "café"]
    Path("b.txt").write_text("green tea\n")
    result = cli("match", "b.txt", "a.csv", "--by", "intent", "--top", 9)
    assert message in result.err
    assert len(result.out.splitlines()) == 1 + 3


def test_known_partners_may_have_ids_with_a_point(cli):
    Path("a.csv").write_text("id,text\n11,a red lamp\n12,an oak desk\n")
    Path("b.csv").write_text("id,text\n21.0,a desk of oak\n22.0,the red lamp\n")
    Path("gold.csv").write_text("left_id,right_id\n11.0,22\n12.0,21\n")
    graded = cli("match", "a.csv", "b.csv", "--gold", "gold.csv")
    Path("gold.csv").write_text("left_id,right_id\n11,22.0\n12,21.0\n")
    assert graded.code == 0 and "warning" not in graded.err
    assert cli("match", "a.csv", "b.csv", "--gold", "gold.csv") == graded
