"""How each token is meant: the stances of its phrase, clause and sentence, as bits."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.wordings import MOST_MEANINGS, Wordings, phrase_keys, phrases_in
from latalign.compiled import kernel, subroutine
from latalign.english.stances import CLAUSE_OPENERS, PHRASE_OPENERS, RIVAL_STANCES, STANCES
from latalign.features.rows import has
from latalign.hashing import KeyTable, key_table
from latalign.reading import layouts as r
from latalign.reading.reader import Reader
from latalign.text.scanner import Scan

BIT = {name: 1 << place for place, name in enumerate(STANCES)}
NOT, AGAINST = BIT["not"], BIT["against"]
DENYING = NOT | AGAINST

STANCE = np.dtype(
    [
        ("own", np.int64),
        ("opposed", np.int64),  # those that its own rule out
        ("beside", np.int64),  # of the three tokens before it and the one after
        ("earlier", np.int64),  # of its clause, up to it
        ("phrase", np.int64),
        ("clause", np.int64),
        ("sentence", np.int64),
        ("context", np.int64),  # of what its sentence stands under, such as a heading
        ("phrase_number", np.int64),
        ("clause_number", np.int64),
        ("stem", np.int64),
        ("figure", np.float64),  # as written, without its unit; NaN unless it is a number
        ("bound", np.float32),  # 1 if the words round it say "or more", and -1 for "or less"
        ("denied", np.float32),  # 1 for the first content word after a denial, and less further on
        ("meanings", np.int32, MOST_MEANINGS),  # in the table of wordings
    ]
)

_ANY = (1 << len(STANCES)) - 1
_OPENS_CLAUSE, _OPENS_PHRASE, _COMMA, _DASH = (1 << len(STANCES) + k for k in range(4))
_CONDITION, _ABOVE, _BELOW = BIT["if"] | BIT["except"], BIT["above"], BIT["below"]
_STATED = BIT["stated"]
_LONGEST_PHRASE, _BOUND_REACH, _DENIAL_DECAY = 3, 5, 0.6


class _Listed(NamedTuple):
    phrases: KeyTable
    bits: Array
    opposed: Array


def read_stances(
    reader: Reader, wordings: Wordings, texts: Sequence[str], written: Scan, starts: Sequence[int]
) -> tuple[Array, Array]:
    """A `STANCE` for each token, and each text's first token after its context, which ends at its
    offset in `starts`."""
    ids, facts = reader.identify(texts, written)
    found, owns = np.zeros(len(ids), STANCE), np.array(starts, np.int64)
    forms, stems = facts.words["key"][ids], facts.words["stem"][ids]
    found["stem"], found["figure"] = stems, facts.words["value"][ids]
    stances = phrases_in(_listed().phrases, forms, written.first, _LONGEST_PHRASE)
    worded = phrases_in(wordings.phrases, stems, written.first, _LONGEST_PHRASE)
    _look_up(_listed(), stances, wordings.meanings, worded, found)
    _read(facts.words, ids, written.spans, written.first, found, owns)
    return found, owns


@kernel
def _read(words: Array, ids: Array, spans: Array, first: Array, found: Array, owns: Array) -> None:
    for text in range(len(owns)):
        start, end = first[text], first[text + 1]
        own = start
        while own < end and spans[own].start < owns[text]:
            own += 1
        owns[text] = own
        context = _read_clauses(spans, start, own, found)
        sentence = _read_clauses(spans, own, end, found)
        denied = 0.0
        for k in range(start, end):
            x = found[k]
            x.context, x.sentence = context, sentence
            # In "those who cannot swim are allowed", the denial ends at the "are".
            ended = x.clause_number == k or (denied < 1 and x.own & _STATED != 0)
            x.denied = denied = denied * (not ended)
            is_content = not has(words[ids[k]].flags, r.FUNCTION)
            denied = 1.0 if x.own & DENYING else denied * (_DENIAL_DECAY if is_content else 1.0)
            x.bound = _bound(found, k, start, end)
        if start < own == end - 1 and found[own].own & NOT:
            _deny_key(words, ids, own - 1, found)


@subroutine
def _deny_key(words: Array, ids: Array, last: int, found: Array) -> None:
    """In "in stock: no" the denial follows what it denies, which ends at the token `last`."""
    for k in range(found[last].clause_number, last + 1):
        x = found[k]
        x.phrase, x.clause = x.phrase | NOT, x.clause | NOT
        x.denied = not has(words[ids[k]].flags, r.FUNCTION)


@kernel
def _look_up(listed: _Listed, stances: Array, meanings: Array, worded: Array, found: Array) -> None:
    """A phrase's stance and meanings replace those of its words."""
    for k in range(len(found)):
        for n in range(_LONGEST_PHRASE):
            stance, wording = stances[k, n], worded[k, n]
            for x in found[k : k + n + 1]:
                if stance >= 0 and (n > 0 or x.own == 0):
                    x.own, x.opposed = listed.bits[stance], listed.opposed[stance]
                if wording >= 0 and (n > 0 or x.meanings[0] == 0):
                    for place in range(MOST_MEANINGS):
                        x.meanings[place] = meanings[wording, place]


