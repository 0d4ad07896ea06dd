"""Words on which the meaning of a rule or a promise turns."""

from latalign.english.layout import word_set

PARTS_OF_DOCUMENTS = word_set(
    "section subsection clause paragraph article step rule item part chapter"
)
