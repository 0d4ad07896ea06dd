"""Where training starts: the features in use, their first weights, and the plans to try."""

from dataclasses import replace

import numpy as np

from latalign.alignment.inference import Steering
from latalign.alignment.network import Network, input_count
from latalign.alignment.weights import Weights
from latalign.arrays import Array
from latalign.features.catalogue import (
    CLOSE_READING,
    FEATURE_COUNT,
    FEATURES,
    PAPER_FEATURES,
    RELATIONS_OF_GROUP,
    STANDARD,
)
from latalign.features.prior import NO_PRIOR
from latalign.features.rows import FAMILY_SIZE, SCALE_COUNT
from latalign.features.unaligned import RETIRED, UNALIGNED
from latalign.learning import losses
from latalign.learning.heads import Head, head_for
from latalign.learning.latent_step import Optimiser
from latalign.learning.model_state import ModelState, Plan
from latalign.models.aligner.designs import Design
from latalign.models.aligner.lenses import lens_for
from latalign.models.aligner.settings import AlignerSettings
from latalign.pairs.dataset import Dataset, Target
from latalign.reading.layouts import Options
from latalign.reading.lens import Lens
from latalign.reading.reader import Reader
from latalign.reading.resources import SETTING_OF_SIM

# Ranking meets each relevant candidate many times an epoch, so it takes smaller steps.
_RANKING_PACE = 1 / 3
# So does grading: many answers share a question, and what suits it alone helps with no other.
_GRADING_PACE = 1 / 3
# AdaGrad's steps shrink with the slopes that a weight has seen. A firm one starts with this many.
_FIRM = 100.0
_PAIRS_TO_FIND_MATCHING_CLASS = 5000


def starts_for(
    design: Design, settings: AlignerSettings, reader: Reader, data: Dataset, earlier: Lens | None
) -> list[ModelState]:
    """An untrained model for each plan. The `reader` gets its lens, in view of an `earlier` one."""
    head = head_for(data.target, design.loss, settings.loss)
    random = np.random.default_rng(settings.seed)
    output = _matching_class(design, settings, reader, data, head) if head.outputs > 1 else 0
    lens = reader.lens = (
        lens_for(data.pairs, settings, earlier) if design.features is STANDARD else None
    )
    linear = _first_weights(design, settings, head, output, lens)
    used = linear.trainable[:FEATURE_COUNT]
    *passes, weights = (
        replace(linear, network=_first_network(settings, head, reader, used, random))
        for _ in range(settings.passes or 1)
    )
    plans = plans_for(design, settings, head, output, used, lens)
    return [ModelState(plan, 0, weights, head, tuple(passes)) for plan in plans]


def plans_for(
    design: Design,
    settings: AlignerSettings,
    head: Head,
    output: int,
    used: Array,
    lens: Lens | None,
) -> list[Plan]:
    """One plan for each choice that is left to dev, given the features that are `used`.

    `output` is the one that steers.
    """
    ignored = sum(bits for group, bits in RELATIONS_OF_GROUP.items() if group in settings.without)
    options = Options(
        symmetric=head.target.symmetric,
        paper=design.features is PAPER_FEATURES,
        relations=~ignored,
        conjunctions="conjunctions" not in settings.without,
        answer_types=any(used[k] for k, feature in FEATURES.items() if feature.group == RETIRED),
        close_reading=settings.close_reading and design.features is STANDARD,
    )
    evidence = -np.inf if design.prior == NO_PRIOR else settings.least_evidence
    pace = _RANKING_PACE if head.objective == losses.PAIRWISE and design.adaptive else 1.0
    graded = _GRADING_PACE if lens is not None and lens.group == "grading" else 1.0
    rates = graded * (pace * settings.learning_rate), graded * (pace * settings.conjunction_rate)
    return [
        Plan(
            options,
            Steering(design.prior, share, output, evidence),
            Optimiser(head.objective, design.adaptive, *rates, penalty, settings.dropout),
            settings.outside_solver(),
            pace * settings.network_rate,
            design.costs,
            settings,
        )
        for share in settings.share
        for penalty in settings.penalty
    ]


def _matching_class(
    design: Design, settings: AlignerSettings, reader: Reader, data: Dataset, head: Head
) -> int:
    """The class whose pairs align best before training. Its output steers the links."""
    sample = data.take(np.arange(0, len(data), len(data) // _PAIRS_TO_FIND_MATCHING_CLASS + 1))
    weights = _first_weights(design, settings, head, 0, None)
    plan = plans_for(design, replace(settings, share=(0.0,)), head, 0, weights.trainable, None)[0]
    corpus = reader.read(sample.pairs, settings.token_limit).corpus
    fit = ModelState(plan._replace(solver=None), 0, weights, head).raw(corpus)[:, 0]
    return int(max(np.unique(sample.labels), key=lambda k: fit[sample.labels == k].mean()))


def _features_in_use(design: Design, settings: AlignerSettings, target: Target) -> Array:
    unused = {RETIRED, *settings.without, *(set(SETTING_OF_SIM) - set(settings.sim))}
    if settings.close_reading and "wordnet" not in settings.without:
        unused.discard("wordnet")
    if "vectors" in unused:
        unused.add("means")
    features, used = design.features.features.items(), np.zeros(FEATURE_COUNT, bool)
    used[[index for index, feature in features if feature.group not in unused]] = True
    used[list(design.left_out)] = False
    sources = [index for index, feature in features if feature.group == "sources"]
    used[sources[len(settings.sources or ()) :]] = False
    if design.features is STANDARD:
        used[CLOSE_READING] &= settings.close_reading
        sides = used[UNALIGNED.first :][: 3 * FAMILY_SIZE].reshape(3, -1)
        sides[[1, 2] if target.symmetric else [0]] = False
    return used


def _first_weights(
    design: Design, settings: AlignerSettings, head: Head, output: int, lens: Lens | None
) -> Weights:
    cues = [] if lens is None else list(lens.features.values())
    weights = Weights.zeros(head.outputs, len(cues))
    used = np.append(_features_in_use(design, settings, head.target), np.ones(len(cues), bool))
    # Least squares on 0 and 1 needs smaller outputs than a sigmoid does.
    size = 0.25 if head.objective == losses.ONE_AGAINST_REST else 1.0
    for index, feature in design.features.through(lens).features.items():
        scales = 2 if design.features.scaled and index < FEATURE_COUNT else 1
        weights.dense[index, output, :scales] = size * feature.start * used[index]
    weights.dense_squares[FEATURE_COUNT:][[cue.firm for cue in cues]] = _FIRM
    return replace(weights, trainable=used)


def _first_network(
    settings: AlignerSettings, head: Head, reader: Reader, used: Array, random: np.random.Generator
) -> Network:
    vectors, encoder = reader.resources.vectors, reader.resources.context
    words = min(settings.vector_inputs, vectors.dim if vectors else 0)
    context = min(settings.context_inputs, encoder.dim if encoder else 0)
    if settings.passes:
        from latalign.features.candidate_features import two_ended

        odd = int(two_ended()[np.flatnonzero(used)].sum())
        inputs = random.normal(0, 0.08, (FEATURE_COUNT + odd, settings.hidden))
    else:
        inputs = random.normal(0, 0.2, (input_count(words, context), settings.hidden))
        inputs[FEATURE_COUNT:] *= 0.1
    inputs[:FEATURE_COUNT][~used] = 0
    outputs = random.normal(0, 0.05, (head.outputs, SCALE_COUNT, settings.hidden))
    return Network(inputs.astype(np.float32), outputs.astype(np.float32), words, context)
