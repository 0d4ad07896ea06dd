"""Lists of people and firms, matched with no labels and no columns named."""

import math
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from test_matching import Overlap

from benchmarks import made_up_lists
from latalign import Lookup, load, match
from latalign.errors import InputError, LatalignError
from latalign.matching.records.kinds import Aspect
from latalign.matching.records.rivals import among_rivals
from latalign.models.file import load_model
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import RecordText

pytestmark = pytest.mark.filterwarnings("ignore:too little to learn from")

PERSON = {
    "given_name": "margaret",
    "born": "1961-04-09",
    "surname": "Okonedo",
    "address": "7 Heron Road",
    "town": "Wexcombe",
    "postcode": "48213",
    "phone": "01632960417",
    "national_id": "604817253",
}
MOVED = {"address": "31 Mill Lane", "town": "Saltby", "postcode": "90311", "phone": "01914980022"}
THE_SAME = [
    {"given_name": "Peggy"},
    {"given_name": "M.", "address": "7 Heron Rd"},
    {"given_name": "Okonedo", "surname": "Margaret", "born": "9 April 1961"},
    {"surname": "Okonedp", "phone": "+44 (1632) 960-417", "national_id": ""},
    MOVED,
]
RELATIVES = [
    {"given_name": "daniel", "born": "1958-12-21", "national_id": "118230945"},
    {"given_name": "helen", "national_id": "604817254"},
    {"born": "1989-10-02", "national_id": "772019384"},
]


def pairs_in(groups):
    rows = pd.Series(range(len(groups))).groupby(np.asarray(groups)).agg(list)
    return {pair for own in rows for pair in combinations(own, 2)}


def grouped(frame, **options):
    found = match(frame.drop(columns="truth", errors="ignore"), learn=True, groups=True, **options)
    return found.set_index("row").sort_index()


def precision_and_recall(frame, found):
    known, joined = pairs_in(frame.truth), pairs_in(found.group)
    return len(known & joined) / len(joined), len(known & joined) / len(known)


@pytest.fixture(scope="module")
def customers(tmp_path_factory):
    """A family comes first."""
    family = [PERSON | own | {"truth": "her"} for own in ({}, *THE_SAME)]
    family += [PERSON | own | {"truth": own["national_id"]} for own in RELATIVES]
    frame = pd.concat([pd.DataFrame(family), made_up_lists.people(900)], ignore_index=True)
    frame.insert(0, "customer_id", [f"C{k:04}" for k in frame.index])
    path = tmp_path_factory.mktemp("learned") / "people.latalign"
    return frame, grouped(frame, save=path), path


def test_people_are_grouped_and_a_household_is_not_one_person(customers):
    frame, found, _ = customers
    precision, recall = precision_and_recall(frame, found)
    assert precision > 0.98 and recall > 0.94
    assert found.group[:6].nunique() == 1
    assert found.group_size[:9].tolist() == [6] * 6 + [1] * 3


def test_every_column_is_used_but_the_one_that_numbers_the_rows(customers):
    columns = pd.DataFrame(customers[1].attrs["columns"]).drop_duplicates("column")
    assert dict(zip(columns.column, columns.read_as, strict=True)) == {
        "given_name": "given name",
        "born": "date",
        "surname": "family name",
        "address": "address",
        "town": "word",
        "postcode": "code",
        "phone": "phone",
        "national_id": "identifier",
    }
    assert columns.set_index("column").counts_once_with["town"] in ("postcode", "address", "phone")


def test_a_score_is_the_sum_of_its_links_whose_signs_agree_with_their_evidence(customers):
    frame, found, path = customers
    model = load_model(path)
    texts = [RecordText(model.fields, row) for row in frame[list(model.fields)].values[:60]]
    pairs = Pairs(*map(list, zip(*combinations(texts, 2), strict=True)))
    scores = model.score(pairs)[:, 1]
    assert scores == pytest.approx(model.score(Pairs(pairs.b, pairs.a))[:, 1], abs=1e-6)
    for alignment, score in zip(model.explain(pairs), scores, strict=True):
        parts = [part.contribution for part in (*alignment.links, *alignment.terms)]
        assert 1 / (1 + math.exp(-alignment.bias - sum(parts))) == pytest.approx(score, abs=1e-6)
    reasons = "; ".join([*model.review(pairs).reasons, *found.reasons])
    assert "same (+" in reasons and "different (-" in reasons
    assert not re.search(r": same \(-|: different \(\+|versions \(\+", reasons)


