"""What each sentence claims, once its framing is gone and a bare answer is spelled out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from latalign.documents.document import Sentence
from latalign.english.stances import (
    ASSURANCE,
    AUXILIARIES,
    DENIAL,
    DETERMINERS,
    NO,
    SUBJECT_QUESTIONS,
    YES,
)
from latalign.english.words import NEGATIONS, NUMBER_WORDS, QUESTION_WORDS, STOP_WORDS
from latalign.text.forms import token_form
from latalign.text.sentences import LONGEST_SENTENCE

Offsets = tuple[int, int]

_WORD = re.compile(r"(?i)\w+?n(?=['’]t\b)|['’]\w+|\w+(?:[.,:/-]\w+)*")
_OPENING_ANSWER = re.compile(rf"(?i)\W*(?:{'|'.join(sorted(YES | NO))})\s*(?:[,;:!—–]|- )")
_SHORT_REPLY = re.compile(
    rf"(?i)(?=\w)(?:(?:{ASSURANCE}),? ?)?(?:(?P<subject>it|you|we|they|he|she|there) "
    rf"(?:{'|'.join(sorted(AUXILIARIES))}|ca|wo))?(?: ?so|(?P<denied>n['’]t| ?not))?[.!]*"
)
_LAST_QUESTION = re.compile(r"(?:.*[.!?,]\s+)?(?=\S)(.*?)[\s?.!]*", re.DOTALL)
LONGEST_BARE_ANSWER, _MOST_BEFORE = 4, 400
_SMALL = STOP_WORDS | NEGATIONS | YES | NO | {"'t", "’t", "can", "won", "ca", "wo"}


class Claim(NamedTuple):
    said: Sentence
    """As it was written. A whole sentence loses a lead-in that claims and denies nothing."""
    text: str
    """What is checked: the sentence with spaces for its framing, or a statement that `answer`s."""
    question: str = ""
    before: str = ""
    """What it goes on from: its heading, lead-in, row and column, and the last claim."""
    lead_in: str = ""
    beside: str = ""
    """The question and the neighbouring claims, where a condition may be stated."""
    answer: Offsets | None = None
    """For a bare answer, where it stands in what was said."""
    answering: Offsets = (0, 0)
    """And which part of `text` is not the question's."""
    explained: bool = False
    """Whether it is a bare answer that other claims follow."""
    groundless: bool = False
    """Whether it is a bare answer to no known question, which nothing can support."""


def claims_in(
    sentences: Sequence[Sentence], framing: Sequence[Iterable[Offsets]], question: str
) -> Iterator[Claim]:
    """One for each of a text's `sentences`. `framing` has the parts of each that claim nothing."""
    texts = [_blanked(each.text, own) for each, own in zip(sentences, framing, strict=True)]
    claiming = [k for k, text in enumerate(texts) if _WORD.search(text)]
    last, question = "", question[-LONGEST_SENTENCE:]
    if texts and not any(claiming) and _short_reply(sentences[0].text, _last_of(question)):
        # With nothing after it, "Of course." is no courtesy but the answer.
        texts[0], claiming = sentences[0].text, [0]
    framed = (each.text for each, text in zip(sentences, texts, strict=True) if text.isspace())
    courtesies = {text for text in framed if not DENIAL.search(text)}
    for k, (sentence, text) in enumerate(zip(sentences, texts, strict=True)):
        lead_in = " ".join(part.text for part in sentence.context if part.role != "row")
        before = " ".join([*(part.text for part in sentence.context[-3:]), last])
        beside = " ".join([question, lead_in, *texts[max(k - 1, 0) : k], *texts[k + 1 : k + 2]])
        before, lead_in = before[-_MOST_BEFORE:], lead_in[-_MOST_BEFORE:]
        needless = courtesies if sentence.text.endswith(".") else ()
        context = tuple(part for part in sentence.context if part.text not in needless)
        claim = Claim(replace(sentence, context=context), text, question, before, lead_in, beside)
        if claiming[:1] == [k] and sentence.kind == "prose":
            claim = _as_answer(claim, len(claiming) > 1)
        elif sentence.kind == "cell" and k in claiming:
            claim = _as_cell(claim, sentence)
        yield claim
        last = text if k in claiming and sentence.kind == "prose" else last


def _blanked(text: str, parts: Iterable[Offsets]) -> str:
    for start, end in parts:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _last_of(questions: str) -> str:
    return asked[1] if (asked := _LAST_QUESTION.fullmatch(questions)) else ""


