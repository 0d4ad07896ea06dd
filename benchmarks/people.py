"""`latalign match --learn` on people and organisations. Rewrites its tables in docs/results.md.

python benchmarks/people.py [accuracy] [relatives] [speed] [--splink PYTHON] [--size ROWS]

PYTHON is an interpreter that has Splink 4, which is then run on the same rows.
"""

import argparse
import random
import tempfile
import time
import warnings
from pathlib import Path

import made_up_lists
import pandas as pd
from measuring import Cost, cost_of, cost_of_process
from results_page import figure, write

import latalign
from latalign.files.download import public_file

HISTORICAL = [
    "first_name",
    "surname",
    "dob",
    "birth_place",
    "postcode_fake",
    "gender",
    "occupation",
]
RELATIVES = ("spouses", "twins", "parents of the same name")


def _read(name: str) -> pd.DataFrame:
    path = public_file(f"people/{name}")
    if name.endswith(".parquet"):
        frame = pd.read_parquet(path).fillna("").astype(str)
    else:
        frame = pd.read_csv(path, dtype=str, keep_default_na=False, skipinitialspace=True)
    return frame.sample(frac=1, random_state=0, ignore_index=True)


def febrl(name: str) -> pd.DataFrame:
    """Here and below, the column `truth` says which rows are one thing, and is never matched on."""
    frame = _read(f"{name}.csv")
    return frame.assign(truth=frame.pop("rec_id").str.split("-").str[1])


def historical() -> pd.DataFrame:
    frame = _read("historical.parquet")
    return frame[HISTORICAL].assign(truth=frame.cluster)


def childcare() -> pd.DataFrame:
    return _read("childcare.csv").drop(columns="Id").rename(columns={"True Id": "truth"})


def seen(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns="truth")


def groups_of(frame: pd.DataFrame) -> pd.Series:
    found = latalign.match(seen(frame), learn=True, groups=True, reasons=False)
    return found.set_index("row").group.sort_index()


def pairwise(truth: pd.Series, groups: pd.Series) -> tuple[float, float, float]:
    """Precision, recall and F1, of the pairs of rows that share a group."""
    both = pd.DataFrame({"truth": truth, "group": groups})
    known, found, right = (
        (sizes * (sizes - 1)).sum()
        for sizes in (both.groupby(by).size() for by in ("truth", "group", ["truth", "group"]))
    )
    return right / max(found, 1), right / known, 2 * right / (known + found)


