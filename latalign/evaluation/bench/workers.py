"""Doing many jobs at once, in this machine's processes or on a Dask cluster."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any, TypeAlias

from latalign.errors import LatalignError
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.runs import Job, Run, as_failure, execute
from latalign.streaming.cluster import connect, send_once

Work: TypeAlias = dict[int, tuple[Problem, Job]]
Outcomes: TypeAlias = Generator[tuple[int, Run | LatalignError], None, None]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_DIED = LatalignError("its worker process died, perhaps for lack of memory; try fewer --threads")


def run_all(jobs: Sequence[tuple[Problem, Job]], processes: int, scheduler: str | None) -> Outcomes:
    """Each job's index and outcome, as it finishes."""
    work = dict(enumerate(jobs))
    portable = {}
    if scheduler is not None or min(processes, len(work)) > 1:
        portable = {index: item for index, item in work.items() if _can_be_sent(item[1])}
    if portable and scheduler is not None:
        yield from _on_cluster(portable, scheduler)
    elif portable:
        yield from _in_processes(portable, processes)
    yield from ((index, execute(*item)) for index, item in work.items() if index not in portable)


def _can_be_sent(job: Job) -> bool:
    import cloudpickle

    try:
        cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return True


def _in_processes(work: Work, processes: int) -> Outcomes:
    """Each process has an executor to itself, so that its death fails only its own job."""
    waiting = deque(work.items())
    idle: list[Any] = []
    running: dict[Future[Run | LatalignError], tuple[int, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < processes:
                index, item = waiting.popleft()
                executor = idle.pop() if idle else _executor()
                running[executor.submit(execute, *item)] = index, executor
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, executor = running.pop(future)
                if (error := future.exception()) is None:
                    idle.append(executor)
                    yield index, future.result()
                else:
                    executor.shutdown(kill_workers=True)
                    yield index, _DIED if isinstance(error, BrokenExecutor) else as_failure(error)
    finally:
        for _, executor in running.values():
            executor.shutdown(kill_workers=True)
        for executor in idle:
            executor.shutdown()


def _executor() -> Any:
    # Unlike the standard library's, it needs no __main__ guard and sends a notebook's classes.
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _on_cluster(work: Work, scheduler: str) -> Outcomes:
    with connect(scheduler) as client:
        from distributed import as_completed

        problems = {problem.name: problem for problem, _ in work.values()}
        shared = {name: send_once(client, problem) for name, problem in problems.items()}
        futures = {
            client.submit(execute, shared[problem.name], job, pure=False): index
            for index, (problem, job) in work.items()
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except Exception as error:
                yield futures[future], as_failure(error)
