"""Cues from how a claim is meant, beside how its evidence is: denied, required, conditional.

Saved models name their cues, so a released cue never changes its meaning.
"""

import numpy as np

from latalign.arrays import Array
from latalign.checking.aligning import OMITTED, Links
from latalign.checking.cues import Cues, Runs, Sentences
from latalign.checking.slots import HOME, RIVAL
from latalign.checking.stances import AGAINST, BIT, DENYING, NOT
from latalign.checking.wordings import OTHERWISE
from latalign.reading import layouts as r

_FUNCTION_WEIGHT = 0.06
_CONDITIONS = BIT["if"] | BIT["when"] | BIT["except"] | BIT["only"]
_OPPOSITE = r.ANTONYM | r.CONTRARY | r.NEGATED_FORM
_SCOPES = ("phrase", "clause")
_BITS = np.array(list(BIT.values()))
_DENIALS = _BITS & DENYING != 0
_TABLES = [f"{how} {name!r}" for how in ("says", "faces", "sentence drops") for name in BIT]
_OMISSIONS = [
    f"{how} what follows {name!r}"
    for how in ("leaves out", "text leaves out", "text leaves out only")
    for name in OMITTED
]


def stance_cues(within: Sentences, weights: Array, links: Links) -> Cues:
    """A word faces the stances of its home, and of the homes of the words round it."""
    own, facing, home = links.stances, links.facing[:, HOME], links.slots[:, HOME]
    trust = weights * home["merit"] ** 2 * home["likeness"]
    phrases, clauses = Runs(own["phrase_number"]), Runs(own["clause_number"])
    sentences, sure = Runs(within.owners), np.tanh(clauses.total(trust))

    def faced(*rows: Array) -> Array:
        """Their means over the homes of a word's phrase, less so of its clause and sentence."""
        weighted = (np.vstack([*rows, np.ones(len(trust))]) * trust).T
        sums = phrases.total(weighted) + 0.3 * clauses.total(weighted)
        sums = (sums + 0.02 * sentences.total(weighted)).T
        return np.asarray(sums[:-1] / (sums[-1] + 0.01))

    word, in_sentence = _each(own["own"]), _each(own["sentence"] | own["context"])
    there, anywhere = (faced(_each(facing[x] | facing["context"])) for x in ("clause", "sentence"))
    cues = dict(zip(_TABLES, [*word, *there, *there * ~in_sentence], strict=True))
    rivals, kept = _each(own["opposed"] & ~own["clause"]), (word * there).max(axis=0)
    # "Must not" and "may not" say the same.
    undenied = (own["clause"] & DENYING == 0) * (1 - there[_DENIALS].max(axis=0))
    opposed = (rivals * there).max(axis=0) * (1 - kept)
    denies = own["own"] & DENYING != 0
    cues |= {
        "stance kept": kept,
        "stance kept in the sentence": (word * anywhere).max(axis=0),
        "stance opposed": opposed,
        "stance opposed, and not denied": opposed * undenied,
        "stance opposed in the sentence": (rivals * anywhere).max(axis=0) * (1 - kept),
        "stance kept beside it": (own["beside"] & facing["beside"] != 0) * home["merit"],
        "sentence: stance opposed": within.most(opposed * undenied),
        "says 'must' for 'may'": cues["says 'must'"] * cues["faces 'may'"] * (1 - kept) * undenied,
        "sureness of its clause": sure,
        "denies what nothing denies": denies * (1 - anywhere[_DENIALS].max(axis=0)) * sure,
        "under a denying lead-in": own["context"] & DENYING != 0,
    }
    mine, theirs = ([_denied(side, scope) for scope in _SCOPES] for side in (own, facing))
    under_denial = facing["context"] & DENYING != 0
    in_list = under_denial & (facing["sentence"] & BIT["stated"] == 0)
    *arounds, cues["faces a denying context"], listed = faced(*theirs, under_denial, in_list)
    for scope, denied, at_home, around in zip(_SCOPES, mine, theirs, arounds, strict=True):
        cues[f"denied in its {scope}"], cues[f"faces a denial in its {scope}"] = denied, around
        cues[f"home's {scope} denies otherwise"] = (denied != at_home) * home["merit"]
        cues[f"{scope}: denial added"] = denied * (1 - around) * sure
        cues[f"{scope}: denial dropped"] = ~denied * around * sure
    cues["listed under a denial, and affirmed"] = listed * ~mine[-1] * sure
    # What a denial is about says more than its clause does: "isn't cheap" may be "is dear".
    firm = home["merit"] * (weights > _FUNCTION_WEIGHT)
    for name, x, y in (("added", own, facing), ("dropped", facing, own)):
        plain = (y["clause"] | y["context"]) & DENYING & ~(x["clause"] & y["clause"] & AGAINST) == 0
        undone = (y["denied"] == 0) * firm
        cues[f"the denial just before it is {name}"] = (x["denied"] == 1) * undone
        cues[f"its denial is {name}"] = changed = x["denied"] * plain * undone
        cues[f"next denial is {name}"] = np.tanh(within.around(changed, range(1, 4)))
        cues[f"sentence: denial {name}"] = within.most(changed)
    cues["sentence: denial kept"] = within.most(own["denied"] * facing["denied"] * firm)
    cues["denies a word without a home"] = denies * within.most(
        (own["denied"] == 1) * (weights > _FUNCTION_WEIGHT) * (1 - home["likeness"])
    )
    rival = links.slots[:, RIVAL]
    opposite = (rival["relations"] & _OPPOSITE != 0) | (rival["worded"] == OTHERWISE)
    opposite = opposite * rival["merit"] * (1 - home["likeness"] ** 2)
    undone = opposite * (mine[0] != _denied(links.facing[:, RIVAL], "phrase"))
    cues["opposite undone"], cues["sentence: opposite undone"] = undone, within.most(undone)

    unhedged = ((own["sentence"] | own["context"]) & _CONDITIONS == 0) * sure
    whole, lacking, nowhere = links.omitted.T
    rest_kept = 1 - (lacking[0] - lacking) / (whole[0] - whole + 0.01)
    shares = np.array([lacking, nowhere, 2 * nowhere * rest_kept]) / (whole + 0.1)
    shares = faced(*shares).reshape(shares.shape)
    shares[1:] *= unhedged
    return cues | dict(zip(_OMISSIONS, (row for own in shares for row in own), strict=True))


def _each(bits: Array) -> Array:
    """(stance, word)"""
    return np.asarray(bits & _BITS[:, None] != 0)


def _denied(stances: Array, scope: str) -> Array:
    """A negation undoes a word such as "excluded"."""
    bits = stances[scope]
    denied = (bits & NOT != 0) ^ (bits & AGAINST != 0)
    return np.asarray(denied | ((stances["context"] & DENYING != 0) & (bits & DENYING == 0)))