@pytest.mark.parametrize(
    "names",
    [
        ("Mr J Harper", "Mrs J Harper"),
        ("Paul Grant", "Paula Grant"),
        ("Mary Ann Cole", "Mary Jane Cole"),
        ("John Smith Jr", "John Smith Sr"),
        ("Mark Lowe", "Mary Lowe"),
    ],
)
def test_names_that_differ_by_little_may_still_be_two_people(names):
    frame = pd.DataFrame(
        {
            "name": [*names, "Ida Roe", "Tom Kay"],
            "address": ["3 Oak Road"] * 2 + ["8 Mill Lane", "41 High Street"],
        }
    )
    assert grouped(frame).group_size.max() == 1


HOMES = made_up_lists.people(60, 7, repeated=0).drop_duplicates("address").head(25)


@pytest.mark.parametrize(
    ("columns", "parent", "child", "again"),
    [
        ("name", ["Owen Pryce"], ["Owen Pryce Jnr"], ["OWEN PRYCE JR."]),
        ("given_name surname", ["Owen", "Pryce Sr"], ["Owen", "Pryce Jr"], ["Owen", "Pryce, Jr."]),
        ("name suffix", ["Owen Pryce", "II"], ["Owen Pryce", "III"], ["Pryce, Owen", "iii"]),
        ("name age", ["Owen Pryce", "67"], ["Owen Pryce", "37"], ["Owen Pryce", "38"]),
    ],
)
def test_a_parent_and_a_child_of_one_name_are_told_apart_without_an_id(
    columns, parent, child, again
):
    others = HOMES.assign(name=HOMES.given_name + " " + HOMES.surname, suffix="")
    others["age"] = [str(2025 - int(born[:4])) for born in HOMES.born]
    family = pd.DataFrame([parent, child, again], columns=columns.split())
    family["address"] = "5 Quay Road"
    found = grouped(pd.concat([family, others[family.columns]], ignore_index=True))
    assert pairs_in(found.group) == {(1, 2)}


def test_among_bare_names_a_slip_is_joined_and_another_name_is_not():
    slips = "Ruth Lindqvist; Ruth Lindquist; Ida Smith; Ida Smiht; Leah Kerr; Leah Ker"
    others = (
        "Jo Ames; Jo Eames; Wei Wang; Wei Wong; Sam Carter; Sam Cater; Amy Peters; Amy Peterson; "
        "Eva Hernandez; Eva Fernandez; Tim Nash; Tom Nash"
    )
    found = grouped(pd.DataFrame({"name": f"{slips}; {others}".split("; ")}))
    assert pairs_in(found.group) == {(0, 1), (2, 3), (4, 5)}


def test_a_common_name_in_other_capitals_is_a_copy():
    frame = made_up_lists.people(400, repeated=0)[["given_name", "surname"]].drop_duplicates()
    common = frame.apply(lambda own: own.map(own.value_counts())).prod(axis=1).idxmax()
    frame = pd.concat([frame, frame.loc[[common]].map(str.upper).set_axis([-1])])
    found = grouped(frame, reasons=False)
    assert found.group[common] == found.group[-1]


def test_a_birthday_in_another_year_is_no_slip():
    namesakes = [["Owen", "Pryce", "1938-08-05"], ["Owen", "Pryce", "1972-08-05"]]
    frame = made_up_lists.people(300)[["given_name", "surname", "born"]]
    frame = pd.concat([pd.DataFrame(namesakes, columns=frame.columns), frame], ignore_index=True)
    assert grouped(frame, reasons=False).group[:2].is_unique


def test_a_company_may_have_two_addresses_and_a_branch_only_one():
    rows = [
        "Harwood Timber Ltd;12 Mill Lane;Leeds;GB123456781",
        "Harwood Timber;4 Canal Road;Bradford;GB 123 4567 81",
        "Natl Office Goods;30 Kings Road;Reading;",
        "National Office Goods;30 Kings Rd;Reading;GB102938475",
        "City Cabs Ltd;1 Park Road;Hull;GB111222333",
        "City Cabs Ltd;77 Bridge Street;Exeter;GB777888999",
        "Apex Roofing Ltd;5 High Street;Derby;",
        "Apex Roofing Supplies Ltd;9 Elm Street;Bath;",
    ]
    frame = pd.DataFrame(
        [row.split(";") for row in rows], columns=["supplier", "address", "town", "vat"]
    )
    others = HOMES[["address", "town"]].assign(supplier=HOMES.given_name + " Steel Ltd", vat="")
    assert pairs_in(grouped(pd.concat([frame, others], ignore_index=True)).group) == {
        (0, 1),
        (2, 3),
    }
    branches = HOMES[["address", "town"]].assign(
        site=["Little Acorns Nursery"] * 2 + [*HOMES.surname[2:] + " Day Care"]
    )
    assert grouped(branches).group.is_unique


