"""The catalogue of public tasks."""

import difflib

from latalign.data import tasks_alignment, tasks_classes, tasks_ranking, tasks_similarity
from latalign.data.dataset import Splits
from latalign.data.task import Task
from latalign.errors import InputError, warn

TASKS: dict[str, Task] = {
    task.name: task
    for kind in (tasks_similarity, tasks_classes, tasks_ranking, tasks_alignment)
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
