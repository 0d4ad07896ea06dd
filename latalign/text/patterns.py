"""Regular expressions that compiled code can match, as `re` would but without the GIL.

They have classes, repeats, lookarounds and named groups. A lookbehind is a plain run of classes,
or if negative one class. No group lies in a lookaround or a possessive repeat.
"""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import subroutine

_TOKEN = re.compile(
    r"\[(?:\\.|[^]])+]|\\.|\(\?P<\w+>|\(\?<?[:=!]|(?:[*+?]|\{[\d,]+})[?+]?|.", re.DOTALL
)
_GROUP = re.compile(r"\(\?P<(\w+)>")
_REPEATS = {"*": "0,", "+": "1,", "?": "0,1"}
_SYMBOLS = 256
_ANY = (1 << _SYMBOLS) - 1
# A digit, a letter, a space and a sign, which stand for all that no pattern names.
_STAND_INS = "٠字\u3000\ufffd"

# A choice, or the hold before a lookahead, goes to `next`, and to `other` if that fails.
_FAIL, _MOVE, _CLEAR, _DONE, _CUT, _CHOOSE, _HOLD, _OPEN, _CLOSE = range(9)
_STEP = np.dtype([("number", np.int64), *((n, np.int16) for n in ("kind", "next", "other"))], True)


class _Node(NamedTuple):
    token: str
    options: "list[list[_Node]]"


def _parse(tokens: Iterator[str]) -> list[list[_Node]]:
    options: list[list[_Node]] = [[]]
    while (token := next(tokens, ")")) != ")":
        if token == "|":
            options.append([])
        elif token[0] in "*+?{":
            options[-1].append(_Node(token, [[options[-1].pop()]]))
        else:
            options[-1].append(_Node(token, _parse(tokens) if token[0] == "(" else []))
    return options


