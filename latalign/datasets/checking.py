"""The tasks in which a text is checked against its source."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from latalign.datasets.task import BAUDIS, DATASET_STS, DataFile, Task, hosted, published
from latalign.errors import InputError
from latalign.pairs.dataset import Dataset, Pairs, Splits, Target
from latalign.pairs.judgements import SUPPORT, Marks, marks_array
from latalign.pairs.splits import hold_out

_GITHUB = "https://raw.githubusercontent.com"
_RAGTRUTH = f"{_GITHUB}/vectara/FaithJudge/ca35eb45d0d32cffd5ddc2d6513c4e8342cb9f5d/eval_data"
_WICE = (
    f"{_GITHUB}/ryokamoi/wice/ddeb6c183665e2a20c5f03c5aa07f03888b9870f/"
    "data/entailment_retrieval/claim"
)
_SUMMEDITS = (
    f"{_GITHUB}/salesforce/factualNLG/0da1dfa62c783218d26208c1796d3a2605bec745/data/summedits"
)
_MCTEST = f"{DATASET_STS}/hypev/mctest"


class Judgement(NamedTuple):
    source: str
    text: str
    supported: bool
    marks: Marks = None
    query: int | None = None


@dataclass(frozen=True, kw_only=True)
class CheckingTask(Task):
    """One file may hold several splits, so `judgements` is told whether to give training rows."""

    judgements: Callable[[DataFile, bool], Iterator[Judgement]]
    target: Target = SUPPORT
    read: Callable[[Any], Iterator[Any]] = iter

    @property
    def files(self) -> tuple[DataFile, ...]:
        return tuple(dict.fromkeys(super().files))

    def load(self) -> Splits:
        train, test = self._judged(self.train, True), self._judged(self.test, False)
        if not self.dev:
            return Splits(*hold_out(train, seed=0), test)
        return Splits(train, self._judged(self.dev, False), test)

    def _judged(self, files: Sequence[DataFile], training: bool) -> Dataset:
        rows: list[Judgement] = []
        genres: list[str] = []
        for file in files:
            try:
                found = list(self.judgements(file, training))
            except (ValueError, LookupError, TypeError) as error:
                raise InputError(f"{file.path} is not as published: {error!r}") from None
            rows += found
            genres += [file.genre] * len(found) if file.genre else []
        if not rows:
            raise InputError(f"{files[0].path} holds no labelled texts")
        sources, texts, supported, marks, queries = zip(*rows, strict=True)
        ranked = self.target.kind == "ranking"
        return Dataset(
            Pairs(sources, texts, source=f"{self.name}, text", lines=np.arange(1, len(rows) + 1)),
            np.array(supported, np.float64 if ranked else np.int64),
            self.target,
            queries=np.array(queries) if ranked else None,
            genres=np.array(genres) if genres else None,
            marks=marks_array(marks),
        )


def _ragtruth(file: DataFile, training: bool) -> Iterator[Judgement]:
    for record in map(json.loads, islice(file.lines(), 0 if training else 1, None, 2)):
        given = record["source"]
        source = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        for answer in record["responses"]:
            marks = tuple((span["start"], span["end"]) for span in answer["labels"])
            yield Judgement(source, answer["response"], not marks, marks)


def _wice(file: DataFile, _: bool) -> Iterator[Judgement]:
    for record in map(json.loads, file.lines()):
        source = "\n\n".join(record["evidence"])
        yield Judgement(source, record["claim"], record["label"] == "supported")


def _summedits(file: DataFile, training: bool) -> Iterator[Judgement]:
    for record in json.loads("".join(file.lines())):
        if (record["split"] == "evaluation") == training:
            yield Judgement(record["doc"], record["summary"], record["label"] == 1)


def _mctest(file: DataFile, training: bool) -> Iterator[Judgement]:
    """Only training uses the questions that need several sentences of their story."""
    if file not in _ANSWERS:
        return
    for story, (line, key) in enumerate(zip(file.lines(), _ANSWERS[file].lines(), strict=True)):
        _, _, source, *fields = line.rstrip("\r\n").split("\t")
        source = source.replace("\\newline", "\n").replace("\\tab", " ")
        for number, letter in enumerate(key.split()):
            question, *statements = fields[5 * number : 5 * number + 5]
            if training or question.startswith("one:"):
                for own, text in zip("ABCD", statements, strict=True):
                    yield Judgement(source, text.strip(), own == letter, query=4 * story + number)


def _stories(name: str, statements: str, answers: str) -> tuple[DataFile, DataFile]:
    return (
        hosted(f"mctest/{name}.statements.tsv", _MCTEST, statements),
        hosted(f"mctest/{name}.ans", _MCTEST, answers),
    )


_STORIES = (
    _stories(
        "mc660.train",
        "c482621082776c925f25763da7f75ea91740edb2effad2eeee25157f9b1f3430",
        "5dbb25dbf39b54f85faef193d1ed068cf60028882f1ca9accf401605fee0f54a",
    ),
    _stories(
        "mc500.dev",
        "a926fbc64f9b9081f56c23006bdc8d7da1ed0c3b88f321dbf922c13a05219654",
        "fa39fd87bca26b938f1d08c14100ed2dca6b1dd258c16bf5cd706dbcc056c30c",
    ),
    _stories(
        "mc500.test",
        "ccf0869561036e1961e8b5b52beb69abd0b40052002eb929b6c5a75670652929",
        "f348cd47681ec2cb03429c2de6448519d4c63f39577fe2ef5f0dfb19692c5908",
    ),
)
_ANSWERS = dict(_STORIES)

_RAGTRUTH_FILES = [
    replace(hosted(f"ragtruth/ragtruth_{name}.jsonl", _RAGTRUTH, sha256), genre=genre)
    for name, genre, sha256 in (
        ("summary", "summary", "18b34dfba2df8218dc2fe3f04296d9be136203f3f18a5bed23272f4d3ccd44ac"),
        ("qa", "qa", "72db1847b6f5102102d55ed8094c14abcfeeebeca37bbee8ed72d1e0041c6b62"),
        (
            "data2txt",
            "data-to-text",
            "85a791ea9b9eb85294fb68c148dc35488fdbde8a47adaa7ddd53afa41f44d75b",
        ),
    )
]
_SUMMEDITS_FILES = [
    replace(hosted(f"summedits/summedits_{genre}.json", _SUMMEDITS, sha256), genre=genre)
    for genre, sha256 in (
        ("news", "aa06a1998cf7bfe6e40f8a79e0c10a1f77528165d8659056202c0ed679191c8e"),
        ("podcast", "3d6c777190ff1cad633fed48b52856774e078d8a8b78ae00189df7abb506f8dc"),
        ("sales_email", "8267fffdd318e513bde0f7efbd9226f908f1a5a2944f783902fdd0d6b0b8ccef"),
        ("scitldr", "b4d359277bafa11587505f0332797266b69c316c713db17376f0d99413e4b350"),
    )
]

TASKS = (
    CheckingTask(
        name="ragtruth",
        description="RAGTruth: language models' answers, with their unsupported spans marked",
        size="1,114 / 197 / 1,306",
        licence="marks MIT; the sources keep their terms, some non-commercial",
        citation="Niu et al. 2024",
        judgements=_ragtruth,
        train=tuple(_RAGTRUTH_FILES),
        test=tuple(_RAGTRUTH_FILES),
        metric="auc",
        caveat=(
            "these are two halves of RAGTruth's test split, "
            "so the figures are not comparable with published ones"
        ),
    ),
    CheckingTask(
        name="wice",
        description="WiCE: whether a cited page supports all of a claim in Wikipedia",
        size="297 / 52 / 358",
        licence="ODC-BY; the text keeps its sources' terms",
        citation="Kamoi et al. 2023",
        judgements=_wice,
        train=(
            hosted(
                "wice/dev.jsonl",
                _WICE,
                "67531ca79bde4c81d3752fb69d9cb0d3d6763de5c3028f548b83ef053a6f8042",
            ),
        ),
        test=(
            hosted(
                "wice/test.jsonl",
                _WICE,
                "4c91b9e9590cfcd8f8a0f7288b5ff315af8ade946d7bf26f50fbd671bb86dbe8",
            ),
        ),
        metric="auc",
    ),
    CheckingTask(
        name="summedits",
        description="SummEdits: summaries with small edits, in four of its domains",
        size="408 / 96 / 1,894",
        licence="Apache-2.0",
        citation="Laban et al. 2023",
        judgements=_summedits,
        train=tuple(_SUMMEDITS_FILES),
        test=tuple(_SUMMEDITS_FILES),
        metric="auc",
    ),
    CheckingTask(
        name="mctest",
        description="MCTest: which of four statements a story supports; one-sentence questions",
        size="5,920 / 344 / 1,088",
        licence="Microsoft Research licence",
        citation="Richardson et al. 2013",
        target=Target("ranking"),
        judgements=_mctest,
        train=_STORIES[0],
        dev=_STORIES[1],
        test=_STORIES[2],
        metric="precision_at_1",
        published=published(BAUDIS, "precision_at_1", {"rnn from Ubuntu": 0.641}),
    ),
)
