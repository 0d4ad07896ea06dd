"""The tasks whose labels are word links made by people."""

from latalign.datasets.loaders import read_edinburgh, read_mtref
from latalign.datasets.task import Task, hosted, hosted_splits
from latalign.pairs.dataset import Target

_MTREF = (
    "https://raw.githubusercontent.com/chaojiang06/neural-Jacana/"
    "dbaaad98c5770f93d6ec32b46605e80332be0f73/MultiMWA-data/MultiMWA-MTRef"
)
_EDINBURGH = (
    "https://raw.githubusercontent.com/xuchen/jacana/"
    "5e9464acebc7bf423d352477c55ff5fa063b0f03/alignment-data/edinburgh"
)
_LINKS = Target("alignment", symmetric=True)

TASKS = (
    Task(
        name="mtref",
        description="Word alignments between translations of one sentence",
        size="2,398 / 800 / 800",
        licence="none stated",
        citation="Lan, Jiang and Xu 2021",
        target=_LINKS,
        read=read_mtref,
        **hosted_splits(
            "mtref/mtref-{}.tsv",
            _MTREF,
            train="213d878f8eb9f57fc1bfb5a673546006cd120e48060bd79fa24a758bbe67c4e7",
            dev="b44625a25cdd73902ec783b291602572af0c31337f4c032a1758b07d601407e6",
            test="c86967b5f368b0d916aad2a1f014df0e92eed086c27377160ef797d1f8fbb708",
        ),
    ),
    Task(
        name="edinburgh",
        description="Word alignments between paraphrases",
        size="714, less a dev set / 306",
        licence="Apache-2.0",
        citation="Cohn et al. 2008; Thadani et al. 2012",
        target=_LINKS,
        read=read_edinburgh,
        train=(
            hosted(
                "edinburgh/gold.train.sure.json",
                _EDINBURGH,
                "b4fd7e1f3f39dcf935037994901f3e127b16b08c1fda4934617b1ba74bfdcffe",
            ),
        ),
        test=(
            hosted(
                "edinburgh/gold.test.sure.json",
                _EDINBURGH,
                "0f42247e56728c9353a9273f7d9d19711b65a4c062a1cef9f5fe86c7bc70fa47",
            ),
        ),
    ),
)
