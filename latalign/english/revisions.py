"""Words on which the meaning of a rule or a promise turns."""

from pathlib import Path

from latalign.english.words import word_set

PARTS_OF_DOCUMENTS = word_set(
    "section subsection clause paragraph article step rule item part chapter"
)

TURNING_WORDS = {
    "obligation": {
        "ban": """must-not must-never mustn't shall-not shall-never shall-in-no shall-at-no may-not
            may-never will-not will-never won't cannot can't can-not not-allowed not-permitted
            never-allowed prohibited forbidden banned unlawful illegal""",
        "no duty": """need-not needn't not-have-to n't-have-to not-need n't-need not-required
            not-obliged not-obligated not-necessary not-essential not-mandatory no-obligation
            optional voluntary""",
        "advice": """should ought encourage encouraged advise advised advisable recommend recommends
            recommended ideally desirable urged preferably consider expected-to""",
        "effort": """aim-to aims-to try-to tries-to attempt-to attempts-to seek-to seeks-to
            intend-to intends-to hope-to hopes-to plan-to plans-to strive-to strives-to
            where-possible if-possible when-possible whenever-possible wherever-possible practicable
            feasible where-practical efforts endeavour endeavours endeavor endeavors""",
        "duty": """must shall have-to has-to need needs needed require requires required mandatory
            compulsory obliged obligated is-to are-to is-due are-due responsible-for essential
            necessary agree-to agrees-to undertake undertakes""",
        "promise": "will 'll",
        "permission": """may can could might allowed permitted entitled free-to able-to welcome-to
            right-to option-to at-liberty open-to discretion eligible permission-is""",
    },
    "condition": {
        "exception": """unless except excepting exception-of save-for save-in save-where save-that
            save-as save-with other-than apart-from aside-from excluding but-not""",
        "proviso": """provided-that providing-that ,-provided as-long-as so-long-as subject-to
            on-condition only-if only-when only-where only-with only-after only-once conditional
            contingent permitting depending depends-on""",
        "if": """if in-the-event in-case in-cases should-you should-the should-a should-an
            should-any should-it should-either should-we""",
        "when": "when whenever where once upon while whilst during until",
        "consent": """consent consents approve approves approved approval permission agree agrees
            agreed authorised authorized authorisation authorization sign-off signed-off""",
        "writing": "written writing",
        "": "at-once once-a once-per once-every once-daily",
    },
    "extent": {
        "only": "only solely exclusively restricted-to confined-to",
        "all": """all every each any anyone anything everyone everything both whole entire full
            fully always throughout completely entirely""",
        "some": "some most many several selected certain partly partial partially part-of",
        "usually": """usually normally generally typically ordinarily often mostly mainly largely
            primarily chiefly sometimes occasional occasionally probably likely""",
        "reasonable": """reasonable reasonably materially material-breach material-change
            material-changes material-adverse material-defect substantial substantially serious
            severe gross major significant significantly""",
        "known": """its-knowledge our-knowledge their-knowledge your-knowledge his-knowledge
            her-knowledge is-aware are-aware as-we-know""",
        "at least": """at-least no-less-than not-less-than no-fewer-than not-fewer-than minimum
            or-more or-over or-above or-older or-higher or-longer""",
        "at most": """at-most up-to no-more-than not-more-than no-later-than not-later-than
            no-longer-than maximum not-exceed not-exceeding not-to-exceed limited-to capped or-less
            or-fewer or-under or-below within-0 within-a within-one""",
        "over": """more-than longer-than greater-than older-than higher-than over-0 above-0 beyond-0
            exceed exceeds exceeding in-excess-of""",
        "under": "less-than fewer-than shorter-than younger-than lower-than under-0 below-0",
        "about": "approximately roughly about-0 around-0 nearly-0 almost-0",
    },
    "timing": {
        "before": "before beforehand prior in-advance ahead preceding previous earlier",
        "after": "after afterwards following later next subsequent subsequently in-arrears",
        "at once": """immediate immediately at-once straight-away right-away forthwith promptly
            without-delay without-undue-delay as-soon-as""",
        "past": "was were has-been have-been had",
        "working days": """working-day working-days working-hours business-day business-days
            business-hours weekday weekdays""",
    },
    "list": {"and": "and as-well-as plus in-addition-to", "or": "or nor"},
    "negation": {
        "denial": """no not n't cannot never nobody none nothing neither without unable prohibited
            forbidden banned unlawful illegal exempt optional exclude excludes excluded excluding
            exclusive-of free unless non fail-to fails-to failed-to failure-to avoid avoided unpaid
            unspent unused unclear uncertain unknown unnecessary unsafe unlikely unavailable
            unsuitable unauthorised unauthorized unchanged unaffected ineligible invalid""",
        "": """no-more-than not-more-than no-less-than not-less-than no-fewer-than no-later-than
            not-later-than no-earlier-than no-longer-than free-to not-only""",
    },
}
"""By the kind of change that they make: classes of words that say much the same.

A phrase has hyphens for its spaces, and 0 for any number. Within a kind, the longest phrase takes
the words, and those of the class without a name say nothing."""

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

SMALL_WORDS = {
    "party": "we us our ours, you your yours, they them their theirs, he him his, she her hers",
    "wording": "to, by, from, for, on upon, at, in into within, out, off, until till, before, "
    "after, during, against, with, without, above over, below under, behind, around about, "
    "via through",
}
"""By the kind of change that it is to put one of a group in place of one of another."""

ARTICLES = word_set("a an the")
DETERMINERS = ARTICLES | word_set("its your our")
COORDINATORS = word_set("and or nor plus")
SCOPING_WORDS = {"only": "extent", "not": "negation"}

PERSONS = [("we", "us"), ("you",)]
PARTIES = word_set(
    """administrator adviser agency agent airline applicant architect assignee assignor auditor
    author bank beneficiary board borrower broker buyer candidate carrier chair child client
    committee company consignee consultant contractor controller council court creditor customer
    dean debtor director discloser distributor doctor donee donor drawee drawer driver employee
    employer engineer examiner executor franchisee franchisor government grantee grantor guarantor
    guest hirer host indemnitee indemnitor insured insurer investor landlord lender lessee lessor
    licensee licensor manager manufacturer mayor member mortgagee mortgagor nurse obligee obligor
    officer operator organiser organizer owner parent participant partner party passenger patient
    payee payer pharmacist player police policyholder president processor provider publisher
    purchaser recipient referee resident retailer school secretary seller sender server shareholder
    shipper sponsor staff student subcontractor subscriber supervisor supplier surgeon teacher
    technician tenant transferee transferor treasurer trustee university user vendor venue visitor
    volunteer worker"""
)

PADDING = word_set(
    """hereby herein hereof hereto hereunder herewith thereof therein thereto thereon whatsoever
    howsoever aforesaid aforementioned foregoing please kindly order event basis period purpose
    purposes fact case cases manner such said respect course duly simply currently note notably"""
)
"""Words that an editor cuts without loss."""

WORDINGS_FILE = Path(__file__).with_name("wordings.tsv")
"""A line has rival meanings between tabs, each as the words for it between commas."""
