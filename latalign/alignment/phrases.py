"""From scored candidates to links: the best matching, then neighbours join it as phrases."""

import numpy as np

from latalign.alignment.assignment import best_matching
from latalign.arrays import Array


def choose_links(places: Array, gains: Array, longest: int) -> list[list[int]]:
    """Each link's candidates, given one pair's: `places` is (candidate, side), their words.

    A link joins one word to a run of up to `longest` adjacent words. No word has two links.
    """
    useful = np.flatnonzero(gains > 0)
    if not len(useful):
        return []
    useful = useful[np.argsort(-gains[useful], kind="stable")]
    i, j = places[useful].T
    matrix = np.zeros((i.max() + 1, j.max() + 1))
    matrix[i, j] = gains[useful]
    matched = best_matching(matrix)[i] == j
    ends = dict(zip(useful.tolist(), places[useful].tolist(), strict=True))
    links = [[k] for k in sorted(useful[matched].tolist())]
    link_of = [{ends[link[0]][side]: link for link in links} for side in (0, 1)]
    # The strongest first, and again, as a word may be adjacent only to a weaker one that joins.
    for k in useful[~matched].tolist() * min(longest - 1, len(useful)):
        own, other = (link_of[side].get(ends[k][side]) for side in (0, 1))
        if (link := own or other) is None or (own and other) or len(link) == longest:
            continue
        side = 1 if own else 0
        word, head = ends[k][side], ends[k][1 - side]
        adjacent = any(abs(ends[member][side] - word) == 1 for member in link)
        if adjacent and all(ends[member][1 - side] == head for member in link):
            link.append(k)
            link_of[side][word] = link
    return links


def covered(places: Array, gains: Array, longest: int) -> Array:
    """Whether each candidate is in a chosen link."""
    chosen = np.zeros(len(gains), np.bool_)
    chosen[[k for link in choose_links(places, gains, longest) for k in link]] = True
    return chosen
