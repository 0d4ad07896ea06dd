"""Words on which the meaning of a rule or a promise turns. Phrases are regular expressions."""

from pathlib import Path

from latalign.english.words import word_set

PARTS_OF_DOCUMENTS = word_set(
    "section subsection clause paragraph article step rule item part chapter"
)

_NOT = r"(?: not| never|n't)"
_BE = r"(?:is|are|be|was|were)"

TURNING_WORDS = {
    "obligation": {
        "ban": rf"(?:must|shall|may|will|can|ca|wo) ?{_NOT}|cannot|^(?:do not|don't|never)"
        r"|(?:no|nobody|nothing|neither)(?: \w+){0,4}? (?:may|shall|must|can|will)"
        r"|(?:shall|must|may) (?:in|at|under) no"
        r"|(?:not|never) (?:allowed|permitted)|prohibited|forbidden|banned|unlawful|illegal",
        "no duty": rf"need{_NOT}|(?:do|does){_NOT} (?:have|need) to"
        r"|not (?:required|obliged|obligated|necessary|essential|mandatory)|optional|voluntary",
        "advice": r"should(?<!^should)|ought|encouraged|advised|recommend\w*|ideally|desirable"
        r"|urged|preferably|consider|expected to",
        "effort": r"(?:aims?|tr(?:y|ies)|attempts?|seeks?|intends?|hopes?|plans?|strives?) to"
        r"|(?:where|if|when|whenever) (?:possible|practicable|practical|feasible)"
        r"|efforts|endeavou?rs?",
        "duty": rf"must|shall|ha(?:ve|s) to|needs?|needed|require[sd]?|mandatory|compulsory"
        rf"|obliged|obligated|{_BE} (?:to|due)|responsible for|essential|necessary|agrees? to"
        r"|undertakes?",
        "promise": r"will|'ll",
        "permission": r"may|can|could|might|allowed|permitted|entitled|free to|able to|welcome to"
        r"|(?:reserves? )?(?:the|a) (?:right|option) to|discretion|eligible|permission is",
    },
    "condition": {
        "exception": r"unless|except|excepting|exception of|save (?:for|in|where|that|as)"
        r"|other than|apart from|excluding|but not",
        "proviso": r"provided,? that|providing that|(?:as|so) long as|subject to|on condition"
        r"|only (?:if|when|where|with|after|once)|conditional|contingent|permitting"
        r"|depend\w* (?:up)?on",
        "if": r"if|in (?:the )?event|in cases? (?:of|where)|^should",
        "when": r"when|whenever|where|once(?! (?:a|per|every|daily))|upon|while|during|until",
        "consent": r"consent|approv\w+|permission|agree[sd]?(?! to)|authori[sz]\w+|sign(?:ed)? off",
        "writing": r"written|writing",
    },
    "extent": {
        "only": r"only|solely|exclusively|alone|restricted to",
        "all": r"all|every|each|any|anyone|anything|everyone|everything|both|whole|entire|full"
        r"|fully|always|throughout",
        "some": r"some|most|(?<!as )many|several|selected|certain|partly|partial|partially|part of",
        "usually": r"usually|normally|generally|typically|ordinarily|often|mostly|mainly|largely"
        r"|primarily|chiefly|sometimes|occasional\w*|probably|likely",
        "reasonable": r"reasonabl[ye]|material(?:ly| (?:breach|change|adverse|defect))"
        r"|substantial(?:ly)?|serious|severe|gross|major",
        "known": r"(?:its|our|their|your|his|her) knowledge|is aware",
        "at least": r"at least|(?:no|not) (?:less|fewer) than|minimum|or (?:more|over|above|older)",
        "at most": r"at most|up to|(?:no|not) (?:more|later|longer) than|maximum|not (?:to )?exceed"
        r"|limited to|capped|or (?:less|fewer|under)|within",
        "over": r"(?:more|longer|greater|older|higher) than|(?:over|above|beyond)(?= \W?\d)"
        r"|exceed(?:s|ing)?|in excess of",
        "under": r"(?:less|fewer|shorter|younger|lower) than|(?:under|below)(?= \W?\d)",
        "about": r"approximately|roughly|(?:about|around|nearly|almost)(?= \W?\d)",
    },
    "timing": {
        "before": r"before|beforehand|prior|in advance|ahead|preceding|previous|earlier",
        "after": r"after|afterwards|following|later|next|subsequent\w*|in arrears",
        "at once": r"immediate(?:ly)?|at once|straight away|right away|forthwith|promptly"
        r"|without (?:undue )?delay|as soon as",
        "past": r"was|were|ha(?:s|ve|d) \w+(?:ed|en|aid|ade|one)",
        "working days": r"(?:working|business) (?:days?|hours)|weekdays?",
    },
    "list": {"and": r"and|as well as|plus|in addition to", "or": r"or|nor"},
}
"""By the kind of change that they make: classes of words that say much the same.
Within a kind, the first class that matches takes the words."""

