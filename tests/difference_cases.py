"""Texts from several trades, with a rewording and a changed look-alike. Model-written and
model-labelled, and never trained on. The kind is that of the change's difference."""

from pathlib import Path

_LINES = Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()
CASES = [tuple(line.split("\t")) for line in _LINES[1:]]
