"""Which columns hold the texts: as the user says, as in training, by name, or by content."""

from collections import defaultdict
from collections.abc import Sequence

from latalign.english import tables as english
from latalign.errors import InputError, blaming, warn
from latalign.files import names
from latalign.files.profile import Column, profile
from latalign.files.table import Table
from latalign.pairs.field_columns import compared_twins, field_names
from latalign.pairs.layout import Layout, index_of_name, named_column, named_columns
from latalign.pairs.origin import Origin
from latalign.pairs.sides import Sides


def text_columns(table: Table, layout: Layout) -> Sides | None:
    """The columns of the first text and those of the second, and what they hold."""
    trained, question = layout.trained, question_column(table, layout)
    a, b = (
        named_columns(table, given) if given else [] for given in (layout.text_a, layout.text_b)
    )
    if question in a + b:
        if layout.question:
            raise InputError(f"{layout.question!r} cannot be both a text and the question")
        question = None
    label, query = (
        given and named_column(table, given) for given in (layout.label, layout.query_id)
    )
    free = [column for column in profile(table) if column.index not in (label, question)]
    # The first text may itself be what groups a ranking.
    free = [column for column in free if column.index != query or column.is_wordy]
    sides = Sides(a, b) if a and b else _recognised(free, trained, a, b)
    with blaming(table.name):
        return sides and _with_meaning(sides._replace(question=question), table, free, trained)


def question_column(table: Table, layout: Layout) -> int | None:
    """The one named, or that of training, which must not pass for a missing text."""
    if layout.question:
        return named_column(table, layout.question)
    trained = layout.trained and layout.trained.question
    return index_of_name(table.columns, trained) if trained else None


def as_in_training(columns: Sequence[Column], trained: Origin | None) -> Sides | None:
    """The columns that the model was `trained` on, if all are there."""
    if not (trained and trained.columns):
        return None
    given = [column.name for column in columns]
    found = [[index_of_name(given, name) for name in side] for side in trained.columns]
    a, b = ([columns[k].index for k in side if k is not None] for side in found)
    return Sides(a, b) if None not in found[0] + found[1] and a != b else None


def _recognised(
    columns: Sequence[Column], trained: Origin | None, a: list[int], b: list[int]
) -> Sides | None:
    """With one side named, the other is the one that usually goes with it, or the one text left."""
    if not (a or b):
        usual = as_in_training(columns, trained) or _by_name(columns, trained)
        return usual or (Sides(two[:1], two[1:]) if (two := _by_content(columns, 2)) else None)
    usual = _by_name(columns, None) or Sides([], [])
    only = _by_content([column for column in columns if column.index not in a + b], 1)
    for rest in (usual.b, usual.a, only) if a else (usual.a, usual.b, only):
        if rest and set(rest).isdisjoint(a + b):
            return Sides(a or rest, b or rest)
    return None


def _by_name(columns: Sequence[Column], trained: Origin | None) -> Sides | None:
    """Twins such as text_a and text_b, or roles such as premise and hypothesis."""
    twins = compared_twins(columns, trained and trained.fields)
    # One odd pair of twins may be two references, or two prices beside the texts.
    is_odd = len(twins) == 1 and not twins[0].is_plain and not (trained and trained.fields)
    has_text = any(twin.a.is_text or twin.is_plain for twin in twins)
    if (is_odd or not has_text) and (roles := _by_role(columns)):
        graded = trained is None or trained.general or trained.question is not None
        return roles if graded else Sides(roles.a[:1], roles.b)
    if not twins or (is_odd and not has_text):
        return None
    return Sides([twin.a.index for twin in twins], [twin.b.index for twin in twins])


def _with_meaning(
    sides: Sides, table: Table, columns: Sequence[Column], trained: Origin | None
) -> Sides:
    """Whether the sides are texts, records, or an answer with its references and question."""
    if sides.question is not None:
        return sides._replace(graded=True)
    questions = _roles([c for c in columns if c.index not in sides.used and c.is_wordy])["question"]
    graded = sides._replace(
        graded=True, question=questions[0].index if len(questions) == 1 else None
    )
    if trained and trained.question is not None:
        if graded.question is None and trained.question:
            warn(
                f"the model was trained with the column {trained.question!r}; without it, "
                "words that only repeat the question earn marks"
            )
        return graded
    a, b = ([table.columns[index] for index in side] for side in (sides.a, sides.b))
    if (trained is None or trained.general) and len(b) == 1 and len(graded.used) > 2:
        roles = {(names.role(name), names.role(b[0]) or "answer") for name in a}
        if roles <= set(english.GRADED_ROLES):
            return graded
    if trained and trained.columns and [a, b] == list(map(list, trained.columns)):
        return sides._replace(fields=trained.fields * (len(trained.fields) == len(a) == len(b)))
    return sides._replace(fields=field_names(a, b, trained and trained.fields))


def _by_role(columns: Sequence[Column]) -> Sides | None:
    """The first pair of roles that the table has, if one column has each. References may repeat."""
    roles = _roles(columns)
    for first, second in english.ROLE_PAIRS:
        a, b = ([c for c in roles[role] if c.is_wordy] or roles[role] for role in (first, second))
        if a and b:
            stems = {frozenset(word for word in c.words if not word.isdigit()) for c in a}
            if len(b) > 1 or len(stems if first == "reference" else a) > 1:
                return None
            return Sides([column.index for column in a], [b[0].index])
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
