"""Splitting a paragraph into sentences that keep their character offsets."""

import re
from collections.abc import Iterator

from latalign.english.layout import BEFORE_VALUES
from latalign.english.words import word_set

LONGEST_SENTENCE = 1000
"""In characters. A longer run, as in a transcript without full stops, is cut into parts."""

# A full stop after one of these ends no sentence; after one of the second kind, not before a digit.
_TITLES = (
    "mr mrs ms mx dr prof st mt ft gen col lt sgt capt cpl maj adm gov sen rep rev hon pres supt "
    "det insp messrs vs v cf viz approx incl excl esp e.g i.e"
)
_BEFORE_NUMBERS = (
    "no nos nr p pp tel ext est ca c max min rs jan feb mar apr jun jul aug sep sept oct nov dec"
)
# A label follows these, as in "Eq. (4)" and "Sect. IV", unless a capitalised word does.
_BEFORE_LABEL = word_set(
    "fig figs eq eqs eqn sec secs sect art ch chap vol para paras ref refs tab"
)
# These may end a sentence too, so the next word decides.
_AMBIGUOUS = "inc ltd co corp bros jr sr etc al dept univ assn ave blvd rd ph.d"
_OPENERS = (
    "a an the this that these those he she it they we i you his her its their our there in on at "
    "but and however if when after as for so then what some all no do"
)
_TITLE, _BEFORE_NUMBER, _MAY_END, _OPENER = (
    frozenset(words.split()) for words in (_TITLES, _BEFORE_NUMBERS, _AMBIGUOUS, _OPENERS)
)

_CITATION = r"\[\^?(?!0)(?:\d{1,3}|1?\d(?:\s?[,–-]\s?1?\d){1,9})\]"
_COMPLETE = "(?<![ =:])" + "".join(rf"(?<!\b{word})" for word in sorted(BEFORE_VALUES))
CITATIONS = re.compile(
    rf"{_COMPLETE}(?: ?{_CITATION}){{1,9}}(?=[.,;:!?]|$)|(?<=[.,;]) ?{_CITATION}|(?<=:){_CITATION}"
)
"""Such as [1], after a whole clause. Elsewhere it may be a draft's [30] days, or a list of data."""
_CLOSERS = "\"'”’»)*_"
_STOP = re.compile(
    rf"[.!?…।؟][{_CLOSERS}]{{0,4}}(?: ?{_CITATION}){{0,9}}(?=\s+[\"'“‘«(\[*_]*(\w*))"
    r"|[。！？][」』”）]?"
)
_LAST_WORD = re.compile(r"(?:\w['’])?[\w.]*$")
_INITIALS = re.compile(r"[^\W\d](?:\.[^\W\d])*")
_WORDY = re.compile(r"[^\W_]")


def split_paragraph(text: str) -> list[tuple[int, int]]:
    """Where each sentence of a `text` on one line starts and ends."""
    parts = (part for span in _sentences(text) for part in _parts(text, *span))
    return [part for part in parts if _WORDY.search(text, *part)]


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in _STOP.finditer(text):
        if stop[1] is None or _ends_sentence(text, stop.start(), stop[1]):
            yield start, stop.end()
            start = stop.end()
    yield start, len(text)


def _ends_sentence(text: str, stop: int, following: str) -> bool:
    word = _last_word(text, stop)
    form = word.lower()
    if following.islower():
        # Some texts are all in lower case. An abbreviation is short, and a quotation runs on.
        closed = text[stop + 1] in _CLOSERS
        listed = any(form in forms for forms in (_TITLE, _MAY_END, _BEFORE_NUMBER, _BEFORE_LABEL))
        plain = (len(word) > 3 and word.isalpha()) or word.isdigit()
        return text[stop] == "." and plain and not (closed or listed)
    if text[stop] != ".":
        return True
    # "5 ms.", "230 V." and "20 °C." end with units.
    before = text[max(stop - len(word) - 2, 0) : stop - len(word)].strip()
    is_unit = before.isdigit() or before.endswith(("°", "º"))
    if form in _TITLE and not (is_unit and form in ("ms", "ft", "v", "st", "mt")):
        return False
    if form in _BEFORE_NUMBER and following[:1].isdigit():
        return False
    if form in _BEFORE_LABEL:
        return following.isalpha() and following.istitle()
    if form in _MAY_END or (_INITIALS.fullmatch(word) and not (is_unit and len(word) == 1)):
        return following.lower() in _OPENER
    return True


def _last_word(text: str, end: int) -> str:
    found = _LAST_WORD.search(text[max(end - 8, 0) : end])
    return found[0] if found else ""


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        if text[start].isspace():
            start += 1
            continue
        cut = min(start + LONGEST_SENTENCE, end)
        if cut < end:
            half = start + LONGEST_SENTENCE // 2
            breaks = (text.rfind(mark, half, cut) + len(mark) - 1 for mark in ("; ", ", ", " "))
            cut = next((place for place in breaks if place >= half), cut)
        yield start, cut
        start = cut
