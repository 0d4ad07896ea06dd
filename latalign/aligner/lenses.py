"""Which lens a model reads its pairs through. Plain texts need none, and import none."""

from latalign.aligner.settings import WordSettings
from latalign.features.catalogue import FEATURE_COUNT
from latalign.models.protocol import State
from latalign.pairs.categories import Example
from latalign.pairs.dataset import Pairs
from latalign.reading.lens import Lens


def lens_for(
    pairs: Pairs, method: str, settings: WordSettings, earlier: Lens | None
) -> Lens | None:
    """The lens to learn from these pairs with, given that of the model that it starts from."""
    if pairs.fields and method != "paper" and "fields" not in settings.without:
        from latalign.features.field_lens import FieldLens

        return FieldLens.learned(pairs, earlier)
    if pairs.are_graded and method != "paper" and "grading" not in settings.without:
        from latalign.features.grading_lens import GradingLens

        return GradingLens.learned(pairs, earlier)
    if (
        isinstance(pairs.b[0], Example)
        and method != "paper"
        and "categories" not in settings.without
    ):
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


def shared_cues(lens: Lens | None, earlier: Lens | None) -> dict[int, int]:
    """From the numbers of a lens's features to those of their namesakes in an `earlier` one."""
    if lens is None or earlier is None:
        return {}
    old = {name: index for index, name in enumerate(earlier.features, FEATURE_COUNT)}
    return {k: old[name] for k, name in enumerate(lens.features, FEATURE_COUNT) if name in old}