def test_twins_with_like_names_and_numbers_in_turn_stay_apart():
    twins = pd.DataFrame([PERSON | {"given_name": "Ada"}] * 2)
    twins.loc[1, ["given_name", "national_id"]] = "Ida", "604817254"
    assert grouped(pd.concat([twins, HOMES[twins.columns]], ignore_index=True)).group.is_unique


@pytest.mark.parametrize("order", ["{0}/{1}/1975", "{1}-{0}-75"])
def test_a_date_is_read_in_the_order_that_its_column_shows(order):
    frame = HOMES[["given_name", "surname"]].assign(
        born=[order.format(k + 4, 3) for k in range(25)]
    )
    asked = dict(frame.iloc[0]) | {"born": "1975-03-04"}
    assert Lookup(frame).find(asked, top=1).differences.tolist() == [""]


def test_another_persons_name_in_a_row_is_not_taken_for_theirs():
    frame = HOMES[["given_name", "surname"]].assign(doctor=["Dr Amy Hall", *["Dr Tom Reid"] * 24])
    assert grouped(frame).attrs["columns"][2]["read_as"] == "text"


@pytest.mark.parametrize(
    ("again", "values"),
    [
        (
            "21 Kiln St, Apt 4",
            "Flat 4, 21 Kiln Street; Flat 5, 21 Kiln Street; 21 Kiln Street; 21 Forge Street; "
            "8A Weir Lane; 8B Weir Lane; 3 East Bank Road; 3 West Bank Road",
        ),
        (
            "orvane fone 12 (64 GB)",
            "Orvane Fone 12 64GB; Orvane Fone 12 Pro 64GB; Orvane Fone 12s 64GB; "
            "Hexley cola 330 ml; Hexley cola zero 330 ml; 330 ml Hexley cola light",
        ),
        (
            "PELLAM LIMITED",
            "Pellam Ltd; Pellam Energy Ltd; Quillon Fund II LLC; Quillon Fund III LLC",
        ),
    ],
)
def test_in_a_list_of_one_column_only_other_writings_are_joined(again, values):
    assert pairs_in(grouped(pd.DataFrame({"name": [again, *values.split("; ")]})).group) == {(0, 1)}


def test_one_duplicate_is_found_among_hundreds_of_bare_names():
    names = made_up_lists.people(4000, repeated=0).surname.drop_duplicates() + " Steel Ltd"
    again = names.iloc[0].replace("Ltd", "Limited").upper()
    found = grouped(pd.DataFrame({"supplier": [again, *names]}), reasons=False)
    assert len(found) > 300 and pairs_in(found.group) == {(0, 1)}


def test_another_edition_or_colour_is_no_partner():
    ours, theirs = shops()
    ours.loc[60], ours.loc[61] = ["Sundara tablet 11", "300.00"], ["Hexley red steel jug", "9.00"]
    theirs.loc[60] = ["Sundara tablet 11 Pro", "300.00"]
    theirs.loc[61] = ["steel jug by Hexley, blue", "9.00"]
    assert match(ours, theirs, learn=True, one_to_one=True).query_row.tolist() == list(range(60))


@pytest.mark.parametrize(
    ("ours", "theirs", "same"),
    [
        (["Orvane 20 ft flat cable", "70312"], ["Orvane 70318 flat cable 20 ft", ""], False),
        (["Orvane 20 ft flat cable", "70312"], ["Orvane flat cable 20 ft", ""], True),
        (["Vista-Lite wall screen", ""], ["wall screen by Vistalite", ""], True),
        (["Vista wall screen", ""], ["Vista Lite wall screen", ""], False),
        (["Pellam Draw 9", ""], ["Pellam Draw 9 Academic", ""], False),
    ],
)
def test_the_next_model_of_a_series_is_no_partner(ours, theirs, same):
    both = [shop.assign(model=shop.name.str.extract(r"(\d{4})").radd("XK")) for shop in shops()]
    for shop, (name, model) in zip(both, (ours, theirs), strict=True):
        shop.loc[60] = [name, "12.00", model]
    assert (60 in match(*both, learn=True, one_to_one=True).query_row.values) == same


