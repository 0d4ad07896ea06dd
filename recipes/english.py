"""Derives the package's table of English words from WordNet, PPDB and counts in real sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, product

import numpy as np

from latalign.arrays import Array
from latalign.compiled.cosines import UNIT, unit_vectors
from latalign.datasets.catalogue import load_task
from latalign.embeddings import english as e
from latalign.embeddings.ppdb import load_paraphrases
from latalign.embeddings.vectors import load_vectors
from latalign.embeddings.wordnet import Entry, WordNet, load_wordnet
from latalign.english.words import STOP_WORDS
from latalign.hashing import string_keys
from latalign.reading import layouts as r

_PLAIN_WORD = re.compile(r"[a-z]{2,}")
_FLAG_OF_POS = {"n": e.NOUN, "v": e.VERB, "a": e.MODIFIER, "r": e.MODIFIER}
# Below this count a word that WordNet lacks may well be somebody's slip.
_SURELY_A_WORD = 20
_USUAL_LEMMAS = 25_000
_MOST_PARTNERS = 2**16 - 1
# WordNet's files of animals, body parts, foods, places, plants, substances and times.
_CONCRETE = {5, 8, 13, 15, 20, 27, 28}
_OTHER_SETS = ("color", "language", "discipline", "sport", "musical instrument", "conveyance")
_OTHER_SETS_OF_THINGS = ("disease", "drug", "metal", "fabric", "relative", "room", "plane figure")
_CUSTOMS = """our:or is:iz ys:yz re:er red:ered ll:l ae:e oe:e ogue:og ence:ense mme:m ey:ay yre:ire
    ph:f ough:ow que:ck ould:old sc:sk ellery:elry ium:um ise:ice eable:able ement:ment eing:ing
    aero:air aught:aft py:pa osy:ozy"""
_SPELLINGS = [rule.split(":") for rule in _CUSTOMS.split()]


def derive(sentences: Iterable[str]) -> dict[str, Array]:
    """The arrays of `english.npz`. `sentences` say only how common, and how ordinary, words are."""
    wordnet = load_wordnet()
    lower, named = _count_words(sentences)
    heads = [word for word in wordnet.words() if _PLAIN_WORD.fullmatch(word)]
    forms = {*heads, *(form for head in heads for form in _inflections(head))}
    entries = {form: entry for form in sorted(forms) if (entry := wordnet.entry(form)).lemmas}
    counts = lower + named
    lemma_of = {
        form: form if form in entry.lemmas else max(entry.lemmas, key=counts.__getitem__)
        for form, entry in entries.items()
    }
    totals: Counter[str] = Counter()
    for form, lemma in lemma_of.items():
        totals[lemma] += counts[form]
    lemmas = sorted(set(lemma_of.values()) & entries.keys(), key=lambda w: (-totals[w], len(w), w))
    numbers = {lemma: number for number, lemma in enumerate(lemmas, 1)}

    known = sorted({*entries, *STOP_WORDS, *(w for w, n in lower.items() if n >= _SURELY_A_WORD)})
    keys, rows = np.unique(e.short_keys(string_keys(known)), return_index=True)
    known = [known[row] for row in rows.tolist()]
    variants = dict(_variants(entries))
    british, american = (e.short_keys(string_keys(list(w))) for w in (variants, variants.values()))
    number_of = {form: numbers.get(lemma, 0) for form, lemma in lemma_of.items()}
    return {
        "keys": keys,
        "lemmas": np.array([number_of.get(form, 0) for form in known], np.int32),
        "flags": np.array([_flags(w, entries, lower[w], named[w]) for w in known], np.uint8),
        "british": np.sort(british),
        "american": american[np.argsort(british)],
        **_Relater(wordnet, lemmas, entries, number_of).relations()._asdict(),
    }


def _count_words(sentences: Iterable[str]) -> tuple[Counter[str], Counter[str]]:
    """How many sentences have each word in lower case, and how many with a capital inside them."""
    lower: Counter[str] = Counter()
    named: Counter[str] = Counter()
    for sentence in sentences:
        lower.update(set(re.findall(r"\b[a-z]{2,}\b", sentence)))
        named.update({word.lower() for word in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", sentence)})
    return lower, named


def _inflections(word: str) -> Iterator[str]:
    """Guesses, of which WordNet recognises the right ones."""
    if word.endswith("y") and word[-2] not in "aeiou":
        yield from (word[:-1] + ending for ending in ("ies", "ied", "ier", "iest", "ying"))
    else:
        yield word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
        yield from (word.removesuffix("e") + ending for ending in ("ed", "ing", "er", "est"))


def _flags(form: str, entries: dict[str, Entry], lower: int, named: int) -> int:
    entry = entries.get(form, Entry())
    place_or_person = entry.category in (15, 17, 18)
    ordinary = 4 * lower >= named if lower + named else not place_or_person
    # WordNet has most short runs of letters, as symbols and abbreviations.
    short = len(form) < 4 or not re.search("[aeiouy]", form)
    real = not short or lower >= 3 or form in STOP_WORDS
    progressive = entries.get(form.removesuffix("e") + "ing") or entries.get(f"{form}{form[-1]}ing")
    infinitive = form in (progressive or entries.get(f"{form}ing", Entry())).lemmas
    flags = _FLAG_OF_POS.get(entry.pos, 0) | e.INFINITIVE * infinitive
    return flags | e.ORDINARY * ordinary | e.REAL * real


def _variants(entries: dict[str, Entry]) -> Iterator[tuple[str, str]]:
    """Two spellings that differ in a customary way, and mean the same."""
    for form, entry in entries.items():
        plain = form
        for british, american in _SPELLINGS:
            other = american.join(plain.rsplit(british, 1))
            if len(other) > 2 and set(entry.senses) & set(entries.get(other, Entry()).senses):
                plain = other
        if plain != form:
            yield form, plain


class _Relater:
    def __init__(
        self,
        wordnet: WordNet,
        lemmas: list[str],
        entries: dict[str, Entry],
        number_of: dict[str, int],
    ) -> None:
        self._wordnet, self._number_of = wordnet, number_of
        self._entries = [Entry(), *(entries[lemma] for lemma in lemmas)]
        self._units = unit_vectors(load_vectors().lookup(["-", *lemmas]))[0] / np.float32(UNIT)
        self._bits: dict[tuple[int, int], int] = defaultdict(int)
        self._having, self._meaning = self._by("senses"), self._by("common_senses")
        self._forms, self._kinds = self._by("lemmas"), self._by("parents")

    def relations(self) -> e.Relations:
        for word, entry in enumerate(self._entries):
            self._relate_word(word, entry)
        self._relate_sets()
        for a, b in load_paraphrases().pairs():
            self._add(self._number_of.get(a, 0), [self._number_of.get(b, 0)], r.INTERCHANGED)
        pairs = sorted(self._bits)
        later, earlier = np.array(pairs).T
        first = np.searchsorted(later, np.arange(len(self._entries) + 1)).astype(np.int32)
        bits = np.array([_settled(self._bits[pair]) >> 1 for pair in pairs], np.uint16)
        return e.Relations(first, earlier.astype(np.uint16), bits)

    def _relate_word(self, word: int, entry: Entry) -> None:
        def meaning(senses: Iterable[int]) -> set[int]:
            return {other for sense in senses for other in self._meaning[sense]}

        self._add(word, self._spelled(entry.lemmas), r.LEMMA)
        self._add(word, meaning(entry.common_senses), r.SYNONYM)
        self._add(word, self._spelled(entry.derived), r.DERIVED)
        self._add(word, opposites := self._spelled(entry.antonyms), r.ANTONYM)
        if word > _USUAL_LEMMAS:
            self._add(word, meaning(entry.parents), r.HYPERNYM)
            return
        self._add(word, {w for sense in entry.senses for w in self._having[sense]}, r.SHARED_SENSE)
        self._add(word, (w for w in meaning(entry.ancestors) if w < _USUAL_LEMMAS / 5), r.HYPERNYM)
        self._add(word, meaning(entry.parents), r.HYPERNYM)
        self._add(word, meaning(entry.similar), r.SIMILAR)
        for opposite in opposites:
            self._extend_opposition(word, opposite)

    def _extend_opposition(self, word: int, opposite: int) -> None:
        """What means much the same as an opposite is one too, if the vectors see a likeness."""
        for pos in {self._entries[opposite].pos, "v"} - {"n"}:
            for a, b in product(self._ring(word, pos), self._ring(opposite, pos)):
                if self._cosine(a, b) > (0.15 if a == word or b == opposite else 0.3):
                    self._add(a, [b], r.CONTRARY)
        derived = (self._spelled(self._entries[each].derived) for each in (word, opposite))
        for a, b in product(*derived):
            if self._entries[a].pos == self._entries[b].pos and self._cosine(a, b) > 0.2:
                self._add(a, [b], r.CONTRARY)

    def _ring(self, word: int, pos: str) -> set[int]:
        """A word and its synonyms, with an adjective's likes and a verb's kinds."""
        entry = self._entries[word]
        senses = entry.common_senses + entry.similar * (pos == "a")
        near = [other for sense in senses for other in self._meaning[sense]]
        near += [other for sense in senses if pos == "v" for other in self._kinds[sense]]
        return {word, *(w for w in near if self._entries[w].pos == pos and w <= _USUAL_LEMMAS)}

    def _spelled(self, lemmas: Iterable[str]) -> list[int]:
        """With the forms that are also words of their own, as "fell" is."""
        return [number for lemma in lemmas for number in self._forms[lemma]]

    def _relate_sets(self) -> None:
        """Kinds of one thing. Concrete ones exclude each other, as abstract ones seldom do."""
        tops = {
            sense
            for name in _OTHER_SETS + _OTHER_SETS_OF_THINGS
            for sense in self._wordnet.entry(name).common_senses[:1]
        }
        concrete = [
            entry.category in _CONCRETE or not tops.isdisjoint(entry.ancestors)
            for entry in self._entries
        ]
        for members in self._kinds.values():
            for a, b in combinations((word for word in members if word <= _USUAL_LEMMAS), 2):
                if self._cosine(a, b) > 0.12:
                    self._add(a, [b], r.SIBLING | r.ALTERNATIVE * (concrete[a] and concrete[b]))

    def _by(self, field: str) -> dict[int | str, list[int]]:
        words = defaultdict(list)
        for word, entry in enumerate(self._entries):
            for key in getattr(entry, field):
                words[key].append(word)
        return words

    def _cosine(self, a: int, b: int) -> float:
        return float(self._units[a] @ self._units[b])

    def _add(self, word: int, others: Iterable[int], bits: int) -> None:
        for other in others:
            if word != other and 0 < min(word, other) <= _MOST_PARTNERS:
                turned = bits == r.HYPERNYM and other > word
                self._bits[max(word, other), min(word, other)] |= r.HYPONYM if turned else bits


def _settled(bits: int) -> int:
    """WordNet and PPDB may say both that two words agree and that they do not."""
    if bits & r.ANTONYM:
        return r.ANTONYM
    if bits & (r.LEMMA | r.SYNONYM | r.SHARED_SENSE | r.SIMILAR | r.HYPERNYM | r.HYPONYM):
        return bits & ~(r.CONTRARY | r.ALTERNATIVE)
    return r.CONTRARY if bits & r.CONTRARY else bits


if __name__ == "__main__":
    pairs = load_task("nli-mix").train.pairs
    np.savez_compressed(e.TABLE_FILE, allow_pickle=False, **derive(sorted({*pairs.a, *pairs.b})))
