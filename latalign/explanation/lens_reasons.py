"""What a lens adds to an explanation: its cues, the words that it left out, and the fields."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from latalign.arrays import Array
from latalign.explanation.alignment import Alignment, Link, Token
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.cues import END
from latalign.pairs.fields import RecordText
from latalign.reading.layouts import Cues
from latalign.reading.lens import Lens


class LensReasons:
    def __init__(self, lens: Lens, dense: Array) -> None:
        self._lens, self._weights = lens, dense[FEATURE_COUNT:, :, 0]
        names = list(lens.features)
        keys = {name: key for key, name in enumerate(names, FEATURE_COUNT)}
        # A field's own weight and that of any field count as one feature, the field's own.
        self._own_keys = np.array(
            [
                [keys.get(_of_field(name, field), keys[name]) for name in names]
                for field in lens.fields
            ]
            + [list(keys.values())],
            np.int64,
        )
        self.keys: list[int] = np.unique(self._own_keys[: len(lens.fields) or 1]).tolist()
        self.fields = lens.fields

    def parts(self, cues: Array) -> tuple[Array, Array, Array]:
        """Each cue's row, its feature's key, and what it adds to each output."""
        cues = cues[: np.argmax(cues["row"] == END)]
        features = cues["feature"] - FEATURE_COUNT
        values = self._weights[features] * cues["value"][:, None]
        return cues["row"], self._own_keys[cues["field"], features], values

    def field_terms(self, cues: Cues) -> Array:
        """(pair, field, output): what the whole-pair terms of each field add, for a batch."""
        _, fields, terms = cues.field_terms.shape
        # The block of all fields comes first, and each block ends with the terms.
        blocks = np.stack(np.split(self._weights[cues.terms.shape[1] :], 1 + fields))[:, -terms:]
        return np.asarray(np.einsum("pft,fto->pfo", cues.field_terms, blocks[0] + blocks[1:]))

    def field_of(self, name: str) -> str | None:
        """Of a whole-pair term, by its name in an explanation."""
        field = name.rpartition(": ")[0]
        return field if field in self.fields else None

    def completed(self, alignment: Alignment) -> Alignment:
        """With a link for each run of words that was left out, and with every field named."""
        texts = alignment.text_a, alignment.text_b
        links = [*alignment.links, *self._left_out(alignment, 0), *self._left_out(alignment, 1)]
        for k, link in enumerate(links):
            a, b = (
                self._field(text, offsets[0][0]) if offsets else None
                for text, offsets in zip(texts, (link.offsets_a, link.offsets_b), strict=True)
            )
            links[k] = replace(link, field_a=a, field_b=b)
        terms = [replace(term, field=self.field_of(term.name)) for term in alignment.terms]
        return replace(alignment, links=tuple(links), terms=tuple(terms), fields=self._lens.fields)

    def _field(self, text: str, offset: int) -> str | None:
        return text.field_at(offset) if self._lens.fields and isinstance(text, RecordText) else None

    def _left_out(self, alignment: Alignment, side: int) -> list[Link]:
        text = (alignment.text_a, alignment.text_b)[side]
        tokens = (alignment.tokens_a, alignment.tokens_b)[side]
        scored = {index for link in alignment.links for index in (link.a, link.b)[side]}
        runs = groupby(
            range(len(tokens)), lambda k: (k in scored, self._field(text, tokens[k].start))
        )
        return [self._idle(tuple(run), tokens, side) for (counts, _), run in runs if not counts]

    def _idle(self, indices: tuple[int, ...], tokens: tuple[Token, ...], side: int) -> Link:
        words = tuple(tokens[k].text for k in indices)
        offsets = tuple(tokens[k][1:] for k in indices)
        reason = {self._lens.left_out: 0.0}
        if side:
            return Link((), indices, (), words, (), offsets, 0.0, reason, 0.0)
        return Link(indices, (), words, (), offsets, (), 0.0, reason, 0.0)


def _of_field(name: str, field: str) -> str:
    return (
        name.replace("any field:", f"field {field}:", 1) if name.startswith("any field:") else name
    )
