"""Reads WordNet's database files, from a folder or a zip, and packs what alignment needs."""

import json
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from latalign.embeddings.cache import Content, fingerprint_of
from latalign.embeddings.packed import pack_words
from latalign.errors import InputError
from latalign.files.input_file import DAMAGED_ARCHIVE

Record = TypeVar("Record")
Lexeme = tuple[str, int]
"""A lemma and the number of its part of speech."""

_COMMON_SENSES = 2
_FILE_ENDINGS = ("noun", "verb", "adj", "adv")
_POS_BY_LETTER = {"n": 0, "v": 1, "a": 2, "s": 2, "r": 3}
_POS_BY_DIGIT = {"1": 0, "2": 1, "3": 2, "5": 2, "4": 3}
_COUNTS_FILE = "cntlist.rev"
_FILES = [name.format(end) for name in ("data.{}", "index.{}", "{}.exc") for end in _FILE_ENDINGS]
# Hyponym pointers are left out: they mirror the hypernyms, and Debian's copy corrects one.
_POINTERS = {
    "parents": "@ @i",
    "entailed": "*",
    "similar": "& ^ $",
    "antonyms": "!",
    "derived": "+ \\",
}
_RELATIONS = {symbol: name for name, symbols in _POINTERS.items() for symbol in symbols.split()}
_BETWEEN_WORDS = ("antonyms", "derived")


def parse_wordnet(path: Path) -> Content:
    """Each word gets a JSON record: its lexemes, and those of which it is an irregular form."""
    try:
        database = _Database(path)
    except (KeyError, IndexError) as error:
        raise InputError(f"{path} is incomplete: it refers to a missing entry, {error}") from None
    senses, irregular = database.senses, database.irregular
    if not senses:
        raise InputError(f"{path} holds no words")
    records: dict[str, tuple[list[Any], list[Lexeme]]] = {
        w: ([], []) for w, _ in senses | irregular
    }
    numbers = {word: number for number, word in enumerate(records)}
    for lexeme in senses:
        records[lexeme[0]][0].append(database.described(lexeme, numbers))
    for (form, pos), bases in irregular.items():
        records[form][1].extend((base, pos) for base in bases if (base, pos) in senses)
    arrays = pack_words("words", list(records))
    arrays |= pack_words("records", list(map(json.dumps, records.values())))
    tables: list[dict[Any, Any]] = [*database.links.values(), senses, irregular, database.counts]
    parts = [database.categories, *(sorted(table.items()) for table in tables)]
    return Content(fingerprint_of(json.dumps(part).encode() for part in parts), arrays)


