"""The output of `score`: every input row with its columns, and the prediction after them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from latalign.errors import warn
from latalign.files.cells import ABSENT, Row
from latalign.files.table import Tally, distinct_names
from latalign.pairs.dataset import Target
from latalign.pairs.pair_tables import Chunk, PairTable
from latalign.progress import Progress
from latalign.streaming.chunks import ScoreOptions, Scores


class ExtendedTable:
    """Several files make one table, with every column that any of them has, and then `added`."""

    def __init__(self, files: Sequence[PairTable], added: list[str]) -> None:
        self._files = files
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


class ScoredTable(ExtendedTable):
    def __init__(self, files: Sequence[PairTable], target: Target, options: ScoreOptions) -> None:
        self._target, self._flag_long = target, options.skip_long
        added = ["prediction", *(f"probability_{name}" for name in target.classes)]
        added += ["differences"] if options.differences else []
        added += ["reasons"] if options.reasons else []
        self._blank: Row = [None] * len(added)
        added += ["skipped"] if options.skip_long else []
        super().__init__(files, added)

    def rows(self, scored: Iterable[tuple[Chunk, Scores]], progress: Progress) -> Iterator[Row]:
        done, skipped = 0, Tally()
        progress("scoring", done, self.size)
        for (pairs, rows), scores in scored:
            added = self._predictions(scores)
            for column in scores.remarks:
                for cells, line in zip(added, column, strict=True):
                    cells.append(line)
            if self._flag_long:
                added = [[*cells, None] for cells in added]
            for row, reason in scores.skipped.items():
                added.insert(row, [*self._blank, reason])
                skipped.add(pairs.place(row))
            yield from map(list.__add__, rows, added)
            done += len(rows)
            progress("scoring", done, self.size)
        skipped.warn("skipped as too long")

    def _predictions(self, scores: Scores) -> list[Row]:
        outputs, classes = scores.outputs, self._target.classes
        if outputs.ndim == 1:
            return [[value] for value in outputs.tolist()]
        decided = self._target.decide(outputs).tolist()
        return [[classes[i], *row] for i, row in zip(decided, outputs.tolist(), strict=True)]


def _making_way(inputs: Sequence[str], added: Sequence[str]) -> list[str]:
    """The input's names, changed where an added column needs the name."""
    clashing = [name for name in inputs if name in added]
    fresh = distinct_names((f"previous_{name}" for name in clashing), [*inputs, *added])
    renamed = dict(zip(clashing, fresh, strict=True))
    for old, new in renamed.items():
        warn(f"the input's column {old!r} is kept as {new!r}")
    return [renamed.get(name, name) for name in inputs]
