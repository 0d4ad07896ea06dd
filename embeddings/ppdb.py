"""Pairs of words that paraphrase each other: PPDB in any of its formats, or a user's glossary."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from latalign.embeddings import glossary
from latalign.embeddings.cache import Content, ResourceCache, fingerprint_of
from latalign.embeddings.glossary import WordPair
from latalign.embeddings.packed import PackedLists, WordIndex, pack_lists, pack_words
from latalign.errors import InputError
from latalign.files.download import public_file
from latalign.files.input_file import InputFile, word_lines
from latalign.files.reading import is_delimited
from latalign.storage import PathLike
from latalign.text.forms import normalize

XL_NAME = "ppdb/ppdb-xl.txt"

_NATIVE_SEPARATOR = " ||| "
_NONTERMINAL = re.compile(r"\[\S+,\d\]")
_SCORE = re.compile(r"[-+]?\d*[.,]?\d+")


class Paraphrases:
    """A symmetric relation between normalised forms. No form is its own paraphrase."""

    def __init__(self, name: str, content: Content) -> None:
        self.name = name
        self.fingerprint = content.fingerprint
        self._forms = WordIndex(content.arrays, "forms")
        self._related = PackedLists(content.arrays, "related")

    def related(self, form: str) -> Sequence[str]:
        number = self._forms.find(form)
        return self._forms.spell(self._related[number]) if number >= 0 else ()

    def pairs(self) -> Iterator[WordPair]:
        """Each pair once."""
        forms = self._forms.spell(range(len(self._forms)))
        for number, form in enumerate(forms):
            yield from ((form, forms[other]) for other in self._related[number] if other > number)


def load_paraphrases(path: PathLike | None = None, fingerprint: str | None = None) -> Paraphrases:
    """The pairs in a file, or those of PPDB XL, which is downloaded on first use."""
    if path is not None:
        return Paraphrases(str(path), _CACHE.load(Path(path).expanduser(), fingerprint))
    content = _CACHE.load_default(lambda: public_file(XL_NAME), fingerprint)
    return Paraphrases("PPDB XL", content)


def _parse(path: Path) -> Content:
    file, warnings = InputFile(path, remedy=""), list[str]()
    native = is_delimited(file) and _NATIVE_SEPARATOR in next(word_lines(file), (0, ""))[1]
    written = _native_pairs(file) if native else _table_pairs(file, warnings)
    lines = sorted({f"{a}\0{b}" if a < b else f"{b}\0{a}" for a, b in written if a != b})
    if not lines and not native:
        raise InputError(f"{path} holds no pairs of words")

    numbers: dict[str, int] = {}
    related: dict[int, list[int]] = defaultdict(list)
    phrases = 0
    for line in lines:
        first, second = map(normalize, line.split("\0"))
        phrases += " " in line
        if first != second:
            a, b = (numbers.setdefault(form, len(numbers)) for form in (first, second))
            related[a].append(b)
            related[b].append(a)
    arrays = pack_words("forms", list(numbers))
    arrays |= pack_lists("related", [sorted(set(related[n])) for n in numbers.values()])

    if not lines:
        warnings.append(f"{path} holds no pairs of single words; is it a lexical pack?")
    if phrases:
        warnings.append(f"{path}: only single words are matched; pairs with a phrase: {phrases:,}")
    return Content(fingerprint_of(["\n".join(lines).encode()]), arrays, warnings)


def _native_pairs(file: InputFile) -> Iterator[WordPair]:
    """The lexical rules of PPDB 1.0 or 2.0, less those that 2.0 marks as mutually exclusive."""
    for number, line in word_lines(file):
        fields = [field.strip() for field in line.split(_NATIVE_SEPARATOR)]
        if len(fields) < 3:
            raise InputError(f"{file.name}, line {number}: expected PPDB's fields between '|||'")
        words = fields[1:3]
        lexical = all(word and " " not in word and not _NONTERMINAL.match(word) for word in words)
        if lexical and fields[5:6] != ["Exclusion"]:
            yield fields[1], fields[2]


def _table_pairs(file: InputFile, warnings: list[str]) -> Iterator[WordPair]:
    """Rows of a word and then its paraphrases, or of two words and their relation or score."""
    # Saved models know a file by the pairs read from it, so what counts as a header must not grow.
    header, rows, has_columns = glossary.word_table(file, exact=True)
    for row, (word, *others) in rows:
        if has_columns:
            place = f"{file.name}, {row}"
            if not word or not any(others):
                raise InputError(f"{place}: expected two words, each in its own column")
            third = "".join(others[1:2])
            if glossary.is_opposite(third or "".join(header[1:2])):
                continue
            if header[2:] or glossary.is_relation(third) or _SCORE.fullmatch(third):
                del others[1:]
            elif third and not warnings:
                warnings.append(
                    f"{place}: every further cell, such as {third[:40]!r}, is read as a "
                    "paraphrase of the first. If they are notes, add the header word,synonym,note"
                )
        yield from ((word, other) for other in others if other)


_CACHE = ResourceCache("ppdb", _parse)