class _Database:
    """Synsets are numbered in file order, since byte offsets differ between distributions."""

    def __init__(self, path: Path) -> None:
        self._path, self._files = path, _read_files(path)
        self.links: dict[str, dict[Any, list[Any]]] = {n: defaultdict(list) for n in _POINTERS}
        """From a synset to synsets, or from a lexeme to words."""
        self.senses: dict[Lexeme, list[int]] = {}
        self.irregular: dict[Lexeme, list[str]] = defaultdict(list)
        self.counts: Counter[Lexeme] = Counter()
        synsets = [
            (pos, *record)
            for pos, ending in enumerate(_FILE_ENDINGS)
            for record in self._records(f"data.{ending}", _data_record)
        ]
        self.categories = [synset[2] for synset in synsets]
        numbers = {synset[:2]: number for number, synset in enumerate(synsets)}
        for number, (pos, _, _, words, pointers) in enumerate(synsets):
            for relation, target, word, other in pointers:
                if relation not in _BETWEEN_WORDS:
                    self.links[relation][number].append(numbers[target])
                    continue
                # Words count from 1; 0 stands for every word of the synset.
                others = synsets[numbers[target]][3]
                for lemma in [words[word - 1]] if word else words:
                    self.links[relation][lemma, pos] += [others[other - 1]] if other else others
        for pos, ending in enumerate(_FILE_ENDINGS):
            for lemma, offsets in self._records(f"index.{ending}", _index_record):
                self.senses[lemma, pos] = [numbers[pos, offset] for offset in offsets]
            for form, *bases in self._records(f"{ending}.exc", lambda words: [*map(_lemma, words)]):
                self.irregular[form, pos] += bases
        for lexeme, count in self._records(_COUNTS_FILE, _count_record):
            self.counts[lexeme] += count

    def described(self, lexeme: Lexeme, numbers: dict[str, int]) -> list[Any]:
        """Its part of speech, count and category, and then the lists of a `wordnet.Entry`."""
        senses = self.senses[lexeme]
        common = senses[:_COMMON_SENSES]
        parents, similar = (
            [other for sense in common for other in self.links[name].get(sense, ())]
            for name in ("parents", "similar")
        )
        ancestors = [other for sense in common for other in self._ancestors(sense)]
        words = (
            sorted(numbers.keys() & self.links[name].get(lexeme, ()), key=numbers.__getitem__)
            for name in _BETWEEN_WORDS
        )
        lists = [lexeme[:1], senses, common, parents, ancestors, similar, *words]
        return [lexeme[1], self.counts[lexeme], self.categories[senses[0]], *lists]

    def _ancestors(self, synset: int) -> list[int]:
        """Nearest first. Some copies of WordNet have a loop among the verbs."""
        parents, entailed, found = self.links["parents"], self.links["entailed"], [synset]
        for member in found:
            for above in (*parents.get(member, ()), *entailed.get(member, ())):
                if above not in found:
                    found.append(above)
        return found[1:]

    def _records(self, name: str, parse: Callable[[list[str]], Record]) -> Iterator[Record]:
        for number, line in enumerate(self._files.pop(name, b"").splitlines(), 1):
            # The licence at the top of a file is indented.
            if line[:1].strip():
                try:
                    yield parse(line.partition(b" |")[0].decode().split())
                except (ValueError, IndexError, KeyError):
                    place = f"{self._path / name}, line {number}"
                    raise InputError(f"{place}: this is not a WordNet record") from None


def _read_files(path: Path) -> dict[str, bytes]:
    wanted = [*_FILES, _COUNTS_FILE]
    if path.is_dir():
        found = {name: (path / name).read_bytes() for name in wanted if (path / name).exists()}
    else:
        try:
            with zipfile.ZipFile(path) as archive:
                members = {PurePosixPath(name).name: name for name in archive.namelist()}
                found = {name: archive.read(members[name]) for name in wanted if name in members}
        except DAMAGED_ARCHIVE as error:
            raise InputError(f"{path} is not WordNet's folder or zip file: {error}") from None
    if absent := [name for name in _FILES if name not in found]:
        raise InputError(f"{path} is not a WordNet database: it has no {absent[0]}")
    return found


def _data_record(fields: list[str]) -> tuple[str, int, list[str], list[Any]]:
    """A pointer is its relation, its target's part of speech and offset, and a word of each end."""
    words_end = 4 + 2 * int(fields[3], 16)
    pointers = []
    for start in range(words_end + 1, words_end + 1 + 4 * int(fields[words_end]), 4):
        symbol, offset, letter, ends = fields[start : start + 4]
        if symbol in _RELATIONS:
            target = _POS_BY_LETTER[letter], offset
            pointers.append((_RELATIONS[symbol], target, *divmod(int(ends, 16), 256)))
    # An adjective may carry a mark of its position, as in "galore(ip)".
    words = [_lemma(word.partition("(")[0]) for word in fields[4:words_end:2]]
    return fields[0], int(fields[1]), words, pointers


def _index_record(fields: list[str]) -> tuple[str, list[str]]:
    offsets = fields[6 + int(fields[3]) :]
    if not offsets or len(offsets) != int(fields[2]):
        raise ValueError("the senses are miscounted")
    return _lemma(fields[0]), offsets


def _count_record(fields: list[str]) -> tuple[Lexeme, int]:
    lemma, _, sense = fields[0].partition("%")
    return (_lemma(lemma), _POS_BY_DIGIT[sense[0]]), int(fields[2])


def _lemma(word: str) -> str:
    return word.lower().replace("_", " ")
