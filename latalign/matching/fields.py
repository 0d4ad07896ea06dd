"""What is compared: one text a row, or records whose columns are paired across the two tables."""

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from latalign.errors import InputError, warn
from latalign.files.names import twin_stem, words
from latalign.matching.text_columns import Source, is_id
from latalign.matching.texts import Collection
from latalign.pairs.fields import Fields
from latalign.pairs.origin import Origin

Note: TypeAlias = Callable[[str], None]
"""Tells the user what was decided for them."""

_CODE = re.compile(r"\b(?=\w*\d)(?=\w*[^\W\d])\w{4,}")
_PROSE = frozenset(("question", "query", "text", "sentence", "message", "body", "content"))
_SAYS_NOTHING = frozenset(("text", "sentence", "sent", "string", "column", "s", "t"))


def collections_for(origin: Origin, sources: Sequence[Source], note: Note) -> list[Collection]:
    """The tables as a model with this origin expects them."""
    if origin.fields:
        return [_with_fields(origin, side, sources, note) for side in range(len(sources))]
    return [_as_texts(origin, side, source, note) for side, source in enumerate(sources)]


def as_records(sources: Sequence[Source], note: Note) -> list[Collection]:
    """The tables as records with the same fields, for a model that is yet to be learned."""
    paired = paired_columns(sources)
    fields = tuple(paired)
    collections = []
    for side, source in enumerate(sources):
        columns = [both[side] for both in paired.values()]
        _describe(source, fields, columns, note)
        collections.append(Collection(source.table, columns, fields, source.labels))
    return collections


def paired_columns(sources: Sequence[Source]) -> dict[str, list[list[int]]]:
    """For each field, named as in the first table, its columns in each table.

    Named columns pair in their order. Otherwise columns pair by their names, ids apart, and then
    the two tables' main texts pair if neither has found a partner.
    """
    first, last = sources[0], sources[-1]
    if any(source.named for source in sources):
        if len(first.text) == len(last.text):
            pairs = [([a], [b]) for a, b in zip(first.text, last.text, strict=True)]
        else:
            pairs = [(first.text, last.text)]
    else:
        theirs = {_key(last, c.index): c.index for c in last.columns if c.name and not is_id(c)}
        ours = [column.index for column in first.columns if column.name and not is_id(column)]
        pairs = [([k], [theirs.pop(_key(first, k))]) for k in ours if _key(first, k) in theirs]
        a, b = (
            [index for index in source.text if all([index] != pair[side] for pair in pairs)]
            for side, source in enumerate((first, last))
        )
        if a and b:
            pairs.insert(0, (a, b))
        elif a or b:
            # A description that only one table has is read with the text that it describes.
            side, source = (0, first) if a else (1, last)
            home = next((pair for pair in pairs if pair[side][0] in source.text), None)
            if home is None:
                pairs.insert(0, (a, b))
            else:
                home[side].extend(a or b)
    names = (first.table.columns[a[0]] if a else last.table.columns[b[0]] for a, b in pairs)
    return {name: list(pair)[: len(sources)] for name, pair in zip(names, pairs, strict=True)}


def look_like_records(sources: Sequence[Source]) -> bool:
    """Whether the rows are things with attributes or codes, rather than prose."""
    source = sources[0]
    texts = [column for column in source.columns if column.index in source.text]
    values = [value for column in texts[:1] for value in column.values]
    if sum(bool(_CODE.search(value)) for value in values) > len(values) / 2:
        return True
    return not any(column.mentions(_PROSE) for column in texts) and len(paired_columns(sources)) > 1


def _as_texts(origin: Origin, side: int, source: Source, note: Note) -> Collection:
    table, remembered = source.table, _text_names(origin, side)
    found = [index for name in remembered if (index := _find(source, name)) is not None]
    if remembered and len(found) == len(remembered) and not source.chosen:
        columns, why = found, ", as in the model's training"
    else:
        columns, why = source.text, ""
        if remembered and set(found) != set(columns) and len(table.columns) > 1:
            cause = f"{source.option} says otherwise" if source.chosen else "this table lacks it"
            why = f" (the model was trained on {' + '.join(map(repr, remembered))}, but {cause})"
    if len(table.columns) > 1 and (why or not source.named):
        advice = "" if source.named else f"; choose other columns with {source.option}"
        note(f"{table.name}: the text is {source.listed(columns)}{why}{advice}")
    return Collection(table, [columns], (), source.labels)


def _text_names(origin: Origin, side: int) -> list[str]:
    """What the columns of one side were called in training, less any "left" or "a"."""
    if origin.columns is None:
        return []
    names = list(origin.columns[side])
    stems = list(map(twin_stem, *origin.columns))
    if len(stems) == len(names) and all(stem is not None for stem in stems):
        names = [" ".join(stem or ()) for stem in stems]
    return [] if all(set(words(name)) <= _SAYS_NOTHING for name in names) else names


def _with_fields(origin: Origin, side: int, sources: Sequence[Source], note: Note) -> Collection:
    source, fields = sources[side], origin.fields
    found = [_find(source, field) for field in fields]
    if source.chosen and set(source.chosen) <= set(found):
        found = [index if index in source.chosen else None for index in found]
    elif source.chosen:
        if len(fields) > 1 and len(source.chosen) != len(fields):
            raise InputError(
                f"the model compares the fields {', '.join(map(repr, fields))}; "
                f"with {source.option}, name a column for each, in that order"
            )
        found = list(source.chosen)
    columns = [[] if index is None else [index] for index in found]
    if len(fields) == 1 and len(found) > 1:
        columns = [source.chosen]
    elif not source.chosen:
        _fill_from_pairing(columns, fields, side, sources)
    if missing := [field for field, own in zip(fields, columns, strict=True) if not own]:
        warn(
            f"{source.table.name}: no column is used for the model's "
            f"{', '.join(map(repr, missing))}, which counts as missing in every row; to give one "
            f"for each of {', '.join(map(repr, fields))}, name them in order with {source.option}"
        )
    _describe(source, fields, columns, note)
    return Collection(source.table, columns, fields, source.labels)


def _fill_from_pairing(
    columns: list[list[int]], fields: Fields, side: int, sources: Sequence[Source]
) -> None:
    """Pair the columns as learning from these tables would, or else use the main text."""
    source = sources[side]
    paired = {tuple(words(name)): both[side] for name, both in paired_columns(sources).items()}
    used = {index for own in columns for index in own}
    for field, own in zip(fields, columns, strict=True):
        own += [index for index in paired.get(tuple(words(field)), ()) if index not in used]
    if not columns[0] and all(index not in own for own in columns for index in source.text):
        columns[0] += source.text


def _describe(source: Source, fields: Fields, columns: Sequence[list[int]], note: Note) -> None:
    if len(source.table.columns) == 1:
        return
    used = [
        source.listed(own) + f" (as {field!r})" * (_key(source, own[0]) != tuple(words(field)))
        for field, own in zip(fields, columns, strict=True)
        if own
    ]
    rest = [c.index for c in source.columns if all(c.index not in own for own in columns)]
    unused = f"; not compared: {source.listed(rest, ', ')}" if rest else ""
    note(f"{source.table.name}: the fields are {', '.join(used)}{unused}")


def _key(source: Source, column: int) -> tuple[str, ...]:
    return tuple(words(source.table.columns[column]))


def _find(source: Source, name: str) -> int | None:
    """In any case and style. A sample puts "input_" before a name that it uses itself."""
    for wanted in (name, name.removeprefix("input_")):
        for column in source.columns:
            if _key(source, column.index) == tuple(words(wanted)):
                return column.index
    return None
