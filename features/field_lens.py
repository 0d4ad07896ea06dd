"""Reads pairs as records: each word's field, the words that count, and their cues."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Self, cast

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Pairs
from latalign.data.fields import Fields, RecordText
from latalign.errors import InputError, warn
from latalign.features import fields as features
from latalign.reading import records as r
from latalign.reading.lens import Cue, Tokens, View
from latalign.reading.record_spelling import BUCKETS, MOST_FIELDS, Rarities, compare, field_at
from latalign.reading.records import Cues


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
            raise InputError(f"two fields have the same name: {_listed(fields)}")
        records = [_as_record(text, fields, 0) for text in dict.fromkeys(chain(pairs.a, pairs.b))]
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
                f"the model compares records with the fields {_listed(self.fields)}; "
                f"a plain text is read as {self.fields[self._main]!r}, with the rest missing"
            )
        a, b = ([_as_record(t, self.fields, self._main) for t in s] for s in (pairs.a, pairs.b))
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

        filled = features.Parts(words, words["field"], shape).sum() > 0
        in_both = filled.all(axis=1)
        bits_in_both = (in_both << np.arange(shape[1])).sum(axis=1)[words["record"] // 2]
        # Where only one record has a value, a word counts if it turns up in another field.
        turns_up = (words["fields_of_other"] != 0) & (words["fields_of_own"] & bits_in_both == 0)
        counts = in_both[words["record"] // 2, words["field"]] | turns_up | (words["edits"] == 0)
        kept = in_both[pair, field] | np.append(counts, False)[word]

        amounts, places = _amounts(tokens, (pair, side, field), filled.shape)
        is_amount = ~np.isnan(amounts).any(axis=1)
        is_text = ~is_amount[words["record"] // 2, words["field"]]
        fields = features.Parts(words[is_text], words["field"][is_text], shape)

        of_words = np.zeros((len(words) + 1, len(features.BY_STANDING | features.OF_WORDS)), "f4")
        of_words[:-1][is_text] = features.word_cues(fields)
        of_words /= np.maximum(np.bincount(word % len(of_words), None, len(of_words)), 1)[:, None]
        cues = np.zeros((kept.sum(), of_words.shape[1] + len(features.OF_AMOUNTS)), np.float32)
        cues[:, : of_words.shape[1]] = of_words[word[kept]]
        closeness = features.amount_cues(amounts[:, 0][is_amount], amounts[:, 1][is_amount])
        for own in places.transpose(1, 0, 2):
            cues[np.cumsum(kept)[own[is_amount]] - 1, of_words.shape[1] :] = closeness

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


def _listed(fields: Sequence[str]) -> str:
    return ", ".join(map(repr, fields))


def _as_record(text: str, fields: Fields, main: int) -> RecordText:
    if not isinstance(text, RecordText):
        return RecordText(fields, [text * (k == main) for k in range(len(fields))])
    if text.fields == fields:
        return text
    if set(text.fields) != set(fields):
        raise InputError(
            f"the model compares records with the fields {_listed(fields)}, "
            f"but these have {_listed(text.fields)}"
        )
    values = dict(zip(text.fields, text.values, strict=True))
    return RecordText(fields, [values[name] for name in fields])


def _word_at(words: Array, record: Array, field: Array, offsets: Array) -> Array:
    """For each token, the last word of its field that starts with it or before it, or -1."""
    starts = (words["record"].astype(np.int64) << 32) + words["start"]
    word = np.searchsorted(starts, (record << 32) + offsets, side="right") - 1
    own_record, own_field = (np.append(words[name], -1)[word] for name in ("record", "field"))
    return np.where((own_record == record) & (own_field == field), word, -1)


def _amounts(
    tokens: Tokens, slots: tuple[Array, Array, Array], shape: tuple[int, ...]
) -> tuple[Array, Array]:
    """(pair, side, field): the value of a field that is one amount, else NaN; and its token."""
    content = np.flatnonzero(tokens.words["flags"][tokens.ids] & r.PUNCTUATION == 0)
    slot = np.ravel_multi_index(slots, shape)[content]
    alone = np.bincount(slot)[slot] == 1
    amounts, places = np.full(shape, np.nan), np.zeros(shape, np.int64)
    places.ravel()[slot[alone]] = content[alone]
    amounts.ravel()[slot[alone]] = tokens.words["value"][tokens.ids[content[alone]]]
    return amounts, places
