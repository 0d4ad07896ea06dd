"""Cues from how a claim is meant, beside how its evidence is: denied, required, conditional.

Saved models name their cues, so a released cue never changes its meaning.
"""

import numpy as np

from latalign.arrays import Array
from latalign.checking.aligning import OMITTED, Links
from latalign.checking.cues import Cues, Runs, Sentences
from latalign.checking.slots import HOME, RIVAL
from latalign.checking.stances import AGAINST, BIT, DENYING, NOT
from latalign.english.stances import RIVAL_STANCES
from latalign.reading import layouts as r

_FUNCTION_WEIGHT = 0.06
_CONDITIONS = BIT["if"] | BIT["when"] | BIT["except"] | BIT["only"]
_SWAPS = [(x, y) for group in RIVAL_STANCES for x in group for y in group if x != y]
_SCOPES = ("earlier", "phrase", "clause")
_BITS = np.array(list(BIT.values()))


def stance_cues(within: Sentences, weights: Array, links: Links) -> Cues:
    """A word faces the stances of its home, and of the homes of the words round it."""
    own, facing, home = links.stances, links.facing[:, HOME], links.slots[:, HOME]
    trust = (weights * home["merit"] ** 2 * home["likeness"])[:, None]
    phrases, clauses = Runs(own["phrase_number"]), Runs(own["clause_number"])
    sentences = Runs(within.owners)

    def each(bits: Array) -> Array:
        return np.asarray(bits[:, None] & _BITS != 0, np.float32)

    def faced(values: Array) -> Array:
        """Their mean over the homes of the word's phrase, less so of its clause and sentence."""
        weighted = np.column_stack([values, np.ones(len(values))]) * trust
        sums = phrases.total(weighted) + 0.3 * clauses.total(weighted)
        sums = sums + 0.02 * sentences.total(weighted)
        return np.asarray(sums[:, :-1] / (sums[:, -1:] + 0.01))

    word = each(own["own"])
    there, anywhere = (faced(each(facing[x] | facing["context"])) for x in ("clause", "sentence"))
    tables = {
        "says {}": word,
        "faces {}": there,
        "sentence drops {}": there * (1 - each(own["sentence"] | own["context"])),
        "adds {}": word * (1 - anywhere),
    }
    cues = {
        form.format(repr(name)): table[:, k]
        for form, table in tables.items()
        for k, name in enumerate(BIT)
    }
    rivals, kept = each(own["opposed"] & ~own["clause"]), (word * there).max(axis=1, initial=0)
    cues["stance kept"], cues["stance kept in the sentence"] = kept, (word * anywhere).max(axis=1)
    cues["stance opposed"] = opposed = (rivals * there).max(axis=1) * (1 - kept)
    cues["stance opposed in the sentence"] = (rivals * anywhere).max(axis=1) * (1 - kept)
    cues["stance kept beside it"] = (own["beside"] & facing["beside"] != 0) * home["merit"]
    # "Must not" and "may not" say the same.
    undenied = (own["clause"] & DENYING == 0) * (1 - there[:, _BITS & DENYING != 0].max(axis=1))
    for said, meant in _SWAPS:
        swapped = (own["own"] & BIT[said] != 0) * there[:, list(BIT).index(meant)]
        cues[f"says {said!r} for {meant!r}"] = swapped * (1 - kept) * undenied
    cues["sentence: stance opposed"] = within.most(opposed * undenied)

    sure = cues["sureness of its clause"] = np.tanh(clauses.total(trust)[:, 0])
    for scope in _SCOPES:
        mine, theirs = _denied(own, scope), _denied(facing, scope)
        around = faced(theirs)[:, 0]
        cues[f"denied in its {scope}"], cues[f"faces a denial in its {scope}"] = mine, around
        cues[f"home's {scope} denies otherwise"] = (mine != theirs) * home["merit"]
        cues[f"{scope}: denial added"] = mine * (1 - around) * sure
        cues[f"{scope}: denial dropped"] = ~mine * around * sure
    denies, other_denial = own["own"] & DENYING != 0, anywhere[:, _BITS & DENYING != 0].max(axis=1)
    cues["denies what nothing denies"] = denies * (1 - other_denial) * sure
    cues["faces a denying context"] = faced(facing["context"] & DENYING != 0)[:, 0]
    listed = (facing["context"] & DENYING != 0) & (facing["sentence"] & BIT["stated"] == 0)
    cues["listed under a denial"] = listed = faced(listed)[:, 0]
    cues["listed under a denial, and affirmed"] = listed * ~_denied(own, "clause") * sure
    cues["under a denying lead-in"] = own["context"] & DENYING != 0
    # What a denial is about says more than its clause does: "isn't cheap" may be "is dear".
    firm = home["merit"] * (weights > _FUNCTION_WEIGHT)
    for name, x, y in (("added", own, facing), ("dropped", facing, own)):
        plain = (y["clause"] | y["context"]) & DENYING & ~(x["clause"] & y["clause"] & AGAINST) == 0
        cues[f"the denial just before it is {name}"] = (
            (x["denied"] == 1) * (y["denied"] == 0) * firm
        )
        cues[f"its denial is {name}"] = changed = x["denied"] * (y["denied"] == 0) * plain * firm
        ahead = np.max([within.shifted(changed, step) for step in (1, 2, 3)], axis=0)
        cues[f"next denial is {name}"], cues[f"sentence: denial {name}"] = (
            ahead,
            within.most(changed),
        )
    cues["sentence: denial kept"] = within.most(own["denied"] * facing["denied"] * firm)
    cues["denies a word without a home"] = denies * within.most(
        (own["denied"] == 1) * (weights > _FUNCTION_WEIGHT) * (1 - home["likeness"])
    )
    opposite = links.slots["relations"][:, RIVAL] & (r.ANTONYM | r.CONTRARY | r.NEGATED_FORM) != 0
    opposite = opposite * links.slots["merit"][:, RIVAL] * (1 - home["likeness"] ** 2)
    undone = _denied(own, "phrase") != _denied(links.facing[:, RIVAL], "phrase")
    cues["opposite stands"], cues["opposite undone"] = opposite * ~undone, opposite * undone
    cues["sentence: opposite undone"] = within.most(opposite * undone)

    hedged = (own["sentence"] | own["context"]) & _CONDITIONS != 0
    omitted = links.omitted.transpose(1, 2, 0)
    for name, (whole, lacking, nowhere) in zip(OMITTED, omitted, strict=True):
        rest_kept = 1 - (omitted[0, 1] - lacking) / (omitted[0, 0] - whole + 0.01)
        shares = np.column_stack([lacking, nowhere, nowhere * rest_kept]) / (whole[:, None] + 0.1)
        left_out, by_text, alone = faced(shares).T
        cues[f"leaves out what follows {name!r}"] = left_out
        cues[f"text leaves out what follows {name!r}"] = by_text * ~hedged * sure
        cues[f"text leaves out only what follows {name!r}"] = 2 * alone * ~hedged * sure
    return cues


def _denied(stances: Array, scope: str) -> Array:
    """A negation undoes a word such as "excluded"."""
    bits = stances[scope]
    denied = (bits & NOT != 0) ^ (bits & AGAINST != 0)
    return np.asarray(denied | ((stances["context"] & DENYING != 0) & (bits & DENYING == 0)))
