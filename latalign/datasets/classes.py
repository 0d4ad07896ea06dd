"""The tasks whose labels are classes."""

from dataclasses import replace

from latalign.datasets.loaders import DelimitedLoader, read_snli
from latalign.datasets.similarity import LATENT_REGRESSION, SICK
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

_MSRP = f"{DATASET_STS}/para/msr"
_SNLI = DataFile(
    "snli/snli_1.0.zip",
    "https://nlp.stanford.edu/projects/snli/snli_1.0.zip",
    "sha1:9fcde07509c7e87ec61c640c1b2753d9041758e4",
)
_ENTAILMENT = Target(
    "classification", classes=("contradiction", "neutral", "entailment"), ordered=True
)
_PAWS = (
    "https://raw.githubusercontent.com/mizt07/paraphrase-generation/"
    "cafd8a31128a70bfcafff4cec6135ab5d4517c30/data/paws"
)
_PARAPHRASE = Target("classification", symmetric=True, classes=("0", "1"), ordered=True, positive=1)
_NLI_PARTS = (
    *("snli-train-part", "mnli-train-part", "wanli-train-part", "fever-train-part"),
    *("new-protocols", "semi-automatic-wiki", "counterfactual-snli"),
)
_FROM_NLI = (
    "gather it from its data set, with the tab-separated columns premise, hypothesis and label"
)
_FROM_SNLI = (
    "make it from SNLI's labelled rows, with the tab-separated columns "
    "sentence1, sentence2 and gold_label, or use the task snli"
)

TASKS = (
    replace(
        SICK,
        name="sick-rte",
        description="SICK: entailment, neutral or contradiction",
        target=replace(_ENTAILMENT, classes=("CONTRADICTION", "NEUTRAL", "ENTAILMENT")),
        read=DelimitedLoader("sentence_A", "sentence_B", "entailment_judgment"),
        published=(
            Published("paper", LATENT_REGRESSION, {"accuracy": 0.863}),
            *published(
                BAUDIS,
                "accuracy",
                {
                    "avg": 0.652,
                    "dan": 0.662,
                    "rnn": 0.732,
                    "cnn": 0.799,
                    "rnn-cnn": 0.709,
                    "attn1511": 0.767,
                    "rnn from Ubuntu": 0.813,
                    "rnn from SNLI": 0.831,
                },
            ),
            *published(
                None, "accuracy", {"Illinois-LH": 0.846, "GenSen": 0.878, "NeuralLog": 0.903}
            ),
        ),
    ),
    Task(
        name="snli",
        description="Stanford Natural Language Inference",
        size="549,367 / 9,842 / 9,824",
        licence="CC BY-SA 4.0",
        citation="Bowman et al. 2015",
        target=_ENTAILMENT,
        read=read_snli,
        train=(DataFile("snli/snli_1.0_train.jsonl", archive=_SNLI),),
        dev=(DataFile("snli/snli_1.0_dev.jsonl", archive=_SNLI),),
        test=(DataFile("snli/snli_1.0_test.jsonl", archive=_SNLI),),
        published=published(
            BAUDIS,
            "accuracy",
            {"avg": 0.710, "dan": 0.708, "rnn": 0.749, "rnn-cnn": 0.753, "attn1511": 0.774},
        ),
    ),
    Task(
        name="snli-partial",
        description="SNLI with a small sample of its training pairs",
        size="1,666 / 9,842 / 9,824",
        licence="CC BY-SA 4.0",
        citation="Bowman et al. 2015",
        target=_ENTAILMENT,
        read=DelimitedLoader("sentence1", "sentence2", "gold_label", quoted=True, unlabelled="-"),
        train=(
            DataFile(
                "partial/snli-train-1666.tsv",
                "https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/"
                "6f232a1d2a11462a30ce08fb4825b734ab30828e/NLI/original/train.tsv",
                "sha256:016b1657b1c0eb89e163aa194e5e2da6ca890fd6e97ee42c33de914e7e0a7ce6",
            ),
        ),
        dev=(DataFile("partial/snli-dev.tsv", how_to_get=_FROM_SNLI),),
        test=(DataFile("partial/snli-test.tsv", how_to_get=_FROM_SNLI),),
        caveat=PARTIAL,
    ),
    Task(
        name="nli-mix",
        description="Entailment pairs of seven data sets, tested on part of MultiNLI's dev pairs",
        size="234,705 / from train / 7,468",
        licence="CC BY-SA, CC BY, Apache-2.0 and the terms of the OANC",
        citation="Bowman et al. 2015, Williams et al. 2018, and others",
        target=_ENTAILMENT,
        read=DelimitedLoader("premise", "hypothesis", "label"),
        train=tuple(DataFile(f"nli/{name}.tsv", how_to_get=_FROM_NLI) for name in _NLI_PARTS),
        test=(DataFile("nli/mnli-dev-part.tsv", how_to_get=_FROM_NLI),),
        caveat=PARTIAL,
    ),
    Task(
        name="paws",
        description="PAWS-Wiki: 1 is a paraphrase, 0 the same words with another meaning",
        size="8,000 / from train / 8,000",
        licence="free for any purpose",
        citation="Zhang et al. 2019",
        target=_PARAPHRASE,
        read=DelimitedLoader("sentence1", "sentence2", "label"),
        train=(
            hosted(
                "paws/dev.tsv",
                _PAWS,
                "ea2ac6cfbd1eec4788504576a710856d713e9fa244f108f49755453a40acebdb",
            ),
        ),
        test=(
            hosted(
                "paws/test.tsv",
                _PAWS,
                "da26f2c41c2bca65438360c4f4ad4b752bdf298faee41d746df6ed5a277f5eb8",
            ),
        ),
        caveat="it trains on PAWS's dev pairs, so published figures are not comparable",
    ),
    Task(
        name="msrp",
        description="Microsoft Research Paraphrase Corpus: 1 is a paraphrase",
        size="3,576 / 500 / 1,725",
        licence="Microsoft Research licence",
        citation="Dolan and Brockett 2005",
        target=_PARAPHRASE,
        read=DelimitedLoader("#1 String", "#2 String", "Quality"),
        **hosted_splits(
            "msrp/msr-para-{}.tsv",
            _MSRP,
            train="446b9a5fa4e8d526b99f1d635f036f89063749783f5d3464ee8c1879724d406d",
            val="7e5d0ee4ec392b062af73c7cffe82f0725e5b08f6bfdf0915f31bbc470b8bacf",
            test="51a1f197d8786712d2f0d97700f5be653b7488a96cde00e158159350d23e3d90",
        ),
        published=(
            Published("always yes", None, {"accuracy": 0.665, "f1": 0.799}),
            Published("TF-KLD", None, {"accuracy": 0.804, "f1": 0.859}),
        ),
    ),
)
