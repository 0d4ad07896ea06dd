import numpy as np
import pytest
from demo_data import TEST, fitted

from latalign import InputError, load
from latalign.errors import LatalignWarning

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
        ("the indent is late", "the purchase order is late"),
        ("the claim was greenlit", "the claim was greenlighted"),
        ("my payment is booked", "my payment is posted"),
    ]
    before, others = model.predict(pairs), model.predict(TEST)
    model.add_glossary(synonyms=[("indent", "purchase order")], opposites=[("booked", "posted")])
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


CONTAINED = [
    ("sales invoice", "invoice"),
    ("laptop", "laptop computer"),
    ("e-book", "book"),
    ("user account name", "account"),
]


@pytest.mark.parametrize("terms", CONTAINED)
def test_a_phrase_may_contain_its_synonym(terms):
    model = load().add_glossary(CONTAINED)
    a, b = (f"the {term} is lost" for term in terms)
    for pair in ((a, b), (b, a), (f"{a}, {b}", f"{a}, {b}")):
        assert all(link.a and link.b for link in model.align(*pair).links)
    assert model.predict([(a, b)]) > load().predict([(a, b)])
    assert model.predict([(a, a)]) == load().predict([(a, a)])


@pytest.mark.parametrize("opposites", [("in stock", "no longer in stock"), ("pay in", "pay out")])
def test_opposite_phrases_outrank_a_term_inside_them(opposites):
    pair = [tuple(f"it says {term} here" for term in opposites)]
    alone = load().add_glossary(opposites=[opposites])
    with_inner = load().add_glossary([("stock", "inventory"), ("pay", "remit")], [opposites])
    assert with_inner.predict(pair) == alone.predict(pair) != load().predict(pair)


def test_a_glossary_saved_by_the_first_release_matches_as_it_did():
    model, pair = load().add_glossary(CONTAINED), [("the sales invoice", "the invoice")]
    saved = model.model_
    state = saved.state()
    state.config["glossary"] = [entry[:3] for entry in state.config["glossary"]]
    model.model_ = saved.restore(saved.method, saved.target, state, {})
    assert model.predict(pair) == load().predict(pair)
    assert model.add_glossary(CONTAINED).predict(pair) > load().predict(pair)


def test_a_pair_cannot_be_both_synonyms_and_opposites(tmp_path):
    (tmp_path / "terms.csv").write_text("fault,defect\nup,down,opposite\nDefect,fault,opposite\n")
    with pytest.raises(InputError, match=r"terms\.csv, line 3: .* both .*see line 1"):
        load().add_glossary(tmp_path / "terms.csv")
    with pytest.raises(InputError, match="'Defects' and 'fault' as both"):
        load().add_glossary([("fault", "defect")], [("Defects", "fault")])
    with pytest.warns(LatalignWarning, match="were synonyms .* now opposites"):
        load().add_glossary([("fault", "defect")]).add_glossary(opposites=[("defect", "fault")])
    with pytest.warns(LatalignWarning, match="one stem"):
        load().add_glossary(opposites=[("useful", "used")])


def test_a_word_that_does_not_count_cannot_be_linked():
    texts, question = ("Plants absorb carbon", "plants take carbon in"), "What do plants do?"
    with pytest.raises(InputError, match="'Plants' in the first text does not count"):
        load().align(*texts, question=question, link=[("Plants", "plants")])