def test_a_rare_value_says_more_than_a_common_one_and_a_missing_one_nothing(customers):
    frame, _, path = customers
    model = load_model(path)

    def odds(a, b):
        both = (
            [RecordText(model.fields, [own.get(f, "") for f in model.fields])] for own in (a, b)
        )
        return next(model.explain(Pairs(*both))).raw

    common, rare = ({"surname": name} for name in (frame.surname.mode()[0], "Quixlowe"))
    assert odds(rare, rare) > odds(common, common) + 1
    assert odds(rare | {"born": "1961-04-09"}, rare) == odds(rare, rare)


@pytest.mark.parametrize("repeated", [0.05, 0.9])
def test_the_scores_add_up_to_the_number_of_true_pairs(repeated):
    frame = made_up_lists.people(1200, 1, repeated).drop(columns="national_id")
    found = match(frame.drop(columns="truth"), learn=True, top=10, reasons=False)
    assert found.score.sum() == pytest.approx(len(pairs_in(frame.truth)), rel=0.2)


@pytest.mark.parametrize(
    ("make", "least"), [(made_up_lists.firms, 0.98), (made_up_lists.applicants, 0.7)]
)
def test_firms_with_hundreds_of_rows_are_found(make, least):
    frame = make(900, 2)
    assert frame.truth.value_counts().max() > 100
    precision, recall = precision_and_recall(frame, grouped(frame, reasons=False))
    assert precision > 0.98 and recall > least


@pytest.mark.parametrize("in_one_column", [False, True])
def test_households_stay_apart_where_no_name_is_known(in_one_column):
    frame = made_up_lists.people(600, 4).drop(columns="national_id")
    frame["given_name"] = frame.given_name.str.translate(str.maketrans("aeiou", "uoaei"))
    if in_one_column:
        frame.insert(0, "name", frame.pop("given_name") + " " + frame.pop("surname"))
    else:
        frame = frame.rename(columns={"given_name": "Vorname", "surname": "Nachname"})
    found = grouped(frame, reasons=False)
    assert found.attrs["columns"][0]["read_as"] == "given name"
    assert precision_and_recall(frame, found)[0] > 0.9


@pytest.mark.parametrize(
    "rows", [["Ida Roe"], ["Ida Roe", "Ida Roe"], ["???", "!", "12"], ["a", ""]]
)
@pytest.mark.filterwarnings("ignore:.*matches nothing")
def test_the_shortest_lists_can_be_learned_from(rows):
    assert sorted(match(rows, learn=True, groups=True).row) == list(range(len(rows)))
    assert match(rows, rows[:1], learn=True).score.between(0, 1).all()


def test_the_sizes_and_colours_of_a_product_stay_apart_however_many_there_are():
    frame = made_up_lists.garments(500)
    precision, recall = precision_and_recall(frame, grouped(frame, reasons=False))
    assert precision == 1 and recall > 0.8


@pytest.mark.parametrize(
    ("kind", "writings", "another"),
    [
        ("phone", ["020 7946 0958", "+44 (0)20 7946-0958", "02079460958 ext. 4"], "020 7946 0959"),
        (
            "date",
            ["1984-11-23", "23/11/1984", "11/23/84", "Nov 23, 1984", "19841123"],
            "1984-11-24",
        ),
        ("code", ["SW1A 2AA", "sw1a2aa"], "SW1A 2AB"),
        ("code", ["02139", "2139"], "21390"),
        ("organisation", ["Acme Ltd.", "Acme B. V.", "ACME LIMITED", "The Acme Co"], "Apex Ltd."),
        ("address", ["12 North Street", "12 N. St"], "12 South Street"),
        ("family name", ["O'Néill", "oneill"], "Neill"),
        ("amount", ["12,50 €", "€12.5"], "1250 €"),
        ("amount", ["$1,234.50", "$1.234,50"], "£1,234.50"),
        ("amount", ["(50.00)", "-50"], "50.00"),
        ("amount", ["0,125"], "125"),
        ("amount", [".5", "0.50"], "5"),
        ("title", ["Learning C++", "learning c++"], "Learning C#"),
        ("title", ["Cable 1/2 in", "cable 1 / 2 in"], "Cable 12 in"),
        ("title", ["Phone SE"], "Phone"),
        ("attribute", ["A+", "a+"], "A-"),
        ("family name", ["张"], "章"),
        ("word", ["", "N/A", "unknown"], "known"),
    ],
)
def test_any_usual_writing_of_a_value_is_the_same(kind, writings, another):
    (key,) = set(map(Aspect(0, kind).key, writings))
    assert Aspect(0, kind).key(another) != key


