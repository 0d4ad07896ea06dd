"""Installs the three side folders inside `latalign`, so that no bare `features` is exported."""

from pathlib import Path

from setuptools import setup

ROOT = Path(__file__).parent
SIDE_FOLDERS = ("embeddings", "features", "neural")

folders = {"latalign": "latalign"} | {f"latalign.{name}": name for name in SIDE_FOLDERS}
for package, folder in list(folders.items()):
    for marker in sorted((ROOT / folder).glob("*/**/__init__.py")):
        inner = marker.parent.relative_to(ROOT / folder)
        folders.setdefault(".".join((package, *inner.parts)), f"{folder}/{inner.as_posix()}")

setup(packages=list(folders), package_dir=folders)
