"""What a column looks like, judged from its name and its first rows."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from latalign.english import tables as english
from latalign.files import names
from latalign.files.cells import number_of, text_of
from latalign.files.table import Table

_LINKS = re.compile(r"\d+[-?p]\d+(\s+\d+[-?p]\d+)*")
_CODE = re.compile(r"[!-~]*\d[!-~]*|\S+@\S+|https?://\S+|[\d\s:./T+-]+")
# Scripts from Thai to Chinese are written without spaces.
_WORDY = re.compile(r"\S\s+\S|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{5}")
_YEAR_OR_TIME = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)|\d:\d\d|\d/\d\d?/\d")
_CALENDAR_WORD = re.compile(english.CALENDAR_WORD)
_CHARACTERS_EXAMINED = 1000


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    """Empty in a table without a header."""
    cells: list[str]

    @cached_property
    def values(self) -> list[str]:
        """The cells that are not empty."""
        return list(filter(None, self.cells))

    @cached_property
    def words(self) -> frozenset[str]:
        found = frozenset(names.words(self.name))
        # In "duplicate (yes/no)", "no" is not short for "number".
        return found - {"no"} if "yes" in found else found

    @cached_property
    def distinct(self) -> int:
        return len(set(self.values))

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.values)) / max(len(self.values), 1)

    @cached_property
    def is_numeric(self) -> bool:
        return self._most(sum(number_of(value) is not None for value in self.values))

    @cached_property
    def is_dates(self) -> bool:
        return self._most(sum(map(_is_date, self.values)))

    @cached_property
    def is_wordy(self) -> bool:
        return self._most(sum(bool(_WORDY.search(value)) for value in self.values))

    @cached_property
    def is_running_text(self) -> bool:
        return self._most(sum(len(value.split()) > 3 for value in self.values))

    @cached_property
    def is_links(self) -> bool:
        links = [value for value in self.values if _LINKS.fullmatch(value)]
        several = any(" " in value for value in links) or self.mentions(english.LINKS)
        return self._most(len(links)) and several

    @cached_property
    def is_identifier(self) -> bool:
        if self.mentions(english.IDENTIFIER):
            return True
        whole = [value for value in self.values if value.isdecimal() and len(value) < 30]
        numbers = list(map(int, whole))
        padded = any(len(value) > 2 and value[0] == "0" for value in whole)
        counting = len(numbers) > 6 and all(a < b for a, b in pairwise(numbers))
        return self._most(len(whole)) and (padded or counting or max(numbers) > 1000)

    @cached_property
    def is_categorical(self) -> bool:
        return 1 < self.distinct <= max(len(self.values) / 3, 3) and self.mean_length < 30

    @cached_property
    def is_text(self) -> bool:
        """Whether the cells could be texts to compare, rather than numbers, codes or links."""
        codes = sum(bool(_CODE.fullmatch(value)) for value in self.values)
        other = self.is_numeric or self.is_links or self.is_dates or self._most(codes)
        return bool(self.values) and not (other or self.mentions(english.IDENTIFIER))

    def mentions(self, vocabulary: frozenset[str]) -> bool:
        return not self.words.isdisjoint(vocabulary)

    def _most(self, count: int) -> bool:
        return count > len(self.values) / 2


def _is_date(text: str) -> bool:
    words = re.findall(r"[^\W\d]+", text.casefold())
    return bool(_YEAR_OR_TIME.search(text)) and all(map(_CALENDAR_WORD.fullmatch, words))


def profile(table: Table) -> list[Column]:
    def cells(index: int) -> list[str]:
        return [text_of(row[index])[:_CHARACTERS_EXAMINED].strip() for row in table.sample]

    return [Column(k, name * table.has_header, cells(k)) for k, name in enumerate(table.columns)]
