"""The catalogue of public tasks."""

import difflib

from latalign.datasets import (
    alignment,
    categories,
    checking,
    classes,
    grading,
    ranking,
    records,
    similarity,
)
from latalign.datasets.task import Task
from latalign.errors import InputError, warn
from latalign.pairs.dataset import Splits

TASKS: dict[str, Task] = {
    task.name: task
    for kind in (similarity, classes, records, grading, categories, ranking, alignment, checking)
    for task in kind.TASKS
}


def find_task(name: str) -> Task:
    if name not in TASKS:
        close = difflib.get_close_matches(name, TASKS, n=1)
        guess = f" (did you mean '{close[0]}'?)" if close else ""
        raise InputError(f"there is no task '{name}'{guess}; the tasks are {', '.join(TASKS)}")
    return TASKS[name]


def load_task(name: str) -> Splits:
    """The training, dev and test pairs of a task, downloaded on first use."""
    task = find_task(name)
    splits = task.load()
    if task.caveat is not None:
        warn(f"{name}: {task.caveat}")
    return splits
