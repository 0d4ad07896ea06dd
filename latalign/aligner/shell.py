"""What every model that aligns does alike, whether it learns from labels or from gold links."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from latalign.aligner.corrections import Ends
from latalign.aligner.state import NOT_SAVED
from latalign.errors import InputError
from latalign.explanation.alignment import Alignment
from latalign.explanation.difference import Difference
from latalign.explanation.effects import Effect, Effects, sample_for_effects
from latalign.models.lengths import LengthWatch
from latalign.models.protocol import Model, Review
from latalign.pairs.dataset import Pairs, Target
from latalign.pairs.origin import Origin
from latalign.reading.reader import Reader
from latalign.reading.resources import load_resources
from latalign.reading.vocabulary import Vocabulary
from latalign.text.tokenizer import MAX_TOKENS, check_lengths


class AligningModel(ABC):
    method: str
    settings: Any
    target: Target
    origin = Origin()
    _reader: Reader
    _token_limit = MAX_TOKENS
    _training_sample: Pairs | None = None
    """Kept in memory only, so that training does not wait for effects that nobody may ask for."""
    _training_effects: Effects | None = None

    def explain(self, pairs: Pairs) -> Iterator[Alignment]:
        self._check_lengths(pairs)
        return (found for batch in self._batches(pairs) for found in self._explain(batch))

    def differences(self, pairs: Pairs) -> list[tuple[Difference, ...]]:
        return self.review(pairs, reasons=False).differences

    @abstractmethod
    def review(self, pairs: Pairs, differences: bool = True, reasons: bool = True) -> Review: ...

    def align(
        self,
        a: str,
        b: str,
        *,
        link: Iterable[Ends] = (),
        unlink: Iterable[Ends] = (),
        pretokenized: bool = False,
    ) -> Alignment:
        pairs = Pairs([a], [b], pretokenized, source="pair", lines=np.ones(1, int))
        self._check_lengths(pairs)
        LengthWatch(self).see([a, b])
        return next(self._explain(pairs, list(link), list(unlink)))

    def add_glossary(
        self, synonyms: Iterable[tuple[str, str]] = (), opposites: Iterable[tuple[str, str]] = ()
    ) -> None:
        self._reader.glossary = self._reader.glossary.extended(synonyms, opposites)

    def effects(self, chunks: Iterable[Pairs] | None = None) -> Effects:
        if chunks is not None:
            found = Effects("given", *self._measure(map(self._checked, chunks), examples=True))
        else:
            found = self._effects_in_training() or self._effects_on_demo()
        return found.with_meanings(self._meanings())

    def usual_words(self) -> float:
        """How many different words and marks a training text had, on average."""
        vocabulary = self._reader.vocabulary
        return sum(vocabulary.counts.values()) / max(vocabulary.texts, 1)

    def __reduce__(self: Model) -> tuple[Any, ...]:
        """Pickle the saved form, as the reader's locks and caches cannot travel."""
        if not hasattr(self, "_reader"):
            return type(self), (self.method, vars(self.settings))
        options = {name: getattr(self.settings, name) for name in NOT_SAVED}
        arguments = self.method, self.target, self.state(), options
        return type(self).restore, arguments, {"origin": self.origin}

    def _new_reader(self, pairs: Pairs, target: Target, init: "AligningModel | None") -> Reader:
        """One that knows the words of these pairs, and the words and glossary of `init`."""
        known = Vocabulary() if init is None else init._reader.vocabulary
        reader = Reader(load_resources(self.settings, {}), known.count(pairs), target.symmetric)
        if init is not None:
            reader.glossary = init._reader.glossary
        return reader

    def _sample(self, pairs: Pairs, keep_earlier: bool = False) -> None:
        """Remember some of the training pairs."""
        if keep_earlier and (earlier := self._training_sample) is not None:
            pairs = replace(pairs, a=[*earlier.a, *pairs.a], b=[*earlier.b, *pairs.b], lines=None)
        self._training_sample = sample_for_effects(pairs)

    def _effects_in_training(self) -> Effects | None:
        if self._training_effects is None and self._training_sample is not None:
            measured = self._measure([self._training_sample], examples=False)
            self._training_effects = Effects("training", *measured)
        return self._training_effects

    def _effects_on_demo(self) -> Effects:
        if self._reader.lens is not None:
            raise InputError(
                "this model was changed after it was saved, so its effects must be measured anew: "
                "give pairs with --input FILE, or ask for the weights themselves with --raw"
            )
        from latalign.datasets.catalogue import load_task

        return Effects("demo", *self._measure([load_task("demo").train.pairs], examples=False))

    def _effects_state(self) -> dict[str, Any]:
        effects = self._effects_in_training()
        return {} if effects is None else {"effects": effects.saved()}

    def _restore_effects(self, config: dict[str, Any]) -> None:
        if "effects" in config:
            self._training_effects = Effects.restored(config["effects"])

    def _checked(self, pairs: Pairs) -> Pairs:
        self._check_lengths(pairs)
        return pairs

    def _check_lengths(self, *sets: Pairs) -> None:
        limit = self._token_limit
        for pairs in () if self.settings.truncate else sets:
            check_lengths(pairs, limit, "the" if limit == MAX_TOKENS else "the ILP solver's")

    @abstractmethod
    def _meanings(self) -> dict[str, str]:
        """Of the model's features, by name."""

    @abstractmethod
    def _measure(
        self, chunks: Iterable[Pairs], examples: bool
    ) -> tuple[int, dict[str, list[Effect]]]:
        """How many pairs there are, and the tables of effects on them."""

    @abstractmethod
    def _batches(self, pairs: Pairs) -> Iterator[Pairs]: ...

    @abstractmethod
    def _explain(
        self, pairs: Pairs, link: Sequence[Ends] = (), unlink: Sequence[Ends] = ()
    ) -> Iterator[Alignment]: ...
