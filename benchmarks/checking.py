"""Measures `check`, and rewrites its tables in docs/results.md.

    python benchmarks/checking.py [PART…] [--answers FILE]

The parts are named in `PARTS`; by default all run. Times are the processor's, on one thread.
`answers`, `rival` and `context` need a JSON Lines file of `source`, `question`, `text`, `label`
(1 if faithful) and `wrong` (the faulty words), and are passed over without one.
"""

import argparse
import json
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import results_page
from measuring import splits_of
from results_page import figure
from threadpoolctl import threadpool_limits

from latalign.arrays import Array
from latalign.checking import limits
from latalign.checking.model import Checker, builtin_checker
from latalign.documents.reading import read_string
from latalign.explanation.support import SUPPORTED, Check, Evidence
from latalign.metrics.figures import summarize
from latalign.metrics.statistics import area_under_curve
from latalign.pairs.dataset import Pairs
from recipes import check as recipe
from recipes import claim_encoder
from recipes.copy_edits import CopyEditor
from recipes.judged_sets import Judgement, as_dataset, judged_rows
from recipes.marked_answers import Version, answered_sources, versions
from recipes.sentence_edits import Editor

CROSS_ENCODER = "cross-encoder/nli-deberta-v3-small"
SETS = {"RAGTruth": "ragtruth", "WiCE": "wice", "SummEdits": "summedits", "VitaminC": "vitaminc"}
SETS |= {"d2t-spans": "d2t-spans", "AttributionBench": "attributionbench"}
SAMPLES = {"RAGTruth": 100, "WiCE": 150, "SummEdits": 150, "VitaminC": 300, "AttributionBench": 200}
OTHER_SOURCES = 11
CURVE = (1 / 64, 1 / 16, 1 / 4)

Result = TypeVar("Result")


