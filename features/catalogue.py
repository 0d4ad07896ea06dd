"""Every feature by number, name and group."""

from typing import NamedTuple

from latalign.features import differences
from latalign.features.links import LINK
from latalign.features.paper import PAPER
from latalign.features.rows import FAMILY_SIZE, Feature
from latalign.features.unaligned import SIDES, UNALIGNED
from latalign.features.whole_pair import WHOLE_PAIR
from latalign.reading import layouts as r
from latalign.reading.lens import Lens

FEATURE_COUNT = WHOLE_PAIR.first + FAMILY_SIZE

FEATURES: dict[int, Feature] = {
    **dict(enumerate(LINK.features, LINK.first)),
    **{
        UNALIGNED.first + side * FAMILY_SIZE + k: feature._replace(name=f"{prefix}: {feature.name}")
        for side, prefix in enumerate(SIDES)
        for k, feature in enumerate(UNALIGNED.features)
    },
    **dict(enumerate(WHOLE_PAIR.features, WHOLE_PAIR.first)),
}

CLOSE_READING = sorted(differences.FEATURES)
"""The features that only a model which reads closely has."""

GROUPS = tuple(
    sorted(
        {feature.group for feature in FEATURES.values()}
        | {"conjunctions", "fields", "grading", "categories"}
    )
)

RELATIONS_OF_GROUP = {"identity": r.IDENTICAL, "stems": r.STEM, "compounds": r.COMPOUND}
"""What stops guiding the alignment, too, when a group is left out."""


class FeatureSet(NamedTuple):
    """The features that a model may have, by their numbers in a row."""

    features: dict[int, Feature]
    scaled: bool = False
    """Whether a feature of a link or a word has a weight for each scale, and not just one."""

    def through(self, lens: Lens | None) -> "FeatureSet":
        """With the features of the `lens` after all others."""
        if lens is None:
            return self
        cues = (Feature(name, lens.group, *cue[:2]) for name, cue in lens.features.items())
        return self._replace(features=self.features | dict(enumerate(cues, FEATURE_COUNT)))


STANDARD = FeatureSet(FEATURES, scaled=True)
PAPER_FEATURES = FeatureSet(dict(enumerate(PAPER.features, PAPER.first)))
