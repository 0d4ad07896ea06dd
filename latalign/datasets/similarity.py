"""The tasks whose labels are graded similarities."""

from dataclasses import replace

from latalign.datasets.loaders import DelimitedLoader
from latalign.datasets.task import (
    BAUDIS,
    DATASET_STS,
    DataFile,
    Published,
    Task,
    hosted,
    hosted_splits,
    published,
)
from latalign.pairs.dataset import Target

LATENT_REGRESSION = "Latent Variable Regression draft, 2015"

_SICK = f"{DATASET_STS}/sts/sick2014"
_STSB = (
    "https://raw.githubusercontent.com/eduardofv/sts_eval/"
    "b4cd273eb2c6cc0de34ebeffebd12ebf155ecff6/data/stsbenchmark"
)
_STSB_MULTI = (
    "https://raw.githubusercontent.com/PhilipMay/stsb-multi-mt/"
    "30de0dec4ee199b7f42351d3f1a0b19592955385/data"
)
_STSB_LICENCE = "scores CC BY-SA 4.0, text under its sources' terms"
_ZERO_TO_FIVE = Target("similarity", symmetric=True, scale=(0.0, 5.0))
_SEMEVAL_HASHES = {
    2012: {
        "MSRpar.test": "0152db6de47cb0c309482425118281b8afad65a066ad961c96930d511d62dba1",
        "MSRpar.train": "a07f29d9f11600bda8f8a188678727f664323272ee19ad708a4eecfa12c81a6c",
        "OnWN.test": "8148c4aea8e70e39c033e16cc0765735669aba0f5de053ac0061f2cf47cf366f",
        "SMTeuroparl.test": "b70cbc8262db9fe178341a2e427d713be2fb440b1cccc1736cd0e66f0ac8ff59",
        "SMTeuroparl.train": "6283f9598b238898c66abc111eed7101cec5f17b592c00c7e607fef994349a54",
        "SMTnews.test": "7745b5a11faab3098eacd8ba7ea4530f932d1ee5f82e10d6d1f1b8b03cd8868b",
    },
    2013: {
        "FNWN.test": "ac1fcaf6042fc7f8984b0d6145b5a4028da10c9adc55754ea1ad64d6dd3f6633",
        "OnWN.test": "66aeefda9084f544e2d54e51026d2952e2cb05bd9b5fcf4c6d4efe57dfa3e4fc",
        "headlines.test": "9b40330c1b70017b62a48404bf050211f5cfd990e249fc1b8146163bdcb9924a",
    },
    2014: {
        "OnWN.test": "072ffe5052223b45018a588c3f06d48a3b16bf7a7ea7e9f235fce89342ec8f3f",
        "deft-forum.test": "1bdea70a0f1b44b7697ede61b80a9a566fad928150567a8a46235104847ef484",
        "deft-news.test": "faf2fc618e57f4acac25a7cdb16b131a2055ed4fcead3cf475e411b0482dc51d",
        "headlines.test": "85e98e7c2ed1e95e2a0d1d4047f50497f3a2ca196c0004afa416320f73d46efd",
        "images.test": "c17677ae0fdd667330b8b41585666d2181d1f4b20013cfdd81f5d0f2811b9165",
        "tweet-news.test": "be2ee005c28f3c4359cef6d35323ef5ce32443a85a6bad21cdb30f320054db37",
    },
    2015: {
        "answers-forums.test": "896cd9f26fad335775688ee9829910bb2e7240fb44d89b2e1cc467a73239f65d",
        "answers-students.test": "e3bd0696f2ff514276ddcc830655b84d7d5e48868f71aa3009d6c5ff90756cee",
        "belief.test": "29cc4918023aabd33a270f475914885fa7dd24c9811279d9e0face14f973a7e4",
        "headlines.test": "d45bf6e97f44afc817b39c1e51492cfadce163b0076611f7c85472c8e05271d1",
        "images.test": "820fe1c8cfb1349ba7d7bca3bf1ed38776d9d0d1b193124a8666e3a5f440c5a9",
    },
}


def _semeval(*years: int) -> tuple[DataFile, ...]:
    return tuple(
        replace(
            hosted(f"semeval-sts/{year}/{name}.tsv", f"{DATASET_STS}/sts/semeval-sts/{year}", sha),
            genre=name.partition(".")[0],
        )
        for year in years
        for name, sha in _SEMEVAL_HASHES[year].items()
    )


