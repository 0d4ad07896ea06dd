"""Measures `check` on the test rows, and rewrites its tables in docs/results.md.

    python benchmarks/checking.py [PART…]

The parts are named in `PARTS`; by default all run. Times are the processor's, on one thread.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np
import results_page
from measuring import splits_of
from results_page import figure
from threadpoolctl import threadpool_limits

from latalign.arrays import Array
from latalign.checking.model import Checker, builtin_checker
from latalign.metrics.class_metrics import calibration_error
from latalign.metrics.figures import summarize
from latalign.metrics.statistics import area_under_curve
from latalign.pairs.dataset import Dataset, Pairs
from latalign.text.sentences import split_sentences
from recipes import check as recipe
from recipes.copy_edits import CopyEditor

CROSS_ENCODER = "cross-encoder/nli-deberta-v3-small"
SAMPLE = 80
"""Of each set, for the cross-encoder."""
SOURCE_WORDS = (2_000, 20_000, 200_000)


@cache
def sets() -> dict[str, Dataset]:
    ragtruth, wice, summedits = splits_of(["ragtruth", "wice", "summedits"])[2::3]
    genres = {"RAGTruth summary": "summary", "QA": "qa", "data-to-text": "data-to-text"}
    found = {k: ragtruth.take(np.flatnonzero(ragtruth.genres == v)) for k, v in genres.items()}
    return found | {"WiCE": wice, "SummEdits": summedits}


def timed(work: Callable[..., Array], *arguments: object) -> tuple[Array, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def auc(data: Dataset, supports: Array) -> str:
    return figure("auc", area_under_curve(data.labels == 1, supports))


def marked_words(model: Checker, data: Dataset) -> list[str]:
    """Precision and recall over words, against those in people's spans."""
    counts = np.zeros((2, 2))
    for source, text, marks in zip(data.pairs.a, data.pairs.b, data.marks, strict=True):
        found = model.check(text, [source], [None])
        both = marks, [(span.start, span.end) for span in found.unsupported]
        for word in (word for sentence in found.sentences for word in sentence.words):
            counts[*(int(any(i < word.end and word.start < j for i, j in x)) for x in both)] += 1
    return [
        figure("recall", counts[1, 1] / total) for total in (counts[:, 1].sum(), counts[1].sum())
    ]


def accuracy() -> None:
    model = builtin_checker()
    columns = []
    for data in sets().values():
        scores = model.score(data.pairs)
        words = marked_words(model, data) if any(data.marks) else ["", ""]
        error = figure("ece", calibration_error(data.labels, scores))
        shares = (figure("recall", each.mean()) for each in (data.labels, scores[:, 1]))
        columns.append([f"{len(data):,}", auc(data, scores[:, 1]), *shares, error, *words])
    names = ["texts", "AUC", "supported, %", "mean support, %", "calibration error, %"]
    names += ["marked words, precision", "marked words, recall"]
    results_page.write("check", ["", *sets()], zip(names, *columns, strict=True))


def unseen() -> None:
    """The same recipe without the sets that it is then measured on."""
    model = recipe.train(tasks=["ragtruth"])
    row = [auc(data, model.score(data.pairs)[:, 1]) for data in sets().values()]
    results_page.write("check-unseen", ["AUC", *sets()], [["RAGTruth the only judged set", *row]])


def with_evidence(model: Checker, pairs: Pairs) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """For each row, its sentences, each after all of its evidence in the source's order."""
    for rows, found in model.examiner.in_batches(pairs):
        for row, source, own in zip(rows, found.sources, pairwise(found.first), strict=True):
            chosen = (
                [source.places[n] for n in sorted(each) if n >= 0]
                for each in found.evidence[slice(*own)]
            )
            premises = [" ".join(source.texts[0][i:j] for _, i, j in each) for each in chosen]
            yield row, list(zip(premises, found.text.sentences[slice(*own)], strict=True))


