import json
import sys
from pathlib import Path

import numpy as np
import pytest
from demo_data import TEST, fitted
from saved_models.first_release import without_conventions

from latalign import load
from latalign.embeddings import glove
from latalign.embeddings.corpus import read_corpus
from latalign.embeddings.vector_formats import write_vector_file
from latalign.embeddings.vectors import load_vectors

TOPICS = [["oven", "flour", "bake", "dough", "yeast"], ["goal", "match", "kick", "team", "score"]]


def cosines(vectors, words):
    found = vectors.lookup(words)
    found /= np.linalg.norm(found, axis=1, keepdims=True)
    return found @ found.T


@pytest.fixture
def corpus(tmp_path):
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(TOPICS[number % 2], 8)).capitalize() for number in range(600)]
    (tmp_path / "corpus.txt").write_text("\n".join([*lines, "rare"]))
    return tmp_path / "corpus.txt"


@pytest.mark.parametrize(("method", "out"), [("skipgram", "v.txt"), ("glove", "v.bin")])
def test_trained_vectors_separate_topics_and_follow_the_seed(cli, corpus, tmp_path, method, out):
    if method == "skipgram":
        pytest.importorskip("gensim")

    def train(seed):
        options = ["--dim", 16, "--epochs", 30, "--seed", seed]
        result = cli("embed", method, corpus, "-o", out, *options)
        assert (result.code, result.out) == (0, "")
        return (tmp_path / out).read_bytes()

    assert train(1) == train(1) != train(2)
    vectors = load_vectors(tmp_path / out)
    assert sorted(vectors.words()) == sorted(TOPICS[0] + TOPICS[1])
    found = cosines(vectors, TOPICS[0] + TOPICS[1])
    assert min(found[:5, :5].min(), found[5:, 5:].min()) > found[:5, 5:].max() + 0.2


def test_cooccurrences_agree_with_counting_by_hand(corpus, monkeypatch):
    monkeypatch.setattr(glove, "_TOKENS_AT_ONCE", 1001)
    texts = read_corpus([corpus], min_count=2, max_words=7)
    expected = np.zeros((7, 7))
    for line in corpus.read_text().lower().splitlines():
        ids = [texts.words.index(word) for word in line.split() if word in texts.words]
        for i, j in np.ndindex(len(ids), len(ids)):
            if 0 < abs(i - j) <= 3:
                expected[ids[i], ids[j]] += 1 / abs(i - j)
    np.testing.assert_allclose(glove.count_cooccurrences(texts, 3).toarray(), expected, rtol=1e-6)


