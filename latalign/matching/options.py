"""What the user asks of a run of matching, and which requests cannot go together."""

import numbers
from dataclasses import dataclass
from itertools import combinations

from latalign.errors import InputError
from latalign.files.table import Table
from latalign.pairs.dataset import Label


@dataclass(frozen=True)
class Options:
    """As the keywords of `latalign.match`."""

    top: int | None = None
    threshold: float | None = None
    groups: bool = False
    sample: int | None = None
    positive: Label | None = None
    shortlist: int | None = None
    reasons: bool = True
    skip_long: bool = False
    one_to_one: bool = False
    by: str | None = None
    join_conflicts: bool = False
    exact: bool = False
    learn: bool = False
    merge: bool = False
    gold: Table | None = None
    decided: Table | None = None
    previous: Table | None = None

    def __post_init__(self) -> None:
        for name in ("top", "sample", "shortlist"):
            value = getattr(self, name)
            if value is not None and (not isinstance(value, numbers.Integral) or value < 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}")
        asked = {
            "groups": self.groups,
            "a sample": self.sample is not None,
            "one-to-one partners": self.one_to_one,
            "categories (--by)": self.by is not None,
        }
        for one, other in combinations(filter(asked.get, asked), 2):
            raise InputError(f"ask for {one} or for {other}, not both")
        if self.groups and self.top is not None:
            raise InputError("a group holds all its duplicates, so leave out --top (top=)")
        if self.one_to_one and self.top not in (None, 1):
            raise InputError("one to one, a row has one partner at most; leave out --top (top=)")
        if self.gold is not None and self.sample is not None:
            raise InputError("a sample is not a set of matches, so leave out --gold (gold=)")
        if self.decided is not None and self.by is not None:
            raise InputError("--decided (decided=) is for pairs of rows, so leave out --by (by=)")
        for name, is_given in (
            ("join-conflicts", self.join_conflicts),
            ("merge", self.merge),
            ("previous", self.previous is not None),
        ):
            if is_given and not self.groups:
                keyword = name.replace("-", "_")
                raise InputError(f"--{name} ({keyword}=) is for --groups (groups=)")

    def check_collections(self, count: int) -> None:
        """Refuse a job that makes no sense for one collection, or for two."""
        if self.groups and count == 2:
            raise InputError("groups are found within one collection; leave out the candidates")
        if self.one_to_one and count == 1:
            raise InputError(
                "one-to-one partners are found between two collections; "
                "for the duplicates in one, use --groups (groups=True)"
            )
