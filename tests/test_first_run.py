"""A first run compiles only what it needs, and a second process compiles the scorer."""

import json
import os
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


def test_a_first_command_on_one_pair_compiles_no_large_kernel_and_scores_alike(tmp_path):
    a, b = "Ann can't pay $1,500 on 3 May", "On May 3rd, Anne will pay 1.5 thousand dollars"
    command = [sys.executable, "-m", "latalign", "align", a, b, "--format", "json"]
    environment = os.environ | {"LATALIGN_CACHE": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stderr.startswith("compiling for this machine")
    assert not list(tmp_path.rglob("close_reading.*"))
    found, compiled = json.loads(done.stdout), latalign.load().align(a, b)
    assert found["prediction"] == pytest.approx(compiled.prediction, abs=1e-5)
    assert [d["kind"] for d in found["differences"]] == [d.kind for d in compiled.differences]
