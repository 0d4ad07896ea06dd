"""From scored candidates to links: the best matching, then neighbours join it as phrases."""

import numpy as np

from latalign.arrays import Array
from latalign.links.candidates import Candidates


def choose_links(candidates: Candidates, gains: Array, longest: int) -> list[list[int]]:
    """Each link's candidates, in the order of the pairs.

    A link joins one word to a run of up to `longest` adjacent words. No word has two links.
    """
    matched = candidates.match(gains)
    links = [[k] for k in np.flatnonzero(matched).tolist()]
    link_of = {token: link for link in links for token in candidates.x[:, link[0]].tolist()}
    spare = np.flatnonzero((gains > 0) & ~matched)
    spare = spare[np.argsort(-gains[spare], kind="stable")]
    # A word may become adjacent to a phrase only once a weaker one has joined it.
    for _ in range(longest - 1):
        for k, ends in zip(spare.tolist(), candidates.x[:, spare].T.tolist(), strict=True):
            if (ends[0] in link_of) == (ends[1] in link_of):
                continue
            side = int(ends[0] in link_of)
            link = link_of[ends[1 - side]]
            run, heads = candidates.x[side, link], candidates.x[1 - side, link]
            adjacent = ends[side] in (run.min() - 1, run.max() + 1)
            if adjacent and len(link) < longest and (heads == heads[0]).all():
                link.append(k)
                link_of[ends[side]] = link
    return links
