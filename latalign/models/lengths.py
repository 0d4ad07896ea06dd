"""Noticing texts that are far longer than those a model has learned from."""

from collections.abc import Callable, Sequence

from latalign.errors import warn
from latalign.pairs.dataset import Pairs

_NEVER_LONG = 600
"""In characters: about a hundred words."""
_CHARACTERS_PER_WORD = 6
_FAR_LONGER = 8


class LengthWatch:
    """Warns of the first such text only."""

    def __init__(self, model: object) -> None:
        self._usual_words = getattr(model, "usual_words", None)

    def see_pairs(self, pairs: Pairs) -> None:
        if pairs.characters.max(initial=0) > _NEVER_LONG:
            self.see(pairs.a, pairs.place)
            self.see(pairs.b, pairs.place)

    def see(self, texts: Sequence[str], place: Callable[[int], str] | None = None) -> None:
        longest = max(map(len, texts), default=0)
        if self._usual_words is None or longest <= _NEVER_LONG:
            return
        most = max(_NEVER_LONG, _FAR_LONGER * _CHARACTERS_PER_WORD * self._usual_words())
        if longest > most:
            self._usual_words = None
            row = next(row for row, text in enumerate(texts) if len(text) > most)
            warn(
                f"{f'{place(row)}: ' if place else ''}a text of {len(texts[row]):,} characters is "
                "far longer than those the model learned from, so its score means little. "
                "To judge a text against a long source, use 'latalign check'"
            )
