"""Looking single records up in a list that is read and indexed once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from latalign.api.match import Columns, model_of, source_of, unsaid
from latalign.errors import InputError
from latalign.explanation.words import in_plain_words
from latalign.matching.options import Options
from latalign.matching.preparing import learner, prepare
from latalign.matching.records.model import FieldModel
from latalign.matching.records.search import RecordSearch
from latalign.matching.results import EXPLANATION, group_names
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import RecordText
from latalign.pairs.sides import field_text, joined_text

_CANDIDATES, _QUERIES_EXPECTED = 30, 10_000


class Lookup:
    """A list of records in which to find one record at a time, in milliseconds.

    Args:
        records: A DataFrame, also of polars or pyarrow.
        model: One that `match` learned and saved, or its path; by default one is learned here.
        text: The column or columns to compare; by default all that describe the rows.
    """

    def __init__(self, records: Any, *, model: Any = None, text: Columns = None) -> None:
        loaded = learner() if model is None else model_of(model)
        if not isinstance(loaded, FieldModel):
            raise InputError("a Lookup takes a model that match(learn=True, save=…) made, or none")
        source = source_of(records, "records", "text=", text)
        prepared = prepare(loaded, [source], Options(learn=model is None), unsaid)
        self._list, self._held = prepared.collections[0], prepared.held[0]
        if not self._held.texts:
            raise InputError("the records have no rows to look in")
        # Even if the list has no duplicates, a record that is looked up may well be in it.
        loaded.learned = loaded.learned.with_prior_of_at_least(-np.log(len(self._held.texts)))
        self._model = loaded
        self._search = RecordSearch(loaded, self._held.texts, _QUERIES_EXPECTED, exact=False)

    def find(
        self, record: "Mapping[Any, Any] | pd.Series[Any]", top: int = 3, threshold: float = 0.0
    ) -> pd.DataFrame:
        """The rows that are likeliest to be this record, by their index labels, the best first.

        Each has its own columns, `score`, `reasons` and `differences`.

        Args:
            record: Values by the names of the list's columns. One that is left out is missing.
            top: The most rows to give.
            threshold: The least score, which is the probability of being the same thing.
        """
        Options(top=top)
        query, rows = self._text(record), self._held.rows
        ((indices, scores),) = self._search.shortlists([query], max(top, _CANDIDATES))
        ranked = zip(indices.tolist(), scores.tolist(), strict=True)
        found = [(row, score) for k, score in ranked if score >= threshold for row in rows[k]][:top]
        _, differences, reasons = self._model.review(
            Pairs([query] * len(found), [row.text for row, _ in found])
        )
        cells = [
            [*row.cells, score, why, in_plain_words(changes)]
            for (row, score), why, changes in zip(found, reasons, differences, strict=True)
        ]
        columns = [*group_names(self._list.table.columns), "score", *EXPLANATION]
        return pd.DataFrame(cells, [self._list.label(row) for row, _ in found], columns)

    def _text(self, record: "Mapping[Any, Any] | pd.Series[Any]") -> RecordText:
        columns = self._list.table.columns
        if not isinstance(record, Mapping | pd.Series):
            raise InputError(f"a record is a dict or a Series, not a {type(record).__name__}")
        given = {str(name): value for name, value in record.items()}
        for name in sorted(given.keys() - set(columns)):
            raise InputError(f"the list has no column {name!r}; it has {', '.join(columns)}")
        values = map(given.get, columns)
        cells = ["" if pd.isna(value) is True else field_text(value) for value in values]
        fields = [joined_text(cells, own) for own in self._list.text_columns]
        return RecordText(self._list.fields, fields)