def rival() -> None:
    """The cross-encoder's time leaves out finding the evidence, and ours includes it."""
    import torch
    from sentence_transformers import CrossEncoder

    torch.set_num_threads(1)
    encoder = CrossEncoder(CROSS_ENCODER, device="cpu")
    entailed = encoder.config.label2id["entailment"]

    def entailment(pairs: list[tuple[str, str]]) -> Array:
        # Pairs of like length share a batch, which spares it most of the padding.
        order = np.argsort([sum(map(len, pair)) for pair in pairs])
        found = encoder.predict([pairs[k] for k in order], batch_size=8, apply_softmax=True)
        return found[np.argsort(order), entailed]

    entailment([("Warm up.", "Warm up.")])
    builtin_checker().score(Pairs(["Warm up."], ["Warm up."]))
    # It has met no word and no source yet.
    model, columns, seconds = builtin_checker(), [], np.zeros(2)
    for whole in sets().values():
        data = whole.take(np.random.default_rng(0).permutation(len(whole))[:SAMPLE])
        ours, own_time = timed(model.score, data.pairs)
        rows = [pairs for _, pairs in sorted(with_evidence(model, data.pairs))]
        theirs, their_time = timed(entailment, [pair for row in rows for pair in row])
        starts = np.cumsum([0, *map(len, rows[:-1])])
        rules = (auc(data, rule.reduceat(theirs, starts)) for rule in (np.minimum, np.multiply))
        times = (f"{1000 * each / SAMPLE:.1f}" for each in (own_time, their_time))
        columns.append([auc(data, ours[:, 1]), max(rules), *times, f"{their_time / own_time:.0f}×"])
        seconds += own_time, their_time
    overall = [f"{1000 * each / SAMPLE / len(sets()):.1f}" for each in seconds]
    columns.append(["", "", *overall, f"{seconds[1] / seconds[0]:.0f}×"])
    names = [
        f"{who}, {what}" for what in ("AUC", "ms a text") for who in ("check", "cross-encoder")
    ]
    rows = zip([*names, "check is faster by"], *columns, strict=True)
    results_page.write("check-rival", ["", *sets(), "all"], rows)


def news_sentences() -> list[str]:
    articles = dict.fromkeys(sets()["RAGTruth summary"].pairs.a)
    found = (text[i:j] for text in articles for i, j in split_sentences(text))
    return list(dict.fromkeys(each for each in found if 5 <= each.count(" ") <= 40))


def copies() -> None:
    """Sentences of the test articles, in sources of 100, as they are and with one word changed."""
    model, sentences = builtin_checker(), news_sentences()
    editor = CopyEditor(sentences, seed=1)
    edits = {
        "none": lambda *_: (0, 0, ""),
        "a number": editor.number,
        "a name": editor.name,
        "a negation added": editor.negate,
        "a negation dropped": editor.affirm,
    }
    results: dict[str, list[tuple[bool, bool, bool]]] = {name: [] for name in edits}
    for first in range(0, 1000, 100):
        source = "\n\n".join(own := sentences[first : first + 100])
        for sentence, name in ((sentence, name) for sentence in own for name in edits):
            if (edit := edits[name](sentence, source)) is None:
                continue
            text, (start, end) = editor.edited(sentence, edit)
            found = model.check(text, [source], [None])
            hits = [span.start < end and start < span.end for span in found.unsupported]
            verdicts = found.verdict != "supported", found.verdict == "contradicted"
            results[name].append((*verdicts, hits == [True]))
    rows = (
        [name, f"{len(own):,}", *(figure("recall", share) for share in np.mean(own, axis=0))]
        for name, own in results.items()
    )
    header = ["change", "sentences", "not supported, %", "contradicted, %", "only it marked, %"]
    results_page.write("check-copies", header, rows)


def lengths() -> None:
    """Sources of shuffled sentences from WiCE's web pages, and 20 summaries against each."""
    pages = dict.fromkeys(sets()["WiCE"].pairs.a)
    lines = [line for page in pages for line in page.split("\n\n")]
    random.Random(0).shuffle(lines)
    words, texts = (
        np.cumsum([len(line.split()) for line in lines]),
        sets()["RAGTruth summary"].pairs.b,
    )
    builtin_checker().score(Pairs(["Warm up."], ["Warm up."]))
    rows = []
    for size in SOURCE_WORDS:
        model, source = builtin_checker(), "\n\n".join(lines[: words.searchsorted(size)])
        _, first = timed(model.score, Pairs([source], ["Read it."]))
        _, later = timed(model.score, Pairs([source] * 20, texts[:20]))
        rows.append([f"{size:,}", f"{1000 * first:.0f}", f"{1000 * later / 20:.1f}"])
    results_page.write("check-lengths", ["words of source", "ms to read it", "ms a text"], rows)


def stories() -> None:
    train, dev, test = splits_of(["mctest"])
    built_in, adapted = builtin_checker(), Checker("check", {})
    adapted.fit(train, dev)
    scores = {"built in": built_in.score(test.pairs)[:, 1], "adapted": adapted.score(test.pairs)}
    right = [figure("accuracy", summarize(test, x)["precision_at_1"]) for x in scores.values()]
    results_page.write("check-mctest", ["", *scores], [["MC500, % right", *right]])


PARTS = {part.__name__: part for part in (accuracy, copies, stories, lengths, unseen, rival)}

if __name__ == "__main__":
    with threadpool_limits(1):
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
