"""An aligner's saved form. Features and words are stored by name, so their numbers may change."""

from dataclasses import replace

import numpy as np

from latalign.alignment.network import Network
from latalign.alignment.weights import Weights, numbered, word_keys
from latalign.arrays import Array
from latalign.errors import InputError
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.prior import Prior
from latalign.learning.heads import Head
from latalign.learning.model_state import ModelState
from latalign.models.aligner.designs import Design
from latalign.models.aligner.lenses import restore_lens
from latalign.models.aligner.settings import AlignerSettings
from latalign.models.aligner.starting import plans_for
from latalign.models.protocol import State
from latalign.pairs.dataset import Target
from latalign.reading.glossary import Entry, Glossary
from latalign.reading.reader import Reader
from latalign.reading.resources import load_resources
from latalign.reading.vocabulary import Vocabulary


def state_of(design: Design, reader: Reader, trained: ModelState) -> State:
    head, plan, weights = trained.head, trained.plan, trained.weights
    config, arrays = _reader_state(reader)
    features = design.features.through(reader.lens).features
    config |= {
        "features": [features[index].name for index in np.flatnonzero(weights.trainable).tolist()],
        "network": weights.network[2:],
        "epochs": trained.epochs,
        "prior": plan.steering.prior._asdict(),
        "share": plan.steering.share,
        "steering_output": plan.steering.output,
        "penalty": plan.optimiser.penalty,
        "objective": head.objective,
        "sharpness": head.sharpness,
        "cutoffs": head.cutoffs,
    }
    keys = word_keys(reader.vocabulary.counts)
    passes = [*trained.earlier_passes, weights]
    for prefix, own in zip(_prefixes(len(passes)), passes, strict=True):
        arrays |= {prefix + name: array for name, array in _arrays_of(own, keys).items()}
    return State(config, arrays)


def restore_trained(
    state: State, design: Design, settings: AlignerSettings, reader: Reader, target: Target
) -> ModelState:
    config, keys = state.config, word_keys(reader.vocabulary.counts)
    index_of = {f.name: index for index, f in design.features.through(reader.lens).features.items()}
    for name in set(config["features"]) - set(index_of):
        raise InputError(f"the model uses the feature {name!r} of a newer latalign; upgrade it")
    used = [index_of[name] for name in config["features"]]
    cues = 0 if reader.lens is None else len(reader.lens.features)
    prefixes = _prefixes(settings.passes)
    *earlier, weights = (_weights(state, prefix, used, cues, keys) for prefix in prefixes)
    head = Head(target, config["objective"], config["sharpness"], tuple(config["cutoffs"]))
    design = design._replace(prior=Prior(**config["prior"]))
    chosen = replace(settings, share=(config["share"],), penalty=(config["penalty"],))
    (plan,) = plans_for(
        design, chosen, head, config["steering_output"], weights.trainable, reader.lens
    )
    return ModelState(plan, config["epochs"], weights, head, tuple(earlier))


def _prefixes(passes: int) -> list[str]:
    """Of the names of each pass's arrays."""
    return [*(f"pass_{number}_" for number in range(1, passes)), ""]


def _reader_state(reader: Reader) -> State:
    """All that is needed to read texts exactly as in training."""
    vocabulary = reader.vocabulary
    config = {
        "resources": reader.resources.fingerprints(),
        "conventions": reader.resources.conventions(),
        "sources": list(reader.resources.sources),
        "glossary": reader.glossary.entries,
        "texts": vocabulary.texts,
    }
    words = "".join(f"{word}\n" for word in vocabulary.counts).encode("utf-8", "surrogatepass")
    arrays: dict[str, Array] = {
        "words": np.frombuffer(words, np.uint8),
        "word_counts": np.array(list(vocabulary.counts.values()), np.int32),
    }
    if reader.lens is not None:
        own_config, own_arrays = reader.lens.state()
        return State(config | own_config, arrays | own_arrays)
    return State(config, arrays)


def restore_reader(state: State, settings: AlignerSettings, symmetric: bool) -> Reader:
    config = state.config
    if sorted(settings.sources or ()) != config["sources"]:
        raise InputError(
            f"the model was trained with the word-similarity sources {config['sources']}; "
            "give exactly those from Python, as in load(path, sources={name: function})"
        )
    words = state.arrays["words"].tobytes().decode("utf-8", "surrogatepass").split("\n")[:-1]
    counts = dict(zip(words, state.arrays["word_counts"].tolist(), strict=True))
    resources = load_resources(settings, config["resources"], config["conventions"])
    reader = Reader(resources, Vocabulary(counts, config["texts"]), symmetric)
    reader.glossary = Glossary(Entry(*entry) for entry in config["glossary"])
    reader.lens = restore_lens(state)
    return reader


def _arrays_of(weights: Weights, keys: Array) -> dict[str, Array]:
    used, network = np.flatnonzero(weights.trainable), weights.network
    arrays = {
        "dense": weights.dense[used],
        "dense_squares": weights.dense_squares[used],
        "conjunctions": numbered(weights.conjunctions, keys),
        "sparse": weights.sparse,
        "sparse_squares": weights.sparse_squares,
    }
    if network.inputs.size:
        arrays["network_features"] = network.inputs[used[used < FEATURE_COUNT]]
        arrays["network_vectors"] = network.inputs[FEATURE_COUNT:]
        arrays["network_outputs"] = network.outputs
    return arrays


def _weights(state: State, prefix: str, used: list[int], cues: int, keys: Array) -> Weights:
    arrays = {k.removeprefix(prefix): v for k, v in state.arrays.items() if k.startswith(prefix)}
    weights = Weights.zeros(arrays["dense"].shape[1], cues)
    weights.trainable[used] = True
    weights.dense[used] = arrays["dense"]
    weights.dense_squares[used] = arrays["dense_squares"]
    conjunctions = arrays["conjunctions"].astype(np.int64)
    conjunctions[:, 1:] = keys[conjunctions[:, 1:]]
    network = weights.network
    if "network_outputs" in arrays:
        inputs = np.zeros((FEATURE_COUNT, arrays["network_outputs"].shape[2]), np.float32)
        inputs[[index for index in used if index < FEATURE_COUNT]] = arrays["network_features"]
        inputs = np.concatenate([inputs, arrays["network_vectors"]])
        network = Network(inputs, arrays["network_outputs"].copy(), *state.config["network"])
    return replace(
        weights,
        conjunctions=conjunctions,
        sparse=arrays["sparse"],
        sparse_squares=arrays["sparse_squares"],
        network=network,
    )
