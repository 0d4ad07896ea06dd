"""Saved models that were frozen after their format's own folder, which never changes."""

from pathlib import Path

import pytest
from test_model_file import test_a_released_model_predicts_what_it_did as predicts_what_it_did

FROZEN = sorted(
    path
    for path in Path(__file__).with_name("saved_models").glob("*/*.latalign")
    if not path.parent.name.startswith("format-")
)


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_frozen_model_predicts_what_it_did(path, public_data, tmp_path):
    predicts_what_it_did(path, public_data, tmp_path)
