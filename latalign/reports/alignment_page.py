"""Alignments as HTML: the picture, and under it every contribution split by feature."""

from latalign.explanation import breakdown
from latalign.explanation.alignment import Alignment
from latalign.explanation.numbers import signed
from latalign.reports.markup import PAGE_END, asset, escape, page_start
from latalign.reports.picture import DIFFERENCES_DRAWN, inline_svg

TITLE = "Word alignment"

_DECIMALS = 4


def page(alignment: Alignment) -> str:
    return page_start(TITLE) + figure(alignment) + PAGE_END


def fragment(alignment: Alignment) -> str:
    """For a notebook: its styles touch nothing else in the page."""
    return f"<style>{asset('picture.css')}{asset('reasons.css')}</style>{figure(alignment)}"


def figure(alignment: Alignment) -> str:
    differences = ""
    if len(alignment.differences) > DIFFERENCES_DRAWN:
        items = "".join(f"<li>{escape(found)}</li>" for found in alignment.differences)
        differences = f"<details><summary>Every difference</summary><ul>{items}</ul></details>"
    return (
        f'<div class="latalign-pair">{inline_svg(alignment)}{differences}'
        "<details><summary>The raw score: every contribution, by feature</summary>"
        f"<p><b>A</b> <bdi>{escape(alignment.text_a)}</bdi></p>"
        f"<p><b>B</b> <bdi>{escape(alignment.text_b)}</bdi></p>"
        f"{_raw_table(alignment)}</details></div>\n"
    )


def _raw_table(alignment: Alignment) -> str:
    rival = alignment.runner_up
    titles = ["adds"]
    if rival is not None:
        titles = [f"adds to {alignment.prediction}", f"lead over {rival.prediction}"]

    def row(name: str, contribution: float, lead: float, features: str = "") -> str:
        values = (signed(value, _DECIMALS) for value in (contribution, lead)[: len(titles)])
        numbers = "".join(f'<td class="number">{value}</td>' for value in values)
        return f'<tr><td>{name}</td>{numbers}<td class="features">{escape(features)}</td></tr>'

    found = breakdown.reasons(alignment)
    bias, *_, (name, raw, lead) = breakdown.raw_sums(alignment, found)
    rows = [row(*bias)]
    for reason in found:
        split = " · ".join(f"{n} {signed(v, _DECIMALS)}" for n, v in reason.strongest_features())
        shown = escape(breakdown.shorten(reason.name, 80))
        rows.append(row(shown, reason.contribution, reason.lead, split))
    rows.append(row(f"<b>{name}</b>", raw, lead))
    headings = "".join(f'<th class="number">{escape(title)}</th>' for title in titles)
    return (
        f"<table><thead><tr><th>reason</th>{headings}<th>features</th></tr></thead>"
        f"<tbody>{''.join(rows)}</tbody></table>"
    )
