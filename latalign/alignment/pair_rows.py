"""The rows of features of aligned pairs, for whoever wants more of them than their sum."""

from typing import NamedTuple

from latalign.alignment.inference import CompiledModel
from latalign.alignment.scoring import Solver, impose, score_one
from latalign.alignment.workspace import NO_LEDGER, Ledger, new_workspace
from latalign.arrays import Array
from latalign.pairs.dataset import Pairs
from latalign.reading.reader import Reading


class Aligned(NamedTuple):
    """One pair, whose texts have n and m tokens. A kernel may take it as it is."""

    rows: Array
    """Of `features.rows.ROW`: the whole pair first, then the links and the unaligned words."""
    tokens: Array
    """Of `reading.layouts.TOKEN`: a's n and then b's m, each with its partner and difference."""
    cells: Array
    """Of `reading.layouts.CELL`: the comparison of a's token i and b's token j is at i * m + j."""


class PairRows:
    """Pairs that have been read. One is aligned at a time, and `work` then has all its reasons."""

    def __init__(
        self, scorer: CompiledModel, pairs: Pairs, reading: Reading, solver: Solver | None
    ) -> None:
        self.pairs, self.reading, self._scorer, self._solver = pairs, reading, scorer, solver
        self.work = new_workspace(reading.corpus, scorer.network)

    def align(
        self, index: int, solver: Solver | None = None, ledger: Ledger = NO_LEDGER
    ) -> Aligned:
        """Pair `index`, by the model's solver or this one. The next call overwrites its arrays."""
        work, corpus = self.work, self.reading.corpus
        work.imposed[0] = False
        if solver := solver or self._solver:
            impose(self._scorer, corpus, index, work, solver)
        score_one(self._scorer, corpus, index, work, ledger)
        return Aligned(work.rows[: work.row_count[0]], work.tokens, work.cells)
