"""Writes docs/reference/features.md from the meanings beside the features' definitions."""

from collections.abc import Iterable

from latalign.explanation.groups import GROUP_MEANINGS
from latalign.explanation.measuring import NETWORK_CONSTANT, NETWORK_VECTORS
from latalign.features.candidate_features import candidate_catalogue
from latalign.features.category_lens import CategoryLens
from latalign.features.field_lens import FieldLens
from latalign.features.fields import features_for
from latalign.features.grading_lens import GradingLens
from latalign.features.links import LINK
from latalign.features.paper import PAPER
from latalign.features.unaligned import UNALIGNED
from latalign.features.whole_pair import WHOLE_PAIR
from latalign.files.output import write_text

_OPENING = """\
# The features

What each name in `latalign weights` and `latalign align --full` means. A model has the features
that its method and word resources allow, and `--without GROUP` leaves a group out.

This page is written by `python -m recipes.feature_page > docs/reference/features.md`.
"""
_UNALIGNED_NOTE = """\
A symmetric model has each once, as `unaligned: NAME`. Any other has `unaligned in a: NAME` for the
first text and `unaligned in b: NAME` for the second.
"""
_FIELDS_NOTE = """\
Each `any field: NAME` has a weight shared by all fields, and one more for each, such as
`field price: NAME`. Effects and explanations show their sum, as `price: NAME`.
"""


def feature_page() -> str:
    of_gold_links = (feature[:3] for feature in candidate_catalogue().features.values())
    of_records = ((name, FieldLens.group, cue.meaning) for name, cue in features_for(()).items())
    of_answers, of_categories = (
        [(name, lens.group, cue.meaning) for name, cue in lens.features.items()]
        for lens in (GradingLens, CategoryLens)
    )
    groups = "".join(f"| `{name}` | {meaning} |\n" for name, meaning in GROUP_MEANINGS.items())
    sections = [
        f"## Groups\n\n| group | is about |\n|---|---|\n{groups}",
        _section("Of a link", (feature[:3] for feature in LINK.features)),
        _section("Of an unaligned word", (f[:3] for f in UNALIGNED.features), _UNALIGNED_NOTE),
        _section("Of the whole pair", (feature[:3] for feature in WHOLE_PAIR.features)),
        _section("Of records", of_records, _FIELDS_NOTE),
        _section("Of an answer to a question", of_answers),
        _section("Of a model that learns categories", of_categories),
        _section("Of the method `paper`", (feature[:3] for feature in PAPER.features)),
        _section("Of the network", (NETWORK_VECTORS[:3], NETWORK_CONSTANT[:3])),
        _section("Of a model that learns from [gold links](word-alignment.md)", of_gold_links),
    ]
    return "\n".join([_OPENING, *sections])


def _section(title: str, features: Iterable[tuple[str, str, str]], note: str = "") -> str:
    ordered = sorted(features, key=lambda feature: feature[1])
    rows = "".join(f"| `{name}` | {group} | {meaning} |\n" for name, group, meaning in ordered)
    table = f"| feature | group | meaning |\n|---|---|---|\n{rows}"
    return "\n".join(filter(None, (f"## {title}\n", note, table)))


if __name__ == "__main__":
    write_text(None, [feature_page()])
