"""How far each feature moves a model's predictions, averaged over many pairs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from latalign.arrays import Array
from latalign.explanation.groups import GROUP_MEANINGS
from latalign.files.output import printable
from latalign.pairs.dataset import Pairs, Target

MeasuredOn: TypeAlias = Literal["training", "given", "page", "demo"]
TABLES = ("feature", "group", "field", "word")

_WORDS_SAVED = 100
# Enough to rank the features, and few enough to measure in a moment.
_SAMPLE_PAIRS, _SAMPLE_CHARACTERS = 1000, 200_000


class Weight(NamedTuple):
    name: str
    group: str
    words: tuple[str, ...]
    """The words that a conjunction is about; empty for other features."""
    values: tuple[float, ...]
    """One weight an output: one in all, or one a class."""


class Effect(NamedTuple):
    """Of a feature, a group, a field or a word pair, in the units of the prediction."""

    name: str
    group: str
    size: float
    """The mean size of what it adds to a pair; for classes, the probability that it moves."""
    fires: float
    """The fraction of the pairs in which it occurs."""
    means: Sequence[float]
    """The mean of what it adds, with its sign: one number, or one a class."""
    meaning: str = ""
    example: str = ""
    """Where it adds most. This is users' text, so it is never saved."""

    def direction(self, target: Target) -> str:
        """Its usual direction, if at least three quarters of its effect go that way."""
        strongest = (
            max(self.means, key=abs) if target.positive is None else self.means[target.positive]
        )
        if not self.size:
            return ""
        if abs(strongest) < self.size / 2:
            return "either way"
        if len(self.means) == 1 or target.positive is not None:
            return "raises" if strongest > 0 else "lowers"
        name = target.classes[self.means.index(strongest)]
        return f"{'for' if strongest > 0 else 'against'} {name}"


class Effects(NamedTuple):
    source: MeasuredOn
    pairs: int
    tables: Mapping[str, Sequence[Effect]]
    """For each of `TABLES`, the largest effects first."""

    def columns(self, by: str, target: Target) -> dict[str, list[Any]]:
        """One of the `tables`, as it is exported."""
        effects = self.tables[by]
        table: dict[str, list[Any]] = {by: [printable(e.name) for e in effects]}
        if by == "feature":
            table["group"] = [e.group for e in effects]
        table["effect"] = [e.size for e in effects]
        table["direction"] = [e.direction(target) for e in effects]
        table["fires"] = [e.fires for e in effects]
        for k, title in enumerate([f"mean_{name}" for name in target.classes] or ["mean"]):
            table[title] = [e.means[k] for e in effects]
        if by == "feature" and self.source == "given":
            table["example"] = [printable(e.example) for e in effects]
        if by in ("feature", "group"):
            table["meaning"] = [e.meaning for e in effects]
        return table

    def saved(self) -> dict[str, Any]:
        """Plain values with no text of any pair, and only the strongest of the many word pairs."""
        kept = {**self.tables, "word": self.tables["word"][:_WORDS_SAVED]}
        tables = {
            by: [
                [e.name, e.group, *(float(f"{x:.5g}") for x in (e.size, e.fires, *e.means))]
                for e in effects
            ]
            for by, effects in kept.items()
        }
        return {"pairs": self.pairs, "tables": tables}

    @classmethod
    def restored(cls, saved: Mapping[str, Any]) -> Self:
        tables = {
            by: [
                Effect(name, group, size, fires, means) for name, group, size, fires, *means in rows
            ]
            for by, rows in saved["tables"].items()
        }
        return cls("training", saved["pairs"], tables)

    def with_meanings(self, meanings: Mapping[str, str]) -> Self:
        """They belong to the code that defines the features, and are not saved."""
        described = {
            by: [effect._replace(meaning=known.get(effect.name, "")) for effect in self.tables[by]]
            for by, known in (("feature", meanings), ("group", GROUP_MEANINGS))
        }
        return self._replace(tables={**self.tables, **described})


class EffectSums:
    """Running sums over pairs, for things that are numbered from 0 up to `count`."""

    def __init__(self, count: int, predictions: int) -> None:
        self._sums = np.zeros((count, predictions))
        self._sizes, self._fired, self._largest = np.zeros((3, count))
        self._examples: dict[int, str] = {}

    def add(self, keys: Array, points: Array, example: Callable[[int], str] | None = None) -> None:
        """One pair's parts: whose they are, their points, and what describes the part k."""
        found, inverse = np.unique(keys, return_inverse=True)
        totals = np.zeros((len(found), points.shape[1]))
        np.add.at(totals, inverse, points)
        self._sums[found] += totals
        self._sizes[found] += _size(totals)
        self._fired[found] += 1
        if example is not None:
            sizes = _size(totals)
            for k in np.flatnonzero(sizes > self._largest[found]).tolist():
                own = np.flatnonzero(inverse == k)
                self._largest[found[k]] = sizes[k]
                self._examples[int(found[k])] = example(int(own[_size(points[own]).argmax()]))

    def fired(self) -> list[int]:
        return np.flatnonzero(self._fired).tolist()

    def table(self, pairs: int, things: Iterable[tuple[int, str, str, str]]) -> list[Effect]:
        """The effects of these keys, each with its name, group and meaning, the largest first."""
        sizes, fires, means = (x / max(pairs, 1) for x in (self._sizes, self._fired, self._sums))
        effects = [
            Effect(
                name,
                group,
                float(sizes[key]),
                float(fires[key]),
                means[key].tolist(),
                meaning,
                self._examples.get(key, ""),
            )
            for key, name, group, meaning in things
        ]
        return sorted(effects, key=lambda effect: -effect.size)


def sample_for_effects(pairs: Pairs) -> Pairs:
    order = np.random.default_rng(0).permutation(len(pairs))[:_SAMPLE_PAIRS]
    sizes = pairs.characters.sum(axis=0)[order]
    return pairs.take(order[sizes.cumsum() - sizes < _SAMPLE_CHARACTERS])


def _size(points: Array) -> Array:
    """Probability that one class gains another loses, and that is one move, not two."""
    return np.asarray(abs(points).sum(axis=1) / min(points.shape[1], 2))
