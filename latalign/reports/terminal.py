"""An alignment as plain text. It needs no colour, and adds nothing outside ASCII."""

from __future__ import annotations

from typing import TYPE_CHECKING

from latalign.explanation import breakdown
from latalign.explanation.breakdown import Reason, Subtotal
from latalign.reports import columns
from latalign.reports.columns import GAP, WIDTH

if TYPE_CHECKING:
    from latalign.explanation.alignment import Alignment

_BAR = 6
_INDENT = "  "


def format_alignment(alignment: Alignment, width: int = WIDTH) -> str:
    """The texts, the prediction, every reason, and how the reasons add up."""
    lines = []
    for label, text in (("A", alignment.text_a), ("B", alignment.text_b)):
        lines += columns.row([f"{label}:", text.strip() or "(empty)"], [2, width - 4], "<<")
    found = breakdown.reasons(alignment)
    table = _Table(alignment, found, width - len(_INDENT))
    for section in breakdown.SECTIONS:
        if members := [reason for reason in found if reason.section == section]:
            lines += ["", *table.heading(section, members[0])]
            lines += [line for reason in members for line in table.reason(reason)]
    lines += ["", *table.heading("how it adds up")]
    for subtotal in breakdown.subtotals(alignment, found):
        lines += table.sum(subtotal)
    lines += [table.rule(), *table.sum(breakdown.total(alignment)), ""]
    for sentence in _conclusion(alignment):
        lines += columns.wrap(sentence, width)
    return "\n".join(lines)


def format_change(before: Alignment, after: Alignment) -> str:
    """What a correction did to the prediction."""

    def outcome(alignment: Alignment) -> str:
        if alignment.probabilities is None:
            return f"{breakdown.verdict(alignment)} (raw score {alignment.raw:+.3f})"
        return f"{breakdown.verdict(alignment)} ({breakdown.context(alignment)})"

    sentences = (f"Before the correction: {outcome(before)}", f"After it: {outcome(after)}")
    return "\n".join(line for sentence in sentences for line in columns.wrap(sentence, WIDTH))


def _conclusion(alignment: Alignment) -> list[str]:
    verdict, context = breakdown.verdict(alignment), breakdown.context(alignment)
    if alignment.probabilities is None:
        return [f"Prediction: {verdict} {context}"]
    sentences = [f"Prediction: {verdict} ({context})"]
    if alignment.runner_up is not None:
        rival = alignment.runner_up.prediction
        sentences.append(
            f"Why {verdict} and not {rival}: 'adds' is what a row adds to {verdict}, and 'lead' "
            f"is how much more that is than it adds to the runner-up, {rival}."
        )
        if alignment.raw < alignment.runner_up.raw:
            sentences.append(f"The lead is negative; the model's threshold decides for {verdict}.")
    return sentences


class _Table:
    """Columns shared by all sections: A, B, the numbers, a bar and the main feature."""

    def __init__(self, alignment: Alignment, found: list[Reason], width: int) -> None:
        self._peak = breakdown.peak(found)
        self._decimals = max(3, breakdown.decimals_for(breakdown.peak(_words(found)), 2))
        self._titles = ["adds", "lead"] if alignment.runner_up else ["adds"]
        sums = [*breakdown.subtotals(alignment, found), breakdown.total(alignment)]
        parts: list[Reason | Subtotal] = [*found, *sums]
        number = max(len(cell) for part in parts for cell in self._numbers(part))
        self._number_widths = [number] * len(self._titles)

        cells = [["", "", "main feature"]]
        cells += [[*_sides(reason), reason.main_feature] for reason in _words(found)]
        a, b, feature = (max(map(columns.width_of, column)) for column in zip(*cells, strict=True))
        names = ["Unaligned words", *(term.name for term in alignment.terms)]
        spare = max(0, max(map(columns.width_of, names)) - a - b - len(GAP))
        fixed = sum(self._number_widths) + _BAR + len(GAP) * (3 + len(self._titles))
        wanted = [a + spare // 2, b + spare - spare // 2, feature]
        self._a, self._b, self._feature = columns.squeeze(wanted, width - fixed)
        self._name = self._a + len(GAP) + self._b

    def heading(self, title: str, first: Reason | None = None) -> list[str]:
        feature = "main feature" if first and (first.a or first.b) else ""
        widths = [self._name + len(_INDENT)]
        return self._row([title.capitalize()], widths, self._titles, "", feature, indent="")

    def reason(self, reason: Reason) -> list[str]:
        length = round(_BAR * abs(reason.effect) / self._peak) if self._peak else 0
        rest = self._numbers(reason), ("+" if reason.effect > 0 else "-") * length
        if reason.section == "whole pair":
            return self._row([reason.name], [self._name], *rest)
        return self._row(_sides(reason), [self._a, self._b], *rest, reason.main_feature)

    def sum(self, subtotal: Subtotal) -> list[str]:
        return self._row([subtotal.name], [self._name], self._numbers(subtotal))

    def rule(self) -> str:
        return _INDENT + GAP.join([" " * self._name, *("-" * w for w in self._number_widths)])

    def _numbers(self, part: Reason | Subtotal) -> list[str]:
        values = (part.contribution, part.effect)[: len(self._titles)]
        return [breakdown.signed(value, self._decimals) for value in values]

    def _row(
        self,
        names: list[str],
        widths: list[int],
        numbers: list[str],
        bar: str = "",
        feature: str = "",
        indent: str = _INDENT,
    ) -> list[str]:
        lines = columns.row(
            [*names, *numbers, bar, feature],
            [*widths, *self._number_widths, _BAR, self._feature],
            "<" * len(names) + ">" * len(numbers) + "<<",
        )
        return [indent + line for line in lines]


def _words(found: list[Reason]) -> list[Reason]:
    return [reason for reason in found if reason.a or reason.b]


def _sides(reason: Reason) -> list[str]:
    """Each side's words after their token indices, which `--link` and `--unlink` take."""
    return [
        f"{','.join(map(str, indices))} {words}" if indices else "-"
        for indices, words in ((reason.a, reason.words_a), (reason.b, reason.words_b))
    ]
