"""What the usual column names say about a column."""

import re
import unicodedata
from collections.abc import Iterable

from latalign.files.cells import LONGEST_NAME


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TEXT = _set(
    "text texts sentence sentences sent string question query title subject body description "
    "content message name phrase utterance document doc passage answer summary comment s q t"
)
QUERY = _set("query question qtext q prompt search context")
CANDIDATE = _set(
    "answer atext a document doc passage candidate response reply utterance sentence text result"
)
REFERENCE = _set(
    "reference ref expected model ideal desired gold correct solution key rubric "
    "teacher exemplar scheme sample"
)
STUDENT = _set("student students learner pupil submission submitted")
SCORE = _set(
    "score scores similarity relatedness sim rating grade mark marks points relevance rel sts"
)
CLASS = _set(
    "label labels class gold category judgment judgement entailment relation verdict quality "
    "duplicate paraphrase match relevant correct same similar y"
)
LINKS = _set("links link alignment alignments align pharaoh sure")
IDENTIFIER = _set("id ids qid idx index no nr number uuid guid unnamed")
PREDICTED = _set("prediction predicted pred probability")

OPPOSITE_SIDES = (
    (_set("premise"), _set("hypothesis")),
    (REFERENCE, STUDENT | CANDIDATE | _set("hypothesis output")),
    (QUERY, STUDENT | CANDIDATE),
    (_set("evidence"), _set("claim")),
    (_set("text"), _set("hypothesis")),
)
"""Words that name the first and the second text of a directed pair, the surest first."""

_SIDES = (
    *(("1", "2"), ("a", "b"), ("left", "right"), ("first", "second"), ("one", "two")),
    *(("source", "target"), ("src", "tgt"), ("original", "paraphrase")),
)
_ALL_WORDS = (TEXT | SCORE | CLASS | LINKS | IDENTIFIER | PREDICTED).union(
    *_SIDES, *(left | right for left, right in OPPOSITE_SIDES), _set("pair is")
)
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
    if len(left) != len(right):
        return None
    differences = [pair for pair in zip(left, right, strict=True) if pair[0] != pair[1]]
    if len(differences) != 1 or differences[0] not in _SIDES:
        return None
    return [word for word, other in zip(left, right, strict=True) if word == other]


def are_directed(first: str, second: str) -> bool:
    """Whether the names give the two texts different roles, as premise and hypothesis do."""
    if twin_stem(first, second) is not None:
        return False
    roles = _set("premise hypothesis reference query") | STUDENT
    return mentions(f"{first} {second}", roles) or any(
        mentions(a, left) and mentions(b, right)
        for left, right in OPPOSITE_SIDES
        for a, b in ((first, second), (second, first))
    )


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
    return bool(found) and not is_phrase and set(found) <= _ALL_WORDS
