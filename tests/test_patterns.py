"""Compiled patterns match as `re` does."""

import re
from random import Random
from typing import NamedTuple

import numpy as np

from latalign.compiled import kernel
from latalign.text.patterns import Program, match


class Tables(NamedTuple):
    steps: np.ndarray
    ways: np.ndarray


class Text(NamedTuple):
    chars: np.ndarray
    tables: Tables
    spans: np.ndarray
    trail: np.ndarray


@kernel
def matched(text, pattern, start):
    return match(text, pattern, start)


CLASSES = ("a", "b", "É", "1", r"\d", r"\w", r"\W", "[ab]", r"[^a\d]", r"\ ", ".")
REPEATS = ("?", "*", "+", "{2}", "{1,3}", "{2,}", "??", "+?", "*+", "++")


def made_up(random, depth, names):
    """A pattern that takes at least one character. `names` is None where no group may be."""
    if depth == 0:
        return random.choice(CLASSES)
    repeat, sort = random.choice(REPEATS), random.randrange(6)
    first = made_up(random, depth - 1, names)
    other = made_up(random, random.randrange(depth), names if sort < 3 else None)
    if sort == 0 and names is not None:
        names.append(f"g{len(names)}")
        return f"(?P<{names[-1]}>{first}{other})"
    behind = random.choice(("(?<=a1)", r"(?<=\w)", "(?<!b)", r"(?<!\w)"))
    ahead = f"(?{random.choice('=!')}{other})"
    forms = (first + other, f"(?:{first}|{other})", other + first, f"(?:{other}){repeat}{first}")
    return (*forms, random.choice((ahead + first, first + ahead)), behind + first)[sort]


def test_ends_and_groups_agree_with_re():
    random, hits = Random(0), 0
    patterns = [(made_up(random, 3, []), random.choice((0, re.I | re.X))) for _ in range(300)]
    program = Program(patterns)
    spans, trail = np.zeros(1, program.groups), np.empty(1000, np.int64)
    for _ in range(60):
        written = "".join(random.choices("aabbA11 é-٣ж", k=random.randint(1, 8)))
        chars = np.array([(program.symbol(char),) for char in written], [("symbol", np.int32)])
        text = Text(chars, Tables(program.steps, program.ways), spans.view(np.int64), trail)
        for number, (source, flags) in enumerate(patterns, 1):
            start = random.randrange(len(written))
            found = re.compile(source, flags).match(written, start)
            assert matched(text, number, start) == (found.end() if found else 0), (source, written)
            for name, group in found.groupdict().items() if found else ():
                assert spans[name] == (found.start(name) + (found.end(name) << 32) if group else 0)
                hits += bool(group)
    assert hits > 100