def linked(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[float, float, float]:
    found = latalign.match(seen(ours), seen(theirs), learn=True, one_to_one=True, reasons=False)
    right = (ours.truth[found.query_row].values == theirs.truth[found.candidate_row].values).sum()
    known = ours.truth.isin(theirs.truth).sum()
    return right / max(len(found), 1), right / known, 2 * right / (known + len(found))


def a_tenth_shared(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A tenth of the people stay in both lists, and each of the others in one."""
    return ours[ours.truth.astype(int) % 20 < 11], theirs[
        ~(theirs.truth.astype(int) % 20).between(2, 10)
    ]


def with_relatives(frame: pd.DataFrame, each: int = 50) -> pd.DataFrame:
    """Rows for relatives at the same address, whose `truth` is the sort and the person's row."""
    maker, planted = random.Random(0), []
    whole = frame[(frame != "").all(axis=1)].drop_duplicates("truth")
    for k, (row, person) in enumerate(whole.head(len(RELATIVES) * each).iterrows()):
        sort, born = RELATIVES[k // each], person.date_of_birth
        own = {"soc_sec_id": str(maker.randrange(10**6, 10**7)), "truth": f"{sort}:{row}"}
        if sort != RELATIVES[2]:
            own["given_name"] = maker.choice(sorted(set(whole.given_name) - {person.given_name}))
        if sort != "twins":
            year = int(born[:4]) - maker.randint(*((0, 5) if sort == "spouses" else (20, 35)))
            own["date_of_birth"] = f"{year}{maker.randint(1, 12):02}{maker.randint(1, 28):02}"
        elif k % 2:
            own["soc_sec_id"] = str(int(person.soc_sec_id) + 1)
        planted.append({**person, **own})
    return pd.concat([frame, pd.DataFrame(planted)], ignore_index=True)


def run_splink(python: str, name: str, frame: pd.DataFrame) -> tuple[pd.Series, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        rows, out = Path(folder, "rows.csv"), Path(folder, "groups.csv")
        seen(frame).to_csv(rows, index=False)
        script = Path(__file__).with_name("splink_peer.py")
        cost = cost_of_process([python, str(script), name, str(rows), str(out)])
        return pd.read_csv(out, index_col="row").group.sort_index(), cost


def accuracy(splink: str | None) -> None:
    lists = {
        "febrl3": febrl("febrl3"),
        "historical": historical(),
        "childcare": childcare(),
        "generated households": made_up_lists.people(20_000, seed=1),
        "generated suppliers": made_up_lists.firms(10_000, seed=1),
        "generated applicants": made_up_lists.applicants(5000, seed=1),
        "generated garments": made_up_lists.garments(5000, seed=1),
    }
    rows = []
    for name, frame in lists.items():
        peer = ""
        if splink and name in ("febrl3", "historical"):
            peer = figure("", pairwise(frame.truth, run_splink(splink, name, frame)[0])[-1])
        found = pairwise(frame.truth, groups_of(frame))
        rows.append([name, f"{len(frame):,}", *(figure("", x) for x in found), peer])
    both = febrl("febrl4a"), febrl("febrl4b")
    for name, (a, b) in (("", both), (", a tenth in both", a_tenth_shared(*both))):
        found = (figure("", x) for x in linked(a, b))
        rows.append([f"febrl4a against 4b{name}", f"{len(a):,} × {len(b):,}", *found, ""])
    write("people", ["", "rows", "precision", "recall", "F1", "Splink's F1"], rows)


def kept_apart(frame: pd.DataFrame, groups: pd.Series) -> list[str]:
    apart: dict[str, list[bool]] = {sort: [] for sort in RELATIVES}
    for row, truth in frame.truth[frame.truth.str.contains(":")].items():
        sort, person = truth.split(":")
        apart[sort].append(groups[row] not in set(groups[frame.truth == frame.truth[int(person)]]))
    return [f"{sum(own)} of {len(own)}" for own in apart.values()]


def relatives(splink: str | None) -> None:
    frame = with_relatives(febrl("febrl3"))
    runs = {"latalign": groups_of(frame)}
    if splink:
        runs["Splink"] = run_splink(splink, "febrl3", frame)[0]
    rows = (
        [name, *kept_apart(frame, groups), figure("", pairwise(frame.truth, groups)[-1])]
        for name, groups in runs.items()
    )
    write("relatives", ["kept apart", *RELATIVES, "F1"], rows)


def timed(frame: pd.DataFrame) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        rows, out = Path(folder, "rows.csv"), Path(folder, "groups.csv")
        seen(frame).to_csv(rows, index=False)
        cost = cost_of("match", rows, "--learn", "--groups", "-o", out)
        groups = pd.read_csv(out, usecols=["row", "group"]).sort_values("row").group.to_numpy()
    return _cells(cost, pairwise(frame.truth, pd.Series(groups))[-1])


def _cells(cost: Cost, f1: float) -> list[str]:
    return [f"{cost.cpu_seconds:.0f} s", f"{cost.megabytes:,.0f} MB", figure("", f1)]


def speed(splink: str | None, size: int) -> None:
    frame = historical()
    timed(frame.head(500))
    rows = [["historical", *timed(frame)]]
    if splink:
        groups, cost = run_splink(splink, "historical", frame)
        rows.append(["historical, by Splink", *_cells(cost, pairwise(frame.truth, groups)[-1])])
    lookup, asked = latalign.Lookup(seen(frame)), seen(frame).head(300).to_dict("records")
    started = time.process_time()
    for record in asked:
        lookup.find(record)
    each = 1000 * (time.process_time() - started) / len(asked)
    rows.append(["one record looked up in historical", f"{each:.0f} ms", "", ""])
    del lookup
    rows.append([f"{size:,} generated people", *timed(made_up_lists.people(size, seed=1))])
    write("people-speed", ["", "CPU time", "peak memory", "F1"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="accuracy, relatives or speed [all]")
    parser.add_argument("--splink", metavar="PYTHON", help="an interpreter that has Splink 4")
    parser.add_argument("--size", type=int, default=1_000_000, help="generated people to time")
    given = parser.parse_args()
    warnings.filterwarnings("ignore", module="latalign")
    parts = {
        "accuracy": lambda: accuracy(given.splink),
        "relatives": lambda: relatives(given.splink),
        "speed": lambda: speed(given.splink, given.size),
    }
    for part in given.parts or parts:
        parts[part]()
