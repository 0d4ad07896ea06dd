import json
import re
import shutil
import sys
from unittest import mock

import numpy as np
import pytest
from demo_data import TEST, fitted
from saved_models.first_release import without_conventions

from latalign import load
from latalign.embeddings import context
from latalign.embeddings.context import load_encoder
from latalign.embeddings.encoder_conventions import find_conventions
from latalign.errors import InputError
from latalign.pairs.dataset import Pairs

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

VOCABULARY = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "a",
    "the",
    "cat",
    "dog",
    "##s",
    "sleep",
    "run",
]
WINDOW = 12


def save_bert(folder, seed=0):
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
    config = transformers.BertConfig(
        vocab_size=len(VOCABULARY),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=WINDOW + 2,
    )
    torch.manual_seed(seed)
    model = transformers.BertModel(config, add_pooling_layer=False).eval()
    model.save_pretrained(folder)

    def states(pieces):
        ids = [VOCABULARY.index(piece) for piece in ["[CLS]", *pieces, "[SEP]"]]
        return model(torch.tensor([ids])).last_hidden_state[0].detach().numpy()

    return states


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "bert"


@pytest.fixture
def oracle(folder):
    return save_bert(folder)


@pytest.fixture
def encoder(folder, oracle):
    return load_encoder(folder)


def encode(encoder, *texts):
    spans = [np.array([word.span() for word in re.finditer(r"\S+", text)]) for text in texts]
    return encoder.encode(texts, spans)


def count_encoded(encoder, *texts):
    with mock.patch.object(
        encoder._transformer, "states", wraps=encoder._transformer.states
    ) as run:
        encode(encoder, *texts)
    return sum(len(call.args[0]) for call in run.call_args_list)


def test_a_word_is_the_mean_of_its_pieces(encoder, oracle):
    (found,) = encode(encoder, "The  cats sleep")
    states = oracle(["the", "cat", "##s", "sleep"])
    assert (encoder.dim, found.words.dtype, found.sentence.dtype) == (16, np.float16, np.float32)
    np.testing.assert_allclose(found.words, [states[1], states[2:4].mean(0), states[4]], atol=2e-3)
    np.testing.assert_allclose(found.sentence, states.mean(0), atol=1e-5)


def test_a_text_gives_the_same_in_any_batch(encoder, folder, tmp_path):
    texts = ["a cat", "the dog", "dogs run", "a", "", "cat " * 30]
    other = load_encoder(shutil.copytree(folder, tmp_path / "copy"))
    for text, together in zip(texts, encode(encoder, *texts), strict=True):
        (alone,) = encode(other, text)
        np.testing.assert_allclose(alone.words, together.words, atol=2e-3)
        np.testing.assert_allclose(alone.sentence, together.sentence, atol=1e-5)


