"""An alignment as plain text. It needs no colour."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from latalign.explanation import breakdown
from latalign.explanation.alignment import Alignment
from latalign.explanation.breakdown import Account, Reason
from latalign.explanation.numbers import decimals_for, signed
from latalign.pairs.fields import RecordText
from latalign.reports import columns
from latalign.reports.columns import GAP, WIDTH

_BAR = 6
_INDENT = "  "
_DIFFERENCES_SHOWN = 12
_WORDS_SHOWN_SINGLY = 12
_LONGEST_RUN = 17


class _Row(NamedTuple):
    """`names` is one wide cell, or the two sides of a link. Without names, it is an empty line."""

    names: Sequence[str] = ()
    numbers: Sequence[str] = ()
    size: float = 0.0
    """What its bar shows."""
    note: str = ""
    indented: bool = True


def format_alignment(alignment: Alignment, full: bool = False) -> str:
    """The texts, the prediction, what differs, and how the prediction adds up.

    That is in the user's units, with the terms in groups; or if `full`, the whole raw score.
    """
    lines = []
    for label, text in (("A:", alignment.text_a), ("B:", alignment.text_b)):
        for number, part in enumerate(_parts(text)):
            lines += columns.wrap(part, start=f"{'' if number else label:4}")
    lines += ["", *columns.wrap(f"Prediction: {_outcome(alignment)}")]
    lines += _differences(alignment, len(alignment.differences) if full else _DIFFERENCES_SHOWN)
    lines += _laid_out(list(_raw_rows(alignment) if full else _rows(alignment)))
    for sentence in _remarks(alignment, full):
        lines += ["", *columns.wrap(sentence)]
    return "\n".join(lines)


def format_change(before: Alignment, after: Alignment) -> str:
    """What a correction did to the prediction."""
    sentences = (f"Before the correction: {_outcome(before)}", f"After it: {_outcome(after)}")
    return "\n".join(line for sentence in sentences for line in columns.wrap(sentence))


def _parts(text: str) -> list[str]:
    """The text; or each field of a record, with its name."""
    if not isinstance(text, RecordText):
        return [text.strip() or "(empty)"]
    named = zip(text.fields, text.values, strict=True)
    return [f"{field}: {value.strip() or '(missing)'}" for field, value in named]


def _outcome(alignment: Alignment) -> str:
    verdict, context = breakdown.verdict(alignment), breakdown.context(alignment)
    return f"{verdict} {context}" if alignment.probabilities is None else f"{verdict} ({context})"


def _differences(alignment: Alignment, most: int) -> list[str]:
    lines = ["", "What differs"] if alignment.differences else []
    for found in alignment.differences[:most]:
        field = breakdown.field_of(alignment, found)
        said = f"{found} (in {field})" if field else str(found)
        lines += columns.wrap(said, start=_INDENT, indent=2 * _INDENT)
    if (more := len(alignment.differences) - most) > 0:
        lines.append(f"{_INDENT}and {more:,} more, which --full lists")
    return lines


def _remarks(alignment: Alignment, full: bool) -> Iterator[str]:
    verdict, rival = breakdown.verdict(alignment), alignment.runner_up
    if full and rival is not None:
        yield (
            f"Why {verdict} and not {rival.prediction}: 'adds' is what a row adds to {verdict}, "
            f"and 'lead' is how much more that is than it adds to {rival.prediction}."
        )
    chances = alignment.probabilities
    if chances is not None and chances[alignment.prediction] < max(chances.values()):
        yield f"Another class is likelier, but the model's threshold decides for {verdict}."


def _rows(alignment: Alignment) -> Iterator[_Row]:
    account = Account(alignment)
    baseline, total = account.level(account.baseline), account.level(account.total)
    yield from (_Row(), _Row(["Baseline, before any word is read"], [baseline], indented=False))
    for section in breakdown.SECTIONS:
        if members := [reason for reason in account.reasons if reason.section == section]:
            yield _Row([section.capitalize()], indented=False)
            if section == "unaligned words" and len(members) > _WORDS_SHOWN_SINGLY:
                members = _in_runs(alignment, members)
            for reason in members:
                number = account.change(reason.points)
                yield _Row(_names(reason), [number], reason.points, reason.field)
    outcome = account.outcome[0].upper() + account.outcome[1:]
    yield from (_Row([""], ["-" * (len(total) + 1)]), _Row([outcome], [total], indented=False))
    if account.by_field:
        yield from (_Row(), _Row(["The same points by field"], indented=False))
        yield from (_Row([name], [account.change(p)]) for name, p in account.by_field)


def _in_runs(alignment: Alignment, words: list[Reason]) -> list[Reason]:
    """Unaligned neighbours in one row, unless one of them counts for much."""
    much, texts = breakdown.peak(words) / 2, breakdown.words_of(alignment)
    runs = words[:1]
    for before, word in pairwise(words):
        run = runs[-1]
        a, b = run.a + word.a, run.b + word.b
        text_a, text_b = texts[0].written(a), texts[1].written(b)
        adjacent = not (a and b) and (a or b)[-1] - (a or b)[0] == len(a or b) - 1
        slight = max(abs(before.points), abs(word.points)) <= much
        if adjacent and slight and run.field == word.field and len(text_a + text_b) <= _LONGEST_RUN:
            points = run.points + word.points
            runs[-1] = run._replace(a=a, b=b, words_a=text_a, words_b=text_b, points=points)
        else:
            runs.append(word)
    return runs


def _raw_rows(alignment: Alignment) -> Iterator[_Row]:
    found, titles = breakdown.reasons(alignment), ["adds", "lead"][: 1 + bool(alignment.runner_up)]
    largest = max((abs(reason.lead) for reason in found if reason.a or reason.b), default=0.0)
    decimals = max(3, decimals_for(largest, 2))

    def numbers(*values: float) -> list[str]:
        return [signed(value, decimals) for value in values[: len(titles)]]

    for section in breakdown.SECTIONS:
        if members := [reason for reason in found if reason.section == section]:
            note = "" if section == "whole pair" else "main feature"
            yield from (_Row(), _Row([section.capitalize()], titles, note=note, indented=False))
            for r in members:
                yield _Row(_names(r), numbers(r.contribution, r.lead), r.lead, r.main_feature)
    *sums, total = (
        _Row([r.name], numbers(r.contribution, r.lead))
        for r in breakdown.raw_sums(alignment, found)
    )
    yield from (_Row(), _Row(["How it adds up"], titles, indented=False), *sums)
    yield from (_Row([""], ["-" * len(number) for number in total.numbers]), total)


def _names(reason: Reason) -> list[str]:
    """Each side's words after their token indices, which `--link` and `--unlink` take."""
    if reason.section == "whole pair":
        return [reason.name]
    return [
        f"{_listed(indices)} {words}" if indices else "-"
        for indices, words in ((reason.a, reason.words_a), (reason.b, reason.words_b))
    ]


