import numpy as np
import pytest
from demo_data import DEV, DEV_SCORES, PAIRS, SCORES, TEST, TEST_SCORES, pairs_with_ties

from latalign import load
from latalign.datasets.catalogue import load_task
from latalign.embeddings.wordnet import find_wordnet
from latalign.models.file import BUILTIN_MODEL
from recipes import similarity as builtin

MODEL = load()


def score(a, b):
    return MODEL.predict([(a, b)])[0]


def test_it_is_under_a_megabyte():
    assert BUILTIN_MODEL.stat().st_size < 1_000_000


@pytest.mark.parametrize(
    "text", ["tea", "blorft", "42", "你好", "No.", "Yes!", "The", "The shop isn't open"]
)
def test_a_text_is_wholly_like_itself(text):
    assert score(text, text) > 4.5


@pytest.mark.parametrize(
    ("a", "b"),
    [("Snow covers the hill", "Invoices are due Friday"), ("tea", "carburettor"), ("tea", "")],
)
def test_unrelated_texts_are_near_the_bottom(a, b):
    assert score(a, b) < 0.8


@pytest.mark.parametrize(
    ("text", "reworded", "negated"),
    [
        ("The shop is open", "The store is open", "The shop isn't open"),
        ("The shop is open", "The store is open", "The shop isn’t open"),
        ("She can swim quickly", "She can swim fast", "She cannot swim quickly"),
        ("I bought the car", "I purchased the car", "I never bought the car"),
    ],
)
def test_negating_costs_more_than_rewording_and_the_alignment_shows_why(text, reworded, negated):
    assert score(text, negated) < score(text, reworded) - 0.5
    worst = min(MODEL.align(text, negated).links, key=lambda link: link.contribution)
    assert worst.words_b[0] in ("n't", "n’t", "not", "never")


def test_numbers_count_by_value():
    same = score("It costs 1,000 dollars", "It costs 1000 dollars")
    assert same > score("It costs 19 dollars", "It costs 91 dollars") + 0.5


def test_it_is_symmetric():
    pairs = PAIRS + pairs_with_ties(2000, seed=3)
    np.testing.assert_array_equal(MODEL.predict(pairs), MODEL.predict([p[::-1] for p in pairs]))


def test_it_carries_over_to_pairs_of_another_genre():
    scores = np.concatenate([SCORES, DEV_SCORES, TEST_SCORES])
    assert np.corrcoef(MODEL.predict(PAIRS + DEV + TEST), scores)[0, 1] > 0.65


@pytest.mark.filterwarnings("ignore::latalign.errors.LatalignWarning")
def test_the_committed_command_makes_it_from_no_test_pair(public_data):
    for folder in ("stsb", "sick", "semeval-sts", "msrp", "wang", "mtref", "edinburgh", "partial"):
        public_data(folder)
    for folder in ("nli", "paws", "ppdb"):
        public_data(folder)
    if find_wordnet() is None:
        pytest.skip("needs WordNet 3.0, such as Debian's wordnet-base")
    train = builtin.training_pairs()
    trained_on = set(zip(train.pairs.a, train.pairs.b, strict=True))
    for name in ("stsb", "msrp", "semeval-sts", "sick-sts"):
        test = load_task(name).test.pairs
        assert trained_on.isdisjoint(zip(test.a + test.b, test.b + test.a, strict=True))
    remade = builtin.train().score(load_task("demo").train.pairs)
    np.testing.assert_allclose(remade, MODEL.predict(PAIRS), atol=1e-3)


def test_swapping_roles_costs_more_than_swapping_a_list_or_the_voice():
    swapped = score("The dog chased the cat", "The cat chased the dog")
    assert swapped < score("The dog chased the cat", "The cat was chased by the dog") - 0.5
    assert swapped < score("The dog and the cat ran", "The cat and the dog ran") - 0.5
