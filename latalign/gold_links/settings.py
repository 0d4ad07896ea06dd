"""The settings of a model that learns from gold links."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from latalign.aligner.settings import WordSettings, with_implied_sim
from latalign.models.settings import configure
from latalign.reading.resources import SETTING_OF_SIM


@dataclass(frozen=True)
class LinkSettings(WordSettings):
    passes: int = 3
    """Learnt passes, after the prior's."""
    phrase: int = 4
    """The most words that one word is linked to."""
    epochs: int = 6
    learning_rate: float = 0.015
    hidden: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("passes", "phrase", "epochs", "learning_rate"):
            self.require(name, getattr(self, name) > 0, "above 0")
        self.require("learning_rate", self.learning_rate <= 1, "at most 1")
        self.require("without", "links" not in self.without, "any groups but links")

    def uses(self, group: str) -> bool:
        return group not in self.without and (group in self.sim or group not in SETTING_OF_SIM)


_DEFAULTS = {"linear": LinkSettings(), "deep": LinkSettings(learning_rate=0.004, hidden=32)}


def link_settings(method: str, given: Mapping[str, Any]) -> LinkSettings:
    settings = configure(_DEFAULTS[method], with_implied_sim(given), method)
    fits = settings.hidden > 0 if method == "deep" else settings.hidden == 0
    settings.require("hidden", fits, "above 0 for deep, and 0 for linear")
    return settings
