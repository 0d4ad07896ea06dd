"""Words that say how a clause is meant: denied, hedged, required, conditional, bounded.

Saved models of `check` name these classes, so a released class never changes. A phrase has hyphens
for its spaces, and the longest phrase at a place wins.
"""

import re

_LISTS = {
    "not": """not no never none nobody nothing nowhere neither nor cannot without non false
        no-longer""",
    "against": """exclude excludes excluded excluding exclusion exclusions prohibit prohibits
        prohibited forbid forbids forbidden ban bans banned barred bars disallowed avoid avoided
        avoiding refuse refuses refused reject rejects rejected deny denies denied decline declined
        unable ineligible unavailable unsupported unsuitable unnecessary unsafe unlikely unpaid
        invalid impossible incompatible exempt waive waives waived lack lacks lacking absent fail
        fails failed skip omit stop stops stopped cease ceased closed shut disabled blocked
        discontinued suspended cancelled canceled void voids contraindicated off-limits ruled-out
        rule-out rules-out refrain steer-clear stay-away keep-away left-out leave-out rarely
        seldom hardly off-the-table turned-down out-of-stock sold-out ignore
        ignored unaffected unchanged unused instead-of rather-than free-of free-from""",
    "except": """except excepting apart-from other-than aside-from save-for save-with save-where
        save-when save-as save-that save-in unless barring""",
    "free": """free complimentary no-charge no-cost no-fee no-fees no-extra no-additional
        free-of-charge without-charge costs-nothing cost-nothing pay-nothing""",
    "included": "included includes include including inclusive covered covers cover eligible",
    "paid": "fee fees charge charges charged surcharge extra cost costs pay pays paid payable",
    "may": """may might could can able allowed permitted optional optionally possible possibly
        perhaps entitled welcome option choose wish permit permits allow allows free-to
        discretion right-to""",
    "should": """should recommend recommends recommended advise advises advised advisable suggest
        suggests suggested encouraged ideally preferably preferred best-to ought""",
    "must": """must shall required require requires requirement mandatory compulsory obliged
        obligatory have-to has-to had-to need needs needed necessary essential have-got-to
        make-sure be-sure""",
    "some": """some sometimes occasionally occasional several few certain selected partly partial
        partially""",
    "most": """most mostly usually usual typically typical normally generally often commonly
        likely probably tend tends many average mainly largely""",
    "all": """all always every everyone everybody everything everywhere any anyone anything anywhere
        anytime guaranteed guarantee guarantees definitely certainly invariably entirely completely
        fully whole entire unlimited both proven proves proved no-limit no-cap
        automatically""",
    "only": "only solely exclusively sole alone limited-to restricted-to reserved-for",
    "if": """if provided providing as-long-as so-long-as on-condition subject-to assuming in-case
        in-the-event only-if only-when depending depends should-you conditional contingent""",
    "when": "when whenever where once while until till",
    "with": "with upon who whose which",
    "regardless": """regardless irrespective even even-if even-when even-without whether whatever
        whichever whoever wherever no-matter either-way""",
    "planned": """plan plans planned planning propose proposes proposed intend intends aim aims hope
        hopes expect expects expected consider considering considered due-to scheduled pending
        forecast estimated alleged allegedly reportedly yet would""",
    "stated": "is are was were has have had do does did can may might must shall should will",
    "will": "will going-to",
    "done": "already was were had did been completed finished confirmed",
    "above": """more over above exceed exceeds exceeding beyond greater higher longer older larger
        bigger heavier at-least minimum min upwards plus no-less-than not-less-than no-fewer-than
        or-more or-over or-older > ≥""",
    "below": """less under below fewer lower shorter younger smaller lighter at-most maximum max
        up-to within cap capped limit no-more-than not-more-than not-exceed not-exceeding or-less
        or-fewer or-under nearly almost < ≤""",
    "before": """before earlier prior ahead advance beforehand previous previously preceding
        no-later-than not-later-than""",
    "after": "after later following afterwards afterward subsequent no-earlier-than",
    "reader": """you your yours yourself customer customers client clients tenant tenants member
        members guest guests employee employees buyer buyers passenger passengers patient patients
        user users student students applicant applicants borrower licensee""",
    "provider": """we us our ours company firm landlord employer seller supplier provider vendor
        lender insurer licensor""",
}

STANCES = {
    name: tuple(phrase.replace("-", " ") for phrase in listed.split())
    for name, listed in _LISTS.items()
}

RIVAL_STANCES = (
    ("free", "paid"),
    ("included", "against"),
    ("may", "against"),
    ("may", "should", "must"),
    ("some", "most", "all"),
    ("may", "will"),
    ("may", "all"),
    ("if", "regardless"),
    ("except", "regardless"),
    ("only", "all"),
    ("planned", "done"),
    ("will", "done"),
    ("above", "below"),
    ("before", "after"),
    ("reader", "provider"),
)
"""Of each group, a clause that takes one does not take another."""

DENIAL = re.compile(rf"(?i)n['’]t\b|\b(?:{'|'.join(STANCES['not'] + STANCES['against'])})\b")

YES = frozenset({"yes", "yep", "yeah", "correct"})
NO = frozenset({"no", "nope"})
ASSURANCE = "absolutely|certainly|definitely|sure|of course|indeed|unfortunately|I['’]m afraid"
"""Alone it says yes, and with a "not" no."""
_AUXILIARIES = """am is are was were do does did have has had can could may might must shall should
    will would"""
AUXILIARIES = frozenset(_AUXILIARIES.split())
DETERMINERS = frozenset({"a", "an", "the", "my", "our", "your", "this", "that", "these", "those"})
SUBJECT_QUESTIONS = frozenset({"who", "which", "what", "whose"})
"""Their answer takes their place. That of any other question word goes at the end."""

LABEL_WORDS = frozenset({"year", "month", "week", "day", "hour", "min", "second", "point", "no"})
"""As a column's name or a key, these are not the unit of the number under it."""

_REPORTING = """say says said state states stated note notes noted noting mention mentions mentioned
    indicate indicates show shows suggest suggests explain explains confirm confirms report reports
    specifies adds concludes found know see seems appears aware mind remember forget afraid is"""
REPORTING = frozenset(_REPORTING.split())
"""Before "that", these may end a piece that only frames a claim."""
