"""Which lens a model reads its pairs through. Plain texts need none, and import none."""

from latalign.models.aligner.settings import WordSettings
from latalign.models.protocol import State
from latalign.pairs.categories import Example
from latalign.pairs.dataset import Pairs
from latalign.reading.lens import Lens


def lens_for(pairs: Pairs, settings: WordSettings, earlier: Lens | None) -> Lens | None:
    """The lens to learn from these pairs with, given that of the model that it starts from."""
    if pairs.fields and "fields" not in settings.without:
        from latalign.features.field_lens import FieldLens

        return FieldLens.learned(pairs, earlier)
    if pairs.are_graded and "grading" not in settings.without:
        from latalign.features.grading_lens import GradingLens

        return GradingLens.learned(pairs, earlier)
    if isinstance(pairs.b[0], Example) and "categories" not in settings.without:
        from latalign.features.category_lens import MOST_CATEGORIES, CategoryLens

        examples = list(dict.fromkeys(t for t in (*pairs.a, *pairs.b) if isinstance(t, Example)))
        if len({example.category for example in examples}) <= MOST_CATEGORIES:
            return CategoryLens.learned(examples)
    return None


def restore_lens(state: State) -> Lens | None:
    if "fields" in state.config:
        from latalign.features.field_lens import FieldLens

        return FieldLens.restore(*state)
    if "grading" in state.config:
        from latalign.features.grading_lens import GradingLens

        return GradingLens.restore(state.arrays)
    if "categories" in state.config:
        from latalign.features.category_lens import CategoryLens

        return CategoryLens.restore(state.arrays)
    return None