def _short_reply(text: str, question: str) -> re.Match[str] | None:
    """A yes or a no in other words, which "You do." is not when the question is who pays."""
    reply, opening = _SHORT_REPLY.fullmatch(text), question.lower().split()[:1]
    fits = QUESTION_WORDS.isdisjoint(opening) if opening else reply and reply["subject"]
    return reply if fits else None


def _as_answer(claim: Claim, explained: bool) -> Claim:
    """A text's first claim may be no more than "Yes, you can." or "Tuesday."."""
    words = _WORD.findall(claim.text)
    forms = [token_form(word) for word in words]
    content = [word for word, form in zip(words, forms, strict=True) if form not in _SMALL]
    question = _last_of(claim.question)
    reply = not explained and _short_reply(claim.text, question)
    if reply or (not content and forms[0] in YES | NO | {"not"}):
        if question:
            denied = bool(reply["denied"]) if reply else forms[0] not in YES
            return _answering(claim, *_yes_or_no(question, denied), explained)
        return claim._replace(text="") if explained else claim._replace(groundless=True)
    if opening := _OPENING_ANSWER.match(claim.text):
        # The rest of the sentence says what the "No," means, and is not denied by it.
        return claim._replace(text=_blanked(claim.text, [opening.span()]))
    # "Suites have Wi-Fi" is a statement, though all its content words have capitals.
    states = len(content) > 1 and words[0] in content and not AUXILIARIES.isdisjoint(forms)
    if content and len(words) <= LONGEST_BARE_ANSWER and _is_one_thing(content) and not states:
        if question:
            return _answering(claim, *_filled_in(question, claim.text.strip(" .!")), explained)
        # "There is no parking" needs no question, as "It is free" does.
        return claim._replace(groundless=not explained and forms[0] != "there")
    return claim


def _as_cell(claim: Claim, cell: Sentence) -> Claim:
    """A short cell answers the question that its row and its column ask."""
    labels = {part.role: part.text for part in cell.context}
    if "row" not in labels or len(_WORD.findall(claim.text)) > LONGEST_BARE_ANSWER:
        return claim
    asked = f"{labels['row']} {labels.get('column', '')}"[-_MOST_BEFORE:]
    if token_form(claim.text.strip()) in YES | NO:
        return _answering(claim, asked, "no" * (token_form(claim.text.strip()) in NO), "", False)
    return _answering(claim, asked, claim.text.strip(" .!"), "", False)


def _is_one_thing(words: Sequence[str]) -> bool:
    """Whether these content words are a single word, a name, or a number with its unit."""
    if len(words) == 1 or all(word[0].isupper() for word in words):
        return True
    return len(words) == 2 and (words[0][0].isdigit() or token_form(words[0]) in NUMBER_WORDS)


def _answering(claim: Claim, before: str, own: str, after: str, explained: bool) -> Claim:
    text = f"{before} {own} {after}".rstrip() + "."
    said = len(claim.text) - len(claim.text.lstrip()), len(claim.text.rstrip(" .!,"))
    answering = len(before) + 1, len(before) + 1 + len(own)
    return claim._replace(text=text, answer=said, answering=answering, explained=explained)


def _yes_or_no(question: str, denied: bool) -> tuple[str, str, str]:
    """ "Can I park here" becomes "I", "can not", "park here"."""
    first, *rest = question.split()
    verb = re.sub(r"n['’]t$", "", first.lower())
    if verb not in AUXILIARIES:
        verb, rest = "", [first, *rest]
    subject = 1 + (len(rest) > 2 and rest[0].lower() in DETERMINERS)
    return " ".join(rest[:subject]), verb + " not" * denied, " ".join(rest[subject:])


def _filled_in(question: str, answer: str) -> tuple[str, str, str]:
    """ "When is it open" becomes "is it open", "Tuesday", ""."""
    words = question.split()
    forms = [re.split("['’]", word.lower())[0] for word in words]
    place = next((k for k, form in enumerate(forms) if form in QUESTION_WORDS), len(words))
    verb = next((k for k in range(place, min(place + 3, len(words))) if forms[k] in AUXILIARIES), 0)
    if place < len(words) and forms[place] in SUBJECT_QUESTIONS and not verb:
        return " ".join(words[:place]), answer, " ".join(words[place + 1 :])
    return " ".join(words[:place] + words[max(verb, place) + 1 :]), answer, ""
