"""A predictor as JSON values and named arrays, and back."""

import json

import numpy as np
import torch

from latalign.embeddings.vectors import load_vectors
from latalign.errors import InputError
from latalign.models.protocol import State
from latalign.neural.design import Architecture, Recipe
from latalign.neural.encoders import ENCODERS
from latalign.neural.network import SiameseNetwork
from latalign.neural.objectives import objective_for
from latalign.neural.predictor import Predictor
from latalign.neural.prescoring import Prescorer
from latalign.neural.runtime import seeded
from latalign.neural.vocabulary import Vocabulary
from latalign.pairs.dataset import Target
from latalign.text.tokenizer import TOKENIZER_VERSION

_WEIGHTS = "network."


def predictor_state(predictor: Predictor) -> State:
    vocabulary = predictor.vocabulary
    prescorer, arrays = predictor.prescorer.state() if predictor.prescorer else (None, {})
    config = {
        "architecture": predictor.architecture._asdict(),
        "recipe": predictor.recipe._asdict(),
        "tokenizer": TOKENIZER_VERSION,
        "vectors": {"fingerprint": vocabulary.source.fingerprint, "scale": vocabulary.scale},
        "prescorer": prescorer,
    }
    arrays["words"] = np.frombuffer(json.dumps(vocabulary.words).encode(), dtype=np.uint8)
    for name, weights in predictor.network.named_parameters():
        arrays[_WEIGHTS + name] = weights.detach().cpu().numpy()
    return State(config, arrays)


def restore_predictor(
    method: str, target: Target, state: State, vectors: str | None, device: torch.device
) -> Predictor:
    config, arrays = state
    if config["tokenizer"] != TOKENIZER_VERSION:
        raise InputError(
            f"the model needs version {config['tokenizer']} of the tokeniser and this latalign "
            f"has version {TOKENIZER_VERSION}; upgrade latalign or train the model again"
        )
    source = load_vectors(vectors, config["vectors"]["fingerprint"])
    words = json.loads(arrays["words"].tobytes())
    vocabulary = Vocabulary(words, source, config["vectors"]["scale"])
    shape = Architecture(**config["architecture"])
    recipe = Recipe(**config["recipe"] | {"freeze": tuple(config["recipe"]["freeze"])})
    prescorer = None
    if config["prescorer"] is not None:
        prescorer = Prescorer.restore(State(config["prescorer"], arrays), target.symmetric)

    table, outputs = arrays[_WEIGHTS + "embeddings"], objective_for(target).outputs
    # New layers draw random weights, which must not use up the caller's random numbers.
    with seeded(0, torch.device("cpu")):
        network = SiameseNetwork(ENCODERS[method], table, shape, recipe, outputs)
    for name, weights in network.named_parameters():
        weights.detach().copy_(torch.tensor(arrays[_WEIGHTS + name]))
    return Predictor(target, shape, recipe, vocabulary, prescorer, network.to(device))