def test_empty_and_undecodable_texts_give_finite_vectors(encoder):
    empty, odd = encode(encoder, "", "\ud800 cat")
    assert empty.words.shape == (0, 16)
    assert np.isfinite(empty.sentence).all()
    assert odd.words.any(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("length", [10, 11, 20, 23])
def test_each_word_of_a_long_text_is_seen_with_its_neighbours(encoder, oracle, length):
    words = np.random.default_rng(length).choice(["a", "the", "cat", "dog", "run"], length).tolist()
    (found,) = encode(encoder, " ".join(words))
    width = WINDOW - 2
    windows = [oracle(words[start : start + width])[1:-1] for start in range(length - width + 1)]
    for position, vector in enumerate(found.words):
        first, last = max(position - 2, 0), min(position + 2, length - 1)
        assert any(
            np.allclose(vector, window[position - start], atol=2e-3)
            for start, window in enumerate(windows)
            if start <= first and last < start + width
        )


def test_each_distinct_text_is_encoded_once(encoder, folder):
    assert count_encoded(encoder, "a cat", "a dog", "a cat") == 2
    assert count_encoded(load_encoder(folder), "a dog", "the dog") == 1


def test_a_full_cache_forgets_the_text_unused_for_longest(encoder, monkeypatch):
    monkeypatch.setattr(context, "_CACHE_BYTES", 1500)
    texts = ["a cat", "a dog", "a cat", "a run", "a cat", "a dog"]
    assert [count_encoded(encoder, text) for text in texts] == [1, 1, 0, 1, 0, 1]


def test_a_moved_encoder_is_accepted_and_a_changed_one_refused(encoder, folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved")
    assert load_encoder(moved, encoder.fingerprint).name == str(moved)
    save_bert(folder, seed=1)
    with pytest.raises(InputError, match=r"bert is not what the model .* --encoder"):
        load_encoder(folder, encoder.fingerprint)


@pytest.mark.parametrize("lost", ["config.json", "model.safetensors", "vocab.txt"])
def test_an_incomplete_folder_is_refused(folder, oracle, lost):
    (folder / lost).unlink()
    with pytest.raises(InputError, match=r"cannot load the encoder .*bert"):
        load_encoder(folder)


def test_a_missing_folder_is_refused(folder):
    with pytest.raises(InputError, match="there is no folder"):
        load_encoder(folder)


def test_a_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match="'context' extra"):
        load_encoder(folder)


def write_configs(folder, general=None, window=None, pooling=None):
    (folder / "1_Pooling").mkdir(exist_ok=True)
    for name, content in {
        "config_sentence_transformers.json": general or {},
        "sentence_bert_config.json": {"max_seq_length": window},
        "1_Pooling/config.json": pooling or {},
    }.items():
        (folder / name).write_text(json.dumps(content))


@pytest.mark.parametrize(
    ("name", "general", "prefix"),
    [
        ("my-e5-small-v2", {}, "query: "),
        ("e5-large-instruct", {}, ""),
        ("bert", {"prompts": {"own": "a "}, "default_prompt_name": "own"}, "a "),
        ("bert", {"prompts": {"query": "a ", "passage": "the "}}, "a "),
        ("bert", {"prompts": {"query": "search for ", "document": ""}}, ""),
    ],
)
def test_a_prefix_is_known_by_the_files_or_the_name(tmp_path, name, general, prefix):
    (tmp_path / name).mkdir()
    write_configs(tmp_path / name, general)
    assert find_conventions(tmp_path / name).prefix == prefix


def test_the_prefix_window_and_pooling_are_the_encoders_own(folder, oracle):
    general = {"prompts": {"STS": "the dog "}}
    write_configs(folder, general, window=8, pooling={"pooling_mode_cls_token": True})
    words = ["cat", "run", "a", "sleep", "a", "cat", "cat", "run"]
    short, long, empty = encode(load_encoder(folder), "cat run", " ".join(words), "")
    states = oracle(["the", "dog", "cat", "run"])
    np.testing.assert_allclose(short.words, states[3:5], atol=2e-3)
    np.testing.assert_allclose(short.sentence, states[0], atol=1e-5)
    np.testing.assert_allclose(long.words[0], oracle(["the", "dog", *words[:4]])[3], atol=2e-3)
    np.testing.assert_allclose(long.words[7], oracle(["the", "dog", *words[4:]])[6], atol=2e-3)
    np.testing.assert_allclose(empty.sentence, oracle(["the", "dog"])[0], atol=1e-5)


def test_a_saved_model_keeps_its_conventions(folder, oracle, tmp_path):
    before = fitted("linear", "similarity", encoder=str(folder)).model_
    write_configs(folder, {"prompts": {"STS": "the "}}, window=6)
    after = fitted("linear", "similarity", encoder=str(folder))
    after.save(tmp_path / "model")
    pairs = Pairs(["a cat", "the dogs run"], ["the cats sleep", "a dog"])
    restored = without_conventions(before)
    np.testing.assert_array_equal(restored.score(pairs), before.score(pairs))
    assert not np.allclose(after.model_.score(pairs), before.score(pairs))
    write_configs(folder)
    np.testing.assert_array_equal(load(tmp_path / "model").predict(TEST), after.predict(TEST))


def test_a_saved_model_loads_its_commit_after_an_update(tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "models--own--bert"
    for part in ("refs", "snapshots"):
        (repository / part).mkdir(parents=True)

    def publish(seed):
        commit = str(seed) * 40
        save_bert(repository / "snapshots" / commit, seed)
        write_configs(repository / "snapshots" / commit)
        (repository / "refs/main").write_text(commit)
        context._load.cache_clear()

    publish(1)
    model = fitted("linear", "similarity", encoder="own/bert")
    model.save(tmp_path / "model")
    first = load_encoder("own/bert").fingerprint
    publish(2)
    assert load_encoder("own/bert").fingerprint != first
    assert load_encoder("own/bert@" + "1" * 40).fingerprint == first
    np.testing.assert_array_equal(load(tmp_path / "model").predict(TEST), model.predict(TEST))


@pytest.mark.parametrize("status", [404, 503, None])
def test_only_a_file_that_could_not_be_asked_for_gets_a_warning(monkeypatch, recwarn, status):
    def download(name, file, **_):
        if file == "config.json":
            return f"snapshots/{'0' * 40}/config.json"
        cause = OSError()
        cause.response = status and mock.Mock(status_code=status)
        raise FileNotFoundError from cause

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert find_conventions("own/e5-small").prefix == "query: "
    assert any("could not be asked" in str(w.message) for w in recwarn) == (status != 404)