def _translated(code: str, language: str, **sha256: str) -> Task:
    return Task(
        name=f"stsb-{code}",
        description=f"The STS Benchmark, machine-translated to {language}",
        size="5,749 / 1,500 / 1,379",
        licence=_STSB_LICENCE,
        citation="Cer et al. 2017; translated by Philip May",
        target=_ZERO_TO_FIVE,
        read=DelimitedLoader(0, 1, 2, delimiter=",", quoted=True),
        **hosted_splits(f"stsb-multi/stsb-{code}-{{}}.csv", _STSB_MULTI, **sha256),
        metric="spearman",
    )


SICK = Task(
    name="sick-sts",
    description="SICK: relatedness of simple sentences, 1-5",
    size="4,500 / 500 / 4,927",
    licence="CC BY-NC-SA 3.0",
    citation="Marelli et al. 2014",
    target=Target("similarity", symmetric=True, scale=(1.0, 5.0)),
    read=DelimitedLoader("sentence_A", "sentence_B", "relatedness_score"),
    **hosted_splits(
        "sick/SICK_{}.txt",
        _SICK,
        train="266cf8047149bd1d68138dd30439f3122bff30069740ac6705bb6197d9f1b48e",
        trial="5a88cfb62f8c6bd2a3cce0f2421ba2cb8c2be5ab4a800f6f01e2c64aafb7db56",
        test_annotated="2b8aa806658d6fc23c6824c83776c2d4fee7556000817b5ec0f982861413b7d0",
    ),
    published=(
        Published("paper", LATENT_REGRESSION, {"pearson": 0.7761, "spearman": 0.8038, "mse": 0.46}),
        *published(
            BAUDIS,
            "pearson",
            {
                "tfidf": 0.479,
                "bm25": 0.474,
                "avg": 0.621,
                "dan": 0.642,
                "rnn": 0.664,
                "cnn": 0.762,
                "rnn-cnn": 0.790,
                "attn1511": 0.723,
                "rnn from Ubuntu": 0.799,
                "rnn from SNLI": 0.798,
            },
        ),
        *published(None, "pearson", {"Tree-LSTM": 0.868, "MaLSTM": 0.882, "GenSen": 0.888}),
    ),
)

TASKS = (
    Task(
        name="demo",
        description="Everyday pairs shipped with latalign, model-labelled 0-5",
        size="about 300, split 3:1:1",
        licence="MIT",
        citation="latalign",
        target=_ZERO_TO_FIVE,
        read=DelimitedLoader("text_a", "text_b", "score"),
        train=(DataFile("demo.tsv", packaged=True),),
    ),
    SICK,
    Task(
        name="stsb",
        description="STS Benchmark: captions, news and forums, 0-5",
        size="5,749 / 1,500 / 1,379",
        licence=_STSB_LICENCE,
        citation="Cer et al. 2017",
        target=_ZERO_TO_FIVE,
        read=DelimitedLoader(5, 6, 4),
        **hosted_splits(
            "stsb/sts-{}.csv",
            _STSB,
            train="0f71910b59aa1ad973c5897f0791f3b0965a92b8f82b1a95f3eea9f4162fda82",
            dev="5d7e944d8b02734b07bfdb5df67db3420c64bed153fcaa1ba47ad03480cf4234",
            test="affe45928a66ee5a708531233c95b7dacbbdc57f974f002a3d32ea0180cf816a",
        ),
        metric="spearman",
    ),
    _translated(
        "de",
        "German",
        train="7a393283b1ec86d9919452bd793db2938831169b29f1584660c3d20e2ee2a53e",
        dev="40ddf84ce3d2dfb957e11687edea30e5567c542219998f906ee552cfd3ef6769",
        test="a92ce1015b201a342784ab7e34e024ceb0a0eeb479231fbadd05f756afb817fd",
    ),
    _translated(
        "zh",
        "Chinese",
        train="6d44b5faa6c88e76f0c5f39fcd5963622c121b1d106f139a33b5b1df24c20ce2",
        dev="f24a3580938f840d82ee3d520de3af2be355b389850f21d0cc5c228ba3f6cdc9",
        test="a583195cb30b9d99ae5fe1d03cd3e544c4c2a1c48d27713fb0686c7bae9fbb19",
    ),
    Task(
        name="semeval-sts",
        description="SemEval STS: trained on 2012-2014, tested on the five genres of 2015",
        size="8,342 / 750 / 3,000",
        licence="that of each genre's source",
        citation="Agirre et al. 2012-2015",
        target=_ZERO_TO_FIVE,
        read=DelimitedLoader(1, 2, 0, unlabelled=""),
        train=_semeval(2012, 2013, 2014)[:-1],
        dev=_semeval(2014)[-1:],
        test=_semeval(2015),
        metric="pearson_genre_mean",
        published=(Published("DLS@CU", "SemEval 2015", {"pearson_genre_weighted_mean": 0.8015}),),
    ),
)
