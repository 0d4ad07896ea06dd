"""Each feature shows up on the words that it is about, and goes when its group does."""

from itertools import product

import numpy as np
import pytest
from demo_data import AWKWARD, PAIRS, SCORES, TEST, fitted

from latalign import AlignmentRegressor, InputError, load
from latalign.alignment.grid import compare
from latalign.compiled.cosines import UNIT
from latalign.embeddings.wordnet import find_wordnet
from latalign.features.catalogue import FEATURES, GROUPS
from latalign.features.prior import Prior
from latalign.pairs.python_input import as_pairs


def with_every_weight_set(**settings):
    model = fitted("linear", "similarity", epochs=1, share=0, symmetric=False, **settings)
    weights = model.model_.trained.weights
    weights.dense[weights.trainable] = 1
    return model.set_weight("bias", 0)


def features(model, a, b, words):
    """The names in the row of these words, which are made to link if there are two."""
    found = model.align(a, b, link=[words] if len(words) == 2 else [])
    if not words:
        return {term.name for term in found.terms if term.contribution}
    return next(set(link.features) for link in found.links if link.words_a + link.words_b == words)


@pytest.fixture(scope="module")
def plain():
    return with_every_weight_set(close_reading=False)


@pytest.fixture(scope="module")
def with_wordnet():
    if find_wordnet() is None:
        pytest.skip("needs WordNet 3.0, such as Debian's wordnet-base")
    return with_every_weight_set(sim="vectors,wordnet")


@pytest.mark.parametrize(
    ("a", "b", "words", "present", "absent"),
    [
        ("Tea", "tea", ("Tea", "tea"), "identical", "cosine"),
        ("he plays", "he played", ("plays", "played"), "same stem", "identical"),
        ("1,000 cats", "1000 cats", ("1,000", "1000"), "same number", "different numbers"),
        ("two cats", "2 cats", ("two", "2"), "same number", "different numbers"),
        ("19 cats", "91 cats", ("19", "91"), "different numbers", "identical"),
        ("ice cream", "icecream", ("cream", "icecream"), "part of a compound", "same stem"),
        ("to Paris", "to Rome", ("Paris", "Rome"), "different names", "same name"),
        ("Snow fell", "Snow lay", ("Snow", "Snow"), "identical", "same name"),
        ("it is open", "it isn't open", ("n't",), "unaligned in b: negation", "identical"),
        ("it is open", "it isn't open", ("open", "open"), "negated on one side", "cosine"),
        ("it is open", "it isn't open", (), "only b is negated", "negation on both sides"),
        ("it cannot fly", "it can't fly", (), "negation on both sides", "only b is negated"),
        (
            "a cat bit a dog",
            "a dog bit a cat",
            ("bit", "bit"),
            "words swap places around it",
            "cosine",
        ),
    ],
)
def test_features_that_need_no_resource(plain, a, b, words, present, absent):
    found = features(plain, a, b, words)
    assert present in found
    assert absent not in found


@pytest.mark.parametrize(
    ("a", "b", "present", "absent"),
    [
        ("poodle", "dog", "b is more general", "b is more specific"),
        ("dog", "poodle", "b is more specific", "b is more general"),
        ("sofa", "couch", "synonym", "antonym"),
        ("hot", "cold", "antonym", "synonym"),
        ("geese", "goose", "same lemma", "same stem"),
    ],
)
def test_wordnet_relations_have_a_direction(with_wordnet, a, b, present, absent):
    found = features(with_wordnet, a, b, (a, b))
    assert present in found
    assert absent not in found


def test_a_more_general_text_follows_from_a_more_specific_one(with_wordnet):
    def follows(a, b):
        terms = with_wordnet.align(a, b).terms
        return next(term.contribution for term in terms if term.name == "b follows from a")

    assert follows("a poodle runs", "a dog runs") > follows("a dog runs", "a poodle runs")


def test_a_paraphrase_file_is_used_and_a_changed_one_refused(tmp_path):
    file = tmp_path / "pairs.txt"
    file.write_text("blorft zingle\n")
    model = with_every_weight_set(sim="ppdb", ppdb=file)
    assert "ppdb" in features(model, "zingle", "blorft", ("zingle", "blorft"))
    assert "ppdb" not in features(model, "zingle", "tea", ("zingle", "tea"))
    model.save(tmp_path / "model")
    file.write_text("blorft quux\n")
    with pytest.raises(InputError, match=r"pairs\.txt"):
        load(tmp_path / "model")


def test_a_word_without_a_vector_has_cosine_zero(tmp_path):
    (tmp_path / "vectors.txt").write_text("tea 1 0\nchai 1 1\nnil 0 0\n")
    model = with_every_weight_set(vectors=tmp_path / "vectors.txt")
    assert "cosine" in features(model, "tea", "chai", ("tea", "chai"))
    assert "cosine" not in features(model, "tea", "nil", ("tea", "nil"))
    assert np.isfinite(model.predict([("nil", "nil"), ("nil", "unknown"), *AWKWARD])).all()


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("method", ["linear", "deep"])
def test_a_group_that_is_left_out_has_no_weight_and_no_contribution(method, group):
    model = fitted(method, "similarity", epochs=1, without=group, hidden=4 * (method == "deep"))
    assert group not in set(model.weights()["group"])
    names = {feature.name for feature in FEATURES.values() if feature.group == group}
    for found in (model.align(*pair) for pair in TEST[:10] + AWKWARD):
        assert names.isdisjoint(name for link in found.links for name in link.features)
        assert names.isdisjoint(term.name for term in found.terms)


def test_feature_names_are_distinct():
    assert len({feature.name for feature in FEATURES.values()}) == len(FEATURES)


def test_a_users_source_is_learned_named_and_asked_for_on_loading(tmp_path):
    def reversed_spelling(x, y):
        return float(x == y[::-1])

    def backwards(text):
        return " ".join(word[::-1] for word in text.split())

    texts = [" ".join(filter(str.isalpha, a.lower().split())) for a, _ in PAIRS]
    pairs = [(text, backwards(texts[k - k % 2])) for k, text in enumerate(texts)]
    labels = [1.0 - k % 2 for k in range(len(pairs))]
    sources = {"backwards": reversed_spelling}
    model = AlignmentRegressor(sim="none", sources=sources).fit(pairs[:120], labels[:120])
    assert model.score(pairs[120:], labels[120:]) > 0.8
    assert "source: backwards" in model.align("parts", "strap").links[0].features

    model.save(tmp_path / "model")
    with pytest.raises(InputError, match="backwards"):
        load(tmp_path / "model")
    reopened = load(tmp_path / "model", sources=sources)
    np.testing.assert_array_equal(reopened.predict(pairs), model.predict(pairs))


def test_a_source_that_gives_nan_is_named():
    with pytest.raises(InputError, match="the source 'bad' gave nan for"):
        AlignmentRegressor(sources={"bad": lambda x, y: np.nan}).fit(PAIRS, SCORES)


def test_each_cell_has_the_cosine_of_its_two_words_whatever_the_lengths():
    words = sorted({word for a, _ in PAIRS for word in a.split() if word.isalpha()})
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(words, length)) for length in range(10)]
    corpus = load().model_.reader.read(as_pairs(list(product(texts, texts)))).corpus
    grid = compare(corpus, Prior())
    for sides, found in zip(corpus.sides, grid.shapes.matrices(grid.cells["cosine"]), strict=True):
        u, v = (corpus.units[corpus.ids[slice(*corpus.first[k : k + 2])]] / UNIT for k in sides)
        np.testing.assert_array_equal(found, (u @ v.T).astype(np.float32))
