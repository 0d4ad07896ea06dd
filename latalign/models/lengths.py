"""Noticing texts that are far longer than those a model has learned from."""

from collections.abc import Callable, Sequence

from latalign.data.dataset import Pairs
from latalign.errors import warn
from latalign.models.protocol import Model

_CHARACTERS_PER_WORD = 6
_FAR_LONGER = 8
_NEVER_LONG = 100


class LengthWatch:
    """Warns of the first such text only."""

    def __init__(self, model: Model) -> None:
        usual = getattr(model, "usual_words", None)
        self._most = usual and _CHARACTERS_PER_WORD * max(_FAR_LONGER * usual, _NEVER_LONG)

    def see_pairs(self, pairs: Pairs) -> None:
        if self._most and pairs.characters.max(initial=0) > self._most:
            self.see(pairs.a, pairs.place)
            self.see(pairs.b, pairs.place)

    def see(self, texts: Sequence[str], place: Callable[[int], str]) -> None:
        if not self._most or max(map(len, texts), default=0) <= self._most:
            return
        row = next(row for row, text in enumerate(texts) if len(text) > self._most)
        self._most = None
        warn(
            f"{place(row)}: a text of {len(texts[row]):,} characters is far longer than those the "
            "model learned from, so its score means little. To judge a text against a long "
            "source, use 'latalign check'"
        )
