"""A checked text beside its sources. Choosing a sentence shows its evidence and its links."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from latalign.reports.markup import PAGE_END, asset, escape, page_start
from latalign.reports.support_text import Places, context_of, share, tally

if TYPE_CHECKING:
    from latalign.explanation.support import Check, Evidence, Sentence

_TITLE = "A text against its sources"
_CAUTION = (
    "This is a fast first filter: it finds words without support, and misses what needs reasoning."
)
_EXTRACTED = {"json": "Its JSON, as lines."} | dict.fromkeys(
    ("html", "pdf", "word"), "Its text, without the layout."
)

Wrapped = tuple[int, int, str]
"""The offsets of a part of a text, and the markup that stands for it."""


def page(check: Check) -> str:
    places = Places(check)
    found = f"Support {share(check.support)} · {tally(check)}"
    summary = found if check.sentences else "The text is empty: there is nothing to check"
    sentences = (_sentence(k, sentence) for k, sentence in enumerate(check.sentences))
    details = (_details(k, sentence, places) for k, sentence in enumerate(check.sentences))
    sources = (_source(check, number, places) for number in range(len(check.sources)))
    return (
        f"{page_start(_TITLE, asset('support.js'))}<style>{asset('support.css')}</style>"
        f"<header><h1>{_TITLE}</h1><p><b>{escape(summary)}.</b> {_CAUTION}</p></header>\n"
        '<div class="sides"><div>'
        '<section id="text"><h2>Text</h2><p class="note">Choose a sentence. '
        "<mark>Unsupported words</mark> are marked.</p>"
        f'<div class="prose" dir="auto">{_woven(check.text, 0, sentences)}</div></section>'
        f'<section id="details" aria-live="polite" hidden>{"".join(details)}</section></div>'
        f'<section id="sources">{"".join(sources)}</section></div>\n{PAGE_END}'
    )


def _woven(text: str, offset: int, parts: Iterable[Wrapped]) -> str:
    """`text`, which starts at `offset`, with some parts of it replaced by their markup."""
    pieces, done = [], 0
    for start, end, html in sorted(parts):
        if start - offset >= done:
            pieces += [escape(text[done : start - offset]), html]
            done = end - offset
    return "".join(pieces) + escape(text[done:])


def _key(span: Evidence) -> str:
    return f"{span.source}-{span.start}"


def _sentence(number: int, sentence: Sentence) -> Wrapped:
    marks = ((x.start, x.end, f"<mark>{escape(x.text)}</mark>") for x in sentence.unsupported)
    evidence = " ".join(f"e{_key(each)}" for each in sentence.evidence)
    html = (
        f'<span class="sentence {sentence.verdict.replace(" ", "-")}" role="button" tabindex="0" '
        f'title="{sentence.verdict}" data-details="d{number}" data-evidence="{evidence}">'
        f"{_woven(sentence.text, sentence.start, marks)}</span>"
    )
    return sentence.start, sentence.end, html


def _details(number: int, sentence: Sentence, places: Places) -> str:
    if sentence.verdict == "no claim":
        return (
            f'<div id="d{number}" hidden><h2 class="no-claim">No claim</h2>'
            "<p>There is nothing here for the sources to support.</p></div>"
        )
    conflicts = "".join(
        f"<li>{escape(found.kind)}: <mark>{escape(found.text)}</mark>, but {escape(found)}</li>"
        for found in sentence.conflicts
    )
    quotes = "".join(
        f"<blockquote><cite>{escape(places.of(each))}</cite> "
        f"<bdi>{escape(context_of(each))}{_quote(each, sentence)}</bdi></blockquote>"
        for each in sentence.evidence
    )
    return (
        f'<div id="d{number}" hidden><h2 class="{sentence.verdict}">'
        f"{sentence.verdict.capitalize()} · support {share(sentence.support)}</h2>"
        + (f"<ul>{conflicts}</ul>" if conflicts else "")
        + (quotes or "<p>No evidence was found.</p>")
        + '<p class="note">Each word, what it is linked to, and its cost. '
        "The support is exp(−their sum).</p>"
        f'<div class="links">{"".join(_links(sentence))}</div></div>'
    )


def _quote(evidence: Evidence, sentence: Sentence) -> str:
    links = {word.link for word in sentence.words if word.link and evidence.overlaps(word.link)}
    parts = ((link.start, link.end, f"<b>{escape(link.text)}</b>") for link in links)
    return _woven(evidence.text, evidence.start, parts)


def _links(sentence: Sentence) -> Iterator[str]:
    for word in sentence.words:
        marked = any(map(word.overlaps, sentence.unsupported))
        own = f"<mark>{escape(word.text)}</mark>" if marked else f"<b>{escape(word.text)}</b>"
        target = f' data-link="w{_key(word.link)}"' if word.link else ""
        partner = escape(word.link.text) if word.link else "–"
        yield f"<span{target}>{own}<i>{partner}</i><small>{word.cost:.2f}</small></span>"


def _source(check: Check, number: int, places: Places) -> str:
    source = check.sources[number]
    linked: dict[Evidence, set[Evidence]] = {}
    for sentence in check.sentences:
        links = [word.link for word in sentence.words if word.link]
        for each in (each for each in sentence.evidence if each.source == number):
            linked.setdefault(each, set()).update(filter(each.overlaps, links))

    def wrapped(span: Evidence, kind: str, inner: Iterable[Wrapped] = ()) -> Wrapped:
        html = f'<span id="{kind}{_key(span)}">{_woven(span.text, span.start, inner)}</span>'
        return span.start, span.end, html

    parts = (wrapped(each, "e", (wrapped(x, "w") for x in own)) for each, own in linked.items())
    note = _EXTRACTED.get(source.format, "") if source.text.strip() else "It is empty."
    return (
        f"<h2>{escape(places.name(number))}</h2>"
        + (f'<p class="note">{note}</p>' if note else "")
        + f'<div class="prose" dir="auto">{_woven(source.text, 0, parts)}</div>'
    )
