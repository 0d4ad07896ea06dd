"""The kernel cache, tried on a small package of its own that uses the real decorators."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import latalign

SOURCES = {
    "inner": "@subroutine\ndef constant():\n    return 1\n",
    "middle": "from latalign.inner import constant\n@subroutine\ndef twice():\n"
    "    return 2 * constant()\n",
    "outer": "from latalign.middle import twice\n@kernel\ndef answer():\n    return twice()\n",
}
PROGRAM = (
    "from latalign import outer\n"
    "from latalign.compiled.cache import compile_listeners\n"
    "compile_listeners.append(lambda: print('compiled'))\n"
    "print(outer.answer())"
)


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "latalign"
    folder.mkdir()
    for name in ("__init__", "errors", "forking", "storage"):
        shutil.copy(Path(latalign.__file__).with_name(f"{name}.py"), folder)
    shutil.copytree(Path(latalign.__file__).with_name("compiled"), folder / "compiled")
    for name, source in SOURCES.items():
        header = "from latalign.compiled import kernel, subroutine\n"
        (folder / f"{name}.py").write_text(header + source)
    return folder


def run(package, cache="cache", **variables):
    environment = os.environ | variables | {"LATALIGN_CACHE": str(package.parent / cache)}
    command = [sys.executable, "-B", "-c", PROGRAM]
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True)
    assert done.stderr == b""
    return done.stdout.decode().split()


def test_the_cache_is_used_until_any_imported_source_changes(package):
    assert run(package) == ["compiled", "2"]
    assert run(package) == ["2"]
    inner = package / "inner.py"
    times = inner.stat().st_atime_ns, inner.stat().st_mtime_ns
    inner.write_text(inner.read_text().replace("return 1", "return 4"))
    os.utime(inner, ns=times)
    assert run(package) == ["compiled", "8"]


def test_a_damaged_cache_is_rebuilt(package):
    run(package)
    for file in (package.parent / "cache").rglob("*.nb?"):
        file.write_bytes(b"damaged")
    assert run(package) == ["compiled", "2"]
    assert run(package) == ["2"]


def test_a_cache_that_cannot_be_written_is_done_without(package):
    # Permissions do not stop root, but nobody can make a folder inside a file.
    (package.parent / "file").touch()
    assert run(package, "file/cache") == ["compiled", "2"]


def test_a_child_forked_while_a_thread_compiles_can_compile(package):
    forking = """
import os, signal, threading, time, warnings
from numba.core.compiler_lock import global_compiler_lock

def answer():
    compiling = threading.Event()
    def hold():
        with global_compiler_lock:
            compiling.set()
            time.sleep(0.3)
    threading.Thread(target=hold).start()
    compiling.wait()
    warnings.simplefilter("ignore")
    if not (child := os.fork()):
        signal.alarm(60)
        os._exit(compiled_answer())
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
"""
    outer = package / "outer.py"
    outer.write_text(outer.read_text().replace("answer", "compiled_answer") + forking)
    assert run(package)[-1] == "2"


@pytest.mark.parametrize("index", ["index", "index, 0"])
def test_checking_bounds_refuses_an_index_counted_from_the_end(package, index):
    (package / "outer.py").write_text(
        "import numpy\nfrom latalign.compiled import kernel\n"
        f"@kernel\ndef clear(array, index):\n    array[{index}] = 0\n"
        "def answer():\n"
        "    try:\n        return clear(numpy.ones((3, 3))[1:], -1)\n"
        "    except IndexError:\n        return 'refused'\n"
    )
    assert run(package) == ["compiled", "None"]
    assert run(package, NUMBA_BOUNDSCHECK="1") == ["compiled", "refused"]
