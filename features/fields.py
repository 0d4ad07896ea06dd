"""Features of two records. To add one, name it in a table here and compute it under that name."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from latalign.arrays import Array
from latalign.features.cues import STANDINGS
from latalign.reading.lens import Cue
from latalign.reading.record_spelling import Comparison, is_code

ANY_FIELD = "any field"
_TINY = 1e-6


BY_STANDING = {
    "share of its field": Cue("Its rarity, as a share of all its field's."),
    "rare word": Cue("How rare the word is."),
    "number": Cue("The word is a short number, such as a size or a version."),
    "opens its field": Cue("The word is the first of several in its field."),
    "unshared letters": Cue("How rare the word is, if the other record has none of its letters."),
}
OF_WORDS = {
    "same code": Cue("The other record has this very code.", 0.5),
    "code inside another": Cue(
        "The other record has this code, but split or in a longer one.", 0.3
    ),
    "code with one edit": Cue("The other record has this code but for one character."),
    "code with two edits": Cue("The other record has this code but for two characters."),
    "unknown code": Cue("The other record has nothing like this code."),
}
OF_AMOUNTS = {
    "two amounts": Cue("Both values are numbers, prices or dates.", -0.3),
    "equal amounts": Cue("The two amounts are equal."),
    "ratio": Cue("The smaller amount over the larger; for dates, 0 at ten years apart.", 0.2),
    "within a quarter": Cue("The ratio of the amounts, to the 4th power.", 0.2),
    "within a few percent": Cue("The ratio of the amounts, to the 32nd power.", 0.1),
    "a few units apart": Cue("Near 1 for amounts, years or days that differ by about 1.", 0.1),
    "a few dozen units apart": Cue("Near 1 for amounts or days that differ by less than 30."),
    "one digit differs": Cue("Two long numbers or dates differ as by a slip of the finger."),
    "one amount is zero": Cue("Just one amount is 0, which often stands for a missing one."),
}
OF_TEXTS = {
    "letters in common": Cue("The cosine of their runs of 3 and 4 letters, by rarity.", 1.0),
    "over a quarter in common": Cue("How far that cosine is above 0.25."),
    "over half in common": Cue("How far that cosine is above 0.5."),
    "nearly all in common": Cue("How far that cosine is above 0.75."),
    "one is in the other record": Cue("The larger share of letters found in the other record."),
    "one is wholly in the other record": Cue("That share, to the 8th power."),
    "each is in the other record": Cue("The smaller share of letters found in the other record."),
    "a code in common": Cue("How rare the rarest code is that the other record has too.", 0.3),
    "codes, but none in common": Cue("Both have a code, and the other record has none.", -0.3),
    "each has its own code": Cue("Each has a code that the other record lacks."),
    "each has its own number": Cue("Each has a short number that the other record lacks."),
    "one has its own number": Cue("One has a short number that the other record lacks."),
    "each has its own word": Cue("How rare a word each has that the other record lacks."),
    "one has its own word": Cue("How rare a word either has that the other record lacks."),
}
OF_FIELDS = {
    "both have it": Cue("Both records have a text in this field.", -0.5),
    "same value": Cue("The values have the same letters and digits."),
    "few edits": Cue("Two short values are a few edits apart for their length."),
    "short values": Cue("Both values are short enough to count the edits between them."),
    **OF_TEXTS,
}


def features_for(fields: tuple[str, ...]) -> dict[str, Cue]:
    """In the order in which `features.cues` numbers them."""
    linked = {
        f"{name}, {standing}": Cue(f"{cue.meaning[:-1]}, where it is {standing}.")
        for standing in STANDINGS
        for name, cue in BY_STANDING.items()
    }
    block = linked | OF_WORDS | OF_AMOUNTS | OF_FIELDS
    return {
        **{f"whole record: {name}": cue for name, cue in OF_TEXTS.items()},
        **{f"{ANY_FIELD}: {name}": cue for name, cue in block.items()},
        **{f"field {f}: {name}": Cue(cue.meaning) for f in fields for name, cue in block.items()},
    }


def in_order(table: Mapping[str, Cue], values: Mapping[str, Array]) -> Array:
    """The values of a table's features, along a last axis."""
    return np.stack([values[name] for name in table], axis=-1, dtype=np.float32)


