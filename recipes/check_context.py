"""Adapts the built-in model of `check` to an encoder: `python -m recipes.check_context`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from latalign.checking.inputs import Examiner
from latalign.checking.model import Checker, builtin_checker
from latalign.embeddings.context import load_encoder
from latalign.embeddings.encoder_conventions import Conventions
from latalign.models.file import NAMED_MODELS, save_model
from recipes import check
from recipes.check import adjusted, divided, judged_part, weighted
from recipes.marked_answers import AnsweredSource, answered_sources

ENCODER = "cross-encoder/nli-deberta-v3-xsmall"
COMMIT = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
SETTINGS = replace(check.SETTINGS, epochs=4, network_rate=0.0005, batch_size=48)
STEPS = {"answers": 1, "copies": 15, "patterns": 7, "unrelated": 3}
STEPS |= {"ragtruth": 5, "summedits": 2, "vitaminc": 15}
"""Encoding is slow, so it learns from one text in so many."""


def train(sources: Sequence[AnsweredSource]) -> Checker:
    model, conventions = builtin_checker(), Conventions(f"{ENCODER}@{COMMIT}", pooling="cls_token")
    encoder = load_encoder(ENCODER, conventions=conventions)
    saved = {"name": ENCODER, "fingerprint": encoder.fingerprint}
    design = model.examiner.design._replace(encoder=saved | {"conventions": conventions._asdict()})
    model.examiner = Examiner(model.examiner.aligner, design, model.examiner.claim_encoder)
    model.measured, fresh = None, divided(sources)[1]
    parts = {name: judged_part(model, name, fresh, step) for name, step in STEPS.items()}
    for name, own in parts.items():
        own.examples["weight"] *= STEPS[name] ** 0.5
    inputs = np.pad(model.network.inputs, ((0, 2 * encoder.dim), (0, 0)))
    model.network = adjusted(model.network._replace(inputs=inputs), weighted(parts), SETTINGS)
    return model


if __name__ == "__main__":
    taught = [source for source in answered_sources() if not source.is_dev]
    save_model(train(taught), NAMED_MODELS["check-context"])
