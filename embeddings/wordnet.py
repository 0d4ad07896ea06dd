"""What WordNet knows of a word: its base forms, senses and relations."""

import json
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from latalign.embeddings.cache import Content, ResourceCache
from latalign.embeddings.packed import WordIndex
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
        self._words, self._records = (WordIndex(content.arrays, n) for n in ("words", "records"))

    def words(self) -> tuple[str, ...]:
        """Every lemma and irregular form."""
        return self._words.spell(range(len(self._words)))

    def entry(self, form: str) -> Entry:
        """The entry of a normalised form, or of a phrase written with spaces; empty if unknown."""
        lexemes = self._lexemes_of(form)
        if not lexemes:
            return Entry()
        totals: Counter[int] = Counter()
        for pos, count, *_ in lexemes:
            totals[pos] += count
        # The commonest lexeme of the commonest part of speech.
        pos, _, category, *_ = max(lexemes, key=lambda lexeme: (totals[lexeme[0]], lexeme[1]))
        lists = list(zip(*lexemes, strict=True))[3:]
        united = [tuple(dict.fromkeys(chain(*each))) for each in lists]
        return Entry._make([*united, _POS_LETTERS[pos], category])

    def _lexemes_of(self, form: str) -> list[Any]:
        own, irregular = self._record(form)
        found = [lexeme for base, pos in irregular for lexeme in self._lexemes(base, pos)]
        if len(form) > 2 and not form.endswith("ss"):
            settled = {pos for _, pos in irregular} | ({_NOUN} if form in _NOT_PLURALS else set())
            for pos, ending, replacement in _RULES:
                if form.endswith(ending) and pos not in settled:
                    found += (bases := self._lexemes(form.removesuffix(ending) + replacement, pos))
                    settled |= {pos} if bases else set()
        return list({(lexeme[0], *lexeme[3]): lexeme for lexeme in own + found}.values())

    def _lexemes(self, lemma: str, pos: int) -> list[Any]:
        return [lexeme for lexeme in self._record(lemma)[0] if lexeme[0] == pos]

    def _record(self, word: str) -> Any:
        """As `wordnet_files.parse_wordnet` made it."""
        number = self._words.find(word)
        return json.loads(*self._records.spell([number])) if number >= 0 else ([], [])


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


_CACHE = ResourceCache("wordnet", _parse, layout=2)
