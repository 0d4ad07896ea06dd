import numpy as np
import pytest
from demo_data import TEST, fitted

from latalign import InputError, load

PAIR = "A man plays a guitar", "Some person is playing an instrument"


@pytest.mark.parametrize("swap", [False, True])
def test_a_link_is_forced_or_forbidden_in_the_order_of_the_callers_texts(swap):
    model, order = load(), slice(None, None, -1 if swap else 1)
    before = model.align(*PAIR[order])
    assert (2, 3)[order] in before.index_pairs()
    forced = model.align(*PAIR[order], link=[(1, 5)[order]])
    assert (1, 5)[order] in forced.index_pairs()
    forbidden = model.align(*PAIR[order], unlink=[("plays", "Playing")[order]])
    assert (2, 3)[order] not in forbidden.index_pairs()
    for found in (forced, forbidden):
        parts = sum(part.contribution for part in found.links + found.terms)
        assert found.bias + parts == pytest.approx(found.raw)
        assert found.raw < before.raw
    assert model.align(*PAIR[order]) == before


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ({"link": [(9, 0)]}, "first text has no token 9"),
        ({"link": [("man", "piano")]}, "second text has no word 'piano'"),
        ({"link": [("a", "an")]}, "give its index"),
        ({"link": [(1, 1), (1, 2)]}, "only one link"),
        ({"link": [(1, 1)], "unlink": [(1, 1)]}, "both forced and forbidden"),
        ({"link": ["ab"]}, "two token indices or two words"),
    ],
)
def test_an_impossible_correction_is_refused(corrections, message):
    with pytest.raises(InputError, match=message):
        load().align(*PAIR, **corrections)


def test_a_set_weight_moves_the_raw_score_by_its_feature_and_is_saved(tmp_path):
    model = load()
    before, name = model.align("tea", "tea"), "identical (per word)"
    weight = model.weights().set_index("feature").loc[name, "weight"]
    model.set_weight(name, weight - 2).save(tmp_path / "model")
    assert load(tmp_path / "model").align("tea", "tea").raw == pytest.approx(before.raw - 2)
    assert load().align("tea", "tea") == before


def test_a_classifiers_weight_needs_its_class():
    model = fitted("linear", "classification", epochs=1)
    with pytest.raises(InputError, match="which class"):
        model.set_weight("bias", 50)
    assert set(model.set_weight("bias", 50, label="near").predict(TEST)) == {"near"}


@pytest.mark.parametrize("method", ["linear", "deep"])
def test_a_glossary_takes_effect_at_once_and_only_on_its_words(method, tmp_path):
    model = fitted(method, "similarity", init="builtin")
    pairs = [
        ("the PO is late", "the purchase order is late"),
        ("the claim was greenlit", "the claim was greenlighted"),
        ("my payment is incoming", "my payment is outgoing"),
    ]
    before, others = model.predict(pairs), model.predict(TEST)
    model.add_glossary(synonyms=[("po", "purchase order")], opposites=[("incoming", "outgoing")])
    model.save(tmp_path / "model")
    for corrected in (model, load(tmp_path / "model")):
        after = corrected.predict(pairs)
        assert after[0] > before[0] + 0.5
        assert after[1] == before[1]
        assert after[2] < before[2] - 0.3
        np.testing.assert_array_equal(corrected.predict([pair[::-1] for pair in pairs]), after)
        np.testing.assert_array_equal(corrected.predict(TEST), others)
    assert {(1, 1), (1, 2)} <= set(model.align(*pairs[0]).index_pairs())


@pytest.mark.parametrize("entry", ["po", ("po",), ("po", ""), ("po", 3)])
def test_a_bad_glossary_entry_is_refused(entry):
    with pytest.raises(InputError, match="glossary"):
        load().add_glossary(synonyms=[entry])
