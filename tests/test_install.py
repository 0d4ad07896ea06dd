"""The wheel, installed on its own outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from latalign.storage import cache_dir

ROOT = Path(__file__).parents[1]
SOURCES = ("latalign", "features", "embeddings", "neural")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in SOURCES:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=ignored)
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    # Without options, the wheel is built from the source distribution, which tests that too.
    build = [sys.executable, "-m", "build", "--no-isolation"]
    subprocess.run(build, cwd=folder, check=True, capture_output=True)
    return next((folder / "dist").glob("*.whl"))


def test_the_wheel_holds_every_file_under_the_one_name(wheel):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    expected = {
        Path("latalign" if name != "latalign" else "", folder, file).as_posix()
        for name in SOURCES
        for path, _, files in os.walk(ROOT / name)
        if "__pycache__" not in (folder := os.path.relpath(path, ROOT))
        for file in files
    }
    assert packed == expected


def test_the_installed_command_trains_aligns_and_scores_with_no_data(wheel, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin" / "python", "install"]
    subprocess.run([*pip, "--no-index", "--no-deps", wheel], check=True, capture_output=True)
    # This borrows the dependencies, but not the checkout, which takes a .pth file of its own.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    environment = {"LATALIGN_DATA": str(tmp_path / "none"), "LATALIGN_CACHE": str(cache_dir())}

    def run(program, *arguments):
        command = [home / "bin" / program, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert str(packages) in run("python", "-c", "import latalign.features as f; print(f.__file__)")
    assert "pearson" in run("latalign", "train", "--task", "demo")
    assert run("latalign", "align", "green tea", "green tea", "--format", "pharaoh") == "0-0 1-1\n"
    (tmp_path / "pairs.csv").write_text("text_a,text_b\ngreen tea,green tea\n")
    scored = run("latalign", "score", "--model", "model.latalign", "pairs.csv").splitlines()
    assert scored[0] == "text_a,text_b,prediction"
    assert float(scored[1].split(",")[2]) > 4
    assert not (tmp_path / "none").exists()
