import importlib.util
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from demo_data import PAIRS
from tokenizers import Tokenizer

from latalign.compiled import kernel
from latalign.compiled.cosines import dot, unit_vectors
from latalign.embeddings import subwords
from latalign.embeddings.pieces import split_words

PACKAGE = Path(importlib.util.find_spec("wordllama").origin).parent


@pytest.fixture(scope="module")
def oracle():
    tokenizer = Tokenizer.from_file(str(PACKAGE / subwords._TOKENIZER_FILE))
    return lambda word: tokenizer.encode(word, add_special_tokens=False).ids


def cosine(first, second):
    u, v = subwords.SubwordVectors().lookup([first, second])
    return u @ v / np.linalg.norm(u) / np.linalg.norm(v)


def test_words_split_as_the_tables_own_tokenizer_splits_them(oracle):
    words = {word for pair in PAIRS for text in pair for word in text.split() if word.isascii()}
    words = [*sorted(words), "aaaaaaa", "Größe", "антилопа", "blorftastic"]
    ids, first = split_words(subwords._read_table().merges, words)
    assert [ids[i:j].tolist() for i, j in pairwise(first)] == list(map(oracle, words))


def test_a_word_is_the_sum_of_its_pieces_in_its_best_known_case(oracle):
    (table,) = safetensors.numpy.load_file(PACKAGE / subwords._TABLE_FILE).values()
    found = subwords.SubwordVectors().lookup(["house", "quickly", "paris"])
    expected = [table[oracle(word)].astype("f4").sum(0) for word in ("house", "quickly", "Paris")]
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(("first", "second"), [("19", "91"), ("100", "1000"), ("🍕", "🚂")])
def test_sharing_pieces_or_bytes_is_not_sharing_meaning(first, second):
    assert cosine(first, second) < 0.65


def test_integer_cosines_agree_with_floating_point_and_a_zero_vector_has_none():
    vectors = np.random.default_rng(0).normal(size=(6, 50)) * [[1e-4], [1], [1], [9], [1e4], [0]]
    units, lengths = unit_vectors(vectors)
    np.testing.assert_allclose(lengths, np.linalg.norm(vectors, axis=1), rtol=1e-5)
    directions = vectors / np.maximum(lengths, 1e-30)[:, None]
    compiled = kernel(lambda u, v: dot(u, v))
    found = np.array([[compiled(u, v) for v in units] for u in units])
    np.testing.assert_allclose(found, directions @ directions.T, atol=2e-4)
    assert not found[-1].any()
