"""Which columns hold the texts: as the user says, by their names, or by their content."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from latalign.data.layout import (
    Layout,
    describe_columns,
    find_column,
    named_column,
    named_columns,
)
from latalign.errors import InputError, warn
from latalign.tables import names
from latalign.tables.profile import Column, profile
from latalign.tables.table import Table

Sides = tuple[list[int], list[int]]

_PLAINEST = frozenset(("text", "sentence", "sent", "string", "s", "t", "question", "q"))
_MOST_COLUMNS_PAIRED = 200
_ANSWER = frozenset(("answer", "response", "solution", "text"))
_GRADING = _ANSWER | names.REFERENCE | names.STUDENT
# Alone, these as often name who or what produced a text as the text itself.
_VAGUE = frozenset(("model", "key", "correct", "gold", "context", "search", "result")).union(
    names.STUDENT, ("teacher", "sample")
)
_NEVER_TEXT = names.SCORE | names.PREDICTED | {"label", "name", "comment", "feedback", "notes"}


def text_columns(table: Table, layout: Layout) -> Sides:
    """The columns of the first text and those of the second."""
    a, b = (
        named_columns(table, given) if given else [] for given in (layout.text_a, layout.text_b)
    )
    if a and b:
        return a, b
    if not (a or b) and layout.usual_texts and table.has_header:
        a, b = (
            [i for name in side if (i := find_column(table, name)) is not None]
            for side in layout.usual_texts
        )
        if [len(a), len(b)] == list(map(len, layout.usual_texts)):
            return a, b
        a, b = [], []
    others = [named_column(table, given) for given in (layout.label, layout.query_id) if given]
    label = others[: bool(layout.label)]
    # The first text may itself be what groups a ranking.
    free = [c for c in profile(table) if c.index not in (label if c.is_wordy else others)]
    found = _plain_twins(free) or _two_answers(free) or _roles(free) or _other_twins(free)
    if a or b:
        rest = _other_side(free, a or b, found if a or not found else (found[1], found[0]))
        found = (a or rest, b or rest) if rest else None
    elif found is None and (two := _by_content(free, 2)):
        found = two[:1], two[1:]
    if found is None:
        raise _unrecognised(table)
    for column in () if a or b else free:
        unused = column.index not in found[0] + found[1] and column.is_wordy
        if unused and _may_have_role(column) and column.mentions(_GRADING - {"text"}):
            warn(f"{table.name}: {column.name!r} is not used; to use it, pass --text-a or --text-b")
    return found


def _two_answers(columns: Sequence[Column]) -> Sides | None:
    """Beside a question, the answer that comes with it and the one that varies."""
    texts = [column for column in columns if column.is_text and _may_have_role(column)]
    questions = [c for c in texts if c.mentions(names.QUERY) and not c.mentions(_GRADING)]
    answers = sorted((c for c in texts if c.mentions(_GRADING)), key=lambda c: c.distinct)
    answers = [column for column in answers if column.is_wordy]
    if len(questions) != 1 or len(answers) != 2 or answers[0].mentions(names.STUDENT):
        return None
    fixed = answers[0].distinct <= questions[0].distinct < answers[1].distinct
    return ([answers[0].index], [answers[1].index]) if fixed else None


def _twins(columns: Sequence[Column]) -> Iterator[tuple[Column, Column, set[str]]]:
    """Columns named like text_a and text_b, with the words that their names share."""
    for first, second in permutations(columns[:_MOST_COLUMNS_PAIRED], 2):
        if (stem := names.twin_stem(first.name, second.name)) is not None:
            yield first, second, set(stem)


def _plain_twins(columns: Sequence[Column]) -> Sides | None:
    for first, second, stem in _twins(columns):
        if stem <= _PLAINEST and (stem or (first.is_text and second.is_text)):
            return [first.index], [second.index]
    return None


def _other_twins(columns: Sequence[Column]) -> Sides | None:
    """Subject 1 and body 1 are together the first text."""
    twins = [(a, b, stem) for a, b, stem in _twins(columns) if a.is_text and b.is_text]
    found = [(a, b) for a, b, stem in twins if stem & names.TEXT]
    found = found or [(a, b) for a, b, _ in twins if a.is_wordy and b.is_wordy]
    return ([a.index for a, _ in found], [b.index for _, b in found]) if found else None


def _roles(columns: Sequence[Column]) -> Sides | None:
    """Columns named for what the texts are, like premise and hypothesis."""
    texts = [column for column in columns if _may_have_role(column)]
    for left, right in names.OPPOSITE_SIDES:
        first = _best([column for column in texts if column.mentions(left)], left)
        second = _best([c for c in texts if c is not first and c.mentions(right)], right)
        if first and second and (first.is_wordy or not first.words <= _VAGUE):
            return [first.index], [second.index]
    return None


def _may_have_role(column: Column) -> bool:
    if column.mentions(names.IDENTIFIER | _NEVER_TEXT) and "scheme" not in column.words:
        return False
    return column.is_text or (names.is_familiar(column.name) and column.mentions(_ANSWER))


def _best(columns: Sequence[Column], role: frozenset[str]) -> Column | None:
    def fitness(column: Column) -> tuple[bool, bool, bool, float]:
        in_no_other_role = not column.mentions((names.REFERENCE | names.QUERY) - role - _VAGUE)
        named_outright = bool((column.words & role) - _VAGUE - {"text"})
        a_students = column.mentions(names.STUDENT) and named_outright
        return in_no_other_role, named_outright, a_students, column.mean_length

    return max(columns, key=fitness, default=None)


def _other_side(columns: Sequence[Column], given: list[int], found: Sides | None) -> list[int]:
    """With one side named, the side that usually goes with it, or the one text left."""
    for side in reversed(found or ()):
        if set(side).isdisjoint(given):
            return side
    return _by_content([column for column in columns if column.index not in given], 1)


def _by_content(columns: Sequence[Column], wanted: int) -> list[int]:
    """The `wanted` columns that are clearly more like running text than the others, if any are."""
    if len(columns) == wanted and not any(
        c.mentions(names.IDENTIFIER | names.SCORE) for c in columns
    ):
        labels = any(c.is_numeric for c in columns) and wanted > 1
        return [] if labels else [column.index for column in columns]
    fullest = max((len(column.values) for column in columns), default=0)
    texts = [
        column
        for column in columns
        if column.is_text
        and len(column.values) >= fullest / 2
        and not column.mentions(_NEVER_TEXT - {"name"})
    ]
    for narrowed in (
        texts,
        [column for column in texts if column.is_wordy],
        [column for column in texts if column.is_wordy or not column.is_categorical],
    ):
        if len(narrowed) == wanted:
            return [column.index for column in narrowed]
    texts.sort(key=lambda column: -column.mean_length)
    if len(texts) > wanted and texts[wanted - 1].mean_length > 2.5 * texts[wanted].mean_length:
        return sorted(column.index for column in texts[:wanted])
    return []


def _unrecognised(table: Table) -> InputError:
    if len(table.columns) == 1:
        return InputError(
            f"{table.name} has one column, and pairs need two; separate the texts with "
            "a comma or a tab, or name the separator with --delimiter"
        )
    return InputError(
        f"{table.name}: cannot tell which two columns hold the texts; {describe_columns(table)}. "
        "Name them with --text-a COLUMN --text-b COLUMN"
    )
