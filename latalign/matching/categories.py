"""Learning to match from texts with categories, and how often a new text then finds its own."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from latalign.datasets.categories import hard_pairs
from latalign.errors import InputError
from latalign.files.table import Tally
from latalign.matching.fields import Note
from latalign.matching.partners import FIRST_LIST_OF_CATEGORIES
from latalign.matching.retriever import Retriever
from latalign.matching.scorer import MatchScorer
from latalign.matching.text_columns import InputTable
from latalign.models.protocol import Model, fit_for_user
from latalign.pairs.categories import Example, category_of, warn_of_lookalikes
from latalign.pairs.dataset import Pairs, Target
from latalign.pairs.layout import Layout, named_column
from latalign.pairs.sides import joined_text
from latalign.progress import Progress
from latalign.text.tokenizer import check_lengths

SAME_CATEGORY = Target("classification", True, classes=("different", "same"), positive=1)

_QUERIES_AT_ONCE = 1000


class Examples(NamedTuple):
    texts: list[Example]
    columns: list[str]
    """The names of those that the texts came from."""


class Found(NamedTuple):
    """Of some texts that the model never met, how many were given their own category first."""

    right: int
    texts: int


def read_examples(path: str, layout: Layout, category: str, truncate: bool, note: Note) -> Examples:
    table = layout.read(path, category)
    if len(table.columns) < 2:
        raise InputError(f"{table.name} needs a column of texts and a column of categories")
    source = InputTable(table, "--text-a", layout.text_a, category=named_column(table, category))
    assert source.category is not None
    if source.category in source.text:
        raise InputError(f"{table.columns[source.category]!r} cannot be both text and category")
    texts, lines, blank = [], [], Tally()
    for number, row in table.records():
        text, name = joined_text(row, source.text), category_of(row[source.category])
        if text.strip() and name:
            texts.append(Example(text, name))
            lines.append(number)
        else:
            blank.add(f"{table.source} {number}")
    blank.warn("without a text or without a category, left out")
    if not texts:
        raise InputError(f"{table.name} holds no text with a category")
    warn_of_lookalikes((text.category for text in texts), table.name)
    if not truncate:
        check_lengths(Pairs(texts, [""] * len(texts), source=table.source, lines=np.array(lines)))
    note(
        f"{table.name}: {len(texts):,} texts of {source.listed(source.text)} in "
        f"{len({text.category for text in texts}):,} categories"
    )
    return Examples(texts, [table.columns[index] for index in source.text])


class CategoryTrainer(NamedTuple):
    untrained: Callable[[], Model]
    init: Model | None
    progress: Progress

    def fit(self, examples: Examples) -> Model:
        texts = _distinct(examples.texts)
        sizes = Counter(text.category for text in texts)
        if len(sizes) < 2 or max(sizes.values()) < 2:
            raise InputError(
                "learning needs two categories or more, and two different texts in some of them; "
                "with one text for each, use 'latalign match --by' with the built-in model"
            )
        data, model = hard_pairs(texts, SAME_CATEGORY), self.untrained()
        pairs = replace(data.pairs, text_columns=(examples.columns, examples.columns))
        fit_for_user(model, replace(data, pairs=pairs), None, self.init, self.progress)
        return model

    def held_out(self, examples: Examples, k: int, folds_used: int, seed: int) -> Found:
        """Each fold's texts are matched among the others, by a model that learned from those."""
        texts = _distinct(examples.texts)
        order = np.random.default_rng(seed).permutation(len(texts)).tolist()
        order.sort(key=lambda index: texts[index].category)
        right = count = 0
        for fold in range(folds_used):
            held = set(order[fold::k])
            rest = [text for index, text in enumerate(texts) if index not in held]
            sizes = Counter(text.category for text in rest)
            queries = [texts[index] for index in sorted(held) if texts[index].category in sizes]
            if queries and len(sizes) > 1 and max(sizes.values()) > 1:
                right += top_1(self.fit(examples._replace(texts=rest)), queries, rest).right
                count += len(queries)
        return Found(right, count)


def top_1(model: Model, queries: Sequence[Example], examples: Sequence[Example]) -> Found:
    """With the shortlists that `match --by` starts from."""
    retriever, scorer, right = Retriever(examples, len(queries)), MatchScorer(model), 0
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        some = queries[start : start + _QUERIES_AT_ONCE]
        near = retriever.nearest(some, FIRST_LIST_OF_CATEGORIES, model.settings.threads).indices
        a = [text for text in map(str, some) for _ in range(near.shape[1])]
        scores = scorer(a, [examples[k] for k in near.ravel()]).reshape(near.shape)
        best = near[np.arange(len(some)), scores.argmax(axis=1)]
        right += sum(q.category == examples[k].category for q, k in zip(some, best, strict=True))
    return Found(right, len(queries))


def _distinct(texts: Sequence[Example]) -> list[Example]:
    """A copy would give away its twin's category. A text with two keeps its commoner one."""
    votes = Counter((" ".join(text.casefold().split()), text.category) for text in texts)
    first: dict[str, Example] = {}
    for text in texts:
        key = " ".join(text.casefold().split())
        if key not in first or votes[key, text.category] > votes[key, first[key].category]:
            first[key] = text
    return list(first.values())
