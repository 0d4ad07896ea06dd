"""What the usual column names say about a column."""

import re
import unicodedata
from collections.abc import Iterable

from latalign.english import tables as english
from latalign.files.cells import LONGEST_NAME

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_GLUED = re.compile(r"(text|sentence|student|reference|gold|pair|query)(a|b|answer|label|id)")


def words(name: str) -> list[str]:
    """The words of a name in any style: "sentence_A", "#1 String", "studentAnswer"."""
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name[:LONGEST_NAME])).casefold()
    found: list[str] = []
    for word in _WORD.findall(spaced):
        glued = _GLUED.fullmatch(word)
        found += glued.groups() if glued else [word]
    return found


def mentions(name: str, vocabulary: Iterable[str]) -> bool:
    return not set(words(name)).isdisjoint(vocabulary)


def twin_stem(first: str, second: str) -> list[str] | None:
    """The words shared by two names that differ only as "text 1" and "text 2" do."""
    left, right = words(first), words(second)
    if len(left) != len(right) or first.isdigit():
        return None
    differences = [pair for pair in zip(left, right, strict=True) if pair[0] != pair[1]]
    if len(differences) != 1 or differences[0] not in english.SIDES:
        return None
    return [word for word, other in zip(left, right, strict=True) if word == other]


def role(name: str) -> str | None:
    """Which of `english.ROLES` a column of this name has."""
    spaced = " ".join(words(name))
    fitting = (r for r, pattern in english.ROLES.items() if re.search(rf"\b({pattern})\b", spaced))
    return next(fitting, None)


def are_directed(first: str, second: str) -> bool:
    """Whether the names give the two texts different roles, as premise and hypothesis do."""
    if twin_stem(first, second) is not None:
        return False
    roles = {role(first), role(second)}
    one_sided = roles & {"premise", "hypothesis", "reference", "student's answer"}
    is_query = mentions(f"{first} {second}", ["query"])
    return bool(one_sided) or is_query or any(roles == set(pair) for pair in english.ROLE_PAIRS)


def could_be_name(text: str) -> bool:
    return len(text) <= 40 and len(text.split()) <= 4 and not text.endswith((".", "!", "。"))


def is_familiar(text: str) -> bool:
    """Whether the text is a usual column name, such as "Sentence 1" or "grade (0-5)"."""
    if not could_be_name(text):
        return False
    found = [word for word in words(text.partition("(")[0]) if not word.isdigit()]
    is_phrase = bool(found) and (
        found[0] in ("one", "two") or (len(found) > 1 and found[0] in ("a", "no"))
    )
    return bool(found) and not is_phrase and set(found) <= english.COLUMN_WORDS
