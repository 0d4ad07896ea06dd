"""Cues from a word's home and its rival in the sources.

Saved models name their cues, so a released cue never changes its meaning.
"""

from collections.abc import Sequence

import numpy as np

from latalign.arrays import Array
from latalign.checking.aligning import Links
from latalign.checking.claims import Claim
from latalign.checking.cues import Cues, Runs, Sentences
from latalign.checking.passages import Passage
from latalign.checking.search import Candidates
from latalign.checking.slots import HOME, RIVAL
from latalign.checking.stance_cues import stance_cues
from latalign.checking.wordings import ALIKE, OTHERWISE
from latalign.compiled.cosines import UNIT
from latalign.reading import layouts as r

_RELATIONS = {
    "the same": r.IDENTICAL,
    "another form": r.STEM | r.LEMMA | r.COMPOUND | r.SAME_LEVEL,
    "a vaguer value": r.VAGUER | r.UNDECIDED,
    "a synonym": r.SYNONYM | r.DERIVED | r.SIMILAR,
    "a paraphrase": r.PARAPHRASE | r.INTERCHANGED | r.SHARED_SENSE,
    "wider": r.HYPONYM,
    "narrower": r.HYPERNYM,
    "a sibling": r.SIBLING,
    "an alternative": r.ALTERNATIVE,
    "an opposite": r.ANTONYM | r.CONTRARY,
    "a negated form": r.NEGATED_FORM,
    "of another force": r.OTHER_LEVEL,
    "another value": r.UNEQUAL,
    "a comparable value": r.COMPARABLE,
}
_RELATION_BITS = np.array(list(_RELATIONS.values()))[:, None]
_MEASURES = ["likeness", "cosine", "near", "far", "asked", "continued", "strangers"]
_MEASURES += ["strange_context", "used", "linked", "in_context"]
_OPPOSING = r.ANTONYM | r.CONTRARY | r.ALTERNATIVE | r.NEGATED_FORM
_SAME = 0.75


def slot_cues(
    within: Sentences, claims: Sequence[Claim], text: Passage, found: Candidates, links: Links
) -> Cues:
    """Each cue's value for every word."""
    answering = np.array([claim.answering for claim in claims], int).reshape(-1, 2)[within.owners]
    starts = text.spans["start"]
    answers = (starts >= answering[:, 0]) & (starts < answering[:, 1])
    bare = np.array([claim.answer is not None for claim in claims], bool)[within.owners]
    cues = {
        "of a bare answer": answers,
        "of the question": bare & ~answers,
        "explained": np.array([claim.explained for claim in claims], bool)[within.owners],
        "in the question": found.asked,
    }
    weights = found.standing["weight"] + 1e-3
    cues |= _of_slots(within, text, found, weights, links) | _of_values(within, links)
    cues |= _of_rewording(within, text, weights, links)
    return cues | stance_cues(within, weights, links)


