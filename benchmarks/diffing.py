"""Measures `diff`, and writes the tables of docs/results.md.

python benchmarks/diffing.py speed
python benchmarks/diffing.py edits NAME=FILE ...

Each FILE has a JSON object a line, with `old`, `new` and a `label` of 1 if the meaning changed.
"""

import json
import random
import shlex
import sys
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import results_page
from measuring import cost_of_process, splits_of
from results_page import figure
from sklearn.metrics import roc_auc_score

import latalign


def edits(*named: str) -> None:
    rows = []
    for name, _, path in (each.partition("=") for each in named):
        pairs = list(map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()))
        ours = [max(c.doubt for c in latalign.diff(x["old"], x["new"]).changes) for x in pairs]
        theirs = [1 - SequenceMatcher(None, x["old"], x["new"]).ratio() for x in pairs]
        aucs = (roc_auc_score([x["label"] for x in pairs], scores) for scores in (ours, theirs))
        rows.append([name, f"{len(pairs):,}", *(figure("auc", auc) for auc in aucs)])
    results_page.write("diff-edits", ["AUC", "edits", "`diff`", "difflib"], rows)


def versions(words: int, share: float) -> list[str]:
    """MSRP's sentences in paragraphs, of which a `share` give way to their partners."""
    pairs = [pair for x in splits_of(["msrp"]) for pair in zip(x.pairs.a, x.pairs.b, strict=True)]
    draw, chosen = random.Random(0), []
    while words > 0:
        # Each time round has a word of its own, so that no sentence comes twice.
        again, k = divmod(len(chosen), len(pairs))
        old, new = (f"In week {again}: " * bool(again) + text for text in pairs[k])
        chosen.append((old, new if draw.random() < share else old))
        words -= len(old.split())
    return [
        "".join(text + ("\n\n" if k % 5 == 4 else " ") for k, text in enumerate(side))
        for side in zip(*chosen, strict=True)
    ]


def speed() -> None:
    shares, rows = (0.1, 1), []
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("old.md", "new.md")]
        for words in (10_000, 100_000, 950_000):
            rows.append([f"{words:,}"])
            for share in shares:
                for path, text in zip(paths, versions(words, share), strict=True):
                    path.write_text(text, encoding="utf-8")
                command = shlex.join([sys.executable, "-m", "latalign", "diff", *map(str, paths)])
                cost = cost_of_process(["sh", "-c", f"{command}; test $? = 1"])
                rows[-1].append(str(cost._replace(seconds=cost.cpu_seconds)))
    header = ["words in each version", "a tenth of the sentences edited", "all of them"]
    results_page.write("diff-speed", header, rows)


if __name__ == "__main__":
    {"edits": edits, "speed": speed}[sys.argv[1]](*sys.argv[2:])
