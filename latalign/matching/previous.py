"""Gives each group the id that it had in an earlier output, and says which merged or split."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

from latalign.errors import InputError, warn
from latalign.files.cells import number_of, text_of
from latalign.files.table import Table
from latalign.matching.earlier_rows import columns_in, find_rows, plain
from latalign.matching.results import BETWEEN_MEMBERS, group_names
from latalign.matching.text_columns import InputTable
from latalign.matching.texts import Member


class Previous:
    def __init__(self, table: Table, source: InputTable) -> None:
        found = columns_in(table, ("group", "members", "representative"))
        group_column, listing, representative = map(found.get, range(3))
        if group_column is None:
            raise InputError(f"{table.name} has no column 'group'; give an output of --groups")
        rows, ids = list(table.rows()), _ids(table, group_column)
        if listing is not None and representative is None:
            if not source.numbering:
                raise InputError(
                    f"{table.name} has one row a group, and {source.table.name} has no ids by "
                    "which to find their members; give an output of --groups without --merge"
                )
            listed = (text_of(row[listing]) for row in rows)
            members = [own.split(BETWEEN_MEMBERS) for own in listed]
            ids = [group for group, own in zip(ids, members, strict=True) for _ in own]
            rows = [[plain(member)] for own in members for member in own]
            columns = {source.numbering[0]: 0}
        else:
            columns = columns_in(table, group_names(source.table.columns))
        self.group_of: dict[int, int] = {}
        """By the number of a row that was there before."""
        # Copies share one list, from which each takes its own row.
        taken: Counter[int] = Counter()
        for group, now in zip(ids, find_rows(source, columns, rows), strict=True):
            if taken[id(now)] < len(now):
                self.group_of[now[taken[id(now)]]] = group
                taken[id(now)] += 1
        if rows and not self.group_of:
            raise InputError(f"no row of {table.name} is in {source.table.name}")
        if gone := len(rows) - len(self.group_of):
            warn(f"{gone:,} of the rows of {table.name} are no longer in {source.table.name}")
        self._last = max(ids, default=0)
        self.merged: dict[int, list[int]] = {}
        """For a group that holds rows of several earlier ones, their ids."""
        self.split: dict[int, list[int]] = {}
        """For an earlier group whose rows are now in several, their ids."""

    def renumbered(self, members: Sequence[Member]) -> list[Member]:
        """An id goes to the group with the most of its rows. The other groups get new ones."""
        known = (member for member in members if member.row.number in self.group_of)
        shared = Counter((self.group_of[member.row.number], member.group) for member in known)
        ids: dict[int, int] = {}
        given: set[int] = set()
        for old, new in sorted(shared, key=lambda pair: (-shared[pair], pair)):
            if old not in given and new not in ids:
                given.add(ids.setdefault(new, old))
        fresh = count(self._last + 1)
        for member in members:
            if member.group not in ids:
                ids[member.group] = next(fresh)
        origins, parts = defaultdict(list), defaultdict(list)
        for old, new in sorted((old, ids[new]) for old, new in shared):
            origins[new].append(old)
            parts[old].append(new)
        self.merged, self.split = (
            {group: own for group, own in found.items() if len(own) > 1}
            for found in (origins, parts)
        )
        return [member._replace(group=ids[member.group]) for member in members]


def _ids(table: Table, column: int) -> list[int]:
    ids = []
    for number, row in table.records():
        if (found := number_of(row[column])) is None or not found.is_integer():
            raise InputError(
                f"{table.source} {number}: the group must be a whole number, "
                f"not {text_of(row[column])!r}"
            )
        ids.append(int(found))
    return ids
