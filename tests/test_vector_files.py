import bz2
import gzip
import lzma
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy

from latalign.embeddings import cache, vectors
from latalign.embeddings.cache import ResourceCache
from latalign.embeddings.vectors import load_vectors
from latalign.errors import InputError, LatalignWarning
from latalign.text.forms import normalize

pytestmark = pytest.mark.filterwarnings("error::latalign.errors.LatalignWarning")

WORDS = ["tea", "café", "42"]
KEYS = [word.encode() for word in WORDS]
MATRIX = np.array([[0.5, -1, 2], [0, 0.25, 1e-3], [1, 2, 3]], np.float32)
TEXT = "tea 0.5 -1 2\ncafé 0 0.25 1e-3\n42 1 2 3\n"


def binary(count=3, keys=KEYS, matrix=MATRIX, end=b"\n"):
    rows = (key + b" " + row.tobytes() + end for key, row in zip(keys, matrix, strict=True))
    return b"%d 3\n" % count + b"".join(rows)


@pytest.fixture
def parses():
    return []


@pytest.fixture(autouse=True)
def restart(monkeypatch, tmp_path, parses):
    """Gives an empty cache folder; calling it forgets all that a new process would."""
    monkeypatch.setenv("LATALIGN_CACHE", str(tmp_path / "cache"))

    def parse(path):
        parses.append(path)
        return vectors._parse(path)

    def forget():
        monkeypatch.setattr(vectors, "_CACHE", ResourceCache("vectors", parse))

    forget()
    return forget


@pytest.fixture
def write(tmp_path):
    def call(content, name="v.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return call


SPELLINGS = {
    "header": "3 3\n" + TEXT,
    "low count": "1 3\n" + TEXT,
    "wrong width": "3 5\n" + TEXT,
    "fasttext vec": "3 3\n" + TEXT.replace("\n", " \n"),
    "bom": "\ufeff3 3\n" + TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "tabs": TEXT.replace(" ", "\t"),
    "blank lines": "\n" + TEXT.replace("\n", "\n\n").rstrip(),
    "white-space key": TEXT + "\x85 7 7 7\n",
    "utf-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode(), 5),
    "xz": lzma.compress(TEXT.encode()),
    "binary": binary(),
    "binary without line feeds": binary(end=b""),
    "binary with low count": binary(count=1),
    "binary gzip": gzip.compress(binary()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_format_gives_the_same_vectors_and_fingerprint(write, spelling):
    loaded = load_vectors(write(SPELLINGS[spelling]))
    found = loaded.lookup([*WORDS, "unknown", "", "\ud800"])
    assert found.dtype == np.float32
    np.testing.assert_array_equal(found, np.vstack([MATRIX, np.zeros((3, 3))]))
    assert loaded.lookup([]).shape == (0, 3)
    assert loaded.fingerprint == load_vectors(write(TEXT, "plain")).fingerprint


def test_files_written_by_gensim(tmp_path):
    pytest.importorskip("gensim")
    from gensim.models import FastText
    from gensim.models.fasttext import save_facebook_model

    model = FastText([WORDS] * 5, vector_size=8, min_count=1, bucket=50, epochs=1, workers=1)
    save_facebook_model(model, str(tmp_path / "fasttext.bin"))
    model.wv.save_word2vec_format(str(tmp_path / "w.bin"), binary=True)
    model.wv.save_word2vec_format(str(tmp_path / "w.vec"))
    whole = (tmp_path / "fasttext.bin").read_bytes()
    packed = {
        "f.bin.gz": gzip.compress,
        "f.bin": bz2.compress,
        "f.xz": lzma.compress,
        "f.gz": bytes,
    }
    for name, compress in packed.items():
        (tmp_path / name).write_bytes(compress(whole))
    with zipfile.ZipFile(tmp_path / "f.zip", "w") as archive:
        archive.writestr("f.bin", whole)
    for name in ("fasttext.bin", "w.bin", "w.vec", "f.zip", *packed):
        found = load_vectors(tmp_path / name).lookup(WORDS)
        np.testing.assert_allclose(found, model.wv[WORDS], atol=1e-6)
    (tmp_path / "cut.bin").write_bytes((tmp_path / "fasttext.bin").read_bytes()[:300])
    with pytest.raises(InputError, match=r"cut\.bin"):
        load_vectors(tmp_path / "cut.bin")


def test_a_zip_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("50d.txt", TEXT)
    np.testing.assert_array_equal(load_vectors(tmp_path / "v.zip").lookup(WORDS), MATRIX)
    with zipfile.ZipFile(tmp_path / "v.zip", "a") as archive:
        archive.writestr("100d.txt", TEXT)
    with pytest.raises(InputError, match=r"50d\.txt, 100d\.txt"):
        load_vectors(tmp_path / "v.zip")


def test_a_lower_case_key_wins_and_otherwise_the_first(write):
    loaded = load_vectors(write("Tea 1 0\ntea 2 0\ntea 3 0\nAsian 4 0\nASIAN 5 0\n"))
    assert loaded.lookup(["tea", "asian"])[:, 0].tolist() == [2, 4]


@pytest.mark.parametrize("header", ["", "2 2\n"])
@pytest.mark.parametrize("space", "\xa0\u2009\u202f\u3000\x85\u2028")
def test_only_a_plain_space_ends_a_key(write, header, space):
    key = f"2{space}0.5"
    loaded = load_vectors(write(f"{header}{key} 1 2\ntea 3 4\n"))
    assert loaded.lookup([normalize(key), "tea"]).tolist() == [[1, 2], [3, 4]]


def test_keys_may_hold_spaces(write):
    loaded = load_vectors(write("new york 1 2\n. . . 3 4\nto infinity 5 6\n"))
    assert loaded.lookup(["new york", ". . .", "new"]).tolist() == [[1, 2], [3, 4], [0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("9 3\n" + TEXT, "holds 3 vectors where its header says 9"),
        (binary(count=9), "holds 3 vectors where its header says 9"),
        (TEXT.encode() + b"na\xefve 1 1 1\n", r"line 4: the key b'na\\xefve' is not UTF-8.*iconv"),
        (binary(4, [*KEYS, b"\xc3"], MATRIX[[0, 1, 2, 0]]), "vector 4"),
        (TEXT + "route 66 1 1 1\n", "line 4: the key 'route 66' ends in a number"),
    ],
)
def test_doubtful_files_load_with_a_warning_in_every_run(write, restart, content, message):
    path = write(content)
    for _ in range(2):
        restart()
        with pytest.warns(LatalignWarning, match=message):
            np.testing.assert_array_equal(load_vectors(path).lookup(WORDS), MATRIX)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT + "bad 1 nan 1\n", "line 4: the vector of 'bad' holds NaN"),
        ("3 3\nbad 1e99 1 1\n" + TEXT, "line 2: .* infinity"),
        (binary(matrix=MATRIX * np.float32([[1], [np.nan], [1]])), "vector 2: .* NaN"),
        (TEXT + "short 1 1\n", "line 4: expected a word and 3 numbers, but found 2"),
        (TEXT + "long 0.1 1 1 1\n", "line 4: expected a word and 3 numbers, but found 4"),
        (TEXT + "odd 1 x 1\n", "line 4: .* 'x' is not a number"),
        ("just some prose\n", "line 1: expected a word, then numbers"),
        ("", "no vectors"),
        ("3 3\n", "no vectors"),
        (binary()[:-5], "vector 3: .* cut short"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-12], "cut short"),
        (pickle.dumps(WORDS), "save_word2vec_format"),
    ],
)
def test_bad_files_are_refused_with_the_place(write, content, message):
    with pytest.raises(InputError, match=rf"v\.txt.*{message}"):
        load_vectors(write(content))


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        load_vectors(tmp_path)


