"""Reads pairs as records: each word's field, the words that count, and their cues."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, Self, cast

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.features import fields as features
from latalign.features.amounts import amount_cues, find_amounts
from latalign.pairs.dataset import Pairs
from latalign.pairs.field_columns import listed
from latalign.pairs.fields import Fields, RecordText
from latalign.reading.layouts import Cues
from latalign.reading.lens import Cue, Tokens, View
from latalign.reading.record_spelling import (
    BUCKETS,
    MOST_FIELDS,
    SHORTEST_CODE,
    Rarities,
    compare,
    field_at,
)


class FieldLens:
    group = "fields"
    left_out = "the other record has no value to compare"

    def __init__(self, fields: Fields, main: int, rarities: Rarities) -> None:
        self.fields, self._main, self._rarities = fields, main, rarities
        self.features: Mapping[str, Cue] = features.features_for(fields)

    @classmethod
    def learned(cls, pairs: Pairs, earlier: object) -> Self:
        """For the fields of `pairs`, adding to what an `earlier` lens knows of rare strings."""
        fields = pairs.fields
        if len(fields) > MOST_FIELDS:
            raise InputError(
                f"the records have {len(fields):,} fields and the limit is {MOST_FIELDS}; "
                "choose some with --text-a and --text-b"
            )
        if len(set(fields)) < len(fields):
            raise InputError(f"two fields have the same name: {listed(fields)}")
        records = [as_record(text, fields, 0) for text in dict.fromkeys(chain(pairs.a, pairs.b))]
        lengths = np.diff([record.starts for record in records])
        # The first field that is about as often filled with words as any other.
        wordy = np.minimum(lengths, 20).sum(axis=0)
        known = earlier._rarities if isinstance(earlier, FieldLens) else None
        main = int(np.argmax(wordy >= 0.8 * wordy.max()))
        return cls(fields, main, Rarities.counted(records, known))

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        counts = self._rarities.counts
        saved = {"names": self.fields, "main": self._main, "records": self._rarities.records}
        seen = np.flatnonzero(counts > 2).astype(np.int32)
        return {"fields": saved}, {"spellings": seen, "spelling_counts": counts[seen]}

    @classmethod
    def restore(cls, config: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        saved, counts = config["fields"], np.zeros(BUCKETS, np.int32)
        counts[arrays["spellings"]] = arrays["spelling_counts"]
        return cls(tuple(saved["names"]), saved["main"], Rarities(counts, saved["records"]))

    def fitted(self, pairs: Pairs) -> Pairs:
        given = {getattr(text, "fields", None) for text in chain(pairs.a, pairs.b)}
        if given <= {self.fields}:
            return pairs
        if None in given and len(self.fields) > 1:
            warn(
                f"the model compares records with the fields {listed(self.fields)}; "
                f"a plain text is read as {self.fields[self._main]!r}, with the rest missing"
            )
        a, b = ([as_record(t, self.fields, self._main) for t in s] for s in (pairs.a, pairs.b))
        return replace(pairs, a=a, b=b)

    def view(self, pairs: Pairs, tokens: Tokens) -> View:
        records = cast(list[RecordText], [*chain(*zip(pairs.a, pairs.b, strict=True))])
        shape = len(pairs), len(self.fields)
        side, pair = np.divmod(tokens.owners, len(pairs))
        record, offsets = 2 * pair + side, tokens.scan.spans["start"]
        field = field_at(records, record, offsets)
        spelling = compare(records, self._rarities)
        words = spelling.words
        word = _word_at(words, record, field, offsets)

        letters = features.Parts(words, words["field"], shape).sum(words["letters"])
        in_both = np.asarray(letters.all(axis=1))
        bits_in_both = (in_both << np.arange(shape[1])).sum(axis=1)[words["record"] // 2]
        # Where only one record has a value, a word counts if it turns up in another field.
        turns_up = (words["fields_of_other"] != 0) & (words["fields_of_own"] & bits_in_both == 0)
        counts = in_both[words["record"] // 2, words["field"]] | turns_up | (words["edits"] == 0)
        kept = in_both[pair, field] | np.append(counts, False)[word]

        amounts = find_amounts(tokens, (pair, side, field), letters.shape)
        is_text = ~amounts.both[words["record"] // 2, words["field"]]
        fields = features.Parts(words[is_text], words["field"][is_text], shape)

        of_words = np.zeros((len(words), len(features.BY_STANDING | features.OF_WORDS)), np.float32)
        of_words[is_text] = features.word_cues(fields)
        of_amounts = np.zeros((len(kept), len(features.OF_AMOUNTS)), np.float32)
        slips = _one_edit_apart(letters, spelling.likeness)[amounts.both]
        of_amounts[amounts.tokens] = amount_cues(tokens, amounts, slips)[:, None]
        cues = np.hstack([_spread(of_words, words, word, tokens)[kept], of_amounts[kept]])

        return View(
            kept,
            Cues(
                field[kept].astype(np.int32),
                cues,
                len(features.BY_STANDING),
                np.ascontiguousarray(features.field_terms(fields, spelling)),
                np.ascontiguousarray(
                    features.record_terms(features.Parts(fields.words, 0, (len(pairs), 1)))
                ),
            ),
        )


def _one_edit_apart(letters: Array, likeness: Array) -> Array:
    """(pair, field): for values of the same length, and too long for that to be chance."""
    own, other = letters[:, 0], letters[:, 1]
    return np.asarray((own == other) & (own > SHORTEST_CODE) & (np.rint((1 - likeness) * own) == 1))


def as_record(text: str, fields: Fields, main: int) -> RecordText:
    if not isinstance(text, RecordText):
        return RecordText(fields, [text * (k == main) for k in range(len(fields))])
    if text.fields == fields:
        return text
    if set(text.fields) != set(fields):
        raise InputError(
            f"the model compares records with the fields {listed(fields)}, "
            f"but these have {listed(text.fields)}"
        )
    values = dict(zip(text.fields, text.values, strict=True))
    return RecordText(fields, [values[name] for name in fields])


def _word_at(words: Array, record: Array, field: Array, offsets: Array) -> Array:
    """For each token, the last word of its field that starts with it or before it, or -1."""
    starts = (words["record"].astype(np.int64) << 32) + words["start"]
    word = np.searchsorted(starts, (record << 32) + offsets, side="right") - 1
    own_record, own_field = (np.append(words[name], -1)[word] for name in ("record", "field"))
    return np.where((own_record == record) & (own_field == field), word, -1)


def _spread(cues: Array, words: Array, word: Array, tokens: Tokens) -> Array:
    """The words' `cues` by token. A word may be several tokens, and a token several words."""
    counts = np.bincount(word[word >= 0], minlength=len(words))
    spread = np.zeros((len(word), cues.shape[1]), np.float32)
    spread[word >= 0] = (cues / np.maximum(counts, 1)[:, None])[word[word >= 0]]
    joined, spans = np.flatnonzero(counts == 0), tokens.scan.spans
    pair, side = np.divmod(words["record"][joined].astype(np.int64), 2)
    starts = ((side * (len(tokens.scan.first) // 2) + pair) << 32) + words["start"][joined]
    token = np.searchsorted((tokens.owners << 32) + spans["end"], starts, side="right")
    inside = np.append((tokens.owners << 32) + spans["start"], np.inf)[token] <= starts
    np.add.at(spread, token[inside], cues[joined[inside]])
    return spread
