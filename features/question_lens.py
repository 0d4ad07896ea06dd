"""Reads a pair as a reference and an answer to a question, so that only substance earns marks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Pairs
from latalign.data.fields import Fields
from latalign.data.references import question_of
from latalign.hashing import string_keys
from latalign.reading import records as r
from latalign.reading.lens import Cue, Tokens, View
from latalign.reading.records import Cues

# Function words that can be the whole point of an answer.
_TELLING = ("before", "after", "during", "each", "every", "between", "against", "must")
_EMPTY_TALK = ("know", "idea", "clue", "sure", "idk", "dunno", "answer", "answered", "sorry")
_TRUE_OF_ANY_SUBJECT = ("dont", "don't", "like", "think", "remember", "understand")

_NEAR_COSINE = 0.5
_NEAR_SPELLING = 0.5
_SHORTEST_MISSPELT = 5
_OFF_TOPIC, _ON_TOPIC = 0.45, 0.6


class QuestionLens:
    group = "grading"
    fields: Fields = ()
    left_out = "repeats the question, or is only grammar"
    caution = 100.0
    features: Mapping[str, Cue] = {
        "the answer is empty or off the subject": Cue(
            "No word of it is near the reference, and few are near the question or were met in "
            "training.",
            -4.0,
        )
    }

    def __init__(self, look_up: Callable[[Sequence[str]], Tokens]) -> None:
        self._look_up = look_up

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"grading": True}, {}

    def fitted(self, pairs: Pairs) -> Pairs:
        return pairs

    def view(self, pairs: Pairs, tokens: Tokens) -> View:
        numbers: dict[str, int] = {}
        asked = [numbers.setdefault(question_of(text), len(numbers)) for text in pairs.a]
        questions = self._look_up(list(numbers))
        words, question_words = (t.words[t.ids] for t in (tokens, questions))
        telling, empty_talk = string_keys(_TELLING), string_keys(_EMPTY_TALK + _TRUE_OF_ANY_SUBJECT)
        substance = (words["flags"] & r.FUNCTION == 0) | np.isin(words["key"], telling)
        on_a_subject = (words["flags"] & r.NEGATION == 0) & ~np.isin(words["key"], empty_talk)

        kept, off_topic = np.zeros(len(words), bool), np.zeros((len(pairs), 1), np.float32)
        for pair, number in enumerate(asked):
            a, b = (np.arange(*tokens.scan.first[k : k + 2]) for k in (pair, len(pairs) + pair))
            question = question_words[slice(*questions.scan.first[number : number + 2])]
            both = np.concatenate([a, b])
            new = ~(words["stem"][both, None] == question["stem"]).any(axis=1)
            # A reference may itself only choose among the question's words, or be "it is".
            choices = (substance[both] & new, substance[both], np.ones(len(both), bool))
            kept[both] = next((some for some in choices if some[: len(a)].any()), choices[0])
            reference, answer = a[kept[a]], b[kept[b]]
            shared = (words["stem"][answer, None] == words["stem"][reference]).any(axis=1)
            # A bare "no" may be the right answer, but the "not" of "do not know" is none.
            if (shared & on_a_subject[answer]).any() or (shared.any() and shared.all()):
                continue
            question = question[question["flags"] & r.FUNCTION == 0]
            off_topic[pair] = _off_topic(
                *((words[k], tokens.units) for k in (answer[on_a_subject[answer]], reference)),
                (question, questions.units),
            )

        no_cues = np.zeros((kept.sum(), 0), np.float32)
        no_fields = np.zeros((len(pairs), 0, 0), np.float32)
        return View(kept, Cues(np.zeros(kept.sum(), np.int32), no_cues, 0, no_fields, off_topic))


def _off_topic(*texts: tuple[Array, Array]) -> float:
    """From 0 to 1, given the words of the answer, the reference and the question, with vectors.

    People give half marks to answers that share nothing with the reference, and a model learns
    that. But those answers use the words of the course, which an unrelated one does not.
    """
    (answer, reference, question), vectors = [t[0] for t in texts], [_vectors(*t) for t in texts]
    if not len(answer):
        return 1.0
    if (vectors[0] @ vectors[1].T >= _NEAR_COSINE).any() or _misspells(answer, reference).any():
        return 0.0
    importance = answer["importance"]
    familiar = (answer["rarity"] < 1) | _misspells(answer, question)
    subject = reference["importance"] @ vectors[1] + question["importance"] @ vectors[2]
    cosine = _unit(importance @ vectors[0]) @ _unit(subject)
    evidence = importance @ familiar / importance.sum() + 2 * cosine
    return float(np.clip((_ON_TOPIC - evidence) / (_ON_TOPIC - _OFF_TOPIC), 0, 1))


def _vectors(words: Array, units: Array) -> Array:
    return _unit(units[words["word"]].astype(np.float64))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def _misspells(words: Array, others: Array) -> Array:
    """For each of `words`, whether it shares most of its trigrams with one of the `others`."""
    mine, theirs = (
        np.column_stack([found["trigrams_low"], found["trigrams_high"]]).view(np.uint64)
        for found in (words, others)
    )
    shared = np.bitwise_count(mine[:, None] & theirs).sum(axis=2)
    own, other = np.bitwise_count(mine).sum(axis=1), np.bitwise_count(theirs).sum(axis=1)
    near = 2 * shared >= _NEAR_SPELLING * (own[:, None] + other)
    return np.asarray(near.any(axis=1) & (own >= _SHORTEST_MISSPELT))
