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
    "from latalign import compiled, outer\n"
    "compiled.compile_listeners.append(lambda: print('compiled'))\n"
    "print(outer.answer())"
)


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "latalign"
    folder.mkdir()
    for name in ("__init__", "compiled", "errors", "storage"):
        shutil.copy(Path(latalign.__file__).with_name(f"{name}.py"), folder)
    for name, source in SOURCES.items():
        header = "from latalign.compiled import kernel, subroutine\n"
        (folder / f"{name}.py").write_text(header + source)
    return folder


def run(package, cache="cache"):
    environment = os.environ | {"LATALIGN_CACHE": str(package.parent / cache)}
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
