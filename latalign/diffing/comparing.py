"""From two documents to a `Revision`: pair the sentences, and judge the pairs that differ."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import zip_longest
from urllib.parse import unquote

import numpy as np

from latalign.checking.language import is_foreign
from latalign.diffing.judging import Judgement, Offsets, judge, judge_literally
from latalign.diffing.pairing import Group, pair_sentences
from latalign.diffing.wording import (
    REFERENCE,
    is_reformatted,
    new_numbers,
    without_renumbering,
    wording,
)
from latalign.documents.document import Context, Document, Limit, Sentence
from latalign.documents.excerpt import Excerpt
from latalign.documents.lines import ENDED
from latalign.errors import warn
from latalign.explanation.revision import Change, Edit, Passage, Relation, Revision
from latalign.explanation.support import Span

LIMIT = Limit(1_000_000, 10_000_000)

_AT_ODDS = frozenset(("negation", "opposite", "party", "obligation"))
_SAMPLE = 20_000
_SCHEME = re.compile(r"^(?:https?://|mailto:|tel:)|/$")


class _Version:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._lines = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", document.text))]
        self._ends = [sentence.end for sentence in document.sentences]

    def __getitem__(self, run: range) -> Sequence[Sentence]:
        return self.document.sentences[run.start : run.stop]

    def said(self, run: range) -> Excerpt:
        if len(run) == 1:
            return self.document.sentences[run.start]
        parts = [part for s in self[run] for part in (s, Excerpt(" ", s.places[-1:]))]
        return Excerpt.join(parts[:-1])

    def index(self, context: Context) -> int:
        """Of the sentence that this context is."""
        return bisect_right(self._ends, context.start)

    def links(self, run: range) -> dict[str, Span]:
        """The words for each address outside the document, unless they are that address."""
        found = {}
        for start, end, written in (link for sentence in self[run] for link in sentence.links):
            address, words = unquote(written).strip().rstrip("/"), self.document.text[start:end]
            if not address.startswith("#") and _SCHEME.sub("", address) != _SCHEME.sub("", words):
                found[address] = Span(words, start, end)
        return found

    def passage(self, run: range, marks: Sequence[Offsets | None] = ()) -> Passage | None:
        if not run:
            return None
        said, first = self.said(run), self[run][0]
        line = f"line {bisect_right(self._lines, said.start)}" if self.document.as_given else ""
        page = f"page {first.page}" if first.page else ""
        place = line or page, first.heading and f"under “{first.heading}”"
        names = " · ".join(c.text for c in first.context if c.role in ("row", "column", "record"))
        return Passage(
            self.document.text[said.start : said.end],
            said.start,
            said.end,
            ", ".join(filter(None, place)),
            said.text,
            f"({names})" if names else first.marker,
            first.kind == "heading",
            tuple(Span(said.text[i:j], i, j) for i, j in filter(None, marks)),
        )


def compare(old_document: Document, new_document: Document) -> Revision:
    old, new = _Version(old_document), _Version(new_document)
    groups = pair_sentences(old_document.sentences, new_document.sentences)
    paired = [group for group in groups if group.old and group.new]
    numbers = new_numbers(
        old_document.sentences, new_document.sentences, ((g.old[0], g.new[0]) for g in paired)
    )
    edited = [g for g in paired if not is_reformatted(old[g.old], new[g.new], numbers)]
    judged = _judged(old, new, edited, numbers)
    # Another format, such as PDF, may have lost all the links, and that is no change.
    with_links = old_document.format == new_document.format or all(
        any(s.links for s in document.sentences) for document in (old_document, new_document)
    )
    unworded = {g: _other_links(old.links(g.old), new.links(g.new)) for g in paired if with_links}
    for group, edit in _under_other_words(old, new, paired).items():
        unworded.setdefault(group, []).append(edit)
    changes = (_change(old, new, g, judged.get(g), unworded.get(g, [])) for g in groups)
    return Revision(tuple(changes), (old_document.name or "old", new_document.name or "new"))


def _judged(
    old: _Version, new: _Version, groups: list[Group], numbers: dict[str, str]
) -> dict[Group, Judgement]:
    texts = {
        group: without_renumbering(old.said(group.old).text, new.said(group.new).text, numbers)
        for group in groups
    }
    if all_foreign := is_foreign(" ".join(text for _, text in texts.values())[:_SAMPLE]):
        warn("the text is not in English, so every edit counts as a change of meaning")
    literal = {
        group: judge_literally(*pair)
        for group, pair in texts.items()
        if all_foreign or is_foreign(pair[1]) or new[group.new][0].kind == "code"
    }
    rest = [group for group in groups if group not in literal]
    return literal | dict(zip(rest, judge([texts[group] for group in rest]), strict=True))


def _other_links(olds: dict[str, Span], news: dict[str, Span]) -> list[Edit]:
    # An address that both have may be under other words, but not under those of another link.
    in_both = {x.text for x in olds.values()} & {x.text for x in news.values()}
    ends = ((x, {olds[x].text, news[x].text}) for x in olds.keys() & news.keys())
    kept = {address for address, words in ends if len(words & in_both) < 2}
    gone, come = [x for x in olds if x not in kept], [x for x in news if x not in kept]
    pairs = zip_longest(gone, come, fillvalue="")
    return [Edit("link", olds.get(a), news.get(b), (a, b)) for a, b in pairs]


def _under_other_words(old: _Version, new: _Version, paired: list[Group]) -> dict[Group, Edit]:
    """What has gone from "Covered" to "Not covered", or to another row, column or record."""
    now = {k: group.new[0] for group in paired for k in group.old}
    before = {k: group.old[0] for group in paired for k in group.new}
    found: dict[Group, tuple[Context, Context]] = {}
    doubtful = []
    for group in paired:
        first = old[group.old][0]
        ours, theirs = _governing(first), _governing(new[group.new][0])
        for role, a, b in ((role, ours[role], theirs[role]) for role in ours if role in theirs):
            i, j = old.index(a), new.index(b)
            # If the words above were themselves edited or replaced, that has its own entry.
            is_another = (i in now or j in before) and now.get(i) != j and before.get(j) != i
            if not is_another or wording(a.text).lower() == wording(b.text).lower():
                continue
            if role == "heading" and REFERENCE.fullmatch(a.text) and REFERENCE.fullmatch(b.text):
                # From "Article 2" to "Article 3" is only renumbering.
                continue
            if role == "heading" and i in now and j in before:
                orders = (i, before[j], group.old[0]), (now[i], j, group.new[0])
                if len({tuple(np.argsort(order)) for order in orders}) == 1:
                    # Nothing has moved: the versions only differ in what looks like a heading.
                    continue
            found[group] = a, b
            stands_alone = "lead-in" not in (a.role, b.role) and ENDED.search(first.text)
            if role == "heading" and (stands_alone or not (group.moved or j in before)):
                doubtful.append(group)
    # A whole sentence speaks for itself, unless its two headings are at odds.
    headings = [(found[group][0].text, found[group][1].text) for group in doubtful]
    for group, judgement in zip(doubtful, judge(headings), strict=True):
        if _AT_ODDS.isdisjoint(sign.kind for sign in judgement.reasons):
            del found[group]
    return {
        group: Edit("place", Span(a.text, a.start, a.end), Span(b.text, b.start, b.end))
        for group, (a, b) in found.items()
    }


def _governing(sentence: Sentence) -> dict[str, Context]:
    """The nearest context of each role. A lead-in does a heading's job."""
    # A record stays the same one whatever becomes of its parts, such as an order's owner.
    own = (c for c in sentence.context if sentence.kind != "heading" and c.role != "part")
    return {"heading" if c.role == "lead-in" else c.role: c for c in own}


def _change(
    old: _Version, new: _Version, group: Group, judgement: Judgement | None, unworded: list[Edit]
) -> Change:
    """`unworded` are the changes that its words do not show."""
    signs = judgement.reasons if judgement else []
    edits = [
        Edit(sign.kind, _span(old.said(group.old), sign.old), _span(new.said(group.new), sign.new))
        for sign in signs
    ] + unworded
    relation: Relation = "changed" if edits else "reworded" if judgement else "unchanged"
    doubt = 1.0 if unworded else judgement.doubt if judgement else 0.0
    if not (group.old and group.new):
        relation, doubt = "removed" if group.old else "added", 1.0
    sides = (
        old.passage(group.old, [s.old for s in signs]),
        new.passage(group.new, [s.new for s in signs]),
    )
    return Change(relation, group.moved, *sides, tuple(edits), doubt)


def _span(said: Excerpt, offsets: Offsets | None) -> Span | None:
    return offsets and Span(said.text[slice(*offsets)], *said.locate(*offsets))
