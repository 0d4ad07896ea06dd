"""Models that learn from gold links, on made-up pairs whose right links are known."""

import json
import pickle
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import latalign
from latalign.alignment.candidate_scores import CandidateScorer, Inputs, sigmoid
from latalign.alignment.network import Network
from latalign.alignment.phrases import choose_links
from latalign.datasets.catalogue import load_task
from latalign.errors import InputError
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.prior import Prior
from latalign.hashing import empty_table
from latalign.learning import link_learner
from latalign.learning.examples import Labelled
from latalign.models.file import fingerprint, load_model, save_model
from latalign.models.measuring import evaluate
from latalign.models.protocol import Explains
from latalign.models.registry import create
from latalign.pairs.dataset import Dataset, GoldLinks, Pairs, Target
from recipes import prior

WORDS = "farmer river engine window garden doctor ticket planet candle market violin winter".split()  # noqa: SIM905
# No similarity source knows these, so they can only be learnt from the links.
CODES = {"apple": "zork", "horse": "quux", "table": "blif", "died": "passed away"}


def made_up(count, seed, symmetric=True):
    """Shuffled words, with codes, a phrase, and a word on each side that has no link."""
    rng = random.Random(seed)
    texts_a, texts_b, labels = [], [], []
    for _ in range(count):
        *shared, only_a, only_b = rng.sample(WORDS, rng.randint(4, 8))
        shared += rng.sample(sorted(CODES), 2)
        a, order = (rng.sample([*shared, only], len(shared) + 1) for only in (only_a, only_b))
        b, links = [], set()
        for word in order:
            for written in CODES.get(word, word).split():
                if word in a:
                    links.add((a.index(word), len(b)))
                b.append(written)
        if rng.random() < 0.5:
            a, b, links = b, a, {(j, i) for i, j in links}
        texts_a.append(" ".join(a))
        texts_b.append(" ".join(b))
        labels.append(GoldLinks(frozenset(links)))
    gold = np.fromiter(labels, object, count)
    return Dataset(Pairs(texts_a, texts_b, True), gold, Target("alignment", symmetric))


TRAIN, DEV, TEST = made_up(300, 0), made_up(40, 1), made_up(40, 2)
A, B = "the farmer died near a river", "near a river the farmer passed away"


def trained(method="linear", train=TRAIN, dev=DEV, init=None, **settings):
    model = create(method, "alignment", settings)
    model.fit(train, dev, init=init)
    return model


@pytest.fixture(scope="module", params=["linear", "deep"])
def model(request):
    return trained(request.param)


@pytest.fixture
def own(model):
    """A copy that a test may change."""
    return pickle.loads(pickle.dumps(model))


def words_linked(alignment):
    return {(link.words_a, link.words_b) for link in alignment.links if link.a and link.b}


def test_learns_links_that_the_prior_cannot_find(model):
    assert isinstance(model, Explains)
    assert evaluate(model, TEST)["f1"] > 0.93
    assert prior.prior_f1(Prior(), Labelled(TEST, model.reader.read(TEST.pairs))) < 0.85


def test_a_word_links_to_a_phrase_unless_that_is_turned_off(model):
    assert (("died",), ("passed", "away")) in words_linked(model.align(A, B))
    found = trained(model.method, phrase=1).explain(TEST.pairs)
    assert max(max(len(link.a), len(link.b)) for one in found for link in one.links) == 1


def test_every_word_is_in_one_link_and_the_parts_add_up(model):
    pairs = Pairs([*TEST.pairs.a, "", "?!", "", "a a a"], [*TEST.pairs.b, "", "", "one", "a a"])
    for found, score in zip(model.explain(pairs), model.score(pairs), strict=True):
        assert found.raw == found.prediction == score
        assert found.bias + sum(link.contribution for link in found.links) == pytest.approx(score)
        assert sorted(i for link in found.links for i in link.a) == [*range(len(found.tokens_a))]
        assert sorted(j for link in found.links for j in link.b) == [*range(len(found.tokens_b))]
        for link in found.links:
            assert sum(link.features.values()) == pytest.approx(link.contribution, abs=1e-9)
            assert (link.contribution > 0) == bool(link.a and link.b)
            assert min(len(link.a), len(link.b)) <= 1
            assert set(np.diff(link.a)) | set(np.diff(link.b)) <= {1}


def test_a_pair_scores_the_same_in_any_batch_and_either_way_round(model):
    pairs, scores = TEST.pairs, model.score(TEST.pairs).tolist()
    assert [model.score(pairs.take([k]))[0] for k in range(len(pairs))] == scores
    many = np.random.default_rng(0).integers(len(pairs), size=2000)
    assert model.score(pairs.take(many)).tolist() == [scores[k] for k in many]
    swapped = replace(pairs, a=pairs.b, b=pairs.a)
    assert model.score(swapped).tolist() == scores
    for one, other in zip(model.explain(pairs), model.explain(swapped), strict=True):
        assert one.index_pairs() == sorted((i, j) for j, i in other.index_pairs())
    assert model.score(pairs.take([])).shape == (0,)