def test_without_gensim_what_needs_it_says_so(cli, corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    result = cli("embed", "skipgram", corpus, "-o", "v.txt")
    assert result.code == 2
    assert "needs gensim" in result.err and "embed glove" in result.err
    (tmp_path / "fasttext.bin").write_bytes((793712314).to_bytes(4, "little") + bytes(99))
    result = cli("embed", "eval", "--vectors", "fasttext.bin")
    assert "needs gensim" in result.err and ".vec" in result.err


def test_a_corpus_may_be_a_table_or_one_endless_line(tmp_path):
    (tmp_path / "pairs.csv").write_text("text_a,text_b,score\nHot tea,hot milk,4.5\n")
    (tmp_path / "long.txt").write_text("iced coffee " * 3000)
    table = read_corpus([tmp_path / "pairs.csv"], 1, 10)
    assert list(table.sentences()) == [["hot", "tea"], ["hot", "milk"]]
    line = read_corpus([tmp_path / "long.txt"], 1, 10)
    assert (line.words, len(line.ids)) == (["iced", "coffee"], 6000)


@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz", "v.bin", "v.bin.gz"])
def test_gensim_reads_what_is_written(tmp_path, name):
    gensim = pytest.importorskip("gensim")
    matrix = np.random.default_rng(0).normal(size=(2, 4))
    write_vector_file(tmp_path / name, ["café", "new york"], matrix)
    loaded = gensim.models.KeyedVectors.load_word2vec_format(
        str(tmp_path / name), binary=".bin" in name
    )
    np.testing.assert_allclose(loaded[["café", "new_york"]], matrix, rtol=1e-5)


def test_paragram_draws_paraphrases_together_and_keeps_the_rest(cli, tmp_path):
    words = [f"w{number}" for number in range(41)]
    write_vector_file(tmp_path / "start.bin", words, np.random.default_rng(0).normal(size=(41, 50)))
    pairs = [f"w{number} w{number + 20}\n" for number in range(20)]
    (tmp_path / "pairs.txt").write_text("".join(pairs) + "w0 unknown\n")
    for out in ("a.bin", "b.bin"):
        result = cli("embed", "paragram", "--vectors=start.bin", "--ppdb=pairs.txt", "-o", out)
        assert "20 of 21 pairs" in result.err
    assert (tmp_path / "a.bin").read_bytes() == (tmp_path / "b.bin").read_bytes()
    before, after = load_vectors("start.bin"), load_vectors("a.bin")
    nearest = (cosines(after, words) - np.eye(41)).argmax(1)
    assert nearest[:20].tolist() == list(range(20, 40))
    old, new = before.lookup(words), after.lookup(words)
    np.testing.assert_allclose(np.linalg.norm(new, axis=1), np.linalg.norm(old, axis=1), rtol=1e-5)
    assert (np.vecdot(old, new) / np.vecdot(old, old)).min() > 0.6
    np.testing.assert_array_equal(new[40], old[40])


def test_a_glossary_adjusts_the_built_in_vectors_and_leaves_no_word_unknown(cli, tmp_path):
    (tmp_path / "terms.csv").write_text("Ticket,issue\nincrease,decrease,opposite\n")
    assert cli("embed", "paragram", "--glossary", "terms.csv", "-o", "v.txt").code == 0
    before, after = load_vectors(), load_vectors("v.txt")
    words = ["ticket", "issue", "increase", "decrease"]
    change = cosines(after, words) - cosines(before, words)
    assert change[0, 1] > 0.3
    assert change[2, 3] < -0.2
    np.testing.assert_array_equal(after.lookup(["tea", "blorft"]), before.lookup(["tea", "blorft"]))


def test_evaluation_gives_the_rank_correlation_and_the_coverage(cli, tmp_path):
    (tmp_path / "v.txt").write_text("a 1 0\nb 1 0.1\nc 1 1\nd 0 1\n")
    (tmp_path / "rated.csv").write_text("word1;word2;score\nA;b;9,5\na;c;2\na;d;3\na;zzz;5\n")
    (tmp_path / "none.tsv").write_text("x\ty\t1\n")
    command = ["embed", "eval", "--vectors=v.txt", "--ratings=rated.csv", "--ratings=none.tsv"]
    assert json.loads(cli(*command, "--json").out) == {
        "rated.csv": {"spearman": pytest.approx(0.5), "covered": 3, "pairs": 4},
        "none.tsv": {"spearman": None, "covered": 0, "pairs": 1},
    }
    assert "Spearman 0.500  on 3 of 4 pairs (75% coverage)" in cli(*command).out


def test_paragram_raises_simlex(cli, public_data):
    for name in ("ppdb/ppdb-xl.txt", "wordsim/EN-SIMLEX-999.txt", "wordsim/EN-WS-353-ALL.txt"):
        public_data(name)
    start = public_data("vectors/glove.6B.50d-trecqa.txt")
    assert cli("embed", "paragram", "--vectors", start, "-o", "v.bin").code == 0
    before, after = (
        json.loads(cli("embed", "eval", "--vectors", path, "--json").out)["SimLex-999"]["spearman"]
        for path in (start, "v.bin")
    )
    assert after >= before + 0.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("glove absent.txt -o out.txt", "cannot read absent.txt"),
        ("glove pair.txt -o out.txt", "lower --min-count"),
        ("glove empty.txt -o out.txt", "too little text"),
        ("glove corpus.txt -o corpus.txt", "one of the inputs"),
        ("glove corpus.txt -o absent/out.txt", "there is no folder"),
        ("paragram --vectors v.txt --ppdb pair.txt -o out.txt", "no pair has both"),
        ("eval --vectors v.txt --ratings corpus.txt", "line 2: expected two words and then"),
    ],
)
def test_bad_input_is_refused(cli, corpus, tmp_path, arguments, message):
    for name, text in {"pair.txt": "sofa couch\n", "empty.txt": "", "v.txt": "tea 1 2\n"}.items():
        (tmp_path / name).write_text(text)
    result = cli("embed", *arguments.split())
    assert result.code == 2
    assert message in result.err
    assert not (tmp_path / "out.txt").exists()


def test_adjusted_built_in_vectors_keep_word_importance_except_in_an_old_model(cli):
    Path("terms.csv").write_text("blorft,zork\n")
    assert cli("embed", "paragram", "--glossary", "terms.csv", "-o", "v.txt").code == 0
    plain = fitted("linear", "similarity")
    adjusted = fitted("linear", "similarity", vectors="v.txt")
    adjusted.save("model")
    np.testing.assert_array_equal(load("model").predict(TEST), plain.predict(TEST))

    adjusted.model_ = without_conventions(adjusted.model_)
    adjusted.save("old")
    assert not np.allclose(adjusted.predict(TEST), plain.predict(TEST))
    np.testing.assert_array_equal(load("old").predict(TEST), adjusted.predict(TEST))
