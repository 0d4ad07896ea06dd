"""The encoder of `check`, against PyTorch's own layers, and the patterns that it learns from."""

import re
from operator import ge, gt, le, lt

import numpy as np
import pytest

from latalign.checking.costs import word_costs
from latalign.checking.inputs import Examiner
from latalign.checking.model import builtin_checker

torch = pytest.importorskip("torch")

from recipes import claim_encoder  # noqa: E402
from recipes.check import as_marked, examined_versions  # noqa: E402
from recipes.marked_answers import Version  # noqa: E402
from recipes.patterns import patterned  # noqa: E402
from recipes.recombinations import Recombiner  # noqa: E402


def test_what_is_learned_in_padded_batches_is_what_check_computes(monkeypatch):
    model, versions = builtin_checker(), list(patterned(1, seed=0))[::4]
    model.examiner = Examiner(model.examiner.aligner, model.examiner.design)
    batches = examined_versions(model, versions)
    lessons = list(claim_encoder.lessons_in(batches, as_marked(versions)))
    monkeypatch.setattr(claim_encoder, "BATCH", 16)
    monkeypatch.setattr(claim_encoder, "WARM_UP", 1)
    monkeypatch.setattr(torch, "set_flush_denormal", bool)
    encoder = claim_encoder.untrained([(lessons, 1)])

    def raw_costs():
        encoder.learning = False
        found = encoder.raw_costs(lessons).detach()
        encoder.learning = True
        return found

    before = claim_encoder.loss(raw_costs(), lessons)
    encoder = claim_encoder.learn([(lessons, 1)], 1, claim_encoder.learn([(lessons, 1)], 6))
    assert claim_encoder.loss(raw_costs(), lessons) < 0.8 * before

    model.examiner.claim_encoder, network = encoder.exported()
    ((_, examined),) = examined_versions(model, versions)
    found, costs = word_costs(network, examined.inputs), torch.nn.functional.softplus(raw_costs())
    expected = np.concatenate([own[: len(x.blamed)] for own, x in zip(costs, lessons, strict=True)])
    assert expected.std() > 0.05
    # The network's inputs are rounded to a byte.
    assert found == pytest.approx(expected, rel=0.05, abs=0.002)


def test_a_pattern_is_filled_in_whole_and_its_fault_is_a_change():
    faithful = None
    for version in patterned(3, seed=1):
        assert not re.search(r"\$[a-z]|\{\{|\[|\\n", version.source + version.text)
        if version.fault:
            assert version.source == faithful.source and version.text != faithful.text
        else:
            faithful = version


def test_a_made_bound_is_faulty_exactly_when_the_amount_breaks_it():
    holds = {"more than": gt, "over": gt, "above": gt, "at least": ge, "at most": le}
    for amount in range(6, 3000, 37):
        text = f"A box costs ${amount:,} today."
        made = list(Recombiner([], amount).bounded(Version(text, "", text)))
        assert sorted(bool(each.fault) for each in made) == [False, True]
        for each in made:
            words, bound = each.text[slice(*each.line)].split(" $")
            assert holds.get(words, lt)(amount, int(bound.replace(",", ""))) == (not each.fault)
