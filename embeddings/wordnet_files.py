"""Reads WordNet's database files, from a folder or a zip, and packs what alignment needs."""

import json
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, TypeVar

import numpy as np

from latalign.embeddings.cache import Content, fingerprint_of
from latalign.embeddings.packed import pack_lists, pack_words
from latalign.errors import InputError
from latalign.files.input_file import DAMAGED_ARCHIVE

Record = TypeVar("Record")
Lexeme = tuple[str, int]
"""A lemma and the number of its part of speech."""

_FILE_ENDINGS = ("noun", "verb", "adj", "adv")
_POS_BY_LETTER = {"n": 0, "v": 1, "a": 2, "s": 2, "r": 3}
_POS_BY_DIGIT = {"1": 0, "2": 1, "3": 2, "5": 2, "4": 3}
_COUNTS_FILE = "cntlist.rev"
_FILES = [
    *(f"{kind}.{ending}" for kind in ("data", "index") for ending in _FILE_ENDINGS),
    *(f"{ending}.exc" for ending in _FILE_ENDINGS),
    _COUNTS_FILE,
]
# Hyponym pointers are left out: they mirror the hypernyms, and Debian's copy corrects one.
_RELATIONS = {
    "@": "parents",
    "@i": "parents",
    "*": "entailed",
    "&": "similar",
    "^": "similar",
    "$": "similar",
    "!": "antonyms",
    "+": "derived",
    "\\": "derived",
}


class _Database(NamedTuple):
    """Synsets are numbered in file order, since byte offsets differ between distributions."""

    categories: list[int]
    synset_links: dict[str, dict[int, list[int]]]
    word_links: dict[str, dict[Lexeme, list[str]]]
    senses: dict[Lexeme, list[int]]
    irregular: dict[Lexeme, list[str]]
    counts: Counter[Lexeme]


def parse_wordnet(path: Path) -> Content:
    files = _Files(path)
    try:
        database = _read(files)
    except (KeyError, IndexError) as error:
        raise InputError(f"{path} is incomplete: it refers to a missing entry, {error}") from None
    if not database.senses:
        raise InputError(f"{path} holds no words")
    tables: list[Mapping[Any, Any]] = [*database.synset_links.values()]
    tables += [*database.word_links.values(), database.senses, database.irregular, database.counts]
    parts = [database.categories, *(sorted(table.items()) for table in tables)]
    return _pack(database, fingerprint_of(json.dumps(part).encode() for part in parts))


class _Files:
    def __init__(self, path: Path) -> None:
        self._path = path
        if path.is_dir():
            found = {name: (path / name).read_bytes() for name in _FILES if (path / name).exists()}
        else:
            try:
                with zipfile.ZipFile(path) as archive:
                    members = {PurePosixPath(name).name: name for name in archive.namelist()}
                    found = {n: archive.read(members[n]) for n in _FILES if n in members}
            except DAMAGED_ARCHIVE as error:
                raise InputError(f"{path} is not WordNet's folder or zip file: {error}") from None
        for name in _FILES:
            if name not in found and name != _COUNTS_FILE:
                raise InputError(f"{path} is not a WordNet database: it has no {name}")
        self._contents = found

    def records(self, name: str, parse: Callable[[list[str]], Record]) -> Iterator[Record]:
        for number, line in enumerate(self._contents.pop(name, b"").splitlines(), 1):
            # The licence at the top of a file is indented.
            if line[:1].strip():
                try:
                    yield parse(line.partition(b" |")[0].decode().split())
                except (ValueError, IndexError, KeyError):
                    place = f"{self._path / name}, line {number}"
                    raise InputError(f"{place}: this is not a WordNet record") from None


def _read(files: _Files) -> _Database:
    database = _Database(
        [],
        {name: defaultdict(list) for name in ("parents", "entailed", "similar")},
        {name: defaultdict(list) for name in ("antonyms", "derived")},
        {},
        defaultdict(list),
        Counter(),
    )
    numbers = _read_synsets(files, database)
    for pos, ending in enumerate(_FILE_ENDINGS):
        for lemma, offsets in files.records(f"index.{ending}", _index_record):
            database.senses[lemma, pos] = [numbers[offset, pos] for offset in offsets]
        for form, *bases in files.records(f"{ending}.exc", lambda words: [*map(_lemma, words)]):
            database.irregular[form, pos] += bases
    for lexeme, count in files.records(_COUNTS_FILE, _count_record):
        database.counts[lexeme] += count
    return database