class Parts:
    """Sums over the words of each part of a record, laid out as (pair, side, part)."""

    def __init__(self, words: Array, parts: Array | int, shape: tuple[int, int]) -> None:
        self.words, self._shape = words, (shape[0], 2, shape[1])
        self._slots = words["record"] * np.int64(shape[1]) + parts

    def sum(self, values: Array | None = None) -> Array:
        return np.bincount(self._slots, values, int(np.prod(self._shape))).reshape(self._shape)

    def most(self, values: Array) -> Array:
        most = np.zeros(self._shape)
        most.ravel()[self._slots[self.opening]] = np.maximum.reduceat(values, self.opening)
        return most

    def around(self, values: Array | None = None) -> Array:
        """For each word, the sum over its part."""
        return np.asarray(self.sum(values).ravel()[self._slots])

    @cached_property
    def opening(self) -> Array:
        """The first word of each part that has any."""
        return np.flatnonzero(np.diff(self._slots, prepend=-1))


def word_cues(fields: Parts) -> Array:
    """(word, cue): those by standing, then the others."""
    words = fields.words
    rarity, code, edits = words["rarity"], is_code(words), words["edits"]
    size, numbers = fields.around(), _is_number(words)
    opens = np.zeros(len(words))
    opens[fields.opening] = 1
    rare = rarity**2 / np.sqrt(size)
    rare_code = code * rarity / np.sqrt(np.maximum(fields.around(code), 1)) / 2
    same = words["fields_of_other"] != 0
    cues = {
        "share of its field": rarity / fields.around(rarity) / 2,
        "rare word": rare / 2,
        "number": numbers / np.sqrt(np.maximum(fields.around(numbers), 1)) / 2,
        "opens its field": opens * (size > 1) / 2,
        "unshared letters": rare * _unshared(words),
        "same code": rare_code * same,
        "code inside another": rare_code * (~same & (edits == 0)),
        "code with one edit": rare_code * (edits == 1),
        "code with two edits": rare_code * (edits == 2),
        "unknown code": rare_code * (edits > 2),
    }
    return in_order(BY_STANDING | OF_WORDS, cues)


def field_terms(fields: Parts, spelling: Comparison) -> Array:
    """(pair, field, term), all 0 unless both records have words in the field."""
    short = ~np.isnan(spelling.likeness)
    likeness = np.nan_to_num(spelling.likeness)
    terms = _text_terms(fields, fields.words["mass_in_field"])
    whole = terms["letters in common"] > 1 - 1e-4
    terms |= {
        "both have it": np.ones(likeness.shape),
        "same value": np.where(short, likeness == 1, whole),
        "few edits": likeness**2,
        "short values": short,
    }
    in_both = np.asarray(fields.sum().all(axis=1))
    return np.asarray(in_order(OF_FIELDS, terms) * in_both[..., None])


def record_terms(records: Parts) -> Array:
    """(pair, term)"""
    return in_order(OF_TEXTS, _text_terms(records, records.words["mass_in_record"]))[:, 0]


def _is_number(words: Array) -> Array:
    return np.asarray((words["digits"] > 0) & ~is_code(words))


def _unshared(words: Array) -> Array:
    return np.asarray(np.maximum(1 - words["mass_in_record"] / words["mass"], 0))


def _text_terms(parts: Parts, mass_in_part: Array) -> dict[str, Array]:
    words = parts.words
    mass = parts.sum(words["mass"]) + _TINY
    cosine = np.sqrt((parts.sum(mass_in_part) / mass).prod(axis=1))
    found = parts.sum(words["mass_in_record"]) / mass
    code, lacked = is_code(words), words["fields_of_other"] == 0
    shared_code = parts.most(words["rarity"] * (words["edits"] == 0)).max(axis=1)
    own_number = parts.sum(_is_number(words) & lacked) > 0
    own_word = parts.most(words["rarity"] * _unshared(words))
    return {
        "letters in common": cosine,
        "over a quarter in common": np.maximum(cosine - 0.25, 0),
        "over half in common": np.maximum(cosine - 0.5, 0),
        "nearly all in common": np.maximum(cosine - 0.75, 0),
        "one is in the other record": found.max(axis=1),
        "one is wholly in the other record": found.max(axis=1) ** 8,
        "each is in the other record": found.min(axis=1),
        "a code in common": shared_code,
        "codes, but none in common": parts.sum(code).all(axis=1) & (shared_code == 0),
        "each has its own code": parts.sum(words["edits"] > 0).all(axis=1),
        "each has its own number": own_number.all(axis=1),
        "one has its own number": own_number.any(axis=1),
        "each has its own word": own_word.min(axis=1),
        "one has its own word": own_word.max(axis=1),
    }
