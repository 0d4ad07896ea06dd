from dataclasses import replace

import numpy as np
import pytest
from labelled_data import classed, graded, ranked

from latalign.errors import InputError
from latalign.pairs.dataset import Pairs, Splits
from latalign.pairs.splits import folds, hold_out, sample, warn_of_overlap


@pytest.fixture(params=range(3))
def seed(request):
    return request.param


def with_texts(a, b):
    return replace(graded(np.arange(len(a)) % 5), pairs=Pairs(a, b))


def texts(data):
    return {*data.pairs.a, *data.pairs.b}


def queries(count, size=6):
    return ranked(np.repeat(range(count), size), np.tile([1] + [0] * (size - 1), count))


def test_the_dev_set_keeps_the_classes_in_proportion(seed):
    data = classed([0] * 160 + [1] * 40 + [2])
    train, dev = hold_out(data, seed)
    assert np.bincount(dev.labels, minlength=3).tolist() == [24, 6, 0]
    assert sorted(train.pairs.a + dev.pairs.a) == sorted(data.pairs.a)
    assert dev.pairs.a == hold_out(data, seed)[1].pairs.a != hold_out(data, seed + 1)[1].pairs.a


def test_the_dev_set_spans_the_scores(seed):
    _, dev = hold_out(graded(range(100)), seed)
    assert np.bincount(dev.labels.astype(int) // 20).tolist() == [3] * 5


def test_a_ranking_is_split_by_query(seed):
    train, dev = hold_out(queries(20), seed)
    assert len(set(dev.queries)) == 3 and not set(dev.queries) & set(train.queries)
    for rows in folds(queries(20), 5, seed):
        assert len(rows) == 24 and len(set(rows // 6)) == 4


def test_too_few_rows_or_queries_give_no_dev_set(seed):
    for data in (graded(range(30)), queries(4, size=50), classed(range(90), tuple(range(90)))):
        train, dev = hold_out(data, seed)
        assert dev is None and len(train) == len(data)


def test_folds_keep_chains_of_shared_texts_together(seed):
    chains = [(f"t{c}.{i}", f"T{c}.{i + 1} ") for c in range(20) for i in range(1 + c % 4)]
    data = with_texts(*zip(*chains, strict=True))
    parts = folds(data, 5, seed)
    assert sorted(np.concatenate(parts)) == list(range(len(data)))
    assert sum(len({chains[row][0].split(".")[0] for row in rows}) for rows in parts) == 20
    assert max(map(len, parts)) - min(map(len, parts)) <= 3


def test_folds_keep_each_reference_answer_together_despite_a_common_reply(seed):
    references = [f"reference {row // 10}" for row in range(100)]
    replies = ["no idea" if row % 12 == 0 else f"reply {row}" for row in range(100)]
    data = with_texts(references, replies)
    assert sum(len(set(data.take(rows).pairs.a)) for rows in folds(data, 5, seed)) == 10


@pytest.mark.parametrize("b", [[f"b{i}" for i in range(20)], ["same"] * 20])
def test_folds_are_even_when_every_pair_shares_a_text(seed, b):
    assert [len(rows) for rows in folds(with_texts(["same"] * 20, b), 4, seed)] == [5] * 4


def test_no_fold_is_ever_empty(seed):
    random = np.random.default_rng(seed)
    for _ in range(60):
        count = int(random.integers(2, 25))
        a, b = random.integers(0, 2 * count, (2, count)).astype(str).tolist()
        parts = folds(with_texts(a, b), int(random.integers(2, count + 1)), seed)
        assert all(map(len, parts)) and sorted(np.concatenate(parts)) == list(range(count))
    with pytest.raises(InputError, match="5 folds of 3 queries"):
        folds(queries(3), 5, seed)


@pytest.mark.parametrize(
    "data", [graded(range(120)), classed([0] * 90 + [1] * 28 + [2] * 2), queries(20)]
)
def test_samples_have_the_exact_size_and_are_nested(seed, data):
    small, large = sample(data, 10, seed), sample(data, 50, seed)
    assert (len(small), len(large), len(sample(data, 999, seed))) == (10, 50, 120)
    assert texts(small) < texts(large) != texts(sample(data, 50, seed + 1))


def test_a_small_sample_can_still_be_learned_from(seed):
    assert set(sample(classed([0] * 200 + [1, 2]), 3, seed).labels) == {0, 1, 2}
    one_useful_query = ranked(np.repeat(range(9), 30), [0] * 269 + [1])
    drawn = sample(one_useful_query, 5, seed)
    assert set(drawn.queries) == {8} and set(drawn.labels) == {0, 1}


def test_overlap_counts_swapped_pairs_only_if_symmetric():
    train = with_texts(["A cat", "A cat", "up"], ["a dog", "a dog", "down"])
    test = with_texts(["a  cat", "down", "A cat"], ["A dog ", "up", "new"])
    for symmetric, count in (False, 1), (True, 2):
        train = replace(train, target=replace(train.target, symmetric=symmetric))
        with pytest.warns(UserWarning, match=f"overlap: {count} of the 3 test pairs"):
            warn_of_overlap(Splits(train, None, test))
