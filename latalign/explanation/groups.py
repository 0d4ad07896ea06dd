"""The groups of features, in words for someone who has not read the code."""

GROUP_MEANINGS = {
    "answer-types": "In older rankers: whether a new word of an answer is the kind asked for.",
    "bias": "The baseline, which every pair gets.",
    "categories": "Whether two texts resemble the examples of one category.",
    "compounds": "One word written as two, such as icecream and ice cream.",
    "conjunctions": "A weight for each word, and each pair of linked words, met in training.",
    "context": "How alike the encoder finds the words in their sentences, and the whole texts.",
    "coverage": "How much of each text the other contains.",
    "fields": "The records' values field by field: their letters, codes and amounts.",
    "grading": "Whether an answer is on the subject of its question at all.",
    "identity": "The same word in both texts.",
    "implication": "Whether one text follows from the other.",
    "importance": "How weighty and how rare the words are.",
    "length": "How long the texts are, and how unequal.",
    "links": "That two words are linked at all.",
    "means": "How close the two texts are in topic, by their average word vectors.",
    "modality": "Words of force and extent, such as must and may, or all and some.",
    "names": "Proper names that agree, differ or have no partner.",
    "negation": "Words such as not and never, and the words that they deny.",
    "neighbours": "Whether the words around a link are alike too.",
    "network": "What the network of deep adds beyond the named features.",
    "numbers": "Numbers that agree, differ or have no partner.",
    "opposites": "Opposites, two members of one set, and that the texts conflict at all.",
    "order": "Whether the words come in the same order.",
    "position": "Where the words stand in their texts.",
    "ppdb": "Words that the paraphrase database lists together.",
    "replacements": "Words that are replaced, added or dropped in texts otherwise alike.",
    "roles": "Words that have changed places, as in PDF to Word and Word to PDF.",
    "sources": "Your own word similarities.",
    "spelling": "Words with many letters in common.",
    "stems": "Two forms of one word.",
    "unaligned": "That a word has no partner, and how near it came to one.",
    "values": "Amounts, dates and codes, compared by value however they are written.",
    "variants": "One word in another dress: mistyped, respelt or abbreviated.",
    "vectors": "How close the words' vectors are.",
    "word-classes": "Function words and punctuation, as against words with content.",
    "wordnet": "Synonyms, opposites, and wider or narrower words.",
}

_OVERLAP = "how much each text covers the other"
_TOPIC = "closeness of topic"
_DIFFERING = "what differs"
_TITLES_OF_GROUPS = {
    "coverage": _OVERLAP,
    "implication": _OVERLAP,
    "means": _TOPIC,
    "context": _TOPIC,
    "length": "length of the texts",
    "network": "the network's overall view",
    "fields": "the records as a whole",
    "categories": "resemblance to one category",
    "grading": "empty or off the subject",
    "negation": "negation",
    "opposites": _DIFFERING,
    "replacements": _DIFFERING,
}
_TITLES_OF_TERMS = {
    "the negated text follows from the other": "negation",
    "opposite words in texts otherwise alike": _DIFFERING,
    "a text is empty": "a text is empty",
}


def plain_title(term: str, group: str) -> str:
    """Under which a term of the whole pair is summed with its like."""
    return _TITLES_OF_TERMS.get(term) or _TITLES_OF_GROUPS.get(group) or group or term
