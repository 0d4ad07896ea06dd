"""The output of `score` and `check`: every input row with its columns, and more after them."""

from collections.abc import Iterator, Sequence
from typing import Any

from latalign.errors import warn
from latalign.files.cells import ABSENT
from latalign.files.table import distinct_names
from latalign.pairs.pair_tables import Chunk, PairTable


class ExtendedTable:
    """Several files make one table, with every column that any of them has, and then `added`."""

    def __init__(self, files: Sequence[PairTable], added: list[str]) -> None:
        self._files, self.added = files, added
        self._inputs = list(dict.fromkeys(name for file in files for name in file.table.columns))
        self.columns = _making_way(self._inputs, added) + added
        self.size = sum(file.table.size for file in files)

    @property
    def types(self) -> dict[str, Any]:
        """The Arrow type of each column on which the input files agree."""
        types = {}
        for name, output_name in zip(self._inputs, self.columns, strict=False):
            found = {f.table.types.get(name) for f in self._files if name in f.table.columns}
            if len(found) == 1 and None not in found:
                types[output_name] = found.pop()
        return types

    def chunks(self) -> Iterator[Chunk]:
        for file in self._files:
            own = file.table.columns
            places = [own.index(name) if name in own else None for name in self._inputs]
            for pairs, rows in file.chunks():
                if own != self._inputs:
                    rows = [[ABSENT if i is None else row[i] for i in places] for row in rows]
                yield Chunk(pairs, rows)


def _making_way(inputs: Sequence[str], added: Sequence[str]) -> list[str]:
    """The input's names, changed where an added column needs the name."""
    clashing = [name for name in inputs if name in added]
    fresh = distinct_names((f"previous_{name}" for name in clashing), [*inputs, *added])
    renamed = dict(zip(clashing, fresh, strict=True))
    for old, new in renamed.items():
        warn(f"the input's column {old!r} is kept as {new!r}")
    return [renamed.get(name, name) for name in inputs]
