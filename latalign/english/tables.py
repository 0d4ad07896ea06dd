"""What people call the columns of a table, and the labels in them."""

from latalign.english.words import word_set

PLAIN_TEXT = word_set("text sentence sent string s t question q")
"""Names that say no more than that a column holds a text."""
TEXT = PLAIN_TEXT | word_set(
    "texts sentences query title subject body description content message name phrase utterance "
    "document doc passage answer summary comment"
)
FIELD = TEXT | word_set(
    "surname company customer supplier address street city town country postcode email phone "
    "product brand sku price date"
)
"""What the columns of a table of records are often called, or their names end with."""
QUERY = word_set("query question qtext q prompt search context")
SCORE = word_set(
    "score scores similarity relatedness sim rating grade mark marks points relevance rel sts"
)
CLASS = word_set(
    "label labels class gold category judgment judgement entailment relation verdict quality "
    "duplicate paraphrase match relevant correct same similar y"
)
VERDICT = word_set("is dup dupe decision annotation human ground truth target result outcome")
"""A name made of these alone is that of labels too, over numbers or a few classes."""
VAGUE_CLASS = word_set("class quality match same y target result outcome")
LINKS = word_set("links link alignment alignments align pharaoh sure")
ID = word_set("id ids qid idx uuid guid unnamed")
IDENTIFIER = ID | word_set("index no nr number")
PREDICTED = word_set("prediction predicted pred probability")
JUDGES = word_set("annotator annotation rater judge")
JUDGEMENT = word_set("label labels judgement judgment")
ABOUT_A_TEXT = SCORE | PREDICTED | word_set("label comment feedback notes type topic")

SIDES = (
    *(("a", "b"), ("left", "right"), ("source", "target"), ("src", "tgt")),
    *(("original", "paraphrase"), ("1", "2"), ("first", "second"), ("one", "two")),
)
"""The words in which twin columns differ. Of two in a name, as in line_1_a, the earlier counts."""

_ANSWER = "(s )?(answer|response|text|output)s?"
ROLES = {
    "premise": "premise",
    "hypothesis": "hypothesis",
    "evidence": "evidence",
    "claim": "claim",
    "student's answer": f"(students?|learner|pupil|submitted) {_ANSWER}|submission",
    "model answer": f"model {_ANSWER}",
    "reference": "references?|ref|expected|ideal|desired|gold|solution|rubric|exemplar|scheme"
    f"|^key$|answer key|(correct|teacher|sample) {_ANSWER}",
    "question": "questions?|query|prompt|qtext|^q$",
    "answer": "answer|atext|response|reply|candidate|document|doc|passage|utterance|output|^a$",
    "context": "context|search",
    "text": "text|sentence",
}
"""A pattern for the words of a name. A column has the first role that fits."""
GRADED_ROLES = (
    *(("reference", answer) for answer in ("student's answer", "answer", "model answer", "text")),
    *(("model answer", "student's answer"), ("model answer", "answer")),
    ("answer", "student's answer"),
)
ROLE_PAIRS = (
    ("premise", "hypothesis"),
    *GRADED_ROLES,
    ("reference", "hypothesis"),
    *(("question", answer) for answer in ("student's answer", "answer", "model answer", "text")),
    *(("evidence", "claim"), ("context", "answer"), ("text", "hypothesis")),
)
"""The roles of a first and a second text, the surest first."""

COLUMN_WORDS = (TEXT | QUERY | SCORE | CLASS | LINKS | IDENTIFIER | PREDICTED).union(
    *SIDES,
    word_set(
        "pair is premise hypothesis evidence claim student students learner pupil submission "
        "submitted model reference ref expected ideal desired solution key rubric teacher exemplar "
        "scheme sample atext candidate response reply output result"
    ),
)
"""A name made of these alone is a usual one."""

NOT_YET_LABELLED = word_set("? tbd tbc todo ungraded unmarked unlabelled unlabeled")
NO_VALUE = word_set("- – — ? na n/a #n/a null none")
MISSING_FIELD = word_set("n/a N/A nan NaN NULL #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!")
"""As programs write it. "NA", "Nan" and "Null" may be a country or a name."""
TOTAL = r"((grand |sub)?totals?|sum|summe|average|avg|mean|median):?"
CALENDAR_WORD = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|(nov|dec)(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
    "|st|nd|rd|th|of|at|[ap]m|[apmtz年月日时分秒]|utc|gmt|[a-z][sd]t|[cew]es?t"
)

SUPPORTED = word_set("supported consistent faithful grounded factual entailed entailment correct")
UNSUPPORTED = word_set(
    "unsupported contradicted contradiction inconsistent unfaithful ungrounded hallucinated "
    "hallucination hallucinations partially_supported partly_supported neutral incorrect wrong"
)

# Each scale lists classes by how alike they say the texts are: unlike, in between, alike.
YES_OR_NO = ("0 -1 no n f neg negative - nein non falsch faux", "", "1 yes y t pos positive + ja")
PARAPHRASE = (
    "different diff distinct dissimilar unrelated unique mismatch nomatch",
    "related",
    "duplicate duplicates dup dupe paraphrase same similar equivalent match identical",
)
DIRECTED = (
    "contradiction contradicts contradictory refutes refuted wrong incorrect fail irrelevant bad",
    "neutral partial partly partially partially_correct partly_correct",
    "entailment entails entailed supports supported correct right pass relevant good",
)
