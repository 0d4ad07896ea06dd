"""Alignments as HTML: the picture, and under it every contribution split by feature."""

from __future__ import annotations

from typing import TYPE_CHECKING

from latalign.explanation import breakdown
from latalign.reports.markup import PAGE_END, asset, escape, page_start
from latalign.reports.picture import inline_svg

if TYPE_CHECKING:
    from latalign.explanation.alignment import Alignment

TITLE = "Word alignment"

_DECIMALS = 4


def page(alignment: Alignment) -> str:
    return page_start(TITLE) + figure(alignment) + PAGE_END


def fragment(alignment: Alignment) -> str:
    """For a notebook: its styles touch nothing else in the page."""
    return f"<style>{asset('picture.css')}{asset('reasons.css')}</style>{figure(alignment)}"


def figure(alignment: Alignment) -> str:
    rival = alignment.runner_up
    titles = ["adds"]
    if rival is not None:
        titles = [f"adds to {alignment.prediction}", f"lead over {rival.prediction}"]

    def row(name: str, contribution: float, effect: float, features: str = "") -> str:
        values = (breakdown.signed(v, _DECIMALS) for v in (contribution, effect)[: len(titles)])
        numbers = "".join(f'<td class="number">{value}</td>' for value in values)
        return f'<tr><td>{name}</td>{numbers}<td class="features">{escape(features)}</td></tr>'

    found = breakdown.reasons(alignment)
    rows = [row(*breakdown.subtotals(alignment, found)[0])]
    for reason in found:
        split = (f"{n} {breakdown.signed(v, _DECIMALS)}" for n, v in reason.strongest_features())
        name = escape(breakdown.shorten(reason.name, 80))
        rows.append(row(name, reason.contribution, reason.effect, " · ".join(split)))
    total = breakdown.total(alignment)
    rows.append(row(f"<b>{total.name}</b>", total.contribution, total.effect))
    headings = "".join(f'<th class="number">{escape(title)}</th>' for title in titles)
    return (
        f'<div class="latalign-pair">{inline_svg(alignment)}'
        "<details><summary>Every contribution, by feature</summary>"
        f"<p><b>A</b> <bdi>{escape(alignment.text_a)}</bdi></p>"
        f"<p><b>B</b> <bdi>{escape(alignment.text_b)}</bdi></p>"
        f"<table><thead><tr><th>reason</th>{headings}<th>features</th></tr></thead>"
        f"<tbody>{''.join(rows)}</tbody></table></details></div>\n"
    )
