"""Maximum-weight matching with NULLs, by shortest augmenting paths.

Leaving a word unaligned gains nothing, so a row's price never falls below zero: a search also
ends when a row's price reaches zero, and that row goes to NULL. Most rows of a real gain matrix
want different columns, and are settled by one look along the row.
"""

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine
from latalign.compiled.lanes import WIDTH, as_lanes, first_as_bits, load, take_lowest

NULL = -1

NODE = np.dtype(
    [
        ("row_price", np.float64),
        ("column_price", np.float64),
        ("distance", np.float64),
        ("row", np.int32),
        ("reached_from", np.int32),
        ("settled", np.bool_),
    ],
    align=True,
)
"""Scratch space: node k serves row k and column k."""


def best_matching(gains: Array) -> Array:
    """For each row its column or -1, with the largest sum of gains and no link of gain <= 0."""
    flat, columns = np.append(gains, np.zeros(WIDTH)), np.empty(len(gains), np.int32)
    _solve_one(flat, gains.shape[1], columns, np.empty(max(gains.shape), NODE))
    return columns


@kernel
def _solve_one(gains: Array, width: int, columns: Array, nodes: Array) -> None:
    solve(gains, width, columns, nodes)


@subroutine
def solve(gains: Array, width: int, columns: Array, nodes: Array) -> None:
    """Fill `columns` from the row-major `gains`, which have `WIDTH` to spare."""
    for j in range(width):
        nodes[j].column_price = 0.0
        nodes[j].row = NULL
    for i in range(len(columns)):
        best, profit = _most_profitable(gains, i * width, width, nodes)
        nodes[i].row_price = profit
        columns[i] = NULL
        if best != NULL and nodes[best].row == NULL:
            columns[i], nodes[best].row = best, i
        elif best != NULL:
            _augment(gains, width, i, columns, nodes)


@inlined
def _most_profitable(gains: Array, start: int, width: int, nodes: Array) -> tuple[int, float]:
    """The column whose gain most exceeds its price, a free one on a tie."""
    best, most, zero = NULL, 0.0, as_lanes(0, np.float64, WIDTH)
    for first in range(0, width, WIDTH):
        gaining = first_as_bits(load(gains, start + first, zero) > zero, width - first)
        while gaining:
            lane, gaining = take_lowest(gaining)
            j = first + lane
            profit = gains[start + j] - nodes[j].column_price
            if profit > most or (profit == most > 0 and nodes[best].row > nodes[j].row):
                best, most = j, profit
    return best, most


@subroutine
def _augment(gains: Array, width: int, start: int, columns: Array, nodes: Array) -> None:
    """Dijkstra's search from a new row to a free column, or to a row that gives up its link."""
    for j in range(width):
        nodes[j].distance = np.inf
        nodes[j].settled = False
    row, distance = start, 0.0
    leaver, leaver_distance = start, nodes[start].row_price
    while True:
        column = _relax(gains[row * width : (row + 1) * width], row, distance, nodes)
        if column == NULL or nodes[column].distance >= leaver_distance:
            distance, column = leaver_distance, columns[leaver]
            columns[leaver] = NULL
            break
        distance, row = nodes[column].distance, nodes[column].row
        if row == NULL:
            break
        nodes[column].settled = True
        if distance + nodes[row].row_price < leaver_distance:
            leaver, leaver_distance = row, distance + nodes[row].row_price

    nodes[start].row_price -= distance
    for j in range(width):
        if nodes[j].settled:
            nodes[j].column_price += distance - nodes[j].distance
            nodes[nodes[j].row].row_price -= distance - nodes[j].distance
    while column != NULL:
        row = nodes[column].row = nodes[column].reached_from
        column, columns[row] = columns[row], column


@inlined
def _relax(gains: Array, row: int, distance: float, nodes: Array) -> int:
    """Shorten the paths through `row`, and return the nearest column that is not settled."""
    nearest, least = NULL, np.inf
    for j in range(len(gains)):
        node = nodes[j]
        if not node.settled:
            through = distance + nodes[row].row_price + node.column_price - gains[j]
            if gains[j] > 0 and through < node.distance:
                node.distance, node.reached_from = through, row
            if node.distance < least:
                nearest, least = j, node.distance
    return nearest
