"""`check` with an encoder: a tiny made-up one, and the built-in model's if it is already here."""

import json
import math
import shutil

import numpy as np
import pytest
from test_context import save_bert

from latalign import InputError, check
from latalign.checking.inputs import Examiner
from latalign.checking.model import builtin_checker
from latalign.embeddings.context import load_encoder
from latalign.models.file import save_model
from recipes.check_context import COMMIT, ENCODER


@pytest.fixture
def tiny(tmp_path):
    """The built-in model with a tiny encoder, and what that encoder makes of some pieces."""
    folder, model = tmp_path / "bert", builtin_checker()
    states, encoder = save_bert(folder), load_encoder(folder)
    conventions = encoder.conventions._replace(pooling="cls_token")._asdict()
    saved = {"name": str(folder), "fingerprint": encoder.fingerprint, "conventions": conventions}
    design, examiner = model.examiner.design._replace(encoder=saved), model.examiner
    model.examiner = Examiner(examiner.aligner, design, examiner.claim_encoder)
    inputs = np.pad(model.network.inputs, ((0, 2 * encoder.dim), (0, 0)), constant_values=0.05)
    model.network = model.network._replace(inputs=inputs).copy()
    return model, states


def test_a_word_is_encoded_behind_its_evidence(tiny):
    model, states = tiny
    sources = [model.examiner.library.read(("the cats sleep",))]
    examined = model.examiner.examine(sources, model.claims(["the dog sleep"], [""]))
    expected = states(["the", "cat", "##s", "sleep", "[SEP]", "the", "dog", "sleep"])
    own, whole = np.hsplit(examined.inputs[:, -32:] / 8, 2)
    assert own == pytest.approx(expected[6:9], abs=0.07)
    assert whole == pytest.approx(expected[[0, 0, 0]], abs=0.07)


def test_it_is_an_exact_sum_and_finds_its_encoder_again(tiny, cli, tmp_path):
    model, text, source = tiny[0], "Hello! The dog runs. --- A cat sleeps.", "The cats run."
    result = check(text, source, model=model)
    assert result.support != check(text, source).support
    for sentence in result.sentences:
        assert sentence.support == pytest.approx(math.exp(-sum(x.cost for x in sentence.words)))
    assert check(text, "", model=model).support == check("", source, model=model).support == 0

    save_model(model, tmp_path / "tiny.latalign")
    (tmp_path / "source.txt").write_text(source)
    shutil.move(tmp_path / "bert", tmp_path / "moved")
    save_bert(tmp_path / "other", seed=1)
    command = "check", text, "--source", "source.txt", "--model", "tiny.latalign", "--encoder"
    again = json.loads(cli(*command, "moved", "--format", "json").out)
    assert again["support"] == pytest.approx(result.support)
    assert "encoder" in cli(*command, "other").err


def test_a_choice_of_model_that_makes_no_sense_is_refused(cli, tmp_path):
    with pytest.raises(InputError, match="not 'ppdb'"):
        check("Cats sleep.", "Cats rest.", sim="ppdb")
    with pytest.raises(InputError, match="not both"):
        check("Cats sleep.", "Cats rest.", sim="context", model="check")
    (tmp_path / "source.txt").write_text("Cats rest.")
    command = "check", "Cats sleep.", "--source", "source.txt"
    assert "not both" in cli(*command, "--sim", "context", "--model", "check").err
    assert "is for --sim context" in cli(*command, "--encoder", ".").err


def test_the_built_in_model_reads_free_rewording():
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache(ENCODER, "model.safetensors", revision=COMMIT), str):
        pytest.skip(f"{ENCODER} has not been downloaded")
    source = "Ferry crossings are suspended whenever the harbour ices over."
    right, wrong = (f"The boats {x} sailing if the port freezes." for x in ("stop", "carry on"))
    wrong, right = (check(text, source, sim="context").support for text in (wrong, right))
    assert right > max(0.9, wrong + 0.1)
    assert check("It cures colds.", source, sim="context").support < 0.5
