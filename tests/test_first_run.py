"""On a first run, a second process compiles the scorer."""

import subprocess
import sys

import pytest

import latalign

PAIRS = [("a cat", "a dog"), ("a cat", "the cat"), ("rain", "two trains"), ("sun", "sun")]
PROGRAM = """
import sys
import latalign
from latalign.alignment.dry_run import score_nothing
from latalign.compiled.events import kernels

score_nothing(sys.argv[1])
ready = {kernel: len(kernel.signatures) for kernel in kernels if "inference" in kernel.__module__}
for path in sys.argv[2:]:
    latalign.load(path).predict([("a cat", "two dogs")])
print(sum(ready.values()), sum(len(kernel.signatures) for kernel in ready))
"""


@pytest.mark.parametrize("method", ["linear", "deep"])
def test_the_dry_run_compiles_what_a_loaded_model_calls(method, tmp_path):
    estimator = latalign.AlignmentRegressor(method=method, epochs=1).fit(PAIRS, [2, 4, 0, 5])
    estimator.save(tmp_path / "model")
    models = [tmp_path / "model", *(["builtin"] * (method == "linear"))]
    command = [sys.executable, "-c", PROGRAM, method, *models]
    assert subprocess.check_output(command, text=True).split() == ["1", "1"]
