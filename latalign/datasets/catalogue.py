"""The catalogue of public tasks, which tasks.toml describes."""

import difflib
import tomllib
from pathlib import Path

from latalign.datasets.task import Published, Task
from latalign.errors import InputError, warn
from latalign.pairs.dataset import Splits, Target


def _read_catalogue() -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    entries = tomllib.loads(Path(__file__).with_name("tasks.toml").read_text(encoding="utf-8"))
    for name, entry in entries.items():
        if target := entry.get("target"):
            target |= {key: tuple(target[key]) for key in target.keys() & {"scale", "classes"}}
            # A task lists its classes from the least to the most alike.
            entry["target"] = Target(**target, ordered="classes" in target)
        entry["published"] = tuple(
            Published(system, source or None, figures)
            for source, systems in entry.get("published", {}).items()
            for system, figures in systems.items()
        )
        inherited = vars(tasks[entry.pop("like")]) if "like" in entry else {}
        tasks[name] = Task(**inherited | entry | {"name": name})
    return tasks


TASKS = _read_catalogue()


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