class _Pointer(NamedTuple):
    relation: str
    target: tuple[str, int]
    source_word: int
    target_word: int


def _read_synsets(files: _Files, database: _Database) -> dict[tuple[str, int], int]:
    """Fill in the categories and links, and return each synset's number by offset and pos."""
    numbers: dict[tuple[str, int], int] = {}
    synsets: list[tuple[int, list[str], list[_Pointer]]] = []
    for pos, ending in enumerate(_FILE_ENDINGS):
        for offset, category, words, pointers in files.records(f"data.{ending}", _data_record):
            numbers[offset, pos] = len(synsets)
            synsets.append((pos, words, pointers))
            database.categories.append(category)
    for number, (pos, words, pointers) in enumerate(synsets):
        for pointer in pointers:
            target = numbers[pointer.target]
            if pointer.relation in database.synset_links:
                database.synset_links[pointer.relation][number].append(target)
                continue
            # Words count from 1; 0 stands for every word of the synset.
            others = synsets[target][1]
            others = [others[pointer.target_word - 1]] if pointer.target_word else others
            for word in [words[pointer.source_word - 1]] if pointer.source_word else words:
                database.word_links[pointer.relation][word, pos] += others
    return numbers


def _data_record(fields: list[str]) -> tuple[str, int, list[str], list[_Pointer]]:
    words_end = 4 + 2 * int(fields[3], 16)
    pointers = []
    for start in range(words_end + 1, words_end + 1 + 4 * int(fields[words_end]), 4):
        symbol, offset, letter, ends = fields[start : start + 4]
        if symbol in _RELATIONS:
            target = (offset, _POS_BY_LETTER[letter])
            pointers.append(_Pointer(_RELATIONS[symbol], target, *divmod(int(ends, 16), 256)))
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


def _pack(database: _Database, fingerprint: str) -> Content:
    lexemes = {lexeme: number for number, lexeme in enumerate(database.senses)}
    spellings = dict.fromkeys(word for word, _ in [*lexemes, *database.irregular])
    words = {word: number for number, word in enumerate(spellings)}
    own: list[list[int]] = [[] for _ in words]
    for (word, _), number in lexemes.items():
        own[words[word]].append(number)
    bases: list[list[int]] = [[] for _ in words]
    for (word, pos), listed in database.irregular.items():
        bases[words[word]] += [lexemes[base, pos] for base in listed if (base, pos) in lexemes]

    arrays = pack_words("words", list(words))
    arrays |= pack_lists("lexemes", own) | pack_lists("bases", bases)
    arrays |= pack_lists("senses", list(database.senses.values()))
    for name, links in database.word_links.items():
        linked = [{words[w] for w in links.get(lexeme, ()) if w in words} for lexeme in lexemes]
        arrays |= pack_lists(name, [sorted(numbers) for numbers in linked])
    synsets = range(len(database.categories))
    for name in ("parents", "similar"):
        arrays |= pack_lists(name, [database.synset_links[name].get(s, ()) for s in synsets])
    arrays |= pack_lists("ancestors", [_ancestors(synset, database) for synset in synsets])
    arrays["word"] = np.array([words[word] for word, _ in lexemes], np.int32)
    arrays["pos"] = np.array([pos for _, pos in lexemes], np.uint8)
    arrays["count"] = np.array([database.counts[lexeme] for lexeme in lexemes], np.int32)
    arrays["category"] = np.array(database.categories, np.int32)
    return Content(fingerprint, arrays)


def _ancestors(synset: int, database: _Database) -> list[int]:
    """Nearest first. Some copies of WordNet have a loop among the verbs."""
    parents, entailed = database.synset_links["parents"], database.synset_links["entailed"]
    found = [synset]
    for member in found:
        for above in (*parents.get(member, ()), *entailed.get(member, ())):
            if above not in found:
                found.append(above)
    return found[1:]
