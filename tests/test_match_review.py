"""Matching week after week: a reviewer's decisions, ids that last, and one row a group."""

from pathlib import Path

import pandas as pd
import pytest
from dask_cluster import cluster  # noqa: F401
from test_matching import Overlap, groups_in

from benchmarks import made_up_lists
from latalign import match
from latalign.errors import InputError, LatalignWarning


def listed(*texts):
    return pd.DataFrame({"id": [f"T{k}" for k in range(len(texts))], "text": texts})


def grouped(frame, **options):
    return match(frame, model=Overlap(), groups=True, threshold=0.6, **options)


@pytest.fixture(scope="module")
def people():
    frame = made_up_lists.people(400, 3).drop(columns=["national_id", "phone"])
    return frame.drop(columns="truth").rename_axis("id").reset_index(), frame.truth


def test_decisions_are_obeyed_whatever_the_scores():
    frame = listed("a b c", "a b c", "a b c d", "x y", "p q")
    decided = [("T0", "T1", "no"), ("T3", "T4", "yes")]
    found = grouped(frame, decided=decided)
    group = found.set_index("id").group
    assert group["T0"] != group["T1"] and group["T3"] == group["T4"]
    pairs = match(frame, model=Overlap(), threshold=0.6, decided=decided)
    pairs = {frozenset(pair) for pair in zip(pairs.query_id, pairs.candidate_id, strict=True)}
    assert {"T3", "T4"} in pairs and {"T0", "T1"} not in pairs


def test_a_yes_takes_a_partner_from_its_best_match():
    ours, theirs = listed("a b", "x y"), listed("a b", "x y").assign(id=["U0", "U1"])
    found = match(ours, theirs, model=Overlap(), one_to_one=True, decided=[("T0", "U1", "yes")])
    assert found[["query_id", "candidate_id"]].values.tolist() == [["T0", "U1"]]


@pytest.mark.parametrize(
    ("decided", "message"),
    [
        ([("T0", "T1", "yes"), ("T1", "T0", "no")], "has the other label"),
        ([("T0", "T1", "yes"), ("T1", "T2", "yes"), ("T0", "T2", "no")], "other pairs' yes"),
        ([("T0", "T1", "perhaps")], "must be yes or no"),
        (pd.DataFrame({"a": ["T0"], "b": ["T1"]}), "needs a column `label`"),
    ],
)
def test_decisions_that_cannot_be_obeyed_are_refused(decided, message):
    with pytest.raises(InputError, match=message):
        grouped(listed("a", "b", "c"), decided=decided)


def test_a_labelled_sample_is_obeyed_and_learned_from_after_the_rows_have_moved(cli, people):
    frame, truth = people
    frame.to_csv("people.csv", index=False)
    assert cli("match", "people.csv", "--learn", "--sample", 40, "-o", "sample.csv").code == 0
    sample = pd.read_csv("sample.csv", dtype=str)
    a, b = sample.id_a.astype(int), sample.id_b.astype(int)
    scores = match(frame, learn=True, top=20, reasons=False)
    score = {
        frozenset(row[:2]): row[2] for row in scores[["query_id", "candidate_id", "score"]].values
    }
    doubts = [abs(score[frozenset(pair)] - 0.5) for pair in zip(a, b, strict=True)]
    assert doubts == sorted(doubts)

    same = truth[a].values == truth[b].values
    sample.assign(label=["yes" if own else "no" for own in same]).to_csv("sample.csv", index=False)
    frame[::-1].to_csv("people.csv", index=False)
    result = cli(
        "match", "people.csv", "--learn", "--groups", "--decided", "sample.csv", "-o", "g.csv"
    )
    assert "decided pairs: 40" in result.err
    group = pd.read_csv("g.csv").set_index("id").group
    assert (group[a].values == group[b].values).tolist() == same.tolist()


def test_decisions_move_the_scores_of_other_pairs_like_them(people):
    frame, _ = people
    before = match(frame, learn=True, threshold=0.5, reasons=False)
    moved = before[before.query_town.ne(before.candidate_town) & (before.score < 0.999)]
    said, others = moved[::2], moved[1::2]
    decided = [(a, b, "no") for a, b in zip(said.query_id, said.candidate_id, strict=True)]
    after = match(frame, learn=True, top=20, reasons=False, decided=decided)
    both = others.merge(after, on=["query_id", "candidate_id"])
    assert len(both) >= 5 and both.score_y.mean() < both.score_x.mean() - 0.1