RIVALS = [
    *(("duty", other) for other in ("permission", "advice", "effort", "no duty", "ban")),
    *(("promise", other) for other in ("permission", "advice", "effort")),
    *(("permission", other) for other in ("advice", "ban")),
    ("advice", "ban"),
    ("if", "exception"),
    ("proviso", "exception"),
    ("all", "some"),
    ("all", "usually"),
    ("only", "usually"),
    ("at least", "at most"),
    ("at least", "about"),
    ("at most", "over"),
    ("over", "under"),
    ("before", "after"),
    ("and", "or"),
    ("past", "promise"),
]
"""Classes of which one in place of the other is a change of its own."""

DENIALS = (
    r"not?(?! (?:more|less|fewer|later|earlier|longer) than)|\w+n't|cannot|never|nobody|none"
    r"|nothing|neither|without|unable|prohibited|forbidden|banned|unlawful|illegal|exempt|optional"
    r"|exclu(?:de[sd]?|ding|sive of)|free(?! to)|unless|non(?=-)|fail(?:s|ed|ing)? to|avoid\w*"
    r"|un(?!der|i[ftv])\w+(?:ed|able)|un(?:paid|spent|clear|certain|known|necessary|safe)"
)

SMALL_WORDS = {
    "party": "we us our ours, you your yours, they them their theirs, he him his, she her hers",
    "wording": "to, by, from, for, on upon, at, in into within, out, off, until till, before, "
    "after, during, against, with, without, above over, below under, behind, around about, "
    "via through",
}
"""By the kind of change that it is to put one of a group in place of one of another."""

ARTICLES = word_set("a an the")
DETERMINERS = r"an?|the|its|your|our"
COORDINATORS = r"and|or|nor|plus"
SCOPING_WORDS = {"only": "extent", "not": "negation"}
POINTERS = r"\( ?(?:see|cf)\b[^()]*\)|\[citation[^][]*\]"
"""Asides that only say where to read more."""

BEFORE_AGENTS = word_set("by from")
PERSONS = {"we": "we", "us": "we", "you": "you"}
PARTIES = word_set(
    """administrator adviser agency agent airline applicant architect assignee assignor auditor
    author bank beneficiary board borrower broker buyer candidate carrier chair child client
    committee company consignee consultant contractor controller council court creditor customer
    dean debtor director discloser distributor doctor donee donor drawee drawer driver employee
    employer engineer examiner executor franchisee franchisor government grantee grantor guarantor
    guest hirer host indemnitee indemnitor insured insurer investor landlord lender lessee lessor
    licensee licensor manager manufacturer mayor member mortgagee mortgagor nurse obligee obligor
    officer operator organiser organizer owner parent participant partner passenger patient payee
    payer pharmacist player police policyholder president processor provider publisher purchaser
    recipient referee resident retailer school secretary seller sender server shareholder shipper
    sponsor staff student subcontractor subscriber supervisor supplier surgeon teacher technician
    tenant transferee transferor treasurer trustee university user vendor venue visitor volunteer
    worker"""
)

PADDING = word_set(
    """hereby herein hereof hereto thereof please kindly order event basis period purpose purposes
    fact case cases manner such said respect course duly simply currently note notably"""
)
"""Words that an editor cuts without loss."""

WORDINGS_FILE = Path(__file__).with_name("wordings.tsv")
"""A line has rival meanings between tabs, each as the words for it between commas."""
