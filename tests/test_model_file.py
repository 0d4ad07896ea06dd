import json
import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from latalign import InputError, LatalignError, load
from latalign.embeddings.wordnet import find_wordnet
from latalign.errors import LatalignWarning
from latalign.models import file as model_file
from latalign.models.file import BUILTIN_MODEL, FORMAT_VERSION, load_model, save_model
from latalign.models.protocol import State
from latalign.pairs.python_input import as_pairs

SAVED = Path(__file__).with_name("saved_models")
RELEASED = sorted(SAVED.glob("format-*/*.latalign"))


def test_every_format_has_saved_models():
    formats = {path.parent.name for path in RELEASED}
    assert formats == {f"format-{number + 1}" for number in range(FORMAT_VERSION)}


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_model_predicts_what_it_did(path, public_data, tmp_path):
    expected = json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))
    if "lexicons" in path.stem:
        public_data("ppdb/ppdb-xl.txt")
        if find_wordnet() is None:
            pytest.skip("needs WordNet 3.0, such as Debian's wordnet-base")
    pairs, model = as_pairs(expected["pairs"]), load_model(path)
    found = model.score(pairs)
    np.testing.assert_allclose(found, expected["outputs"][path.stem], atol=1e-5)
    if path.stem in expected["links"]:
        links = [alignment.to_pharaoh() for alignment in model.explain(pairs)]
        assert links == expected["links"][path.stem]
    save_model(model, tmp_path / "again")
    np.testing.assert_array_equal(load_model(tmp_path / "again").score(pairs), found)


@pytest.mark.parametrize("name", ["linear-similarity", "linear-alignment", "bm25-ranking"])
def test_a_pickle_remembers_the_training_pairs(name):
    model = load_model(SAVED / "format-1" / f"{name}.latalign")
    model.origin = load_model().origin
    assert (
        pickle.loads(pickle.dumps(model)).origin.digests.tolist() == model.origin.digests.tolist()
    )


def test_a_saved_copy_of_the_built_in_model_reads_a_file_as_it_does(cli):
    load().save("copy.latalign")
    Path("a.csv").write_text(
        "question,reference,answer\nWhy is ice cold?,Ice holds no heat,Ice is cold\n"
    )
    Path("b.csv").write_text("reference,answer\nIce holds no heat,Ice is cold\n")
    copied, built_in = cli("score", "a.csv", "--model", "copy.latalign"), cli("score", "a.csv")
    assert copied == built_in
    assert copied.out.split(",")[-1] != cli("score", "b.csv").out.split(",")[-1]


@pytest.mark.parametrize(
    ("name", "work"),
    [
        *product(["linear-similarity", "deep-alignment"], ["score", "review", "explain"]),
        ("bm25-ranking", "score"),
        ("attn1511-ranking", "score"),
    ],
)
def test_a_score_that_is_not_finite_is_an_error(name, work):
    model = load_model(SAVED / "format-1" / f"{name}.latalign")
    config, arrays = model.state()
    spoilt = {k: v * np.nan for k, v in arrays.items() if k.startswith(("dense", "line", "net"))}
    model = model.restore(model.method, model.target, State(config, arrays | spoilt), {})
    with pytest.raises(LatalignError, match=r"index 0.*not a finite number"):
        list(getattr(model, work)(as_pairs([("a cat", "a cat")])))


def test_a_model_names_its_language(tmp_path, monkeypatch):
    load().save(tmp_path / "mine")
    with safetensors.safe_open(tmp_path / "mine", "numpy") as opened:
        assert json.loads(opened.metadata()["latalign"])["language"] == "english"
    monkeypatch.setattr(model_file, "LANGUAGE", "welsh")
    with pytest.raises(InputError, match="reads english"):
        load(tmp_path / "mine")


def test_a_device_that_the_model_cannot_use_is_warned_of():
    with pytest.warns(LatalignWarning, match="'linear' model runs on the CPU"):
        load(device="cuda")


def rewritten(change):
    with safetensors.safe_open(BUILTIN_MODEL, "numpy") as opened:
        document = json.loads(opened.metadata()["latalign"]) | change
    arrays = safetensors.numpy.load_file(BUILTIN_MODEL)
    return safetensors.numpy.save(arrays, {"latalign": json.dumps(document)})


WHOLE = BUILTIN_MODEL.read_bytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: WHOLE[:100], "truncated"),
        (lambda: WHOLE[:-1], "truncated"),
        (lambda: WHOLE[:-9] + bytes([WHOLE[-9] ^ 1]) + WHOLE[-8:], "damaged"),
        (lambda: rewritten({"method": "deep"}), "damaged"),
        (lambda: rewritten({"format": 99, "written_by": "9.0"}), r"format 99.*\(9.0\).*upgrade"),
        (lambda: b"", "not a latalign model"),
        (lambda: b"text_a,text_b\n", "not a latalign model"),
        (lambda: pickle.dumps({"format": 1}), "not a latalign model"),
        (lambda: safetensors.numpy.save({"x": np.ones(2)}), "not a latalign model"),
    ],
)
def test_a_bad_file_is_refused_by_name(content, message, tmp_path):
    (tmp_path / "mine").write_bytes(content())
    with pytest.raises(InputError, match=f"mine.*{message}"):
        load(tmp_path / "mine")


def test_a_failed_save_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch):
    path = tmp_path / "model"
    path.write_bytes(b"earlier")

    def disk_full(descriptor):
        raise OSError("no space left on device")

    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match="no space"):
        load().save(path)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"earlier")]


def test_the_fingerprint_follows_the_content_alone(tmp_path):
    model = load(n_jobs=1)
    model.save(tmp_path / "copy")
    before = model_file.fingerprint(model.model_)
    assert model_file.fingerprint(load_model(tmp_path / "copy")) == before
    assert model_file.fingerprint(model.add_glossary([("po", "order")]).model_) != before
