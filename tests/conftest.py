"""Fixtures that many test files share."""

import io
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from latalign.cli.main import run


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="utf-8"))
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        # Whether a test is the first to need a kernel depends on the order of the tests.
        return Result(code, out, re.sub(r"(?m)^(still )?compiling\b.*\n", "", err))

    return call


@pytest.fixture(scope="session")
def public_data():
    """Finds a file under LATALIGN_DATA, or skips the test."""

    def find(name):
        folder = os.environ.get("LATALIGN_DATA")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"needs the public data file {name} under LATALIGN_DATA")
        return Path(folder) / name

    return find
