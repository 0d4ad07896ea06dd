"""Which columns hold the texts: as the user says, by their names, or by their content."""

from collections.abc import Sequence

from latalign.errors import InputError, blaming, warn
from latalign.files import names
from latalign.files.profile import Column, profile
from latalign.files.table import Table
from latalign.pairs.field_columns import (
    field_name,
    field_names,
    field_twins,
    known_field,
    listed,
    twins,
)
from latalign.pairs.layout import (
    Layout,
    describe_columns,
    find_column,
    index_of_name,
    named_column,
    named_columns,
)
from latalign.pairs.origin import Origin
from latalign.pairs.sides import Sides

Split = tuple[list[int], list[int]]

_QUESTION = frozenset(("question", "questions", "prompt", "qtext"))
_ANSWER = frozenset(("answer", "response", "solution", "text"))
_GRADING = _ANSWER | names.REFERENCE | names.STUDENT
# Alone, these as often name who or what produced a text as the text itself.
_VAGUE = frozenset(("model", "key", "correct", "gold", "context", "search", "result")).union(
    names.STUDENT, ("teacher", "sample")
)
_NEVER_TEXT = names.SCORE | names.PREDICTED | {"label", "name", "comment", "feedback", "notes"}


def text_columns(table: Table, layout: Layout) -> Sides:
    """The columns of the first text and those of the second, and what they hold."""
    a, b = (
        named_columns(table, given) if given else [] for given in (layout.text_a, layout.text_b)
    )
    question = named_column(table, layout.question) if layout.question else None
    if question in a + b:
        raise InputError(
            f"{table.name}: {layout.question!r} cannot be both a text and the question"
        )
    if question is None and not (a or b):
        question = usual_question(table.columns, layout.trained)
    others = [named_column(table, given) for given in (layout.label, layout.query_id) if given]
    label = others[: bool(layout.label)]
    # The first text may itself be what groups a ranking.
    free = [c for c in profile(table) if c.index not in (label if c.is_wordy else others)]
    free = [column for column in free if column.index != question]
    with blaming(table.name):
        found = (a, b) if a and b else None
        if not (a or b):
            found = _usual(table, layout.trained) or recognised(free, layout.trained, table.name)
        found = found or _last_resort(free, a, b)
        sides = found and with_roles(table.columns, free, found, layout.trained, question)
    if not sides:
        raise _unrecognised(table)
    for column in () if a or b or _usual(table, layout.trained) else free:
        unused = column.index not in sides.used and column.is_wordy
        if unused and _may_have_role(column) and column.mentions(_GRADING - {"text"}):
            warn(f"{table.name}: {column.name!r} is not used; to use it, pass --text-a or --text-b")
    return sides


def usual_question(header: Sequence[str], trained: Origin | None) -> int | None:
    """The column that was the question in training, which must not pass for a missing text."""
    return index_of_name(header, trained.question) if trained and trained.question else None


def recognised(columns: Sequence[Column], trained: Origin | None, source: str) -> Split | None:
    """The two sides, if the columns' names tell them, for a model that was `trained` so."""
    fields = field_twins(columns)
    plain = _plain_twins(columns)
    if trained and trained.fields:
        known = [t for t in fields if known_field(field_name(t.a.name, t.b.name), trained.fields)]
        chosen = known or fields * (len(fields) == len(trained.fields))
    elif trained and plain:
        chosen = []
    else:
        several = len(fields) > 1 or (plain and not any(twin.is_plain for twin in fields))
        chosen = fields if several and any(twin.a.is_text for twin in fields) else []
    found = [twin.a.index for twin in chosen], [twin.b.index for twin in chosen]
    if not chosen:
        graded = trained is None or trained.general or trained.question is not None
        answers = None if plain else _two_answers(columns) or _roles(columns)
        if answers and graded:
            answers = _references_like(columns, *answers), answers[1]
        if not (other := plain or answers or _other_twins(columns)):
            return None
        found = other
    idle = [c.name for t in fields if t.a.index not in found[0] for c in (t.a, t.b)]
    if idle and trained and (chosen or plain):
        warn(f"{source}: the model was not trained on {listed(idle)}, so these are not used")
    return found


