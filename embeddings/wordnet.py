"""What WordNet knows of a word: its base forms, senses and relations."""

from pathlib import Path
from typing import NamedTuple

from latalign.embeddings.cache import Content, ResourceCache
from latalign.embeddings.packed import PackedLists, WordIndex
from latalign.files.download import public_file
from latalign.storage import PathLike, data_dir

ZIP_NAME = "wordnet/wordnet.zip"

_SYSTEM_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0/dict",
    "/usr/local/WordNet-3.0/dict",
    "~/nltk_data/corpora/wordnet",
)
_POS_LETTERS = "nvar"
_NOUN, _VERB, _ADJECTIVE = range(3)
_COMMON_SENSES = 2
# Endings and what replaces them. In each part of speech, the first that gives a known word counts.
_INFLECTIONS = {
    _NOUN: "sses:ss s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    _VERB: "s: ies:y es: ed:e ed: ing:e ing:",
    _ADJECTIVE: "er:e est:e er: est:",
}
_RULES = [
    (pos, ending, replacement)
    for pos, rules in _INFLECTIONS.items()
    for ending, replacement in (rule.split(":") for rule in rules.split())
]
_RULES_BY_LAST_LETTER = {
    last: [rule for rule in _RULES if rule[1].endswith(last)] for last in {r[1][-1] for r in _RULES}
}
_NOT_PLURALS = frozenset({"does", "has", "its", "was", "yes"})


class Entry(NamedTuple):
    """A form's place in WordNet. Integers are synsets; strings are lemmas."""

    lemmas: tuple[str, ...] = ()
    """Base forms, the form itself among them if it is one."""
    senses: tuple[int, ...] = ()
    common_senses: tuple[int, ...] = ()
    """The first two senses of each lemma in each part of speech."""
    parents: tuple[int, ...] = ()
    """Direct hypernyms of the common senses."""
    ancestors: tuple[int, ...] = ()
    """All hypernyms of the common senses, and the verbs that they entail."""
    similar: tuple[int, ...] = ()
    """Synsets joined to a common sense as similar, see-also or one verb group."""
    antonyms: tuple[str, ...] = ()
    derived: tuple[str, ...] = ()
    """Derivations and pertainyms."""
    pos: str = ""
    """The likeliest of "n", "v", "a" and "r"."""
    category: int = -1
    """The lexicographer file of the first sense in that part of speech."""


class WordNet:
    """A packed database. A lexeme is one lemma in one part of speech."""

    def __init__(self, name: str, content: Content) -> None:
        self.name = name
        self.fingerprint = content.fingerprint
        arrays = content.arrays
        self._words = WordIndex(arrays, "words")
        # By word.
        self._lexemes = PackedLists(arrays, "lexemes")
        self._irregular_bases = PackedLists(arrays, "bases")
        # By lexeme.
        self._word = arrays["word"].data
        self._pos = arrays["pos"].data
        self._count = arrays["count"].data
        self._senses = PackedLists(arrays, "senses")
        self._antonyms = PackedLists(arrays, "antonyms")
        self._derived = PackedLists(arrays, "derived")
        # By synset.
        self._category = arrays["category"].data
        self._parents = PackedLists(arrays, "parents")
        self._ancestors = PackedLists(arrays, "ancestors")
        self._similar = PackedLists(arrays, "similar")

    def words(self) -> tuple[str, ...]:
        """Every lemma and irregular form."""
        return self._words.spell(range(len(self._words)))

    def entry(self, form: str) -> Entry:
        """The entry of a normalised form, or of a phrase written with spaces; empty if unknown."""
        lexemes = self._lexemes_of(form)
        if not lexemes:
            return Entry()
        senses = [self._senses[lexeme] for lexeme in lexemes]
        common = [sense for listed in senses for sense in listed[:_COMMON_SENSES]]
        likeliest = self._likeliest(lexemes)
        return Entry(
            lemmas=self._words.spell(dict.fromkeys(self._word[lexeme] for lexeme in lexemes)),
            senses=tuple({sense: None for listed in senses for sense in listed}),
            common_senses=tuple(dict.fromkeys(common)),
            parents=self._parents.union(common),
            ancestors=self._ancestors.union(common),
            similar=self._similar.union(common),
            antonyms=self._words.spell(self._antonyms.union(lexemes)),
            derived=self._words.spell(self._derived.union(lexemes)),
            pos=_POS_LETTERS[self._pos[likeliest]],
            category=self._category[self._senses[likeliest][0]],
        )

    def _lexemes_of(self, form: str) -> list[int]:
        word = self._words.find(form)
        own, bases = (self._lexemes[word], self._irregular_bases[word]) if word >= 0 else ([], [])
        if len(form) > 2 and not form.endswith("ss"):
            settled = {self._pos[lexeme] for lexeme in bases}
            if form in _NOT_PLURALS:
                settled.add(_NOUN)
            for pos, ending, replacement in _RULES_BY_LAST_LETTER.get(form[-1], ()):
                if pos not in settled and form.endswith(ending):
                    base = self._lexeme(form.removesuffix(ending) + replacement, pos)
                    if base >= 0:
                        bases.append(base)
                        settled.add(pos)
        return list(dict.fromkeys(own + bases))

    def _lexeme(self, lemma: str, pos: int) -> int:
        word = self._words.find(lemma)
        for lexeme in self._lexemes[word] if word >= 0 else ():
            if self._pos[lexeme] == pos:
                return lexeme
        return -1

    def _likeliest(self, lexemes: list[int]) -> int:
        """The commonest lexeme of the commonest part of speech."""
        if len(lexemes) == 1:
            return lexemes[0]
        totals = [0] * len(_POS_LETTERS)
        for lexeme in lexemes:
            totals[self._pos[lexeme]] += self._count[lexeme]
        return max(lexemes, key=lambda lexeme: (totals[self._pos[lexeme]], self._count[lexeme]))


def load_wordnet(path: PathLike | None = None, fingerprint: str | None = None) -> WordNet:
    """The database in a folder or zip file, or WordNet 3.0, downloaded if it is not installed."""
    if path is not None:
        return WordNet(str(path), _CACHE.load(_database_in(Path(path).expanduser()), fingerprint))
    return WordNet("WordNet 3.0", _CACHE.load_default(fetch_wordnet, fingerprint))


def fetch_wordnet() -> Path:
    return find_wordnet() or public_file(ZIP_NAME)


def find_wordnet() -> Path | None:
    """WordNet 3.0 in the data folder, or else where a system package puts it."""
    folder = _database_in(data_dir() / "wordnet")
    if (folder / "data.noun").is_file():
        return folder
    if (data_dir() / ZIP_NAME).is_file():
        return data_dir() / ZIP_NAME
    for name in _SYSTEM_FOLDERS:
        try:
            folder = Path(name).expanduser()
            with (folder / "data.noun").open("rb") as file:
                if b"WordNet 3.0" in file.read(2000):
                    return folder
        except (OSError, RuntimeError):
            continue
    return None


def _database_in(path: Path) -> Path:
    """Unpacked archives keep the database one folder down."""
    return next((f for f in (path / "dict", path / "wordnet") if (f / "data.noun").is_file()), path)


def _parse(path: Path) -> Content:
    from latalign.embeddings.wordnet_files import parse_wordnet

    return parse_wordnet(path)


_CACHE = ResourceCache("wordnet", _parse)
