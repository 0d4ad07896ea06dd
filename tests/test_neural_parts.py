"""The pieces of the Siamese networks, each against a plain computation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

pytest.importorskip("torch")

import torch
from neural_data import write_vectors

from latalign.embeddings.vectors import load_vectors
from latalign.errors import InputError
from latalign.neural import batches
from latalign.neural.design import SiameseSettings, design_of
from latalign.neural.encoders import ENCODERS
from latalign.neural.inputs import Corpus, Vocabulary
from latalign.neural.layers import BidirectionalGRU, Convolutions
from latalign.neural.objectives import loss, output_count
from latalign.neural.prescoring import shortfalls, with_pruned
from latalign.neural.texts import Texts
from latalign.pairs.dataset import Dataset, Pairs, Target

LENGTHS = [3, 1, 7, 3, 2]


@pytest.fixture
def texts():
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield Texts(torch.randn(sum(LENGTHS), 5, requires_grad=True), np.array(LENGTHS))


def blank(count):
    return Pairs([""] * count, [""] * count)


def one_by_one(texts, function):
    return torch.cat([function(tokens) for tokens in texts.tokens.split(LENGTHS)])


def assert_same_values_and_gradients(found, expected, inputs):
    torch.testing.assert_close(found, expected)
    weights = torch.randn(found.shape)
    torch.testing.assert_close(
        torch.autograd.grad(found, inputs, weights), torch.autograd.grad(expected, inputs, weights)
    )


@pytest.mark.parametrize("fused", [False, True])
def test_the_gru_equals_torchs_on_each_text_alone(texts, fused, monkeypatch):
    monkeypatch.setattr(BidirectionalGRU, "_is_fused", staticmethod(lambda tokens: fused))
    layer = BidirectionalGRU(5, 4)
    for weights in layer.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    inputs = [texts.tokens, *layer.parameters()]
    states = one_by_one(texts, lambda tokens: sum(layer.gru(tokens)[0].chunk(2, dim=1)))
    assert_same_values_and_gradients(layer(texts).tokens, states, inputs)
    final = one_by_one(texts, lambda tokens: layer.gru(tokens)[1].sum(dim=0, keepdim=True))
    assert_same_values_and_gradients(layer.final(texts), final, inputs)


def test_convolutions_equal_torchs_on_each_text_alone(texts):
    layer = Convolutions(5, {1: 3, 4: 2})

    def convolve(tokens):
        pooled = []
        for filters, width in zip(layer.filters, (1, 4), strict=True):
            kernel = filters.weight.view(-1, width, 5).transpose(1, 2)
            padded = torch.nn.functional.pad(tokens.T, (0, width - 1))
            pooled.append(torch.conv1d(padded, kernel, filters.bias).relu().amax(dim=1))
        return torch.cat(pooled)[None]

    inputs = [texts.tokens, *layer.parameters()]
    assert_same_values_and_gradients(layer(texts), one_by_one(texts, convolve), inputs)


def test_mean_and_softmax_stay_within_each_text(texts):
    torch.testing.assert_close(texts.mean(), one_by_one(texts, lambda t: t.mean(0, keepdim=True)))
    torch.testing.assert_close(texts.softmax(), one_by_one(texts, lambda t: t.softmax(0)))


def test_a_batch_has_each_tokens_vector_and_four_flags(tmp_path):
    pairs = Pairs(["The catab seaab , 12", "lawed"], ["the catab lawab , seaab cut", "12"])
    source = load_vectors(write_vectors(tmp_path / "vectors.txt"))
    vocabulary = Vocabulary(["lawed", "catab"], source, scale=2.0)
    batch = Corpus(pairs, 5, None).batch(np.arange(2), vocabulary, swap=np.array([False, True]))
    words, flags = zip(
        *[("the", "BC"), ("catab", "UB"), ("seaab", "U"), (",", ""), ("12", "N")],
        ("12", "N"),
        *[("the", "B"), ("catab", "UB"), ("lawab", ""), (",", ""), ("seaab", "U")],
        ("lawed", ""),
        strict=True,
    )
    assert batch.lengths.tolist() == [5, 1, 5, 1]
    assert tuple("".join(np.array([*"UBCN"])[raised]) for raised in batch.flags) == flags
    table = np.concatenate([vocabulary.frozen(vocabulary.words)[batch.table_rows], batch.frozen])
    np.testing.assert_array_equal(table[batch.tokens], 2 * source.lookup(words))


def test_a_query_is_held_once_for_the_candidates_that_raise_the_same_flags(tmp_path):
    pairs = Pairs(["catab seaab", "lawed"] + ["catab seaab"] * 2, ["12", "12", "catab", "cut it"])
    vocabulary = Vocabulary(["catab"], load_vectors(write_vectors(tmp_path / "vectors.txt")))
    batch = Corpus(pairs, 5, None).batch(np.arange(4), vocabulary)
    assert (batch.firsts.tolist(), batch.lengths.tolist()) == ([0, 1, 2, 0], [2, 1, 2, 1, 1, 1, 2])


def test_training_words_without_a_vector_start_small_and_random(tmp_path):
    source = load_vectors(write_vectors(tmp_path / "vectors.txt"))
    table = Vocabulary(["catab", "nix", "nox"], source, 1).starting_table(np.random.default_rng(0))
    np.testing.assert_array_equal(table[:1], source.lookup(["catab"]))
    assert 0.2 < np.abs(table[1:]).max() <= 0.25 and (table[1] != table[2]).all()


def test_batches_cover_every_pair_in_buckets_of_bounded_size():
    random = np.random.default_rng(0)
    sizes = random.integers(2, 1000, size=1001)
    shuffled = batches.shuffled_batches(sizes, 64, 4, random)
    for found in (shuffled, batches.by_length(np.arange(1001), sizes, 64)):
        assert sorted(np.concatenate(found)) == list(range(1001))
        assert max(map(len, found)) <= 64
        assert max(sizes[batch].sum() for batch in found) <= batches.MAX_BATCH_TOKENS
        assert np.mean([sizes[batch].std() for batch in found]) < sizes.std() / 3


def test_query_batches_give_every_candidate_a_rival():
    random = np.random.default_rng(0)
    queries = random.permutation(np.repeat([0, 1, 2, 3], [100, 5, 40, 9]))
    relevant = np.zeros(len(queries), dtype=bool)
    for query, count in enumerate([1, 2, 39, 0]):
        relevant[np.flatnonzero(queries == query)[:count]] = True
    found = batches.query_batches(np.ones(len(queries)), queries, relevant, 32, random)
    assert set(np.concatenate(found)) == set(np.flatnonzero(queries != 3))
    for batch in found:
        assert set(queries[batch][relevant[batch]]) == set(queries[batch][~relevant[batch]])


def test_the_similarity_loss_is_pearsons_r_of_the_expected_class():
    random = np.random.default_rng(0)
    scores, labels = random.normal(size=(20, 5)), random.uniform(1, 5, size=20)
    expected = np.exp(scores) @ np.arange(1, 6) / np.exp(scores).sum(axis=1)
    data = Dataset(blank(20), labels, Target("similarity", scale=(1, 5)), weights=np.ones(20))
    found = 1 - loss(torch.tensor(scores).float(), data).item()
    assert found == pytest.approx(stats.pearsonr(expected, labels)[0], abs=1e-5)
    for scale, classes in [((1, 5), 5), ((0, 5), 6), ((0, 100), 6), ((0, 0.7), 6)]:
        assert output_count(Target("similarity", scale=scale)) == classes


def test_ranknet_compares_within_a_query_or_with_zero():
    scores, labels = torch.tensor([[2.0], [0.5], [3.0], [-1.0], [9.0]]), np.array([1, 0, 0, 2, 0])
    data = Dataset(blank(5), labels, Target("ranking"), weights=np.ones(5))
    assert loss(scores, data).item() == pytest.approx(np.logaddexp(0, [-2, 0.5, 3, 1, 9]).mean())
    data = replace(data, queries=np.array([0, 0, 0, 1, 1]))
    assert loss(scores, data).item() == pytest.approx(np.logaddexp(0, [-1.5, 1, 10]).mean())


def test_pruned_candidates_rank_last_in_bm25s_order():
    bm25, queries = np.array([1, 5, 0, 4, 4, 2, 0.0]), np.array([0, 0, 1, 0, 0, 0, 0])
    below = shortfalls(bm25, queries, top=2)
    assert np.flatnonzero(below == 0).tolist() == [1, 2, 3, 4]
    scores = with_pruned(np.array([-50, 7, 3, 2.0]), queries, below)
    assert np.argsort(-scores).tolist() == [2, 3, 4, 1, 5, 0, 6]


def designed(method, kind="ranking", **given):
    return vars(design_of(method, ENCODERS[method].published, SiameseSettings(**given), kind, 300))


@pytest.mark.parametrize(
    ("method", "given", "expected"),
    [
        ("avg", {}, {"projection": 600, "hidden": 600, "input_dropout": 1 / 3, "l2": 1e-4}),
        ("avg", {}, {"bm25": True, "prune": 0, "epoch_share": 0.25, "optimizer": "adam"}),
        ("avg", {"kind": "similarity"}, {"bm25": False, "epoch_share": 1}),
        ("dan", {}, {"word_dropout": 1 / 3, "input_dropout": 0}),
        ("rnn", {}, {"units": 600, "dropout": 0.8, "input_dropout": 0.8}),
        ("rnn", {"width": 10, "dropout": 0.0}, {"units": 20, "dropout": 0, "hidden": 20}),
        ("rnn-cnn", {}, {"units": 300, "filters": 300, "dropout": 0, "input_dropout": 0}),
        ("attn1511", {}, {"units": 300, "filters": 600, "projection": 0, "dropout": 0.5}),
        ("cnn", {"preset": "wang"}, {"bm25": True, "prune": 20}),
        ("cnn", {"preset": "wqmprop"}, {"bm25": False, "shared_cnn": False}),
        ("rnn", {"preset": "ubuntu"}, {"units": 300, "projection": 300, "scorer": "dot"}),
        ("rnn", {"preset": "ubuntu"}, {"max_tokens": 160, "dropout": 0, "max_pairs": 10**6}),
        ("rnn", {"preset": "ubuntu", "scorer": "mlp"}, {"scorer": "mlp", "bm25": False}),
        ("attn1511", {"preset": "ubuntu"}, {"units": 150, "filters": 150, "projection": 0}),
    ],
)
def test_published_settings_are_the_defaults(method, given, expected):
    found = designed(method, **given)
    assert {name: found[name] for name in expected} == expected


def test_pruning_is_refused_outside_ranking():
    with pytest.raises(InputError, match="preset wang is for ranking"):
        designed("avg", "similarity", preset="wang")