def test_the_seed_decides_the_model():
    first, again, other = (fingerprint(trained("deep", DEV, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_saved_model_keeps_its_corrections(own, tmp_path):
    own.set_weight("identical", 0.25)
    own.add_glossary([("near", "close to")])
    save_model(own, tmp_path / "links.latalign")
    loaded = load_model(tmp_path / "links.latalign")
    assert fingerprint(loaded) == fingerprint(own)
    assert loaded.score(TEST.pairs).tolist() == own.score(TEST.pairs).tolist()
    other = B.replace("near", "close to")
    assert latalign.load(tmp_path / "links.latalign").align(A, other) == own.align(A, other)
    assert (("near",), ("close", "to")) in words_linked(own.align(A, other))


def test_a_glossary_links_synonyms_and_opposites(own):
    a, b = "winter engine xyzzy planet", "plugh winter engine planet"
    assert (2, 0) not in own.align(a, b).index_pairs()
    own.add_glossary(opposites=[("xyzzy", "plugh")])
    assert (2, 0) in own.align(a, b).index_pairs()


def test_a_weight_changes_a_link_by_just_that_much(own):
    def link():
        return next(k for k in own.align("river apple", "river zork").links if k.a == (1,))

    for name in ("link", next(n for n in link().features if n.startswith("pair: "))):
        before = link().contribution
        weight = next(weight for weight in own.weights() if weight.name == name)
        own.set_weight(name, weight.values[0] + 0.5)
        assert link().contribution == pytest.approx(before + 0.5, abs=1e-5)
    with pytest.raises(InputError, match="did you mean 'identical'"):
        own.set_weight("identicl", 1)
    with pytest.raises(InputError, match="must be"):
        own.set_weight("link", 1e300)


def test_corrections_change_links_but_no_other_score(model):
    free = model.align(A, B)
    assert model.align(A, B, link=[("river", "river")]) == free
    for i in range(len(A.split())):
        for j in range(len(B.split())):
            forced = model.align(A, B, link=[(i, j)])
            assert ((i,), (j,)) in {(link.a, link.b) for link in forced.links}
            before = {(link.a, link.b): link.contribution for link in free.links}
            for link in forced.links:
                assert before.get((link.a, link.b), link.contribution) == link.contribution
    for ends in free.index_pairs():
        assert ends not in model.align(A, B, unlink=[ends]).index_pairs()
        assert ends[::-1] not in model.align(B, A, unlink=[ends[::-1]]).index_pairs()
    with pytest.raises(InputError, match="no word 'cat'"):
        model.align(A, B, link=[("cat", "river")])


@pytest.mark.parametrize("method", ["linear", "deep"])
def test_the_longest_texts_are_aligned_and_longer_ones_refused(method):
    # A model of real sentences, as the made-up ones teach that word order means nothing.
    model = load_model(Path(__file__).parent / f"saved_models/format-1/{method}-alignment.latalign")
    rng = random.Random(0)
    text = " ".join("".join(rng.choices("bcdfghjklmnpqrstvwxz", k=8)) for _ in range(2000))
    assert model.align(text, text).index_pairs() == [(k, k) for k in range(2000)]
    with pytest.raises(InputError, match=r"2,?000"):
        model.align(f"{text} more", "short")


def test_links_past_a_cut_are_dropped():
    pairs = Pairs([*DEV.pairs.a, "river " * 2001], [*DEV.pairs.b, "river"], True)
    labels = np.fromiter([*DEV.labels, GoldLinks(frozenset({(2000, 0)}))], object)
    cut = trained(train=Dataset(pairs, labels, DEV.target), truncate=True)
    assert len(cut.align(pairs.a[-1], "river").tokens_a) == 2000


def test_dev_chooses_the_threshold():
    def links(dev):
        found = trained(train=DEV, dev=dev).explain(TEST.pairs)
        return sum(len(one.index_pairs()) for one in found)

    def identical_only(a, b, gold):
        return GoldLinks(frozenset((i, j) for i, j in gold.sure if a.split()[i] == b.split()[j]))

    labels = map(identical_only, TEST.pairs.a, TEST.pairs.b, TEST.labels)
    strict = replace(TEST, labels=np.fromiter(labels, object))
    assert links(strict) < links(TEST)


def test_training_goes_on_from_another_model(own):
    own.add_glossary([("died", "passed away")])
    few = made_up(3, 5)
    warm, cold = (trained(own.method, few, None, init) for init in (own, None))
    assert evaluate(warm, TEST)["f1"] > evaluate(cold, TEST)["f1"] + 0.03
    with pytest.raises(InputError, match="same sim"):
        trained(own.method, few, init=own, passes=1)
    with pytest.raises(InputError, match="cannot start from a 'linear' model of similarity"):
        trained(own.method, few, init=load_model())
    with pytest.raises(InputError, match="same sim"):
        trained(own.method, few, init=trained({"linear": "deep"}.get(own.method, "linear"), few))


def test_only_the_chosen_groups_have_weights():
    lean = trained(train=made_up(20, 0, False), sim="none", without="order,conjunctions")
    groups = {weight.group for weight in lean.weights()}
    assert "identity" in groups
    assert not groups & {"order", "conjunctions", "vectors", "ppdb", "wordnet", "context"}
    assert (0, 0) in lean.align("river", "river").index_pairs()


@pytest.mark.parametrize(
    "settings", [{"passes": 0}, {"phrase": 0}, {"hidden": 8}, {"without": "links"}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        create("linear", "alignment", settings)


def test_training_needs_links_and_has_a_stated_limit(monkeypatch):
    empty = np.fromiter([GoldLinks(frozenset())] * len(DEV), object)
    with pytest.raises(InputError, match="no sure links"):
        trained(train=replace(DEV, labels=empty))
    monkeypatch.setattr(link_learner, "MOST_TOKENS", 200)
    with pytest.warns(match="at most 200 tokens"):
        trained()


@pytest.mark.parametrize(
    ("gains", "longest", "links"),
    [
        ([[3, 1, 2, 0]], 4, [[0, 1, 2]]),
        ([[3, 1, 2, 0]], 2, [[0, 1]]),
        ([[3, 0, 2, 0]], 4, [[0]]),
        ([[3, 2.5], [1, 0]], 4, [[1], [2]]),
        ([[5, 2], [1, 0]], 4, [[0, 1]]),
        ([[-1, 0]], 4, []),
    ],
)
def test_phrases_are_adjacent_words_that_share_one_partner(gains, longest, links):
    places = np.array(list(np.ndindex(np.shape(gains))))
    assert choose_links(places, np.ravel(gains).astype(float), longest) == links


def test_the_networks_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    inputs = Inputs.of([rng.normal(size=9), rng.normal(size=(2, 9))], 9, with_odd=True)
    shapes, gold = [(FEATURE_COUNT + 1, 3), (1, 4, 3)], rng.random(9) < 0.5
    network = Network(*(rng.normal(size=shape).astype(np.float32) for shape in shapes))
    no_conjunctions = empty_table(0), np.zeros(1, np.float32)
    scorer = CandidateScorer(np.arange(2), rng.normal(size=2), network, *no_conjunctions)

    def loss():
        return -np.log(sigmoid(np.where(gold, 1, -1) * scorer.scores(inputs))).sum()

    gradient = network.with_layers([np.zeros_like(layer) for layer in network.layers])
    scorer.add_gradient(inputs, sigmoid(scorer.scores(inputs)) - gold, gradient)
    assert [np.count_nonzero(layer) for layer in gradient.layers] == [9, 3]
    for weights, slopes in zip(network.layers, gradient.layers, strict=True):
        for place in zip(*np.nonzero(slopes), strict=True):
            before = loss()
            weights[place] += 1e-3
            assert (loss() - before) / 1e-3 == pytest.approx(slopes[place], abs=0.05)


def test_the_command_line_trains_on_a_pharaoh_file(cli, tmp_path):
    links = [" ".join(f"{i}-{j}" for i, j in sorted(gold.sure)) for gold in TRAIN.labels]
    rows = [f"{a} ||| {b}" for a, b in zip(TRAIN.pairs.a, TRAIN.pairs.b, strict=True)]
    (tmp_path / "bitext.txt").write_text("\n".join(rows))
    (tmp_path / "links.txt").write_text("\n".join(links))
    data, saved = ("bitext.txt", "--links", "links.txt"), ("--model", "model.latalign")
    assert json.loads(cli("train", "--train", *data, "--cv", 2, "--json").out)["dev"]["f1"] > 0.9
    assert json.loads(cli("eval", *saved, "--test", *data, "--json").out)["test"]["f1"] > 0.9
    aligned = cli("align", *saved, "--input", "bitext.txt", "--pretokenized", "--format", "pharaoh")
    assert np.mean(np.array(aligned.out.splitlines()) == links) > 0.6
    assert "passed away" in cli("align", *saved, A, B).out
    assert "zork" in cli("weights", *saved, "--word", "apple").out


def test_the_prior_is_learnt_from_mtref(public_data, capsys):
    public_data("mtref/mtref-train.tsv")
    prior.main()
    printed = capsys.readouterr().out
    assert "similarity = 1.000" in printed
    assert float(printed.split()[-1]) > 81.5


def test_edinburgh_dev_f1(public_data):
    public_data("edinburgh/gold.train.sure.json")
    train, dev, _ = load_task("edinburgh")
    assert evaluate(trained("deep", train, None), dev)["f1"] > 0.88
