"""Saves a small model of each sort that has no folder yet, with what it predicts.

Run it from `tests/` once for a new sort: `python -m saved_models.create_sorts`. A folder never
changes once it is released.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from check_data import facts, sentence_of
from labelled_records import marked_answers, products
from saved_models.create import PROBES, data_of
from test_categories import examples, tickets
from test_check_training import house_rules

from benchmarks import made_up_lists
from latalign import match
from latalign.datasets.categories import hard_pairs
from latalign.matching.categories import SAME_CATEGORY
from latalign.models.file import load_model, save_model
from latalign.models.protocol import Explains, fit_for_user
from latalign.models.registry import create
from latalign.pairs.judgements import judged
from latalign.pairs.python_input import as_dataset, as_pairs
from latalign.progress import silent

SMALL = {"hidden": 4, "vector_inputs": 8}
CLOSE_PROBES = [
    ("Take 5 mg on 5 March 2024", "Take 0.005 g on 2024-03-05"),
    ("It costs $2k, or a dozen euros", "It costs 2,000 dollars, or 21 euros"),
    ("Convert PDF to Word by 9 am", "Convert Word to PDF by 21:00"),
    ("The restuarant on Mill Rd is not clean", "The restaurant on Mill Road is dirty"),
    ("All staff must have vitamin A", "Some staff may have vitamin D"),
    ("The WHO calls XK-4410 unsafe", "The World Health Organization calls xk4410 safe"),
    ("We fail to open on Monday", "We close on Friday"),
]


def trained(method, data, **settings):
    model = create(method, data.target.kind, settings)
    fit_for_user(model, data, None, None, silent)
    return model


def frame(pairs, columns=("text_a", "text_b")):
    return pd.DataFrame(pairs, columns=columns, dtype=object)


def close_reading():
    return frame([*PROBES, *CLOSE_PROBES]), {
        "linear": trained("linear", data_of("similarity")),
        "deep": trained("deep", data_of("classification"), **SMALL),
    }


def records():
    table = products(60, seed=0)
    data = as_dataset(table.drop(columns="label"), table.label, "classification")
    models = {"linear": trained("linear", data), "deep": trained("deep", data, **SMALL)}
    return products(24, seed=1).drop(columns="label"), models


def grading():
    table = marked_answers()
    answers = table.drop(columns="mark")
    model = trained("linear", as_dataset(answers, table.mark, "similarity"))
    others = ["", "banana", "I don't know", answers.question[0], "It pumps the blod"]
    return pd.concat([answers[::3], answers[:5].assign(answer=others)]), {"linear": model}


def categories():
    texts = tickets(["Please see to this"]).text.tolist()
    probes = frame([(a, b) for a in texts[:4] for b in texts])
    return probes, {"linear": trained("linear", hard_pairs(examples(), SAME_CATEGORY))}


def check():
    rules = house_rules(0)[:40]
    pairs = as_pairs(rules[["source", "text"]])
    data = judged(pairs, list(rules.label), "label", None, list(rules.spans))
    source = " ".join(map(sentence_of, facts(1)[:20]))
    probes = [*house_rules(1)[["source", "text"]][:12].to_numpy().tolist(), *CLOSE_PROBES]
    probes += [(source, sentence_of(facts(1)[7], name="Okafor") + " It rained.")]
    probes += [('{"price": {"inStock": false, "eur": 28}}', "It is in stock for 28 euros.")]
    return frame(probes, ("source", "text")), {"adapted": trained("check", data, epochs=1)}


def claims():
    """The second design of `check`, whose folder came after that of the first."""
    return check()


def fields():
    people = made_up_lists.people(400, seed=0).drop(columns="truth")
    people = people.rename(columns={"national_id": "passport"})
    with TemporaryDirectory() as folder:
        match(people, learn=True, groups=True, save=Path(folder, "model"))
        model = load_model(Path(folder, "model"))
    a, b = (people[start::20].reset_index(drop=True) for start in (0, 1))
    a, b = pd.concat([a, a]), pd.concat([b, a.assign(**{a.columns[0]: b[a.columns[0]]})])
    return pd.concat([a.add_suffix("_a"), b.add_suffix("_b")], axis=1), {"people": model}


def main():
    for sort in (close_reading, records, grading, categories, check, claims, fields):
        folder = Path(__file__).with_name(sort.__name__.replace("_", "-"))
        if folder.exists():
            continue
        table, models = sort()
        folder.mkdir()
        probes = as_pairs(table)
        expected = {"pairs": table.to_dict("list"), "outputs": {}, "links": {}}
        for name, model in models.items():
            if isinstance(model, Explains):
                expected["links"][name] = [found.to_pharaoh() for found in model.explain(probes)]
            expected["outputs"][name] = model.score(probes).round(8).tolist()
            save_model(model, folder / f"{name}.latalign")
        (folder / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
