"""What the benchmarks share: timing, whole processes, and the public texts."""

import os
import platform
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from latalign.datasets.catalogue import load_task
from latalign.pairs.dataset import Dataset

# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.{1 + (self.seconds < 10)}f} s, {self.megabytes:,.0f} MB"


def cost_of(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    """The wall time and peak memory of one whole `latalign` command."""
    return cost_of_process([sys.executable, "-m", "latalign", *map(str, arguments)], environment)


def cost_of_process(command: list[str], environment: Mapping[str, str] | None = None) -> Cost:
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *command],
        capture_output=True,
        text=True,
        env={**os.environ, **(environment or {})},
    )
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    seconds, peak, cpu_seconds = map(float, done.stdout.split())
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), cpu_seconds)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def splits_of(tasks: Iterable[str]) -> list[Dataset]:
    with warnings.catch_warnings(action="ignore"):
        return [part for task in tasks for part in load_task(task) if part is not None]


def benchmark_pairs() -> list[tuple[str, str]]:
    """Every pair of SICK, the STS Benchmark and MSRP, and SNLI's dev and test pairs."""
    parts = splits_of(["sick-sts", "stsb", "msrp"]) + splits_of(["snli-partial"])[1:]
    return [pair for part in parts for pair in zip(part.pairs.a, part.pairs.b, strict=True)]


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        name = (
            Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t: ")
        )
    return f"{name}, {os.cpu_count()} cores, Python {platform.python_version()}"