def test_rivals_get_the_probabilities_of_all_matchings_counted_out():
    # Two rows that want one partner, in lists so long that few rows have any.
    odds = np.log([3.0, 1.0])
    found = among_rivals(odds, np.array([0, 1]), np.array([0, 0]), (10**6, 10**6))
    assert 1 / (1 + np.exp(-found)) == pytest.approx([3 / 5, 1 / 5], abs=1e-4)


def test_a_record_is_looked_up_with_the_scores_of_match(customers):
    frame, _, path = customers
    rows = frame.drop(columns="truth")
    found = Lookup(rows, model=path).find(PERSON | RELATIVES[0] | {"given_name": "Dan"}, top=2)
    assert found.index[0] == 6 and found.score.iloc[0] > 0.99 > 0.5 > found.score.iloc[1]
    assert found.differences[6] == "given_name: Dan → daniel"
    master = Lookup(rows[~frame.truth.duplicated()])
    assert master.find(pd.Series(PERSON | MOVED), threshold=0.5).customer_id.tolist() == ["C0000"]
    assert master.find({"surname": "Nobody", "born": None}, threshold=0.5).empty
    with pytest.raises(InputError, match="no column 'zip'"):
        master.find({"zip": "48213"})


@pytest.mark.parametrize(
    ("rows", "groups"),
    [
        (
            "given,family,town\nIda,Roe,Leeds\nTom,Kay,Leeds\nIda,Roe,leeds\nLu,Orr,Hull",
            [1, 2, 1, 3],
        ),
        (
            "sku,name,size,colour\n1,Linen shirt,S,red\n2,Linen shirt,XL,blue\n3,Hat,M,tan",
            [1, 2, 3],
        ),
        ("name,price\nOrvane mixer TB-300,20\nOrvane mixer TB300,20\nOrvane iron,35", [1, 1, 2]),
    ],
)
def test_records_that_disagree_are_not_joined_by_one_field(tmp_path, rows, groups):
    (path := tmp_path / "rows.csv").write_text(rows)
    found = match(pd.read_csv(path), groups=True)
    assert found.sort_values("row").group.tolist() == groups


def test_a_table_of_texts_is_grouped_by_its_text_and_a_doubtful_one_is_refused():
    texts = ["I cannot sign in to my account", "I cannot sign in to my account!", "Where is it?"]
    tickets = pd.DataFrame({"agent": ["Ida", "Tom", "Ida"], "message": texts})
    assert match(tickets, groups=True).group.tolist() == [1, 1, 2]
    with pytest.raises(InputError, match=r"cannot tell whether.*text=.*learn=True"):
        match(tickets.set_axis(["brand", "details"], axis=1), groups=True)
    with pytest.raises(InputError, match="look like records, and this model compares texts"):
        match(HOMES, groups=True, model=Overlap())


def shops():
    wares = ["Norvik kettle", "Altamar drill", "Quillon lamp"]
    prices = [f"{20 + 7 * k}.00" for k in range(60)]
    for form in ("{} XK-{}", "xk{1} {0}"):
        names = [form.format(wares[k % 3], 1000 + 87 * k) for k in range(60)]
        yield pd.DataFrame({"name": names, "price": prices})


def test_a_row_with_only_a_price_matches_nothing_and_other_codes_are_other_products(tmp_path):
    ours, theirs = shops()
    odd = pd.DataFrame({"name": ["", "Total"], "price": theirs.price[:2]}, index=[0, 1])
    ours = pd.concat([ours[2:], odd.set_axis([100, 101])])
    with pytest.warns(match=r"row 100 has nothing but amounts.*1 more"):
        found = match(ours, theirs, learn=True, threshold=0.5, save=tmp_path / "model")
    assert found.query_row.tolist() == found.candidate_row.tolist() == list(range(2, 60))
    assert match(theirs, model=tmp_path / "model", groups=True).group_size.max() == 1


def test_a_score_that_is_not_finite_is_an_error():
    model = load().model_
    model.score = lambda pairs: np.full(len(pairs), np.nan)
    with pytest.raises(LatalignError, match="is nan"):
        match(["eight mile"], ["eight yile"], model=model)
