"""Every array that scoring one pair writes to. Each thread has its own."""

from typing import NamedTuple

import numpy as np

from latalign.alignment.assignment import NODE
from latalign.alignment.network import Activity, Network, new_activity
from latalign.arrays import Array, aligned
from latalign.compiled.lanes import WIDTH
from latalign.features.cues import room_for_cues
from latalign.features.relations import Join, new_join
from latalign.features.rows import ROW
from latalign.reading.layouts import CELL, PLACE, TEXT, TOKEN, Corpus


class Workspace(NamedTuple):
    """After a pair is scored, this holds all the reasons for its score."""

    texts: Array
    tokens: Array
    cells: Array
    bordered: Array
    noted: Array
    join: Join
    means: Array
    gains: Array
    nodes: Array
    columns: Array
    """For each word of a, the word of b that it is linked to, or -1."""
    imposed: Array
    """One flag: `columns` is given, and must not be solved for."""
    rows: Array
    """The whole pair first, then the links and the unaligned words."""
    row_count: Array
    cues: Array
    """The rows' features that come from a lens."""
    scores: Array
    """(row, output)"""
    raw: Array
    activity: Activity


def new_workspace(corpus: Corpus, network: Network) -> Workspace:
    """With room for the largest pair of the corpus."""
    n, m = np.diff(corpus.first)[corpus.sides.T]
    tokens, cells = int((n + m).max()), int((n * m).max())
    width, outputs = corpus.units.shape[1], len(network.outputs)
    return Workspace(
        texts=np.zeros(2, TEXT),
        tokens=aligned((tokens + WIDTH,), TOKEN),
        cells=np.empty(cells + WIDTH, CELL),
        bordered=np.zeros(cells + 2 * tokens + 4 + WIDTH, np.float32),
        noted=np.empty(cells + WIDTH, PLACE),
        join=new_join(tokens),
        means=aligned((2, width), np.int16),
        gains=np.zeros(cells + WIDTH),
        nodes=np.empty(tokens, NODE),
        columns=np.empty(tokens, np.int32),
        imposed=np.zeros(1, np.bool_),
        rows=np.zeros(tokens + 2, ROW),
        row_count=np.zeros(1, np.int64),
        cues=room_for_cues(corpus.cues, tokens),
        scores=np.empty((tokens + 2, outputs)),
        raw=np.empty(outputs),
        activity=new_activity(network, tokens + 2),
    )


class Ledger(NamedTuple):
    """The links of all a corpus's pairs and what they add, a row for each token of the corpus."""

    partners: Array
    """The token that it is linked to, or -1."""
    contributions: Array
    """(token, output). Both ends of a link have the link's."""
    differences: Array


def new_ledger(tokens: int, outputs: int) -> Ledger:
    return Ledger(
        np.empty(tokens, np.int32), np.empty((tokens, outputs)), np.empty(tokens, np.int8)
    )


NO_LEDGER = new_ledger(0, 0)
