"""Doing many jobs at once, in this machine's processes or on a Dask cluster."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import partial
from typing import Any, TypeAlias

import cloudpickle

# Unlike the standard library's, it needs no __main__ guard and sends a notebook's classes.
from joblib.externals.loky import ProcessPoolExecutor

from latalign.errors import LatalignError
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.runs import Job, Run, execute
from latalign.streaming.cluster import connect, send_once

Outcomes: TypeAlias = Generator[tuple[Job, Run | LatalignError], None, None]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run_all(
    problems: Mapping[str, Problem], jobs: Sequence[Job], processes: int, scheduler: str | None
) -> Outcomes:
    """Each job and its outcome, as it finishes. One that fails does not stop the others."""
    sent = list(filter(_is_for_a_worker, jobs))
    if sent and scheduler is not None:
        yield from _on_cluster(problems, sent, scheduler)
    elif min(processes, len(sent)) > 1:
        yield from _in_processes(problems, deque(sent), processes)
    else:
        sent = []
    for job in (job for job in jobs if job not in sent):
        yield job, _attempt(problems[job.task], job)


def _attempt(problem: Problem, job: Job) -> Run | LatalignError:
    """An error comes back as its message, since a user's own may not survive the journey."""
    return _outcome(partial(execute, problem, job))


def _outcome(result: Callable[[], Run | LatalignError]) -> Run | LatalignError:
    try:
        return result()
    except LatalignError as error:
        return error
    except BrokenExecutor:
        return LatalignError(
            "its worker process died, perhaps for lack of memory; try fewer --threads"
        )
    except Exception as error:
        return LatalignError(f"{type(error).__name__}: {error}")


def _is_for_a_worker(job: Job) -> bool:
    """Whether there is something to train, and it can be sent."""
    try:
        return hasattr(job.contender, "train") and bool(cloudpickle.dumps(job))
    except (pickle.PicklingError, TypeError, AttributeError):
        return False


def _in_processes(problems: Mapping[str, Problem], waiting: deque[Job], processes: int) -> Outcomes:
    """Each process has an executor to itself, so that its death fails only its own job."""
    fresh = partial(ProcessPoolExecutor, 1, initializer=_serve, initargs=(os.getpid(),))
    idle: list[Any] = []
    running: dict[Future[Run | LatalignError], tuple[Job, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < processes:
                job, executor = waiting.popleft(), idle.pop() if idle else fresh(env=_ONE_THREAD)
                running[executor.submit(_attempt, problems[job.task], job)] = job, executor
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, executor = running.pop(future)
                if not isinstance(future.exception(), BrokenExecutor):
                    idle.append(executor)
                yield job, _outcome(future.result)
    finally:
        for executor in (*idle, *(executor for _, executor in running.values())):
            executor.shutdown(kill_workers=executor not in idle)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _on_cluster(problems: Mapping[str, Problem], jobs: Sequence[Job], scheduler: str) -> Outcomes:
    with connect(scheduler) as client:
        from distributed import as_completed

        shared = {task: send_once(client, problems[task]) for task in {job.task for job in jobs}}
        futures = {client.submit(_attempt, shared[j.task], j, pure=False): j for j in jobs}
        for future in as_completed(futures, loop=client.loop):
            yield futures[future], _outcome(future.result)
