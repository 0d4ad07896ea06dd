"""The tasks in which each query's candidates are ranked."""

from dataclasses import replace
from functools import partial

from latalign.datasets.loaders import DelimitedLoader, read_ubuntu
from latalign.datasets.task import (
    BAUDIS,
    DATASET_STS,
    PARTIAL,
    DataFile,
    Published,
    Task,
    hosted,
    hosted_splits,
    published,
)
from latalign.pairs.dataset import Target

_WANG = f"{DATASET_STS}/anssel/wang"
_YODAQA = f"{DATASET_STS}/anssel/yodaqa"
_WQMPROP = f"{DATASET_STS}/anssel/wqmprop"
_RANKING = Target("ranking")
_ANSWERS = DelimitedLoader("qtext", "atext", "label", delimiter=",", quoted=True)
_UNCOUNTED = "not counted"
_GENERATE = "generate it with https://github.com/rkadlec/ubuntu-ranking-dataset-creator"
_answer_selection = partial(
    Task, licence="CC BY 4.0", citation=BAUDIS, target=_RANKING, read=_ANSWERS, metric="mrr"
)

_WANG_FIGURES = {
    "tfidf": (0.578, 0.709),
    "bm25": (0.630, 0.765),
    "avg": (0.713, 0.806),
    "dan": (0.709, 0.787),
    "rnn": (0.696, 0.785),
    "cnn": (0.717, 0.793),
    "rnn-cnn": (0.729, 0.810),
    "attn1511": (0.732, 0.817),
    "rnn without BM25": (0.649, 0.743),
    "rnn from Ubuntu without BM25": (0.731, 0.814),
}


def _wang_figures(source: str) -> tuple[Published, ...]:
    return tuple(
        Published(system, source, {"map": mean_precision, "mrr": reciprocal_rank})
        for system, (mean_precision, reciprocal_rank) in _WANG_FIGURES.items()
    )


def _ubuntu_recalls(*values: float) -> dict[str, float]:
    names = ("recall_1_of_2", "recall_1_of_10", "recall_2_of_10", "recall_5_of_10")
    return dict(zip(names, values, strict=True))


_SMALL_WANG = Task(
    name="wang",
    description="TrecQA answer selection with the small training set",
    size="4,718 / 1,148 / 1,517",
    licence="research use",
    citation="Wang et al. 2007; Yao et al. 2013",
    target=_RANKING,
    read=_ANSWERS,
    **hosted_splits(
        "wang/{}.csv",
        _WANG,
        train="b3398769dee040bceb5ca4ffe49eaa9096e71c9533432031f3bddfdb3dee7a8f",
        dev="3c266ccaa633e929515bc8643a0615c05f64d2fb62b3a687d85ff7fabdf79a6a",
        test="5aaf688f8c79a0eab96c77dcc8919e82006169712a799aa97343588000769288",
    ),
    published=_wang_figures(f"{BAUDIS}, trained on wang-all"),
)

TASKS = (
    _SMALL_WANG,
    replace(
        _SMALL_WANG,
        name="wang-all",
        description="TrecQA answer selection with the large, noisier training set",
        size="about 50,000 / 1,148 / 1,517",
        train=(hosted("wang/train-all.csv", _WANG),),
        published=_wang_figures(BAUDIS),
    ),
    _answer_selection(
        name="yodaqa-curatedv2",
        description="YodaQA answer selection, the curatedv2 questions",
        size=_UNCOUNTED,
        **hosted_splits("yodaqa/curatedv2-{}.csv", _YODAQA, training=None, val=None, test=None),
    ),
    _answer_selection(
        name="yodaqa-large2470",
        description="YodaQA answer selection, the large2470 questions",
        size=_UNCOUNTED,
        **hosted_splits("yodaqa/large2470-{}.csv", _YODAQA, training=None, val=None, test=None),
        published=published(
            BAUDIS,
            "mrr",
            {
                "tfidf": 0.363,
                "bm25": 0.491,
                "avg": 0.481,
                "dan": 0.490,
                "rnn": 0.487,
                "cnn": 0.499,
                "rnn-cnn": 0.503,
                "attn1511": 0.499,
                "rnn without BM25": 0.381,
                "rnn from Ubuntu": 0.515,
                "rnn from Ubuntu without BM25": 0.539,
                "rnn from SNLI": 0.460,
            },
        ),
    ),
    _answer_selection(
        name="yodaqa-partial",
        description="One old YodaQA dev file, split by question",
        size="17,405, split 3:1:1",
        train=(
            DataFile(
                "partial/yodaqa-curatedv1-val.csv",
                "https://raw.githubusercontent.com/brmson/dataset-sts/"
                "d48e59651ea20241a2a01ade0580a02f76cd6bfa/anssel-yodaqa/curatedv1-val.csv",
                "sha256:15059cc6e0784405c041d169984db9d9fb47b685471edca7f990a9e2e29a81dc",
            ),
        ),
        caveat=PARTIAL,
    ),
    _answer_selection(
        name="wqmprop",
        description="Which knowledge-base property answers a question",
        size=_UNCOUNTED,
        **hosted_splits("wqmprop/{}.csv", _WQMPROP, trainmodel=None, val=None, test=None),
        published=published(
            BAUDIS,
            "mrr",
            {
                "bm25": 0.194,
                "avg": 0.506,
                "dan": 0.503,
                "rnn": 0.682,
                "cnn": 0.694,
                "rnn-cnn": 0.556,
                "attn1511": 0.729,
            },
        ),
    ),
    _answer_selection(
        name="wqmprop-partial",
        description="One old wqmprop file, split by question",
        size="28,100, split 3:1:1",
        train=(
            DataFile(
                "partial/wqmprop-devtest.csv",
                "https://raw.githubusercontent.com/brmson/dataset-sts/"
                "115e625a7b52d34189378427a31f2a47ea48e7f6/data/propsel/devtest.csv",
                "sha256:e303ca1b18bbe6d6d3f1fbf786b987b7c352a7fc384416758e20b2465a54bf10",
            ),
        ),
        caveat=PARTIAL,
    ),
    Task(
        name="ubuntu",
        description="Ubuntu Dialogue v2: the next reply among ten",
        size="1,000,000 / as generated",
        licence="that of the Ubuntu chat logs",
        citation="Lowe et al. 2015",
        target=_RANKING,
        read=read_ubuntu,
        train=(DataFile("ubuntu/train.csv", how_to_get=_GENERATE),),
        dev=(DataFile("ubuntu/valid.csv", how_to_get=_GENERATE),),
        test=(DataFile("ubuntu/test.csv", how_to_get=_GENERATE),),
        metric="mrr",
        published=(
            Published("tfidf", BAUDIS, _ubuntu_recalls(0.749, 0.488, 0.587, 0.763)),
            *published(
                BAUDIS,
                "mrr",
                {"avg": 0.624, "dan": 0.578, "rnn": 0.781, "cnn": 0.718, "attn1511": 0.772},
            ),
            Published(
                "rnn-cnn", BAUDIS, {"mrr": 0.788} | _ubuntu_recalls(0.911, 0.672, 0.809, 0.956)
            ),
        ),
    ),
)
