"""Which columns hold the texts: as the user says, as in training, by name, or by content."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from latalign.english import tables as english
from latalign.errors import InputError, blaming, warn
from latalign.files import names
from latalign.files.profile import Column, profile
from latalign.files.table import Table
from latalign.pairs.field_columns import field_names, listed, twin_columns
from latalign.pairs.layout import (
    Layout,
    describe_columns,
    index_of_name,
    named_column,
    named_columns,
)
from latalign.pairs.origin import Origin
from latalign.pairs.sides import Sides


class Choice(NamedTuple):
    """The indices of the first text's columns, and of the second's."""

    a: list[int]
    b: list[int]


def text_columns(table: Table, layout: Layout) -> Sides:
    """The columns of the first text and those of the second, and what they hold."""
    header, trained = table.columns, layout.trained
    a, b = (
        named_columns(table, given) if given else [] for given in (layout.text_a, layout.text_b)
    )
    question = named_column(table, layout.question) if layout.question else None
    if question in a + b:
        raise InputError(
            f"{table.name}: {layout.question!r} cannot be both a text and the question"
        )
    if question is None and not (a or b):
        question = trained_question(header, trained)
    others = [named_column(table, given) for given in (layout.label, layout.query_id) if given]
    label = others[: bool(layout.label)]
    # The first text may itself be what groups a ranking.
    free = [c for c in profile(table) if c.index not in (label if c.is_wordy else others)]
    free = [column for column in free if column.index != question]
    if a or b:
        choice = Choice(a, b) if a and b else _completed(free, a, b)
    else:
        choice = as_in_training(free, trained) or by_name(free, trained, table.name)
        if not choice and (two := _by_content(free, 2)):
            choice = Choice(two[:1], two[1:])
    if choice:
        with blaming(table.name):
            return sides_of(header, free, choice, trained, question)
    if len(header) == 1:
        raise InputError(
            f"{table.name} has one column, and pairs need two; separate the texts with "
            "a comma or a tab, or name the separator with --delimiter"
        )
    raise InputError(
        f"{table.name}: cannot tell which two columns hold the texts; {describe_columns(table)}. "
        "Name them with --text-a COLUMN --text-b COLUMN"
    )


def trained_question(header: Sequence[str], trained: Origin | None) -> int | None:
    """The column that was the question in training, which must not pass for a missing text."""
    return index_of_name(header, trained.question) if trained and trained.question else None


def as_in_training(columns: Sequence[Column], trained: Origin | None) -> Choice | None:
    """The columns that the model was `trained` on, if all are there."""
    if not (trained and trained.columns):
        return None
    given = [column.name for column in columns]
    found = [[index_of_name(given, name) for name in side] for side in trained.columns]
    a, b = ([columns[k].index for k in side if k is not None] for side in found)
    return Choice(a, b) if None not in found[0] + found[1] and a != b else None


def by_name(columns: Sequence[Column], trained: Origin | None, source: str) -> Choice | None:
    """Twins such as text_a and text_b, or roles such as premise and hypothesis."""
    twins, idle = twin_columns(columns, trained)
    # One odd pair of twins may be two references, or two prices beside the texts.
    is_odd = len(twins) == 1 and not twins[0].is_plain and not (trained and trained.fields)
    has_text = any(twin.a.is_text or twin.is_plain for twin in twins)
    if (is_odd or not has_text) and (roles := _by_role(columns)):
        graded = trained is None or trained.general or trained.question is not None
        return roles if graded else Choice(roles.a[:1], roles.b)
    if not twins or (is_odd and not has_text):
        return None
    if idle:
        warn(f"{source}: the model was not trained on {listed(idle)}, so these are not used")
    return Choice([twin.a.index for twin in twins], [twin.b.index for twin in twins])


def sides_of(
    header: Sequence[str],
    columns: Sequence[Column],
    choice: Choice,
    trained: Origin | None,
    question: int | None,
) -> Sides:
    """Whether the sides are texts, records, or an answer with its references and `question`."""
    a, b = choice
    if question is not None:
        return Sides(a, b, graded=True, question=question)
    questions = _roles([c for c in columns if c.index not in a + b and c.is_wordy])["question"]
    question = questions[0].index if len(questions) == 1 else None
    if trained and trained.question is not None:
        if (known := trained_question(header, trained)) not in (None, *a, *b):
            question = known
        if question is None and trained.question:
            warn(
                f"the model was trained with the column {trained.question!r}; without it, "
                "words that only repeat the question earn marks"
            )
        return Sides(a, b, graded=True, question=question)
    first, second = ([header[index] for index in side] for side in choice)
    if (trained is None or trained.general) and len(b) == 1 and (question is not None or a[1:]):
        roles = {(names.role(name), names.role(second[0]) or "answer") for name in first}
        if roles <= set(english.GRADED_ROLES):
            return Sides(a, b, graded=True, question=question)
    if trained and trained.columns and [first, second] == list(map(list, trained.columns)):
        return Sides(a, b, trained.fields if len(trained.fields) == len(a) == len(b) else ())
    return Sides(a, b, field_names(first, second, trained and trained.fields))


def _completed(columns: Sequence[Column], a: list[int], b: list[int]) -> Choice | None:
    """With one side named, the side that usually goes with it, or the one text left."""
    usual = by_name(columns, None, "") or Choice([], [])
    rests = (
        *(reversed(usual) if a else usual),
        _by_content([column for column in columns if column.index not in a + b], 1),
    )
    rest = next((side for side in rests if side and set(side).isdisjoint(a + b)), None)
    return Choice(a or rest, b or rest) if rest else None


def _by_role(columns: Sequence[Column]) -> Choice | None:
    """The first pair of roles that the table has, if one column has each. References may repeat."""
    roles = _roles(columns)
    for first, second in english.ROLE_PAIRS:
        a, b = ([c for c in roles[role] if c.is_wordy] or roles[role] for role in (first, second))
        if a and b:
            stems = {frozenset(word for word in c.words if not word.isdigit()) for c in a}
            if len(b) > 1 or len(stems if first == "reference" else a) > 1:
                return None
            return Choice([column.index for column in a], [b[0].index])
    return None


def _roles(columns: Sequence[Column]) -> dict[str | None, list[Column]]:
    """The columns in each role, but for those such as question_id and answer_score."""
    roles = defaultdict(list)
    for column in columns:
        about = column.mentions(english.ABOUT_A_TEXT | english.IDENTIFIER | {"name"})
        is_label = column.words <= english.CLASS | {"key"} and not column.is_wordy
        # An answer may well be a number.
        holds_text = column.is_text or (names.is_familiar(column.name) and "answer" in column.words)
        if holds_text and not is_label and (not about or "scheme" in column.words):
            roles[names.role(column.name)].append(column)
    return roles


def _by_content(columns: Sequence[Column], wanted: int) -> list[int]:
    """The only `wanted` columns, or the only ones with words, with phrases, or with sentences."""
    fullest = max((len(column.values) for column in columns), default=0)
    texts = [c for c in columns if c.is_text and not c.mentions(english.ABOUT_A_TEXT)]
    texts = [column for column in texts if len(column.values) >= fullest / 2]
    numbers = any(c.is_numeric or c.mentions(english.IDENTIFIER | english.SCORE) for c in columns)
    for narrowed in (
        [] if numbers else columns,
        texts,
        [column for column in texts if column.is_wordy],
        [column for column in texts if column.is_running_text],
        [column for column in texts if column.is_wordy or not column.is_categorical],
    ):
        if len(narrowed) == wanted:
            return [column.index for column in narrowed]
    return []
