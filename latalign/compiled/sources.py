"""A digest of all that a kernel's machine code depends on.

That is its module, and every module of this package that it imports, however indirectly.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from latalign\.([\w.]+) import (\w*)", re.MULTILINE)


def source_digest(function: Callable[..., Any]) -> str:
    return _digest(Path(function.__code__.co_filename))


@cache
def _digest(path: Path) -> str:
    setting = f"{numba.__version__} {numba.config.BOUNDSCHECK} {sys.version}"
    digest = hashlib.sha256(setting.encode())
    files = [path, *sorted(Path(__file__).parent.glob("*.py"))]
    for file in files:
        source, imported = _source_and_imports(file)
        digest.update(source)
        files += [other for other in dict.fromkeys(imported) if other not in files]
    return digest.hexdigest()[:20]


@cache
def _source_and_imports(path: Path) -> tuple[bytes, list[Path]]:
    source = path.read_bytes()
    imported = []
    for module, name in _IMPORT.findall(source):
        stem = _PACKAGE.joinpath(*module.decode().split("."))
        imported += [stem.with_suffix(".py"), stem / "__init__.py", stem / f"{name.decode()}.py"]
    return source, [file for file in imported if file.is_file()]