def test_groups_keep_their_ids_and_those_that_merged_or_split_are_named():
    week = listed("a b c", "a b c d", "x y", "p q", "k l m", "k l m n")
    first = grouped(week)
    ids = first.set_index("id").group
    added = pd.DataFrame({"id": ["N1", "N2", "N3", "N4"], "text": ["u v"] * 3 + ["a b c"]})
    decided = [("T2", "T3", "yes"), ("T4", "T5", "no")]
    second = grouped(
        pd.concat([added, week[::-1]]), previous=first.rename(columns=str.upper), decided=decided
    )
    now = second.set_index("id").group
    assert now["T0"] == now["T1"] == now["N4"] == ids["T0"]
    assert now["N1"] > ids.max()
    assert second.attrs["merged"] == {now["T2"]: sorted(ids[["T2", "T3"]])}
    assert second.attrs["split"] == {ids["T4"]: sorted(now[["T4", "T5"]])}
    assert second.set_index("id").previous_group.dropna().to_dict() == ids.to_dict()


@pytest.mark.parametrize(("earlier", "merge"), [("week-1.xlsx", []), ("week-1.csv", ["--merge"])])
def test_ids_last_through_a_file_when_rows_are_added_and_edited(cli, people, earlier, merge):
    frame = people[0][:300]
    frame[:200].to_csv("people.csv", index=False)
    first = ("match", "people.csv", "--learn", "--groups")
    assert cli(*first, "--save", "m.latalign", "-o", "plain.csv").code == 0
    assert cli(*first, *merge, "-o", earlier).code == 0
    frame.assign(town=frame.town.str.upper())[::-1].to_csv("people.csv", index=False)
    again = "--model", "m.latalign", "--groups", "--previous", earlier, "-o", "week-2.csv"
    assert cli("match", "people.csv", *again).code == 0
    old, new = (pd.read_csv(name).set_index("id") for name in ("plain.csv", "week-2.csv"))
    assert new.previous_group[old.index].tolist() == old.group.tolist()
    assert (new.group[old.index] == old.group).mean() > 0.95


def test_an_earlier_output_of_other_rows_is_refused_and_lost_rows_are_counted():
    first = grouped(listed("a b", "c d"))
    with pytest.warns(LatalignWarning, match="1 of the rows of previous= are no longer"):
        grouped(listed("a b"), previous=first)
    with pytest.raises(InputError, match="no row of previous= is in"):
        grouped(listed("x").assign(id="Z9"), previous=first)
    with pytest.raises(InputError, match="no column 'group'"):
        grouped(listed("x"), previous=listed("x"))


def test_a_deleted_row_is_not_taken_for_the_one_that_now_has_its_number():
    week = pd.DataFrame({"id": [1, 2, 3, 4], "text": ["a b c d", "a b c e", "p q", "x y z"]})
    sample = match(week, model=Overlap(), sample=6).query("id_a == 1 and id_b == 2")
    later = week.drop(1).assign(id=[1, 2, 3])
    with pytest.warns(LatalignWarning, match="decided pairs with no such row"):
        assert grouped(later, decided=sample.assign(label="yes")).group_size.max() == 1


def test_a_merged_row_has_the_commonest_values_and_loses_none():
    frame = listed("a b c", "a b c d", "a b c", "x y").assign(
        phone=[None, "555", None, "1"], town=["York", "Hull", "Hull", None]
    )
    found = grouped(frame, text="text", merge=True)
    assert groups_in(grouped(frame, text="text")) == [[0, 1, 2], [3]]
    assert found.iloc[0][["text", "phone", "town", "group_size"]].tolist() == [
        "a b c",
        "555",
        "Hull",
        3,
    ]
    assert found.members.tolist() == ["T0; T1; T2", "T3"]
    assert found.other_values.tolist() == ["text: a b c d; town: York", ""]


def test_in_a_tie_a_merged_row_has_the_full_name_and_else_the_representatives_value():
    frame = listed("a b", "a b").assign(given=["M.", "Mona"], town=["York", "Kingston upon Hull"])
    (found,) = grouped(frame, text="text", merge=True).itertuples()
    assert (found.given, found.town) == ("Mona", "York")


def test_known_partners_are_read_the_right_way_round_by_their_names(cli):
    Path("shop.csv").write_text("id,name\n1,red kettle\n2,blue lamp\n3,oak desk\n")
    Path("supplier.csv").write_text("id,name\n1,desk of oak\n2,kettle in red\n3,lamp in blue\n")
    Path("gold.csv").write_text("supplier_id,shop_id\n2,1\n3,2\n1,3\n")
    result = cli("match", "shop.csv", "supplier.csv", "--gold", "gold.csv", "-o", "out.csv")
    assert "top-1: 1.0000" in result.out


def test_the_report_has_the_weights_and_a_cluster_gives_the_local_output(cli, people, cluster):  # noqa: F811
    people[0].to_csv("people.csv", index=False)
    Path("decided.csv").write_text("id_a,id_b,label\n1,2,yes\n")
    arguments = "match", "people.csv", "--learn", "--groups", "--decided", "decided.csv"
    local = cli(*arguments, "--report", "page.html")
    assert cli(*arguments, "--scheduler", cluster.address).out == local.out != ""
    page = Path("page.html").read_text(encoding="utf-8")
    assert all(title in page for title in ("Weights by field", "Doubtful pairs", "Scores"))