def _of_slots(
    within: Sentences, text: Passage, found: Candidates, weights: Array, links: Links
) -> Cues:
    home, rival, linked = links.slots[:, HOME], links.slots[:, RIVAL], links.linked
    flags = text.facts.words["flags"][text.ids]
    content, value = flags & r.FUNCTION == 0, linked["flags"] & r.VALUE != 0
    name = content & (flags & r.CAPITALISED != 0) & ((within.place > 0) | (flags & r.PROPER != 0))
    borne_out = linked["flags"] & r.BORNE_OUT != 0
    cues: Cues = {"value": value, "date": linked["flags"] & r.DATED != 0, "borne out": borne_out}
    cues["starts its value"] = value & (linked["span"] == text.tokens)
    for role, slot in (("home", home), ("rival", rival)):
        cues[f"{role}: merit"] = slot["merit"]
        cues |= {f"{role}: {name.replace('_', ' ')}": slot[name] for name in _MEASURES}
        related = slot["relations"] & _RELATION_BITS != 0
        cues |= {f"{role}: is {how}": own for how, own in zip(_RELATIONS, related, strict=True)}
        cues[f"{role}: in the first evidence"] = (slot["rank"] == 0) & (slot["merit"] > 0)
    at_home = home["likeness"] ** 2
    cues["home: worded alike"] = (home["worded"] == ALIKE) & (home["likeness"] < 1)
    cues["rival: worded otherwise"] = otherwise = rival["worded"] == OTHERWISE
    opposed = otherwise | (rival["relations"] & _OPPOSING != 0)
    cues["supplanted"] = supplanted = 2 * opposed * (1 - at_home) * rival["near"] * content
    cues["sentence: supplanted"] = within.most(supplanted)
    cues["in the table of wordings"] = (links.stances["meanings"][:, 0] > 0) * (1 - at_home)
    leads = {
        measure: (rival[measure] - home[measure] * at_home) * rival["likeness"]
        for measure in ("near", "far", "asked", "continued")
    }
    leads["merit"] = rival["merit"] - home["merit"]
    cues |= {f"rival's lead: {measure}": 2 * lead.clip(-0.3, 1) for measure, lead in leads.items()}
    # Neighbours that stand as near the one place as the other cannot choose between them.
    lead = links.backing[:, RIVAL] - links.backing[:, HOME] * (home["likeness"] > _SAME)[:, None]
    gain, loss = lead.clip(0, None), (-lead).clip(0, None)
    contested = (home["likeness"] > _SAME) * rival["likeness"] * content
    for name_, sums in (("most", np.max), ("all", np.sum)):
        won, lost = sums(gain, axis=1), sums(loss, axis=1)
        cues[f"for the rival: {name_}"] = np.tanh(2 * won) * rival["likeness"]
        cues[f"for the home: {name_}"] = np.tanh(2 * lost)
        cues[f"outbid: {name_}"] = outbid = 2 * contested * won / (won + lost + 0.1)
    cues["value outbid"], cues["name outbid"] = outbid**2 * value / 2, outbid**2 * name / 2
    cues["sentence: outbid"] = within.most(outbid)
    cues["sentence: value outbid"] = within.most(cues["value outbid"])
    displaced = leads["merit"].clip(0, 1)
    homeless = (1 - at_home) * content
    cues["rival in the same sentence"] = (
        (rival["pair"] == home["pair"]) * at_home * rival["likeness"]
    )
    cues["rival is a name"] = name & (rival["flags"] & (r.NAME | r.PROPER) != 0)
    cues["rival has a place of its own"] = displaced * (rival["used"] > 0.85)
    for sort, is_one in (("value", value), ("name", name)):
        cues[f"{sort} without a home"] = is_one * (at_home < 0.7)
        cues[f"{sort} displaced"] = 2 * is_one * displaced
        cues[f"{sort} at home"] = is_one * at_home * home["merit"]
        cues[f"{sort} away from its neighbours"] = is_one * at_home * (1 - home["near"]) ** 4
    total = within.total(weights)
    housed = within.total(weights * at_home) / total
    cues["without a home, in a housed sentence"] = homeless * housed**2
    cues["sentence: housed"] = housed
    cues["sentence: merit"] = within.total(weights * home["merit"]) / total
    cues["sentence: best fit"] = within.most(home["far"] * content)
    cues["sentence: most displaced"] = within.most(displaced * content)
    cues["sentence: a value is at home"] = within.most(value * at_home * home["near"])
    cues["most displaced of its sentence"] = displaced * (displaced >= within.most(displaced))
    cues["fits less than its sentence"] = (cues["sentence: best fit"] - home["far"]) * at_home
    for step, side in ((-1, "previous"), (1, "next")):
        cues[f"{side} word: merit"] = within.shifted(home["merit"], step)
        cues[f"{side} word: without a home"] = within.shifted(homeless, step)
        cues[f"{side} word: displaced"] = within.shifted(displaced * content, step)
    cues["crossed"], cues["sentence: crossed"] = home["crossed"], within.most(home["crossed"])
    # Words that are all in one sentence of the sources may yet be from different parts of it.
    settled, in_evidence = weights * at_home * content, within.owners << 32 | home["pair"]
    for scope in ("phrase", "clause"):
        part = within.owners << 32 | links.facing[f"{scope}_number"][:, HOME]
        whole, own = (_total_by(key, settled) for key in (in_evidence, part))
        cues[f"apart from its {scope}"] = apart = at_home * content * (whole - own) / (whole + 0.05)
        cues[f"apart from its {scope}, and rivalled"] = apart * cues["rival in the same sentence"]
    cues["housed before"] = within.around(weights * at_home, range(-4, 0))
    cues["housed after"] = within.around(weights * at_home, range(1, 5))
    cues["nothing housed after"] = within.around(content * at_home, range(1, 12)) < 0.6
    cues["borne out by the first evidence"] = excused = linked["first_flags"] & r.BORNE_OUT != 0
    cues["value that nothing bears out"] = value & ~borne_out
    # Another sentence may say just what the claim says.
    confirmed = (at_home > 0.8) & (home["rank"] > 0) & (home["far"] > rival["far"] - 0.02)
    other_value = value & (rival["relations"] & r.UNEQUAL != 0) & (rival["rank"] == 0)
    conflict = (linked["first_conflict"] | other_value) & ~excused
    conflict &= ~confirmed | (linked["first_difference"] == r.DENIED)
    rest = weights * ~conflict
    gaps = rest * (1 - linked["in_first"]) * ~(linked["first_conflict"] | excused)
    agreeing = 1 - within.total(gaps) / (within.total(rest) + 1e-6)
    in_run = (found.standing["run"] > 1) | (within.around(conflict, range(-1, 2)) > 0)
    copied = within.total(rest * in_run) / (within.total(rest) + 1e-6)
    cues["standing conflict"] = conflict
    cues["standing conflict, as the rest agrees"] = conflict * agreeing
    cues["standing conflict, in a copy"] = conflict * np.minimum(agreeing, copied)
    own_weight = Runs(within.owners << 32 | linked["span"]).total(weights * (1 - at_home))
    cues["the rest is housed"] = housed + own_weight / total
    return cues