def timed(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def auc(supported: Array, supports: Sequence[float]) -> str:
    return figure("auc", area_under_curve(supported, np.array(supports)))


def percent(share: Any) -> str:
    return figure("recall", float(np.mean(share)))


def f1(found: Array, true: Array) -> str:
    return percent(2 * (found & true).sum() / (found.sum() + true.sum()))


def marked_characters(row: Judgement, found: Check) -> Array:
    """(2, character): what `check` marked, and what people did."""
    marked = np.zeros((2, len(row.text)), bool)
    for side, spans in enumerate(([(x.start, x.end) for x in found.unsupported], row.marks or ())):
        for start, end in spans:
            marked[side, start:end] = True
    return marked


def checked_rows(model: Checker, rows: Sequence[Judgement]) -> list[Check]:
    by_row = dict(model.check_rows(as_dataset(rows).pairs, [row.question for row in rows]))
    return [by_row[k] for k in range(len(rows))]


def public() -> None:
    model, columns = builtin_checker(), []
    for name in SETS.values():
        rows = judged_rows(name, "test")
        checks = checked_rows(model, rows)
        supported = np.array([row.supported for row in rows])
        failed = np.array([found.support < SUPPORTED for found in checks])
        marked = np.hstack(list(map(marked_characters, rows, checks)))
        figures = auc(supported, [found.support for found in checks]), percent(~failed[supported])
        spans = f1(*marked) if marked[1].any() else ""
        columns.append([f"{len(rows):,}", *figures, f1(failed, ~supported), spans])
    names = ["texts", "AUC", "supported texts passed, %", "F1 of the verdict", "F1 of the marks"]
    results_page.write("check", ["", *SETS], zip(names, *columns, strict=True))


def checked(model: Checker, given: Sequence[Version], others: int = 0) -> list[Check]:
    """Each answer against its source, shuffled among the sources of some `others`."""
    draw, sources = random.Random(0), list(dict.fromkeys(each.source for each in given))
    found = []
    for each in given:
        crowd = [each.source, *draw.sample([x for x in sources if x != each.source], others)]
        found.append(model.check(each.text, tuple(draw.sample(crowd, len(crowd))), each.question))
    return found


def checked_table(model: Checker, given: Sequence[Version]) -> list[Check]:
    rows = [Judgement(x.source, x.text, not x.fault, question=x.question) for x in given]
    return checked_rows(model, rows)


def dev_answers() -> list[Version]:
    """Each written answer to a dev source, and one of its faulty versions."""
    found: list[list[Version]] = []
    for each in (x for own in answered_sources() if own.is_dev and own.text for x in versions(own)):
        if not each.fault:
            found.append([])
        found[-1].append(each)
    draw = random.Random(0)
    return [x for right, *wrong in found if wrong for x in (right, draw.choice(wrong))]


def on_answers(given: Sequence[Version], checks: Sequence[Check]) -> list[str]:
    faithful, supports = np.array([not x.fault for x in given]), [x.support for x in checks]
    marked = [
        any(span.start < each.fault[1] and each.fault[0] < span.end for span in found.unsupported)
        for each, found in zip(given, checks, strict=True)
        if each.fault
    ]
    return [
        auc(faithful, supports),
        percent(np.array(supports)[faithful] >= SUPPORTED),
        percent(marked),
    ]


ON_ANSWERS = ["AUC", "faithful answers passed, %", "faults marked, %"]


def read_answers(file: Path) -> list[Version]:
    found = []
    for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        start = None if row["label"] else row["text"].index(row["wrong"])
        fault = None if start is None else (start, start + len(row["wrong"]))
        found.append(Version(row["source"], row["question"], row["text"], fault=fault))
    return found


def answers(given: Sequence[Version]) -> None:
    model, unasked = builtin_checker(), [each._replace(question="") for each in given]
    dev = dev_answers()
    rows = [
        ["with the question", *on_answers(given, checked(model, given))],
        ["without it", *on_answers(given, checked(model, unasked))],
        ["among 12 sources", *on_answers(given, checked(model, given, OTHER_SOURCES))],
        [f"{len(dev):,} dev answers", *on_answers(dev, checked_table(model, dev))],
    ]
    results_page.write("check-answers", ["", *ON_ANSWERS], rows)


def context(given: Sequence[Version]) -> None:
    """Both built-in models on the answers, and on samples of the dev answers and public sets."""
    dev = [each for k, each in enumerate(dev_answers()) if k // 2 % 3 == 0]
    samples = [random.Random(0).sample(judged_rows(SETS[x], "test"), n) for x, n in SAMPLES.items()]
    table = []
    for sim in ("vectors", "context"):
        model = builtin_checker(sim)
        table.append([f"`--sim {sim}`", *on_answers(given, checked(model, given))])
        table[-1].append(on_answers(dev, checked_table(model, dev))[0])
        for rows in samples:
            supports = [found.support for found in checked_rows(model, rows)]
            table[-1].append(auc(np.array([row.supported for row in rows]), supports))
    header = ["", *ON_ANSWERS, f"dev answers, {len(dev):,}"]
    header += [f"{name}, {count}" for name, count in SAMPLES.items()]
    results_page.write("check-context", header, table)


def rival(given: Sequence[Version]) -> None:
    """The cross-encoder gets our claims and their evidence, and is not timed for finding them."""
    model = builtin_checker()
    checks = checked(model, given)
    own_time = timed(checked, model, given)[1]
    table = Pairs([each.source for each in given], [each.text for each in given])
    together = timed(lambda: list(model.check_rows(table, [each.question for each in given])))[1]
    # Only now, or its many objects would slow our garbage collection.
    import torch
    from sentence_transformers import CrossEncoder

    def premise(evidence: Evidence) -> str:
        return ": ".join(filter(None, [evidence.heading, *evidence.context, evidence.text]))

    torch.set_num_threads(1)
    encoder = CrossEncoder(CROSS_ENCODER, device="cpu")
    pairs = [
        [(" ".join(map(premise, x.evidence)), x.text) for x in found.sentences if x.words]
        or [("", "")]
        for found in checks
    ]
    encoder.predict(pairs[0])
    found, their_time = timed(lambda: [encoder.predict(own, apply_softmax=True) for own in pairs])
    labels, faithful = encoder.config.label2id, np.array([not each.fault for each in given])
    supports = {
        "check": [each.support for each in checks],
        "cross-encoder, least entailment": [x[:, labels["entailment"]].min() for x in found],
        "cross-encoder, most contradiction": [-x[:, labels["contradiction"]].max() for x in found],
    }
    times = (f"{1000 * seconds / len(given):.1f}" for seconds in (own_time, their_time, their_time))
    rows = ([name, auc(faithful, supports[name]), next(times)] for name in supports)
    last = ["check, all as one table", "", f"{1000 * together / len(given):.1f}"]
    results_page.write("check-rival", ["", "AUC", "ms an answer"], [*rows, last])


def curve() -> None:
    """Encoders that learn from a share of the written answers alone, on the dev sources."""
    model, rows = builtin_checker(), []
    answered = [source for source in answered_sources() if source.text and not source.is_dev]
    random.Random(0).shuffle(answered)
    dev = dev_answers()
    for share in CURVE:
        seen = answered[: round(share * len(answered))]
        model.examiner.claim_encoder = None
        lessons = recipe.lessons_of(model, "answers", seen)
        model.examiner.claim_encoder, network = claim_encoder.learn([(lessons, 1)], 2).exported()
        model.network = network.copy()
        claims = sum(len(answer.lines) for source in seen for answer in source.answers)
        rows.append(
            [f"{len(seen):,}", f"{claims:,}", on_answers(dev, checked_table(model, dev))[0]]
        )
    results_page.write("check-curve", ["sources", "sentences", "AUC"], rows)


def copies() -> None:
    """Sentences of the test articles, in sources of 100, as they are and with one word changed."""
    model, articles = builtin_checker(), splits_of(["ragtruth"])[-1]
    texts = dict.fromkeys(articles.pairs.take(np.flatnonzero(articles.genres == "summary")).a)
    found = (x.text for text in texts for x in read_string(text, limits.SOURCE).sentences)
    sentences = list(dict.fromkeys(each for each in found if 5 <= each.count(" ") <= 40))
    editor, rows = CopyEditor(sentences, [], seed=1), []
    blocks = (sentences[first : first + 100] for first in range(0, 1000, 100))
    copied = [Version("\n\n".join(own), "", text) for own in blocks for text in own]
    edits: dict[str, Editor] = {"a number": editor.number, "a name": editor.name}
    edits |= {"a negation added": editor.negate, "a negation dropped": editor.affirm}
    changed = {
        name: [x for own in copied for x in editor.spoilt(own, (0, len(own.text)), [edit], 1)]
        for name, edit in edits.items()
    }
    for name, own in ({"none": copied} | changed).items():
        verdicts = np.array([each.verdict for each in checked(model, own)])
        shares = percent(verdicts != "supported"), percent(verdicts == "contradicted")
        rows.append([name, f"{len(own):,}", *shares])
    header = ["change", "sentences", "not supported, %", "contradicted, %"]
    results_page.write("check-copies", header, rows)


def stories() -> None:
    train, dev, test = splits_of(["mctest"])
    built_in, adapted = builtin_checker(), Checker("check", {})
    adapted.fit(train, dev)
    scores = {"built in": built_in.score(test.pairs)[:, 1], "adapted": adapted.score(test.pairs)}
    right = [figure("accuracy", summarize(test, x)["precision_at_1"]) for x in scores.values()]
    results_page.write("check-mctest", ["", *scores], [["MC500, % right", *right]])


def lengths() -> None:
    """Shuffled lines of WiCE's web pages as the source, and of its claims' as the text."""
    rows = judged_rows("wice", "test")
    lines = [line for page in dict.fromkeys(x.source for x in rows) for line in page.split("\n\n")]
    random.Random(0).shuffle(lines)

    def first(words: int, parts: Sequence[str]) -> str:
        count = int(np.cumsum([len(part.split()) for part in parts]).searchsorted(words))
        return "\n\n".join(parts[:count])

    claims = [row.text for row in (*rows, *judged_rows("wice", "train"))] + lines
    builtin_checker().check("It is warm by 5 pm.", ("It is cold by 6 pm.",))
    table = []
    for share in (0.01, 0.1, 1):
        sizes = round(share * limits.TEXT.words), round(share * limits.SOURCE.words)
        text, source = first(sizes[0], claims), first(sizes[1], lines)
        seconds = timed(builtin_checker().check, text, (source,))[1]
        table.append([*(f"{size:,}" for size in sizes), f"{seconds:.2f}"])
    results_page.write("check-lengths", ["words of text", "words of source", "seconds"], table)


PARTS: dict[str, Callable[..., None]] = {
    x.__name__: x for x in (public, copies, stories, lengths, curve, answers, rival, context)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--answers", type=Path)
    options = parser.parse_args()
    with threadpool_limits(1):
        for part in (PARTS[name] for name in options.parts):
            if part not in (answers, rival, context):
                part()
            elif options.answers:
                part(read_answers(options.answers))