@subroutine
def _read_clauses(spans: Array, start: int, end: int, found: Array) -> int:
    """Fill in a sentence or its context, and return all its stances."""
    whole = before = earlier = 0
    phrase = clause = start
    for k in range(start, end):
        x, marks = found[k], found[k].own
        dashed = marks & _DASH != 0 and k > start and spans[k].start > spans[k - 1].end
        conditions = marks & _CONDITION != 0 and before & _CONDITION == 0
        # A condition ends at a comma, and ", and" starts a new clause.
        ended = marks & _COMMA != 0 and found[clause].own & _CONDITION != 0
        joined = before & _COMMA != 0 and marks & _OPENS_PHRASE != 0
        if marks & _OPENS_CLAUSE or dashed or conditions or ended or joined:
            phrase, clause, earlier = k, k, 0
        elif marks & (_OPENS_PHRASE | _COMMA):
            phrase = k
        x.own, before, earlier, whole = marks & _ANY, marks, earlier | marks, whole | marks
        x.earlier, x.phrase_number, x.clause_number = earlier & _ANY, phrase, clause
        found[phrase].phrase |= x.own
        found[clause].clause |= x.own
    for k in range(start, end):
        x = found[k]
        x.phrase, x.clause = found[x.phrase_number].phrase, found[x.clause_number].clause
        for near in range(k - 3, k + 2):
            if start <= near < end and found[near].phrase_number == x.phrase_number:
                x.beside |= found[near].own
    return whole & _ANY


@subroutine
def _bound(found: Array, k: int, start: int, end: int) -> float:
    """That of the nearest word such as "over", before the token or else after it."""
    for step in range(-1, 2, 2):
        for near in range(k + step, k + step * (_BOUND_REACH + 1), step):
            if not start <= near < end or found[near].figure > 0:
                break
            x = found[near]
            if x.own & (_ABOVE | _BELOW) and (step < 0 or x.clause_number <= k):
                return 1.0 if (x.own & _ABOVE != 0) != (x.earlier & NOT != 0) else -1.0
    return 0.0


@cache
def _listed() -> _Listed:
    marks = {_OPENS_CLAUSE: CLAUSE_OPENERS, _OPENS_PHRASE: PHRASE_OPENERS, _COMMA: ",", _DASH: "-"}
    by_key: dict[int, int] = {}
    for bit, phrases in (marks | {BIT[name]: own for name, own in STANCES.items()}).items():
        for key in phrase_keys([phrase.split() for phrase in phrases]):
            by_key[key] = by_key.get(key, 0) | bit
    bits = np.array(list(by_key.values()))
    opposed = np.zeros_like(bits)
    for group in (sum(map(BIT.__getitem__, names)) for names in RIVAL_STANCES):
        opposed |= np.where(bits & group, group & ~bits, 0)
    return _Listed(key_table(np.array(list(by_key), np.int64)), bits, opposed)