def with_roles(
    header: Sequence[str],
    columns: Sequence[Column],
    found: Split,
    trained: Origin | None,
    question: int | None,
) -> Sides:
    """Whether the sides are texts, records, or an answer with its references and `question`."""
    a, b = found
    free = [column for column in columns if column.index not in a + b]
    if question is not None:
        return Sides(a, b, graded=True, question=question)
    if trained and trained.question is not None:
        question = usual_question(header, trained)
        question = _question(free) if question is None or question in a + b else question
        if question is None and trained.question:
            warn(
                f"the model was trained with the column {trained.question!r}; without it, "
                "words that only repeat the question earn marks"
            )
        return Sides(a, b, graded=True, question=question)
    if (trained is None or trained.general) and len(b) == 1 and _are_references(columns, found):
        question = _question(free)
        if question is not None or (len(a) > 1 and a == _references_like(columns, a[:1], b)):
            return Sides(a, b, graded=True, question=question)
    first, second = ([header[index] for index in side] for side in found)
    if trained and trained.columns and [first, second] == list(map(list, trained.columns)):
        return Sides(a, b, trained.fields if len(trained.fields) == len(a) == len(b) else ())
    return Sides(a, b, field_names(first, second, trained and trained.fields))


def _usual(table: Table, trained: Origin | None) -> Split | None:
    if not (trained and trained.columns and table.has_header):
        return None
    a, b = (
        [index for name in side if (index := find_column(table, name)) is not None]
        for side in trained.columns
    )
    return (a, b) if [len(a), len(b)] == list(map(len, trained.columns)) and a != b else None


def _last_resort(columns: Sequence[Column], a: list[int], b: list[int]) -> Split | None:
    """Where one side is named, or no name tells."""
    if a or b:
        found = _plain_twins(columns) or _two_answers(columns) or _roles(columns)
        found = found or _other_twins(columns)
        rest = _other_side(columns, a or b, found if a or not found else (found[1], found[0]))
        return (a or rest, b or rest) if rest else None
    if len(fields := field_twins(columns)) > 1:
        return [twin.a.index for twin in fields], [twin.b.index for twin in fields]
    two = _by_content(columns, 2)
    return (two[:1], two[1:]) if two else None


def _question(columns: Sequence[Column]) -> int | None:
    found = [
        column.index
        for column in columns
        if column.mentions(_QUESTION) and column.is_wordy and _may_have_role(column)
        if not column.mentions((_GRADING | names.CLASS | {"type", "topic"}) - {"text"})
    ]
    return found[0] if len(found) == 1 else None


def _are_references(columns: Sequence[Column], found: Split) -> bool:
    own = [column for column in columns if column.index in found[0]]
    return found == _two_answers(columns) or all(c.mentions(names.REFERENCE) for c in own)


def _references_like(columns: Sequence[Column], a: list[int], b: list[int]) -> list[int]:
    """With reference_1, also reference_2."""

    def unnumbered(column: Column) -> set[str]:
        return {word for word in column.words if not word.isdigit()}

    (first,) = (column for column in columns if column.index == a[0])
    if not first.mentions(names.REFERENCE):
        return a
    return [c.index for c in columns if unnumbered(c) == unnumbered(first) and c.index not in b]


def _two_answers(columns: Sequence[Column]) -> Split | None:
    """Beside a question, the answer that comes with it and the one that varies."""
    texts = [column for column in columns if column.is_text and _may_have_role(column)]
    questions = [c for c in texts if c.mentions(names.QUERY) and not c.mentions(_GRADING)]
    answers = sorted((c for c in texts if c.mentions(_GRADING)), key=lambda c: c.distinct)
    answers = [column for column in answers if column.is_wordy]
    if len(questions) != 1 or len(answers) != 2 or answers[0].mentions(names.STUDENT):
        return None
    fixed = answers[0].distinct <= questions[0].distinct < answers[1].distinct
    return ([answers[0].index], [answers[1].index]) if fixed else None


def _plain_twins(columns: Sequence[Column]) -> Split | None:
    return next((([t.a.index], [t.b.index]) for t in twins(columns) if t.is_plain), None)


def _other_twins(columns: Sequence[Column]) -> Split | None:
    """Subject 1 and body 1 are together the first text."""
    texts = [twin for twin in twins(columns) if twin.a.is_text and twin.b.is_text]
    found = [twin for twin in texts if twin.stem & names.TEXT]
    found = found or [twin for twin in texts if twin.a.is_wordy and twin.b.is_wordy]
    return ([t.a.index for t in found], [t.b.index for t in found]) if found else None


def _roles(columns: Sequence[Column]) -> Split | None:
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


def _other_side(columns: Sequence[Column], given: list[int], found: Split | None) -> list[int]:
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
