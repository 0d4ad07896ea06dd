"""What is compared: one text a row, or records whose columns are paired across the two tables."""

import re
from bisect import insort
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeAlias

from latalign.english.records import ATTRIBUTE_HEADINGS, PHONE_HEADINGS, PROSE_HEADINGS
from latalign.english.words import STOP_WORDS
from latalign.errors import InputError, warn
from latalign.files.cells import is_empty, text_of
from latalign.files.names import twin_stem, words
from latalign.files.profile import Column
from latalign.matching.text_columns import InputTable, counts_up
from latalign.matching.texts import Collection
from latalign.pairs.fields import Fields
from latalign.pairs.origin import Origin

Note: TypeAlias = Callable[[str], None]
"""Tells the user what was decided for them."""

_WORD = re.compile(r"\w+")
_ROWS_COMPARED = 20_000
_SHARE_OF_WORDS_TO_PAIR = 0.3
_WORDS_IN_A_SENTENCE, _SHARE_OF_SMALL_WORDS = 4, 0.2
_SAYS_NOTHING = frozenset(("text", "sentence", "sent", "string", "column", "s", "t"))


def collections_for(origin: Origin, sources: Sequence[InputTable], note: Note) -> list[Collection]:
    """The tables as a model with this origin expects them."""
    if origin.fields:
        return [_with_fields(origin, side, sources, note) for side in range(len(sources))]
    return [_as_texts(origin, side, source, note) for side, source in enumerate(sources)]


def as_records(sources: Sequence[InputTable], note: Note) -> list[Collection]:
    """The tables as records with the same fields, for a model that is yet to be learned."""
    paired = paired_columns(sources)
    if not paired:
        raise InputError(
            f"{sources[0].table.name}: cannot tell which columns to compare; "
            f"name them with {' and '.join(source.option for source in sources)}"
        )
    fields = tuple(paired)
    collections = []
    for side, source in enumerate(sources):
        columns = [both[side] for both in paired.values()]
        _describe(source, fields, columns, note)
        collections.append(Collection(source.table, columns, fields, source.labels))
    return collections


def paired_columns(sources: Sequence[InputTable]) -> dict[str, list[list[int]]]:
    """For each field, named as in the first table, its columns in each table.

    Named columns pair in their order. Otherwise columns pair by their names, and the rest by the
    words in them. Those that only number the rows are passed over.
    """
    first, last = sources[0], sources[-1]
    if any(source.named for source in sources):
        if len(first.text) == len(last.text):
            pairs = [([a], [b]) for a, b in zip(first.text, last.text, strict=True)]
        else:
            pairs = [(first.text, last.text)]
    elif first is last:
        pairs = [([k], [k]) for k in _filled(first) if k not in first.numbering]
    else:
        pairs = [pair for pair in _pairs(first, last) if not _only_numbers(sources, pair)]
    return {first.table.columns[pair[0][0]]: list(pair)[: len(sources)] for pair in pairs}


def holds_records(source: InputTable, must_know: bool) -> bool:
    """Whether the rows are things with attributes, or else texts. If it `must_know`, it may ask."""
    columns = [c for c in source.columns if c.values and c.index not in source.numbering]
    if len(columns) < 2:
        return False
    headed = any(c.mentions(PROSE_HEADINGS) and not c.is_numeric for c in columns)
    if not (headed or any(map(_is_running_text, columns))):
        return True
    texts = [column for column in columns if column.index in source.text]
    if any(column.mentions(frozenset({"name"})) for column in texts):
        return True
    is_text = any(c.mentions(PROSE_HEADINGS) or _is_running_text(c) for c in texts)
    others = [c for c in columns if c.mentions(ATTRIBUTE_HEADINGS)]
    if must_know and (
        not is_text or (others and not any(c.mentions(PROSE_HEADINGS) for c in texts))
    ):
        raise InputError(
            f"{source.table.name}: cannot tell whether its rows are texts or records. To group "
            f"them by one text, pass {source.option}, such as {source.listed(source.text)}; "
            "to compare all their columns, pass --learn (learn=True)"
        )
    return False


def knows_text(origin: Origin, source: InputTable) -> bool:
    """Whether the table has the columns that the model's texts came from."""
    names = _text_names(origin, 0)
    return bool(names) and all(_find(source, name) is not None for name in names)


def _is_running_text(column: Column) -> bool:
    found = _WORD.findall(" ".join(column.values).casefold())
    is_long = len(found) >= _WORDS_IN_A_SENTENCE * len(column.values)
    return is_long and sum(w in STOP_WORDS for w in found) >= _SHARE_OF_SMALL_WORDS * len(found)


def _filled(source: InputTable) -> list[int]:
    rows = source.table.rows
    return [
        column.index
        for column in source.columns
        if column.values or not all(is_empty(row[column.index]) for row in rows())
    ]


