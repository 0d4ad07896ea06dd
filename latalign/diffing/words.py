"""The words of many pairs of sentences, as flat arrays."""

from collections.abc import Container, Mapping, Sequence

import numpy as np
import Stemmer

from latalign.arrays import Array
from latalign.embeddings.english import load_english, short_keys
from latalign.embeddings.subwords import SubwordVectors
from latalign.english.revisions import ARTICLES, PADDING, PARTIES
from latalign.english.words import NUMBER_WORDS, STEMMER, STOP_WORDS
from latalign.hashing import pack, string_keys
from latalign.text.forms import spellings_of
from latalign.text.tokenizer import scan, written_words

_USUAL_LENGTH = 10.0
"""Of the vector of a word that carries meaning."""


class Words:
    """The tokens of `texts`, which are an old sentence and its new wording by turns."""

    def __init__(self, texts: Sequence[str]) -> None:
        packed = pack(texts)
        found = scan(packed)
        self.texts, self.first = texts, found.first
        self.starts, self.ends = found.spans["start"], found.spans["end"]
        self.text = np.repeat(np.arange(len(texts)), np.diff(found.first))
        _, examples, self.form = np.unique(found.keys, return_index=True, return_inverse=True)
        self.forms = spellings_of(written_words(texts, found, examples)).forms
        self.stem = np.unique(stems(self.forms), return_inverse=True)[1][self.form]
        self.is_word = self.among({form for form in self.forms if any(map(str.isalnum, form))})
        self.is_number = self.among(set(filter(is_number, self.forms)))
        initials = packed.chars[packed.bounds[self.text] + self.starts]
        self._is_first = self.first[self.text] == np.arange(len(self.text))
        self.is_name = (ord("A") <= initials) & (initials <= ord("Z")) & ~self._is_first

        vectors = SubwordVectors().lookup(self.forms)
        lengths = np.linalg.norm(vectors, axis=1)
        self.units = vectors / (lengths[:, None] + 1e-9)
        """The vector of each of the `forms`."""
        self.weight = np.minimum(lengths / _USUAL_LENGTH, 1.5)[self.form]
        """How much meaning each carries."""
        self.weight *= self.is_word & ~self.among(STOP_WORDS | PADDING)

        english, keys = load_english(), short_keys(string_keys(self.forms))
        self.lemma, self.flags = (
            looked_up(english.keys, column, keys)[self.form]
            for column in (english.lemmas, english.flags)
        )
        self.is_telling = self.is_word & ~self.among(ARTICLES)

    def among(self, forms: Container[str]) -> Array:
        return np.array([form in forms for form in self.forms], bool)[self.form]

    def after(self, chosen: Array) -> Array:
        """Whether each follows a `chosen` one in its sentence."""
        return np.asarray(np.roll(chosen, 1) & ~self._is_first)

    def numbered(self, numbers: Mapping[str, int]) -> Array:
        """The number of each word, or -1."""
        return np.array([numbers.get(form, -1) for form in self.forms], int)[self.form]

    def counts(self, keys: Array, at: Array) -> tuple[Array, Array]:
        """How many of the words `at` have each one's key: in its sentence, and in the other."""
        codes = keys * len(self.texts) + self.text[at]
        distinct, own, counts = np.unique(codes, return_inverse=True, return_counts=True)
        return counts[own], looked_up(distinct, counts, distinct ^ 1)[own]

    def around(self, text: Array, start: Array, stop: Array) -> tuple[Array, Array]:
        """The stems before and after these stretches, articles aside, or -1 at the text's ends."""
        owners, stems = (np.r_[-1, x[self.is_telling], -1] for x in (self.text, self.stem))
        passed = totals(self.is_telling)
        before, after = (
            np.where(owners[k] == text, stems[k], -1) for k in (passed[start], passed[stop] + 1)
        )
        return before, after


def is_number(form: str) -> bool:
    return form[:1].isdigit() or (form in NUMBER_WORDS and form != "one")


def stems(forms: Sequence[str]) -> list[str]:
    """A party keeps its ending, which is all that tells the insurer from the insured."""
    found = zip(forms, Stemmer.Stemmer(STEMMER, 0).stemWords(forms), strict=True)
    return [name if (name := form.removesuffix("s")) in PARTIES else stem for form, stem in found]


def totals(values: Array) -> Array:
    """Of the rows before each place, so that the sum of any stretch is one subtraction."""
    return np.insert(np.cumsum(values, axis=0), 0, 0, axis=0)


def looked_up(keys: Array, values: Array, wanted: Array) -> Array:
    """Their values by the sorted `keys`, or 0."""
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.asarray(values[places] * (keys[places] == wanted))
