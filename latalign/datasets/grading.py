"""The tasks whose pairs are a reference and an answer to one question."""

from latalign.datasets.loaders import DelimitedLoader
from latalign.datasets.task import DataFile, Task
from latalign.pairs.dataset import Target

_MOHLER = DataFile(
    "mohler/mohler.csv",
    "https://raw.githubusercontent.com/gsasikiran/"
    "Comparative-Evaluation-of-Pretrained-Transfer-Learning-Models-on-ASAG/"
    "7ada1c2d2e312e7c11cb5bb895c3f8630dae007d/"
    "comparative_evaluation_on_mohler_dataset/dataset/mohler_dataset_edited.csv",
    "sha256:6a5b1656bc942559f3610e75b201e1e7be1a82e508590288c4ac13a4d35d3943",
)

TASKS = (
    Task(
        name="mohler",
        description="Students' short answers, graded 0-5, split by question",
        size="1,382 / 445 / 446",
        licence="none stated",
        citation="Mohler et al. 2011",
        target=Target("similarity", scale=(0.0, 5.0)),
        read=DelimitedLoader(
            "desired_answer",
            "student_answer",
            "score_avg",
            delimiter=",",
            quoted=True,
            question="question",
        ),
        train=(_MOHLER,),
        metric="pearson",
    ),
)