def _pairs(first: InputTable, last: InputTable) -> list[tuple[list[int], list[int]]]:
    named = first.table.has_header and last.table.has_header
    theirs = {_key(last, k): k for k in _filled(last) if named}
    pairs = [
        ([k], [theirs.pop(_key(first, k))]) for k in _filled(first) if _key(first, k) in theirs
    ]
    phones = (
        [
            c.index
            for c in source.columns
            if c.mentions(PHONE_HEADINGS) and all([c.index] != pair[side] for pair in pairs)
        ]
        for side, source in enumerate((first, last))
    )
    pairs += [([a], [b]) for a, b in zip(*phones, strict=False)]
    rest = [
        [k for k in _filled(source) if all([k] != pair[side] for pair in pairs)]
        for side, source in enumerate((first, last))
    ]
    if all(rest):
        pairs += _pairs_by_words(*map(_words_in, (first, last), rest))
    with suppress(InputError):
        a, b = (
            [index for index in source.text if all(index not in pair[side] for pair in pairs)]
            for side, source in enumerate((first, last))
        )
        side, source = (0, first) if a else (1, last)
        if a and b and first.text == a and last.text == b:
            pairs.append((a, b))
        elif home := next((pair for pair in pairs if pair[side][0] in source.text), None):
            # A description that only one table has is read with the text that it describes.
            home[side].extend(a or b)
    return sorted(pairs)


def _words_in(source: InputTable, columns: Sequence[int]) -> dict[int, set[str]]:
    rows = list(islice(source.table.rows(), _ROWS_COMPARED))
    joined = (" ".join(text_of(row[k]) for row in rows).casefold() for k in columns)
    return {k: set(_WORD.findall(text)) for k, text in zip(columns, joined, strict=True)}


def _pairs_by_words(
    ours: dict[int, set[str]], theirs: dict[int, set[str]]
) -> list[tuple[list[int], list[int]]]:
    """The likest first. A column may also join a pair, as a surname joins a full name's."""
    shared = {(a, b): len(ours[a] & theirs[b]) for a in ours for b in theirs}
    likeness = {(a, b): n / len(ours[a] | theirs[b]) for (a, b), n in shared.items() if n}
    pairs: list[tuple[list[int], list[int]]] = []
    for a, b in sorted(likeness, key=lambda pair: -likeness[pair]):
        homes = [[p for p in pairs if k in p[side]] for side, k in enumerate((a, b))]
        sizes = [
            len(own) for own, home in zip((ours[a], theirs[b]), homes, strict=True) if not home
        ]
        if not sizes or shared[a, b] < _SHARE_OF_WORDS_TO_PAIR * min(sizes):
            continue
        if len(sizes) == 2:
            pairs.append(([a], [b]))
            continue
        side = int(not homes[1])
        home, new, vocabulary = homes[1 - side][0], (a, b)[side], (ours, theirs)[side]
        known = set[str]().union(*(vocabulary[k] for k in home[side]))
        if len(home[1 - side]) == 1 and len(vocabulary[new] - known) > len(vocabulary[new]) / 2:
            insort(home[side], new)
    return pairs


def _only_numbers(sources: Sequence[InputTable], pair: tuple[list[int], list[int]]) -> bool:
    """Each table's own ids, as against numbers that both know, such as national ids."""
    if not any(own[0] in source.numbering for source, own in zip(sources, pair, strict=True)):
        return False
    ours, theirs = (
        {text_of(row[own[0]]).strip() for row in source.table.rows()} - {""}
        for source, own in zip(sources, pair, strict=True)
    )
    plain = (
        {"".join(_WORD.findall(v.casefold())).lstrip("0") for v in own} for own in (ours, theirs)
    )
    return not set.intersection(*plain) or counts_up([*ours]) or counts_up([*theirs])


def _as_texts(origin: Origin, side: int, source: InputTable, note: Note) -> Collection:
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


def _with_fields(
    origin: Origin, side: int, sources: Sequence[InputTable], note: Note
) -> Collection:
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
    columns: list[list[int]], fields: Fields, side: int, sources: Sequence[InputTable]
) -> None:
    """Pair the columns as learning from these tables would, or else use the main text."""
    source = sources[side]
    paired = {tuple(words(name)): both[side] for name, both in paired_columns(sources).items()}
    used = {index for own in columns for index in own}
    for field, own in zip(fields, columns, strict=True):
        own += [index for index in paired.get(tuple(words(field)), ()) if index not in used]
    if not columns[0] and all(index not in own for own in columns for index in source.text):
        columns[0] += source.text


def _describe(source: InputTable, fields: Fields, columns: Sequence[list[int]], note: Note) -> None:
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


def _key(source: InputTable, column: int) -> tuple[str, ...]:
    return tuple(words(source.table.columns[column]))


def _find(source: InputTable, name: str) -> int | None:
    """In any case and style. A sample puts "input_" before a name that it uses itself."""
    for wanted in (name, name.removeprefix("input_")):
        for column in source.columns:
            if _key(source, column.index) == tuple(words(wanted)):
                return column.index
    return None
