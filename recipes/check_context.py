"""Adapts the built-in model of `check` to an encoder: `python -m recipes.check_context`."""

from collections.abc import Sequence

import numpy as np

from latalign.checking.inputs import Examiner
from latalign.checking.model import Checker, builtin_checker
from latalign.checking.settings import CheckSettings
from latalign.embeddings.context import load_encoder
from latalign.embeddings.encoder_conventions import Conventions
from latalign.models.file import NAMED_MODELS, save_model
from recipes.check import judged_part, learn, weighted
from recipes.marked_answers import AnsweredSource, answered_sources

ENCODER = "cross-encoder/nli-deberta-v3-xsmall"
COMMIT = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
SETTINGS = CheckSettings(epochs=4, network_rate=0.001, batch_size=48, dropout=0.15)
STEPS = {"answers": 1, "spoilt answers": 31, "copies": 17, "look-ups": 9, "bare answers": 7}
STEPS |= {"joined": 9, "invented": 19, "contrasted": 13, "unrelated": 11}
STEPS |= {"ragtruth": 16, "wice": 3, "summedits": 5, "vitaminc": 20}
"""Encoding is slow, so it learns from one text in so many, and from every fourth source."""
LENIENCE = 0.55
"""Of each part's severity, so that as many faithful dev answers pass as without the encoder."""


def train(sources: Sequence[AnsweredSource]) -> Checker:
    model, conventions = builtin_checker(), Conventions(f"{ENCODER}@{COMMIT}", pooling="cls_token")
    encoder = load_encoder(ENCODER, conventions=conventions)
    saved = {"name": ENCODER, "fingerprint": encoder.fingerprint}
    design = model.examiner.design._replace(encoder=saved | {"conventions": conventions._asdict()})
    model.examiner, model.measured = Examiner(model.examiner.aligner, design), None
    answered = [source for source in sources if source.text][::4]
    parts = {name: judged_part(model, name, answered, step) for name, step in STEPS.items()}
    for name, own in parts.items():
        own.examples["weight"] *= STEPS[name] ** 0.5
    judged = weighted(parts)
    judged.examples["severity"] *= LENIENCE
    inputs = np.pad(model.network.inputs, ((0, 2 * encoder.dim), (0, 0)))
    model.network = learn(judged, model.network._replace(inputs=inputs), SETTINGS)
    return model


if __name__ == "__main__":
    save_model(train(answered_sources()), NAMED_MODELS["check-context"])
