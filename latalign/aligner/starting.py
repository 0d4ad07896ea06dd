"""Where training starts: the features in use, their first weights, and the plans to try."""

from dataclasses import replace

import numpy as np

from latalign.aligner.settings import AlignerSettings, WordSettings
from latalign.alignment.inference import Steering
from latalign.alignment.network import Network, input_count
from latalign.alignment.weights import Weights
from latalign.arrays import Array
from latalign.errors import InputError
from latalign.features import links
from latalign.features.catalogue import CLOSE_READING, FEATURE_COUNT, FEATURES, RELATIONS_OF_GROUP
from latalign.features.prior import NO_PRIOR, Prior
from latalign.features.rows import FAMILY_SIZE, SCALE_COUNT
from latalign.features.unaligned import UNALIGNED
from latalign.learning import losses
from latalign.learning.heads import Head
from latalign.learning.latent_step import Optimiser
from latalign.learning.model_state import ModelState, Plan
from latalign.pairs.dataset import Dataset, Target
from latalign.reading.layouts import Options
from latalign.reading.lens import Lens
from latalign.reading.reader import Reader
from latalign.reading.resources import SETTING_OF_SIM, Resources

_PAPER = [
    links.PAPER_COSINE,
    links.PAPER_PPDB,
    links.PAPER_WORDNET,
    links.PAPER_CONTEXT,
]
# Ranking meets each relevant candidate many times an epoch, so it takes smaller steps.
_RANKING_PACE = 1 / 3
# So does grading: many answers share a question, and what suits it alone helps with no other.
_GRADING_PACE = 1 / 3
# AdaGrad's steps shrink with the slopes that a weight has seen. A firm one starts with this many.
_FIRM = 100.0
_PAIRS_TO_FIND_MATCHING_CLASS = 5000


def starts_for(
    method: str, settings: AlignerSettings, reader: Reader, data: Dataset, target: Target
) -> list[ModelState]:
    """An untrained model for each plan."""
    head = head_for(method, settings, target)
    output = _matching_class(method, settings, reader, data, head) if head.outputs > 1 else 0
    weights = first_weights(method, settings, head, reader.resources, output)
    return [
        ModelState(plan, 0, weights, head) for plan in plans_for(method, settings, head, output)
    ]