def _listed(indices: Sequence[int]) -> str:
    is_run = len(indices) > 2 and indices[-1] - indices[0] == len(indices) - 1
    return f"{indices[0]}..{indices[-1]}" if is_run else ",".join(map(str, indices))


def _laid_out(rows: list[_Row]) -> Iterator[str]:
    """In columns that all rows share: A, B, the numbers, a bar and a note."""

    def widest(cells: Iterator[str]) -> int:
        return max(map(columns.width_of, cells), default=0)

    a, b = (widest(row.names[side] for row in rows if len(row.names) == 2) for side in (0, 1))
    spare = max(0, widest(row.names[0] for row in rows if len(row.names) == 1) - a - b - len(GAP))
    count = max(len(row.numbers) for row in rows)
    number = widest(cell for row in rows for cell in row.numbers)
    room = WIDTH - len(_INDENT) - count * number - _BAR - len(GAP) * (3 + count)
    wanted = [a + spare // 2, b + spare - spare // 2, widest(row.note for row in rows)]
    a, b, note = columns.squeeze(wanted, room)
    peak = max(abs(row.size) for row in rows) or 1.0
    for row in rows:
        indent = _INDENT * row.indented
        widths = [a, b] if len(row.names) == 2 else [a + len(GAP) + b + len(_INDENT) - len(indent)]
        bar = ("+" if row.size > 0 else "-") * round(_BAR * abs(row.size) / peak)
        cells = [*(row.names or [""]), *(row.numbers or [""] * count), bar, row.note]
        justify = "<" * len(widths) + ">" * count + "<<"
        for line in columns.row(cells, [*widths, *[number] * count, _BAR, note], justify):
            yield (indent + line).rstrip()
