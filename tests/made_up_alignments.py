"""Alignments built without a model, so that the views can be tested against known numbers."""

import random
import re

import numpy as np

from latalign.explanation.alignment import Alignment, Link, Term, Token
from latalign.explanation.breakdown import words_of
from latalign.explanation.summary import summary
from latalign.explanation.table import Table
from latalign.pairs.dataset import Target


def tokens(text):
    found = re.finditer(r"[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+", text)
    return tuple(Token(match[0], match.start(), match.end()) for match in found)


def build(text_a, text_b, links, terms=(), bias=-0.5, **fields):
    """`links` holds (indices in a, indices in b, contribution by feature)."""
    a, b = tokens(text_a), tokens(text_b)
    made = tuple(
        Link(
            tuple(left),
            tuple(right),
            tuple(a[i].text for i in left),
            tuple(b[j].text for j in right),
            tuple(a[i][1:] for i in left),
            tuple(b[j][1:] for j in right),
            sum(features.values()),
            features,
            points=sum(features.values()),
        )
        for left, right, features in links
    )
    whole = tuple(Term(name, value, points=value, group="") for name, value in terms)
    raw = bias + sum(part.contribution for part in made + whole)
    fields.setdefault("prediction", raw)
    fields.setdefault("baseline", bias)
    return Alignment(text_a, text_b, a, b, raw=raw, bias=bias, links=made, terms=whole, **fields)


def table_of(alignment):
    """As from a model that does not read closely."""
    ends = [(link.a, link.b) for link in alignment.links]
    scores = np.array([[link.contribution] for link in alignment.links])
    return Table(tuple(words_of(alignment)), ends, None, scores, np.array([alignment.raw]))


def line_of(alignment):
    """The line of reasons, from the alignment's own links and points."""
    classes = tuple(alignment.probabilities or ())
    target = Target(
        "classification" if classes else "similarity", scale=alignment.scale, classes=classes
    )
    line = summary(table_of(alignment), [link.points for link in alignment.links], {}, target)
    return f"why {alignment.explained_class}: {line}" if line and len(classes) > 2 else line


def linking_equal_words(text_a, text_b, seed=0, **fields):
    """Equal words are linked in order, and the contributions are random."""
    rng = random.Random(seed)
    free = dict(enumerate(token.text for token in tokens(text_b)))
    links = []
    for i, token in enumerate(tokens(text_a)):
        j = next((j for j, word in free.items() if word == token.text), None)
        if j is None:
            links.append(([i], [], {f"unaligned: {token.text}": rng.uniform(-0.3, 0.05)}))
        else:
            del free[j]
            links.append(([i], [j], {"identical": rng.random() / 2, "cosine": rng.gauss(0, 0.1)}))
    links += [([], [j], {"unaligned": rng.uniform(-0.3, 0.05)}) for j in free]
    return build(text_a, text_b, links, [("cosine of the means", rng.random())], **fields)