def _matching_class(
    method: str, settings: AlignerSettings, reader: Reader, data: Dataset, head: Head
) -> int:
    """The class whose pairs align best before training. Its output steers the links."""
    sample = data.take(np.arange(0, len(data), len(data) // _PAIRS_TO_FIND_MATCHING_CLASS + 1))
    plain = replace(settings, hidden=0, share=(0.0,))
    weights = first_weights(method, plain, head, reader.resources, 0)
    plan = plans_for(method, plain, head, 0)[0]._replace(solver=None)
    corpus = reader.read(sample.pairs, settings.token_limit).corpus
    fit = ModelState(plan, 0, weights, head).raw(corpus)[:, 0]
    return int(max(np.unique(sample.labels), key=lambda k: fit[sample.labels == k].mean()))


def head_for(method: str, settings: AlignerSettings, target: Target) -> Head:
    if target.kind == "ranking":
        return Head(target, losses.PAIRWISE)
    if method == "paper":
        if len(target.classes) > 2 and not target.ordered:
            raise InputError(
                "the paper method needs the classes in order, from the least to the most alike: "
                "give them with --classes (classes=[...])"
            )
        return Head(target, losses.SQUARED)
    if target.kind == "similarity":
        return Head(target, losses.SIGMOID_SQUARED)
    if settings.loss == "log":
        return Head(target, losses.SOFTMAX)
    return Head(target, losses.ONE_AGAINST_REST, sharpness=4.0)


def options_for(method: str, settings: WordSettings, target: Target) -> Options:
    ignored = sum(bits for group, bits in RELATIONS_OF_GROUP.items() if group in settings.without)
    return Options(
        symmetric=target.symmetric,
        paper=method == "paper",
        relations=~ignored,
        conjunctions="conjunctions" not in settings.without,
        answer_types=target.kind == "ranking" and "answer-types" not in settings.without,
        close_reading=settings.close_reading,
    )


def plans_for(method: str, settings: AlignerSettings, head: Head, output: int) -> list[Plan]:
    """One plan for each choice that is left to dev. `output` is the one that steers."""
    paper = method == "paper"
    prior, evidence = (NO_PRIOR, -np.inf) if paper else (Prior(), settings.least_evidence)
    pace = _RANKING_PACE if head.objective == losses.PAIRWISE and not paper else 1.0
    rates = pace * settings.learning_rate, pace * settings.conjunction_rate
    return [
        Plan(
            options_for(method, settings, head.target),
            Steering(prior, share, output, evidence),
            Optimiser(head.objective, not paper, *rates, penalty, settings.dropout),
            settings.outside_solver(),
            settings.batch_size,
            pace * settings.network_rate,
            settings.weight_decay,
        )
        for share in settings.share
        for penalty in settings.penalty
    ]


def features_in_use(method: str, settings: WordSettings, target: Target) -> Array:
    unused = {*settings.without, *(set(SETTING_OF_SIM) - set(settings.sim))}
    if settings.close_reading and "wordnet" not in settings.without:
        unused.discard("wordnet")
    if "vectors" in unused:
        unused.add("means")
    if target.kind != "ranking":
        unused.add("answer-types")
    used = np.zeros(FEATURE_COUNT, bool)
    used[[index for index, feature in FEATURES.items() if feature.group not in unused]] = True
    used[CLOSE_READING] &= settings.close_reading
    sources = range(links.CUSTOM, links.CUSTOM + len(settings.sources or ()))
    used[sources.stop : links.CUSTOM + links.MOST_SOURCES] = False
    sides = used[UNALIGNED.first :][: 3 * FAMILY_SIZE].reshape(3, -1)
    sides[[1, 2] if target.symmetric else [0]] = False
    paper = np.isin(np.arange(FEATURE_COUNT), _PAPER)
    if method == "paper":
        paper[sources] = True
    return np.asarray(used & (paper == (method == "paper")))


def first_weights(
    method: str, settings: AlignerSettings, head: Head, resources: Resources, output: int
) -> Weights:
    weights = Weights.zeros(head.outputs)
    used = features_in_use(method, settings, head.target)
    if method == "paper":
        weights.dense[used, 0, 0] = 1.0
    else:
        for index, feature in FEATURES.items():
            weights.dense[index, output, :2] = _start_size(head) * feature.start * used[index]
    weights = replace(weights, trainable=used)
    return replace(weights, network=_first_network(settings, head, resources, used))


def _first_network(
    settings: AlignerSettings, head: Head, resources: Resources, used: Array
) -> Network:
    words = min(settings.vector_inputs, resources.vectors.dim if resources.vectors else 0)
    context = min(settings.context_inputs, resources.context.dim if resources.context else 0)
    random = np.random.default_rng(settings.seed)
    inputs = random.normal(0, 0.2, (input_count(words, context), settings.hidden))
    inputs[:FEATURE_COUNT][~used] = 0
    inputs[FEATURE_COUNT:] *= 0.1
    outputs = random.normal(0, 0.05, (head.outputs, SCALE_COUNT, settings.hidden))
    return Network(inputs.astype(np.float32), outputs.astype(np.float32), words, context)


def with_cues(start: ModelState, lens: Lens | None) -> ModelState:
    """An untrained model, with first weights for the features of its `lens` too."""
    if lens is None:
        return start
    plain = start.weights
    weights = Weights.zeros(start.head.outputs, len(lens.features))
    weights.dense[:FEATURE_COUNT], weights.trainable[:] = plain.dense, True
    weights.trainable[:FEATURE_COUNT] = plain.trainable
    starts = [_start_size(start.head) * cue.start for cue in lens.features.values()]
    weights.dense[FEATURE_COUNT:, start.plan.steering.output, 0] = starts
    weights.dense_squares[FEATURE_COUNT:][[cue.firm for cue in lens.features.values()]] = _FIRM
    weights = replace(weights, network=plain.network)
    return start._replace(plan=paced(start.plan, lens), weights=weights)


def paced(plan: Plan, lens: Lens | None) -> Plan:
    if lens is None or lens.group != "grading":
        return plan
    steps = plan.optimiser
    rate, conjunction_rate = _GRADING_PACE * steps.rate, _GRADING_PACE * steps.conjunction_rate
    return plan._replace(optimiser=steps._replace(rate=rate, conjunction_rate=conjunction_rate))


def _start_size(head: Head) -> float:
    # Least squares on 0 and 1 needs smaller outputs than a sigmoid does.
    return 0.25 if head.objective == losses.ONE_AGAINST_REST else 1.0
