"""The decorators of compiled code, mostly tried on a small package of their own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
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
    "from latalign.compiled.events import compile_listeners\n"
    "compile_listeners.append(lambda: print('compiled'))\n"
    "print(outer.answer())"
)

# Numba still finds its own parts, but this package finds only the two that its manual offers.
HIDE_INTERNALS = """
import builtins
def hiding(name, scope=None, local=None, names=(), level=0, real=builtins.__import__):
    ours = (scope or {}).get("__name__", "").startswith("latalign")
    if ours and name.startswith("numba.") and name != "numba.extending":
        if names not in (("event",), ("cgutils",)):
            raise ImportError(name)
    return real(name, scope, local, names, level)
builtins.__import__ = hiding
"""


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


def run(package, cache="cache", prelude="", **variables):
    environment = os.environ | variables | {"LATALIGN_CACHE": str(package.parent / cache)}
    command = [sys.executable, "-B", "-c", prelude + PROGRAM]
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True)
    assert done.stderr == b""
    return done.stdout.decode().split()


@pytest.mark.parametrize("prelude", ["", HIDE_INTERNALS], ids=["tuned", "stock"])
def test_the_cache_is_used_until_any_imported_source_changes(package, prelude):
    assert run(package, prelude=prelude) == ["compiled", "2"]
    assert run(package, prelude=prelude) == ["2"]
    inner = package / "inner.py"
    times = inner.stat().st_atime_ns, inner.stat().st_mtime_ns
    inner.write_text(inner.read_text().replace("return 1", "return 4"))
    os.utime(inner, ns=times)
    assert run(package, prelude=prelude) == ["compiled", "8"]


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


def test_each_internal_is_used_where_numba_has_it_and_done_without_where_not(package):
    (package / "outer.py").write_text("""
import numpy
from latalign.compiled import inlined, kernel
@inlined
def item(array, index):
    return array[index]
@kernel
def items(array, index):
    return item(array, 0) + item(array, numpy.int8(1)), item(array, index)
def answer():
    total, last = items(numpy.arange(10, 15)[1:], -1)
    tuned = len(item.signatures) == 1, last == 10, "_nrt" in items.targetoptions
    tuned += (type(item.overloads[item.signatures[0]].library).__module__.startswith("latalign"),)
    return f"{total} {tuned.count(True)} {len(list(cache.rglob('*.nbc')))}"
from latalign.storage import cache_dir
cache = cache_dir()
""")
    assert run(package, prelude=HIDE_INTERNALS) == ["compiled", "23", "0", "0"]
    assert run(package) == ["compiled", "23", "4", "1"]


def test_the_garbage_collector_is_left_as_it_was(package):
    outer = package / "outer.py"
    ending = "import gc\ndef answer():\n    compiled_answer()\n    return gc.isenabled()\n"
    outer.write_text(outer.read_text().replace("answer", "compiled_answer") + ending)
    assert run(package) == ["compiled", "True"]
    assert run(package, "other", prelude="import gc; gc.disable()\n") == ["compiled", "False"]


SCORES = """
import latalign
pairs = [
    ("A man is playing a guitar.", "A person isn't playing an instrument"),
    ("Take 5 mg of ice-cream on 3 May 2021", "On May 3, 2021, take 1,500 g of icecream 🍦"),
    ("Who pays $20 to the café's owner?", "The cafe owner was paid by www.example.com/x"),
    ("the same words", "the same words"),
    ("", "nothing at all"),
]
trained = latalign.AlignmentRegressor(epochs=2, n_jobs=1).fit(pairs[:4], [2, 1, 3, 5])
scores = [*latalign.load().predict(pairs), *trained.predict(pairs)]
"""


@pytest.mark.filterwarnings("ignore")
def test_with_nothing_compiled_the_scores_are_the_same():
    program = SCORES + "print(list(map(float, scores)))"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    compiled = {}
    exec(SCORES, compiled)
    np.testing.assert_allclose(json.loads(done.stdout), compiled["scores"], atol=1e-5)


ASIDE = """
import sys
from latalign.compiled.aside import compiling_aside
@kernel
def first():
    return 1
def answer():
    with compiling_aside(compiled_answer, "latalign.outer"):
        first()
    return compiled_answer()
if __name__ == "__main__":
    {}
"""


@pytest.mark.parametrize(("aside", "here"), [("compiled_answer()", 1), ("sys.exit(1)", 2)])
def test_a_kernel_is_compiled_here_only_if_the_other_process_fails(package, aside, here):
    outer = package / "outer.py"
    outer.write_text(outer.read_text().replace("answer", "compiled_answer") + ASIDE.format(aside))
    assert run(package) == ["compiled"] * here + ["2"]
    assert run(package) == ["2"]
