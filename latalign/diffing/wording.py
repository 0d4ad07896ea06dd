"""What counts as the very same words: typography, reflowing and renumbering aside."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rapidfuzz.distance import Indel

from latalign.documents.document import Sentence
from latalign.english.revisions import PARTS_OF_DOCUMENTS
from latalign.explanation.support import Span

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚`", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑‒–−", "-")
    | {"…": "...", "—": "--"}
)
_DASH = re.compile(r" -- |(?<=\w)--(?=\w)")
_TYPOGRAPHY = re.compile(
    r"""
    (?=\W) (?: (?<!\d)"|(?<!\w)'|(?<!\d)'(?!\w)       # quotation marks, but not inches or feet
             | [ ](?=[)\]%/?!,;:]|\.(?!\d)) | (?<=[(\[/])[ ]
             | [.,;:]{1,3}$ )
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(r"\w+(?:[.,'’]\w+)*|\S")
_NUMBER = re.compile(r"\d+(?:\.\d+)*(?:\([a-z]\))?|\b[IVX]+\b")
REFERENCE = re.compile(
    rf"(?:\b(?i:{'|'.join(sorted(PARTS_OF_DOCUMENTS))})s? |§+ ?)(?:{_NUMBER.pattern})"
    rf"(?:(?:, |,? and |,? or | to )(?:{_NUMBER.pattern}))*"
)


def wording(text: str) -> str:
    """The `text` without what a typesetter may choose."""
    plain = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return _TYPOGRAPHY.sub("", _DASH.sub(" - ", plain) if "--" in plain else plain)


def is_reformatted(
    old: Sequence[Sentence], new: Sequence[Sentence], numbers: Mapping[str, str]
) -> bool:
    """Whether only formatting differs, and the `numbers` of the clauses that are referred to."""
    is_identical = " ".join(s.text for s in old) == " ".join(s.text for s in new)
    if is_identical or "code" in (old[0].kind, new[0].kind):
        return is_identical
    olds, news = _spellings(old), _spellings(new)
    olds |= {renumbered(text, numbers) for text in olds}
    # Elsewhere a capital may mark a defined term, or tell MW from mW.
    in_capitals = any(map(str.isupper, olds | news)) or "heading" in (old[0].kind, new[0].kind)
    free = None if in_capitals else 1
    a, b = ({x[:free].lower() + x[free or len(x) :] for x in own} for own in (olds, news))
    return not a.isdisjoint(b)


def _spellings(run: Sequence[Sentence]) -> set[str]:
    """A line break may have made a list of a sentence, so its markers are tried as words too."""
    marked = [f"{sentence.marker} {sentence.text}".lstrip() for sentence in run]
    joined = {" ".join([first, *marked[1:]]) for first in (marked[0], run[0].text)} - {run[0].text}
    return {" ".join(wording(sentence.text) for sentence in run), *map(wording, joined)}


def edited_stretches(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """What a word-by-word comparison marks on each side."""
    sides = [list(_TOKEN.finditer(text)) for text in (old, new)]
    a, b = ([token[0] for token in side] for side in sides)
    found: tuple[list[Span], list[Span]] = [], []
    for step in Indel.opcodes(a, b):
        bounds = (step.src_start, step.src_end), (step.dest_start, step.dest_end)
        for tokens, stretches, (i, j) in zip(sides, found, bounds, strict=True):
            if step.tag != "equal" and i < j:
                start, end = tokens[i].start(), tokens[j - 1].end()
                stretches.append(Span(tokens[i].string[start:end], start, end))
    return found


def new_numbers(
    old: Sequence[Sentence], new: Sequence[Sentence], partners: Iterable[tuple[int, int]]
) -> dict[str, str]:
    """For each number that only one clause had, that clause's number now."""
    olds, news = list(_clause_numbers(old)), list(_clause_numbers(new))
    numbers = [
        (olds[i], news[j], old[i].kind == "heading") for i, j in partners if olds[i] and news[j]
    ]
    # Lists that start again at 1 in each section are not what "section 1" means.
    of_sections = {a for a, _, is_heading in numbers if is_heading}
    named = [(a, b) for a, b, is_heading in numbers if is_heading or a not in of_sections]
    uses = Counter(a for a, _ in named)
    return {a: b for a, b in named if uses[a] == 1 and a != b}


def _clause_numbers(sentences: Sequence[Sentence]) -> Iterator[str]:
    """As a reference gives them, so "4.2(b)" for the item (b) under clause 4.2."""
    above = ""
    for sentence in sentences:
        if number := _NUMBER.search(sentence.marker):
            yield (above := number[0])
        else:
            letter = sentence.marker.strip("().")
            yield f"{above}({letter})" if above and letter.isalpha() else ""


def without_renumbering(old: str, new: str, numbers: Mapping[str, str]) -> tuple[str, str]:
    """With blanks for the numbers of any reference that has only followed its clause."""
    for a, b in zip(REFERENCE.finditer(old), REFERENCE.finditer(new), strict=False):
        if a[0] != b[0] and _NUMBER.findall(renumbered(a[0], numbers)) == _NUMBER.findall(b[0]):
            old, new = (
                text[: x.start()] + _NUMBER.sub(lambda n: " " * len(n[0]), x[0]) + text[x.end() :]
                for text, x in ((old, a), (new, b))
            )
    return old, new


def renumbered(text: str, numbers: Mapping[str, str]) -> str:
    """With "clause 4" and the like brought up to date."""

    def update(reference: re.Match[str]) -> str:
        return _NUMBER.sub(lambda number: now(number[0]), reference[0])

    def now(number: str) -> str:
        # A letter may also mark a part within the clause's own sentence.
        clause, *letter = number.partition("(")
        return numbers.get(number) or numbers.get(clause, clause) + "".join(letter)

    return REFERENCE.sub(update, text) if numbers else text