def _total_by(keys: Array, amounts: Array) -> Array:
    numbers = np.unique(keys, return_inverse=True)[1]
    return np.bincount(numbers, amounts)[numbers]


def _of_rewording(within: Sentences, text: Passage, weights: Array, links: Links) -> Cues:
    """Words without a home may together say what the evidence has to spare, or something new."""
    home = links.slots[:, HOME]
    homeless = weights * (1 - home["likeness"])
    vectors, spare = _unit_length(text.facts.units[text.ids]), _unit_length(links.spare)
    cosines = (vectors * spare[within.owners]).sum(axis=1)
    cues = {"like the spare evidence": 3 * cosines * np.tanh(3 * homeless)}
    together = weights * home["likeness"] * home["near"]
    amounts = np.column_stack([weights, homeless, together, weights * links.linked["in_first"]])
    for scope, groups in (("phrase", links.stances["phrase_number"]), ("sentence", within.owners)):
        runs = Runs(groups)
        rest = _unit_length(runs.total(vectors * np.float32(homeless[:, None])))
        total, amount, near, in_first = runs.total(amounts).T
        like = (rest * spare[within.owners]).sum(axis=1)
        cues[f"{scope}: like the spare evidence"] = 3 * like * np.tanh(amount)
        cues[f"{scope}: without a home"] = amount / (total + 0.1)
        cues[f"{scope}: scattered"] = 2 * (total - near) / (total + 0.3)
        cues[f"{scope}: outside the first evidence"] = (total - in_first) / (total + 0.3)
    cues["spare evidence"] = np.tanh(np.linalg.norm(links.spare, axis=1) / UNIT / 2)[within.owners]
    return cues


def _unit_length(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / (np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)) + 1e-6))


def _of_values(within: Sentences, links: Links) -> Cues:
    """All the tokens of a value take the figure and the bound of its number."""
    home, rival, own = links.slots[:, HOME], links.slots[:, RIVAL], links.stances
    value, borne_out = (links.linked["flags"] & flag != 0 for flag in (r.VALUE, r.BORNE_OUT))
    spans, is_figure = Runs(within.owners << 32 | links.linked["span"]), ~np.isnan(own["figure"])
    amounts = np.column_stack([is_figure, np.fmax(own["figure"], 0), own["bound"] * is_figure])
    figures, figure, bound = spans.total(amounts).T
    bound, housed = np.sign(bound), value & (home["likeness"] > _SAME)
    theirs = links.facing["bound"][:, HOME]
    same_figure = value & ~housed & (links.facing["figure"][:, RIVAL] == figure)
    contested = value & ~housed & (figure > 1) & (rival["relations"] & r.COMPARABLE != 0)
    their_figure = np.fmax(links.facing["figure"][:, RIVAL], 0)
    admits = np.sign((their_figure - figure) * bound)
    their_bound = links.facing["bound"][:, RIVAL]
    x, y = links.figures[within.owners, None], links.figures[within.owners, :, None]
    results = np.concatenate([x + y, x - y, x * y], axis=1)
    worked_out = (abs(results - figure[:, None, None]) < 1e-6).any(axis=(1, 2)) & (figure > 4)
    return {
        "value: worked out": value & ~housed & worked_out,
        "value in words alone": value & (figures == 0),
        "value of one": value & (figure == 1),
        "value: share of its tokens": value / spans.total(np.ones(len(value))),
        "value: bounded": value * abs(bound),
        "value: bound kept": housed * (bound * theirs > 0),
        "value: bound reversed": housed * (bound * theirs < 0),
        "value: bound added": housed * (bound != 0) * (theirs == 0),
        "value: bound dropped": housed * (bound == 0) * (theirs != 0),
        "value: housed but not borne out": housed & ~borne_out,
        "value: same figure in another unit": same_figure * rival["merit"],
        "value: another in its place": contested * rival["merit"],
        "value: within its rival's bound": contested * np.sign(figure - their_figure) * their_bound,
        "value: its bound admits its rival": contested * admits * (their_bound == 0),
        "value: rival is spare": contested * (rival["used"] < _SAME) * rival["merit"],
    }