class Program:
    """The steps of some patterns, each with its flags. Pattern k, from 1 on, starts at step k."""

    def __init__(self, patterns: Sequence[tuple[str, int]]) -> None:
        written = "".join(source for source, _ in patterns)
        named = {*map(chr, range(128)), *written, *written.upper(), *written.lower(), *_STAND_INS}
        self._alphabet = {char: symbol for symbol, char in enumerate(sorted(named), 1)}
        self._classes: dict[tuple[str, int], int] = {}
        self._names = sorted(set(_GROUP.findall(written)))
        self.groups = np.dtype([(name, np.int64) for name in self._names])
        self._steps = [(0, _FAIL, 0, 0)] * (len(patterns) + 1)
        self._firsts = [0] * len(self._steps)
        for number, (source, self._flags) in enumerate(patterns, 1):
            tokens = (t for t in _TOKEN.findall(source) if t.strip() or not self._flags & re.X)
            step = self._choice(_parse(tokens), self._add(_DONE, 0, 0, _ANY))
            if own := set(_GROUP.findall(source)):
                step = self._add(_CLEAR, sum(1 << self._names.index(name) for name in own), step)
            self._steps[number], self._firsts[number] = self._steps[step], self._firsts[step]
        self.steps = np.array(self._steps, _STEP)
        self.ways = self._ways()
        """(symbol, step): the first step from there on that has anything to do. If that only takes
        the symbol, it is minus the step after it."""

    def _ways(self) -> Array:
        steps, packed = (
            self.steps,
            b"".join(n.to_bytes(_SYMBOLS // 8, "little") for n in self._firsts),
        )
        bits = np.frombuffer(packed, np.uint8).reshape(len(steps), -1)
        viable = np.unpackbits(bits, axis=1, bitorder="little").view(bool)
        kind, then, other = (steps[name][:, None] for name in ("kind", "next", "other"))
        idle = (kind == _MOVE) & (steps["number"][:, None] == 0)
        idle = idle | (kind == _CHOOSE) & ~viable[steps["other"]]
        ways = np.where(idle, then, np.arange(len(steps), dtype=np.int16)[:, None])
        ways = np.where((other > 0) & ~viable[steps["next"]], other, ways) * viable
        places = ways * np.int32(_SYMBOLS) + np.arange(_SYMBOLS, dtype=np.int32)
        while not np.array_equal(places, further := places.take(places)):
            places = further
        takes = (steps["kind"] == _MOVE) & (steps["number"] == 1)
        codes = np.where(takes, -steps["next"], np.arange(len(steps), dtype=np.int16))
        return np.ascontiguousarray(codes.take(places // _SYMBOLS).T)

    def symbol(self, char: str) -> int:
        """The number by which the steps know it."""
        sort = (char.isdecimal(), char.isalnum(), char.isspace(), True).index(True)
        return self._alphabet.get(char) or self._alphabet[_STAND_INS[sort]]

    def _class(self, token: str) -> int:
        if (key := (token, self._flags & re.IGNORECASE)) not in self._classes:
            members = re.findall(token, "".join(self._alphabet), key[1])
            self._classes[key] = sum(1 << self._alphabet[char] for char in members)
        return self._classes[key]

    def _add(self, kind: int, number: int, then: int, accepts: int = -1, other: int = 0) -> int:
        """`_firsts` has all the symbols with which a step may lead to a match."""
        accepts = self._firsts[then] if accepts < 0 else accepts
        self._steps.append((number, kind, then, other))
        self._firsts.append(accepts | self._firsts[other])
        return len(self._steps) - 1

    def _either(self, first: int, second: int) -> int:
        return self._add(_CHOOSE, 0, first, other=second)

    def _choice(self, options: list[list[_Node]], then: int) -> int:
        starts = [reduce(self._node, reversed(nodes), then) for nodes in reversed(options)]
        return reduce(lambda later, start: self._either(start, later), starts)

    def _node(self, then: int, node: _Node) -> int:
        """Add the steps for a node, which go on to `then`, and return the first."""
        token, options = node
        if not options:
            return self._add(_MOVE, 1, then, self._class(token))
        if token[0] != "(":
            return self._repeat(then, node)
        if token.startswith("(?P"):
            group = self._names.index(token[4:-1])
            return self._add(_OPEN, group, self._choice(options, self._add(_CLOSE, group, then)))
        if token == "(?<!":
            behind = self._add(_MOVE, 1, then, _ANY & ~self._class(options[0][0].token))
            return self._add(_MOVE, -1, behind, self._firsts[then])
        if token == "(?<=":
            behind = self._choice(options, then)
            return self._add(_MOVE, -len(options[0]), behind, self._firsts[then])
        if token in ("(?=", "(?!") and len(options) == len(options[0]) == 1 > len(options[0][0][1]):
            wanted = self._class(options[0][0].token) ^ _ANY * (token == "(?!")
            return self._add(_MOVE, 0, then, wanted & self._firsts[then])
        if token in ("(?=", "(?!"):
            passed, failed = (then, 0) if token == "(?=" else (0, then)
            ahead = self._choice(options, self._add(_CUT, 1, passed, _ANY))
            return self._add(_HOLD, 0, ahead, other=failed)
        return self._choice(options, then)

    def _repeat(self, then: int, node: _Node) -> int:
        token, options = node
        counts, manner = _REPEATS.get(token[0]) or token.strip("{}?+"), token[1:][-1:]
        least, most = counts.partition(",")[0], counts.rpartition(",")[2]
        step = end = self._add(_CUT, 0, then, _ANY) if manner == "+" else then
        if not most:
            step = self._add(_MOVE, 0, 0, _ANY)
        for _ in range(int(most) - int(least) if most else 1):
            again, loop = self._choice(options, step), step
            step = self._either(end, again) if manner == "?" else self._either(again, end)
        if not most:
            self._steps[loop] = (0, _MOVE, step, 0)
        for _ in range(int(least)):
            step = self._choice(options, step)
        return self._add(_HOLD, 0, step) if manner == "+" else step


@subroutine
def match(text: Any, pattern: int, start: int) -> int:
    """Where the pattern's match from `start` on ends, or 0.

    `text` has `chars` with their `symbol`, `tables` with a program's `steps` and `ways`, room for a
    `trail` of choices, and `spans`: for each group 0, or its start plus its end times 2³².
    """
    chars, steps, spans, trail = text.chars, text.tables.steps, text.spans, text.trail
    ways, at, place, top = text.tables.ways, pattern, start, 0
    while top + 2 <= len(trail):
        at = ways[chars[place].symbol if 0 <= place < len(chars) else 0, at]
        if at < 0:
            at, place = -at, place + 1
            continue
        step = steps[at]
        kind, number, following = step.kind, step.number, step.next
        if kind == _MOVE:
            place += number
        elif kind >= _CHOOSE:
            trail[top], trail[top + 1], top = at, spans[number] if kind >= _OPEN else place, top + 2
            if kind >= _OPEN:
                spans[number] = place if kind == _OPEN else spans[number] | place << 32
        elif kind == _FAIL:
            while following == 0:
                if top == 0:
                    return 0
                top -= 2
                step = steps[trail[top]]
                if step.kind >= _OPEN:
                    spans[step.number] = trail[top + 1]
                else:
                    following, place = step.other, trail[top + 1]
        elif kind == _CLEAR:
            for group in range(len(spans)):
                spans[group] &= (number >> group & 1) - 1
        elif kind == _CUT:
            top -= 2
            while steps[trail[top]].kind != _HOLD:
                top -= 2
            place = trail[top + 1] if number else place
        else:
            return place
        at = following
    return 0
