"""The closed classes of English that close reading knows: all that no dictionary can supply.

Saved models depend on these lists, so they change only to correct a wrong reading.
"""

ARTICLES = "a an the"
FORMS_OF_BE = "am is are was were be been being 's get gets got"
PREPOSITIONS = """of at by for with about against between into through during before after to from
    in on onto upon within than over under without"""
CLAUSE_WORDS = """and but because so when while whereas if although though unless until since which
    who where"""
MUTUAL_WORDS = """and or nor but & / + = plus versus vs v between near beside alongside meets met
    marries married equals resembles"""
MORE_NEGATIONS = """non hardly barely scarcely unable except excluding excl lacks lacking lack minus
    unless aint mustnt neednt"""
INFINITIVES = "be have do"
LABELS = """type phase part chapter volume vol class grade stage level war mark act book tier
    schedule appendix annex section category group title article"""
RANGE_LINKS = "- to through or"
DOUBTFUL_LETTERS = "a i x"
ONLY_ENGLISH = "the is are were of and to with for that this it has have from by at be"
"""Common words that show a text to be English, and not in a language with other negations."""

# Words of one scale agree if they share a level, and otherwise conflict.
MODAL_SCALES = (
    """must shall required mandatory compulsory obligatory necessary needs need
    | should ought recommended advisable | may can could might allowed permitted able optional
    possibly perhaps maybe | will shall would definitely certainly
    undoubtedly | probably likely should
    | can could would""",
    """all every each both any | most majority | many numerous several | some several few any""",
    """everyone everybody anyone anybody | someone somebody anyone anybody
    | everything anything | something anything | everywhere anywhere | somewhere anywhere""",
    """always constantly whenever | usually normally often generally typically frequently regularly
    mostly | sometimes occasionally | rarely seldom""",
    "minimum min | maximum max | exactly precisely | approximately approx roughly",
    "only solely exclusively just | also too additionally",
    "fully completely entirely totally wholly | partly partially",
)
OPPOSED_SCALES = (
    "before | until till | after following since | during",
    "above over | below under beneath underneath",
    "in into inside within | out outside",
    "to into towards toward | from",
    "up | down",
    "for | against",
    "more | less fewer",
    "yes | no",
    "off | on",
    "on | under",
    "< | > | ≤ | ≥",
)

COMPARATIVES = {"warmer": "warm", "closer": "close", "smoother": "smooth", "drier": "dry"}
COMPARATIVES |= {"leaner": "lean", "healthier": "healthy", "damper": "damp", "balder": "bald"}
"""The dictionary has these as words of their own, which lack their adjectives' opposites."""

NEGATING_AFFIXES = {"un": 3, "non": 3, "anti": 4, "less": 4, "free": 4, "in": 5, "im": 5, "il": 5}
NEGATING_AFFIXES |= {"ir": 5, "dis": 5, "de": 6, "a": 7}
"""With the fewest letters that they deny. The more words begin so by chance, the longer the rest
must be: "import" denies no port."""
OPPOSED_AFFIXES = """up down over under in out on off in ex im ex in de en de en dis pre post hyper
    hypo micro macro inter intra min max ful less"""
"""Each beginning or ending stands before its opposite."""

# What a phrase stands for. Its neighbour must be # a value, > a verb, ~ a verb in -ing, or ! a
# negation.
PHRASES = {
    "not": """fail|fails|failed|failing|refuse|refuses|refused|refusing to >, unable to
        , decline|declines|declined|neglect|neglects|neglected|forget|forgets|forgot to >
        , free of|from, lack of, other than, apart from, no longer
        , yet to >, stops|stopped|ceases|ceased ~, ceases|ceased to >""",
    "free": "free of charge, at no cost|charge",
    "nobody": "no one, no - one",
    "-free": "- free",
    "also": "not only|merely, as well",
    "because": "because of, due|owing to, on account of, as a result of",
    "certainly": "without|no doubt, without a|any doubt",
    "without": "without any",
    "how": "how can|could|should|would|do|does",
    "and": "as well as",
    "must": """have|has|had|need|needs|needed|required|obliged|obligated to >
        , have|has got to >""",
    "may": "allowed|permitted|able|entitled to >, must|shall !",
    "should": "ought|supposed|encouraged|advised|recommended to >",
    "will": "going to >",
    "always": "every|each time, all the time, at all times",
    "minimum": "at least, no|not less|fewer than, minimum of, no earlier than",
    "maximum": "at most, no|not more|longer|later than, maximum of",
    "approximately": "about|around #",
    "before": "prior to",
    "#": "no . #",
    "percent": "per cent",
}
CONTRASTS = "instead of, rather than"
"""These stand for "not" too, as does one of `PREFERENCES` in their place in the other text."""
PREFERENCES = "over to above"
