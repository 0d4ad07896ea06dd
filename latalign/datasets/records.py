"""The tasks whose pairs are records with fields."""

from latalign.datasets.loaders import read_records
from latalign.datasets.task import Task, hosted, published
from latalign.pairs.dataset import Target

_DITTO = (
    "https://raw.githubusercontent.com/megagonlabs/ditto/"
    "52985564a93fb11308439516d3e17a033d43ec8f/data/er_magellan"
)


def _task(folder: str, description: str, size: str, ditto: float, *hashes: str) -> Task:
    name = folder.partition("/")[2].lower()
    train, dev, test = (
        (hosted(f"records/{name}/{split}.txt", f"{_DITTO}/{folder}", sha256),)
        for split, sha256 in zip(("train", "valid", "test"), hashes, strict=True)
    )
    return Task(
        name=name,
        description=f"{description}: 1 is the same",
        size=size,
        licence="none stated",
        citation="Köpcke et al. 2010; Mudgal et al. 2018",
        target=Target(
            "classification", symmetric=True, classes=("0", "1"), ordered=True, positive=1
        ),
        read=read_records,
        train=train,
        dev=dev,
        test=test,
        metric="f1",
        published=published("Li et al. 2020", "f1", {"Ditto": ditto}),
    )


TASKS = (
    _task(
        "Textual/Abt-Buy",
        "Products of two shops, with descriptions",
        "5,743 / 1,916 / 1,916",
        0.893,
        "c1370966c08c246e9cf844b7cd2cf580b2559e9831f1eb3cca560fd53c1bcbb2",
        "14b2c80673434b852febacd1a741c89e2ca0aba1658f4420efe4cbb46f4ef607",
        "df323df317af4ca33132e3c3a666983c5cbc69ef517f61df18f381b4d1662352",
    ),
    _task(
        "Structured/Amazon-Google",
        "Software in two catalogues",
        "6,874 / 2,293 / 2,293",
        0.756,
        "84ef5f7747296990a3775d2c8774949e720df643106b1b447682265f41929b26",
        "baa53c43706e979441aaf653698bb477294b6fa16328fd272fcdc56ca040c094",
        "fb4a50692f296435d9ecd4b310acc1318ff7d6d1e13924f0b211d1f906dacbef",
    ),
    _task(
        "Structured/Walmart-Amazon",
        "Electronics in two catalogues",
        "6,144 / 2,049 / 2,049",
        0.868,
        "092fccd11c1cc1ffe54a702af276641218ce9506e6d60fb5a29a3c67d87892c3",
        "4b07b12d5eb411736da03385d7543a34c77e5d9d364c25d67e987ebabc58c92c",
        "85ee132c4e45073a4b5ab8168d5db8af3e354b7b46dae19fd111757c0a6a97f6",
    ),
    _task(
        "Structured/DBLP-ACM",
        "Papers in two bibliographies",
        "7,417 / 2,473 / 2,473",
        0.99,
        "4f757d2d5dae4f7d7d118b796c683a232b4e11bf000e2012b64f8af95a981a4e",
        "b13444a2bf1a503ed558e782f42b247cf56e16e67be2e58d92d7435161299e2e",
        "ded891e469b1d08e21269038c984dc761ae2fd5b142b00c46c30fce45adc6e68",
    ),
)
