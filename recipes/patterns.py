"""Fills in `patterns.txt`: the plain constructions of English, with any words in their places.

"@" starts a list of words, and "= " a source, whose claims follow with slots as in the answers.
`$party1` and `$party2` are two of the list `party`, and `[a/b]` is either.
"""

import random
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from recipes.marked_answers import AnsweredSource, Version, answers_in, versions

FILE = Path(__file__).with_name("patterns.txt")

_PLACE = re.compile(r"\$([a-z]+)(\d)")
_CHOICE = re.compile(r"\[([^\[\]]*/[^\[\]]*)\]")
_OPENING = re.compile(r"(?m)(^(?:- )?|[.?] )([a-z])")
_OF_EACH = 4


def patterned(rounds: int, seed: int) -> Iterator[Version]:
    """Each claim of each pattern, right and wrong, in so many `rounds`."""
    heading, *patterns = FILE.read_text(encoding="utf-8").split("\n= ")
    listed = (line[1:].split(" ", 1) for line in heading.splitlines() if line.startswith("@"))
    lists, draw = {name: words.split(", ") for name, words in listed}, random.Random(seed)
    for pattern in patterns * rounds:
        fill = partial(_filled, words=_drawn(lists, draw), draw=draw)
        source, *claims = fill(pattern).strip().splitlines()
        answers = list(answers_in("".join(f"? _\n{claim}\n" for claim in claims)))
        text = _capitalised(source.replace("\\n", "\n"))
        for version in versions(AnsweredSource("", "", text, answers, [])):
            yield version._replace(question="", text=_capitalised(version.text))


def _drawn(lists: dict[str, list[str]], draw: random.Random) -> dict[str, list[str]]:
    def numbers(form: str, least: int, most: int) -> list[str]:
        return [form.format(x) for x in draw.sample(range(least, most), _OF_EACH)]

    money = draw.choice(["£{}", "${}", "€{}", "${}.50", "{} euros", "£{},000"])
    amount, count = draw.choice([money, "{}%", "{} million", "{}"]), draw.randrange(12, 98)
    mornings, evenings = numbers("{}am", 6, 12), numbers(draw.choice(["{}pm", "{}:30 pm"]), 2, 11)
    return {name: draw.sample(words, _OF_EACH) for name, words in lists.items()} | {
        "money": numbers(money, 3, draw.choice([20, 99, 400])),
        "n": numbers("{}", 2, draw.choice([13, 60])),
        "percent": numbers("{}%", 2, 40),
        "year": numbers("{}", 1990, 2026),
        "low": numbers(amount, 5, 30),
        "high": numbers(amount, 30, 60),
        "morning": mornings,
        "evening": evenings,
        "time": draw.sample(mornings + evenings, _OF_EACH),
        "count": [f"{count},{draw.randrange(600, 999)}"],
        "below": [f"{count},000"],
        "above": [f"{count + 1},000"],
    }


def _filled(pattern: str, words: dict[str, list[str]], draw: random.Random) -> str:
    chosen = _CHOICE.sub(lambda found: draw.choice(found[1].split("/")), pattern)
    return _PLACE.sub(lambda found: words[found[1]][int(found[2]) - 1], chosen)


def _capitalised(text: str) -> str:
    return _OPENING.sub(lambda found: found[1] + found[2].upper(), text)