def test_a_file_is_parsed_once_until_it_changes(write, restart, parses):
    path = write(TEXT)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(load_vectors, [path] * 8))
    restart()
    assert load_vectors(path).lookup(["tea"])[0, 0] == 0.5
    assert len(parses) == 1
    write(TEXT.replace("0.5", "0.7"))
    assert load_vectors(path).lookup(["tea"])[0, 0] == np.float32(0.7)


@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
@pytest.mark.parametrize("kept", [0, 20, -4])
def test_a_damaged_cache_is_rebuilt(write, restart, parses, tmp_path, pattern, kept):
    path = write(TEXT)
    load_vectors(path)
    (file,) = (tmp_path / "cache").rglob(pattern)
    restart()
    file.write_bytes(file.read_bytes()[:kept])
    np.testing.assert_array_equal(load_vectors(path).lookup(WORDS), MATRIX)
    assert len(parses) == 2


@pytest.mark.parametrize("always_checked", [10**6, 0])
def test_no_changed_byte_of_the_cache_changes_a_vector(
    write, restart, parses, tmp_path, monkeypatch, always_checked
):
    monkeypatch.setattr(cache, "_BYTES_ALWAYS_CHECKED", always_checked)
    path = write(TEXT)
    load_vectors(path)
    (file,) = (tmp_path / "cache").rglob("*.safetensors")
    sound = file.read_bytes()
    for at in range(0, len(sound), 5):
        restart()
        file.unlink()
        file.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        np.testing.assert_array_equal(load_vectors(path).lookup(WORDS), MATRIX)
    assert len(parses) > len(sound) // 6


def test_a_copy_without_a_checksum_still_serves(write, restart, parses, tmp_path):
    path = write(TEXT)
    fingerprint = load_vectors(path).fingerprint
    (file,) = (tmp_path / "cache").rglob("*.safetensors")
    unchecked = safetensors.numpy.save(safetensors.numpy.load(file.read_bytes()))
    for lost in (False, True):
        restart()
        file.unlink()
        file.write_bytes(unchecked)
        if lost:
            path.unlink()
        np.testing.assert_array_equal(load_vectors(path, fingerprint).lookup(WORDS), MATRIX)
        assert len(parses) == 1


def test_an_unwritable_cache_is_done_without(write):
    write("a file where the folder should be", "cache")
    np.testing.assert_array_equal(load_vectors(write(TEXT)).lookup(WORDS), MATRIX)


def test_a_cached_copy_stands_in_for_a_lost_file_but_not_for_a_changed_one(write, restart):
    path = write(TEXT)
    fingerprint = load_vectors(path).fingerprint
    write(TEXT.replace("0.5", "0.7"))
    with pytest.raises(InputError, match=r"v\.txt is not what the model .* --vectors"):
        load_vectors(path, fingerprint)
    path.unlink()
    restart()
    np.testing.assert_array_equal(load_vectors(path, fingerprint).lookup(WORDS), MATRIX)
    for wanted in (None, "0" * 32):
        with pytest.raises(InputError, match=r"cannot find .*v\.txt.* --vectors"):
            load_vectors(path, wanted)


def test_the_built_in_vectors_are_checked_too():
    built_in = load_vectors(None)
    assert load_vectors(None, built_in.fingerprint) is built_in
    with pytest.raises(InputError, match="built-in"):
        load_vectors(None, "0" * 32)


def test_a_published_file_that_miscounts_its_rows(public_data):
    path = public_data("formats/vectors-wrong-count.txt")
    word, *values = path.read_text().splitlines()[-1].split()
    np.testing.assert_array_equal(load_vectors(path).lookup([word])[0], np.float32(values))
