"""Whole Siamese models at tiny widths: they learn, repeat, save and transfer."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from neural_data import KINDS, METHODS, pairs_of, trained, write_vectors

from latalign.errors import InputError, LatalignWarning
from latalign.metrics.figures import selection_score
from latalign.models.file import fingerprint, load_model, save_model
from latalign.models.registry import create
from latalign.neural.encoders import ENCODERS
from latalign.pairs.dataset import Dataset, Pairs, Target

BATCH_TOLERANCE = 1e-5
FAST = {"rate": 0.02, "batch_size": 32, "epoch_share": 1}
NO_DROPOUT = {"dropout": 0, "input_dropout": 0, "word_dropout": 0}
VARIANTS = [
    *((method, {}) for method in METHODS),
    ("cnn", {"scorer": "dot", "bm25": True}),
    ("rnn", {"shared": False}),
    ("rnn-cnn", {"shared_cnn": False, "flags": False}),
    ("attn1511", {"preset": "ubuntu", "shared": False}),
]
ODD = Pairs(
    ["", "catab", "zzz qqq", "Catab 12 the seaed " * 15, "catyx of lawab", "日本語 🙂", "catab"],
    ["catic", " ", "zzz", "the seaed", "lawab catyx", "", "seaog very lawum of the catab"],
)


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    return write_vectors(tmp_path_factory.mktemp("neural") / "vectors.txt")


def weights_of(model):
    return {
        k.removeprefix("network."): v for k, v in model.state().arrays.items() if "network" in k
    }


def quality(model, kind):
    test = pairs_of(kind, 120, seed=9)
    return selection_score(test, model.score(test.pairs))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", METHODS)
def test_each_model_learns_what_overlap_cannot_tell(method, kind, vectors):
    train, dev = pairs_of(kind, 256, seed=0), pairs_of(kind, 60, seed=1)
    light = dict.fromkeys(ENCODERS[method].published.keys() & NO_DROPOUT.keys(), 0.05)
    settings = FAST | light | {"width": 24, "epochs": 6, "rate": 0.01}
    assert quality(trained(method, train, dev, vectors=vectors, **settings), kind) > 0.9


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("similarity", {"scorer": "dot"}),
        ("classification", {"scorer": "dot", "optimizer": "rmsprop"}),
        ("classification", {"shared": False}),
        ("classification", {"precision": "bfloat16"}),
        ("ranking", {"preset": "ubuntu", "pairwise": False}),
        ("ranking", {"preset": "wqmprop", "max_words": 3}),
    ],
)
def test_the_variants_learn(kind, settings, vectors):
    model = trained("cnn", pairs_of(kind, 256, 0), vectors=vectors, epochs=12, **FAST, **settings)
    assert quality(model, kind) > 0.9


@pytest.mark.parametrize("method", ["rnn", "attn1511"])
def test_the_recurrent_models_train_in_bfloat16(method, vectors):
    train = pairs_of("similarity", 40, 0)
    low, full = (
        trained(method, train, vectors=vectors, precision=p, **NO_DROPOUT)
        for p in ("bfloat16", "float32")
    )
    for name, weights in weights_of(low).items():
        np.testing.assert_allclose(weights, weights_of(full)[name], atol=0.01)


def test_ranking_learns_from_queries_of_one_candidate_each(vectors):
    train = replace(pairs_of("ranking", 256, 0), queries=np.arange(256))
    model = trained("avg", train, pairs_of("ranking", 60, 1), vectors=vectors, epochs=12, **FAST)
    assert quality(model, "ranking") > 0.9
    with pytest.raises(InputError, match="pairwise needs a query with both"):
        trained("avg", train, vectors=vectors, pairwise=True)


@pytest.mark.parametrize("method", METHODS)
def test_all_but_the_averages_learn_word_order(method, vectors):
    pairs = Pairs(["catab seaab", "seaab catab"] * 32, ["lawab"] * 64)
    data = Dataset(pairs, np.arange(64) % 2, Target("classification", classes=("x", "y")))
    model = trained(method, data, data, vectors=vectors, epochs=15, **FAST, **NO_DROPOUT)
    first, second = model.score(pairs)[:2, 1]
    assert abs(second - first) < 1e-5 if method in ("avg", "dan") else second - first > 0.5


def test_similarities_are_on_the_labels_scale_and_unseen_words_keep_their_meaning(vectors):
    train = pairs_of("similarity", 256, 0)
    model = trained(
        "avg", replace(train, labels=train.labels * 20), vectors=vectors, epochs=12, **FAST
    )
    assert model.target.scale == (20, 100) and "catyx" not in model.vocabulary.words
    same, different = model.score(Pairs(["catab cated catab"] * 2, ["catyx " * 3, "seayx " * 3]))
    assert 85 < same <= 100 and 20 <= different < 35


@pytest.mark.parametrize(("method", "settings"), VARIANTS)
def test_scores_ignore_the_batch_and_survive_saving(method, settings, vectors, tmp_path):
    model = trained(method, pairs_of("ranking", 40, 0), vectors=vectors, **settings)
    together = model.score(ODD)
    alone = [model.score(ODD.take([row]))[0] for row in range(len(ODD))]
    assert np.isfinite(together).all() and len(set(together)) > 3
    np.testing.assert_allclose(together, alone, rtol=0, atol=BATCH_TOLERANCE)

    save_model(model, tmp_path / "model")
    for copy in (load_model(tmp_path / "model", n_jobs=1), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.score(ODD), together)
        assert fingerprint(copy) == fingerprint(model)


@pytest.mark.parametrize(("method", "settings"), VARIANTS)
def test_a_symmetric_target_scores_both_orders_the_same(method, settings, vectors):
    train = pairs_of("classification", 40, 0, symmetric=True)
    model = trained(method, train, vectors=vectors, **settings)
    np.testing.assert_array_equal(model.score(ODD), model.score(Pairs(ODD.b, ODD.a)))
    np.testing.assert_allclose(model.score(ODD).sum(axis=1), 1, rtol=1e-12)


def test_only_the_unshared_layers_are_doubled(vectors):
    def second_side(**settings):
        model = trained("rnn-cnn", pairs_of("ranking", 8, 0), vectors=vectors, **settings)
        parts = ("rnn", "cnn", "projection")
        return {p for p in parts for n in weights_of(model) if n.startswith("second") and p in n}

    assert second_side() == set()
    assert second_side(shared_cnn=False) == {"cnn"}
    assert second_side(shared=False) == {"rnn", "cnn", "projection"}


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_decides_the_model(method, vectors):
    train = pairs_of("similarity", 40, 0)
    first, again, other = (trained(method, train, vectors=vectors, seed=s) for s in (3, 3, 4))
    assert fingerprint(first) == fingerprint(again)
    assert not np.array_equal(first.score(ODD), other.score(ODD))


def test_the_callers_torch_is_left_as_it_was(vectors, tmp_path):
    threads, state = torch.get_num_threads(), torch.get_rng_state()
    model = trained("rnn", pairs_of("ranking", 8, 0), vectors=vectors, n_jobs=threads + 1)
    save_model(model, tmp_path / "model")
    load_model(tmp_path / "model").score(ODD)
    assert torch.equal(torch.get_rng_state(), state) and torch.get_num_threads() == threads
    assert torch.tensor(1e-38) / 100 > 0


def test_training_stops_early_and_keeps_the_best_epoch(vectors):
    train, dev = pairs_of("similarity", 128, 0), pairs_of("similarity", 60, 1)
    misleading = replace(dev, labels=6 - dev.labels)
    model = create("avg", "similarity", FAST | {"vectors": vectors, "width": 8, "patience": 2})
    reports = []
    model.fit(train, misleading, progress=lambda *report: reports.append(report))
    assert len(model.history) == np.argmax(model.history) + 3 < 32
    found = selection_score(misleading, model.score(dev.pairs))
    assert found == pytest.approx(max(model.history), abs=1e-3) and found > model.history[-1] + 0.01
    assert ("training, epoch 1 of at most 32", 4, 4) in reports


def test_bm25_is_an_input_and_prunes(vectors):
    pairs = Pairs(["catab seaab lawab"] * 4, ["the", "catab seaab", "catab", "catab seaab lawab"])
    model = trained("avg", pairs_of("ranking", 40, 0), vectors=vectors, flags=False, prune=2)
    assert np.argsort(model.score(pairs)).tolist() == [0, 2, 1, 3]
    alone = [model.score(pairs.take([row]))[0] for row in range(4)]
    assert np.isclose(model.score(pairs), alone, atol=1e-4).tolist() == [False, True, False, True]


def test_balanced_labels_undo_a_skewed_prior(vectors):
    labels = (np.arange(200) % 10 == 0).astype(int)
    target = Target("classification", classes=("common", "rare"))
    data = Dataset(Pairs(["catab"] * 200, ["seaab"] * 200), labels, target)
    settings = {"vectors": vectors, "epochs": 60, "batch_size": 200, "rate": 0.02, **NO_DROPOUT}
    for balanced, expected in [(False, 0.1), (True, 0.5)]:
        model = trained("avg", data, data.take([]), balanced=balanced, **settings)
        assert model.score(data.pairs)[0, 1] == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [1, 2])
def test_the_least_data_still_give_a_model(kind, count, vectors):
    model = trained("rnn-cnn", pairs_of(kind, count, 0), vectors=vectors)
    assert np.isfinite(model.score(ODD)).all()
    assert model.score(Pairs([], [])).shape == (0, *model.score(ODD).shape[1:])


def test_long_texts_are_refused_or_cut(vectors):
    train, long = pairs_of("ranking", 8, 0), Pairs(["catab"], ["seaab " * 2001])
    with pytest.raises(InputError, match="2,001 tokens"):
        trained("avg", train, vectors=vectors).score(long)
    assert np.isfinite(trained("avg", train, vectors=vectors, truncate=True).score(long)).all()
    model = trained("avg", train, vectors=vectors, preset="ubuntu")
    cut = [Pairs(["catab"], ["seaab " * 160 + rest]) for rest in ("", "lawab " * 2000)]
    assert model.score(cut[0]) == model.score(cut[1])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dropout": 1}, "dropout must be at least 0 and below 1"),
        ({"units": 0}, "units must be above 0"),
        ({"epoch_share": 2}, "at most 1"),
        ({"preset": "snli"}, "wang"),
        ({"freeze": "rnn"}, "cannot freeze 'rnn'"),
        ({"freeze": "embeddings,projection,scorer"}, "nothing to train"),
        ({"rate": 1e30, "epochs": 5}, "diverged"),
    ],
)
def test_bad_settings_are_named(settings, message, vectors):
    with pytest.raises(InputError, match=message):
        trained("avg", pairs_of("classification", 8, 0), vectors=vectors, **settings)


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_device_is_used_or_refused(device, vectors, tmp_path):
    train = pairs_of("similarity", 40, 0)
    if not {"cuda": torch.cuda, "mps": torch.backends.mps}[device].is_available():
        with pytest.raises(InputError, match=f"there is no {device} device"):
            trained("avg", train, vectors=vectors, device=device)
        return
    for method in METHODS:
        model = trained(method, train, vectors=vectors, device=device)
        save_model(model, tmp_path / "model")
        on_cpu = load_model(tmp_path / "model", device="cpu")
        np.testing.assert_allclose(on_cpu.score(ODD), model.score(ODD), atol=1e-2)


def test_a_saved_model_refuses_other_vectors(vectors, tmp_path):
    save_model(trained("avg", pairs_of("ranking", 8, 0), vectors=vectors), tmp_path / "model")
    load_model(tmp_path / "model", vectors=write_vectors(tmp_path / "moved.txt"))
    with pytest.raises(InputError, match=r"other\.txt"):
        load_model(tmp_path / "model", vectors=write_vectors(tmp_path / "other.txt", seed=1))


@pytest.fixture(scope="module")
def source(vectors):
    train = pairs_of("classification", 256, 0)
    return trained("rnn", train, vectors=vectors, epochs=12, **FAST, **NO_DROPOUT)


def test_transfer_beats_scratch_with_few_pairs(source, vectors):
    few, before = pairs_of("similarity", 24, 5), fingerprint(source)
    settings = {"epochs": 15, "rate": 0.005}
    transferred = trained("rnn", few, init=source, **settings)
    scratch = trained("rnn", few, vectors=vectors, **settings, **NO_DROPOUT)
    assert quality(transferred, "similarity") > max(0.95, quality(scratch, "similarity"))
    design = transferred.design
    assert (design.optimizer, design.balanced, design.dropout) == ("rmsprop", True, 0)
    assert fingerprint(source) == before


def test_transfer_merges_vocabularies_and_freezes(source, tmp_path):
    train = Dataset(ODD, np.arange(7) % 3, Target("classification", classes=(1, 2, 3)))
    model = trained("rnn", train, init=source, freeze="embeddings,rnn")
    old, new = source.vocabulary.words, model.vocabulary.words
    assert new[: len(old)] == old and {"catyx", "zzz"} <= set(new) - set(old)
    before, after = weights_of(source), weights_of(model)
    after["embeddings"] = after["embeddings"][: len(old)]
    unchanged = {name for name in before if np.array_equal(before[name], after[name])}
    assert unchanged == {name for name in before if name == "embeddings" or ".rnn." in name}
    save_model(model, tmp_path / "model")
    np.testing.assert_array_equal(
        load_model(tmp_path / "model", n_jobs=1).score(ODD), model.score(ODD)
    )


def test_transfer_keeps_the_head_of_the_same_classes_in_any_order(source):
    train = pairs_of("classification", 40, 3)
    renamed = replace(train, target=Target("classification", classes=("YES", "NO")))
    model = trained("rnn", renamed, init=source, rate=1e-12)
    expected = source.score(train.pairs)[:, ::-1]
    np.testing.assert_allclose(model.score(train.pairs), expected, atol=BATCH_TOLERANCE)


def test_transfer_refuses_what_does_not_fit(source, tmp_path):
    train = pairs_of("ranking", 8, 0)
    with pytest.raises(InputError, match="cannot start from a 'rnn' model"):
        trained("cnn", train, init=source)
    with pytest.raises(InputError, match=r"units must be left out, .* start from has 16, not 5"):
        trained("rnn", train, init=source, units=5)
    with pytest.raises(InputError, match="7 dimensions"):
        trained("rnn", train, init=source, vectors=write_vectors(tmp_path / "a.txt", dim=7))
    with pytest.warns(LatalignWarning, match="other vectors"):
        trained("rnn", train, init=source, vectors=write_vectors(tmp_path / "b.txt", seed=1))
