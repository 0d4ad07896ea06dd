"""Words that show how English text is cut into lines, lists and sentences."""

from latalign.english.words import word_set

LINKING_WORDS = word_set(
    "a an the this these those his her its their our your my in on at of to by for from with into "
    "than and or but if when as that which is are was were be been has have had not shall must "
    "will"
)
"""A line that ends with one of these goes on in the next."""

BEFORE_HYPHENS = word_set(
    "self well ill all half full part long short high low third first second cross one two three "
    "four five six seven eight nine twenty thirty forty fifty sixty seventy eighty ninety non "
    "free year month day"
)
"""At a line's end, a hyphen after one of these is more often the word's own than a printer's."""

POINTING_ON = word_set("following follows below these")
"""With one of these, even a whole sentence leads in to the list or table after it."""

BEFORE_VALUES = word_set("is are was were be of equals returns range interval")
"""What stands in square brackets after one of these is a value, and no citation."""

SQUARED = word_set("metre metres meter meters inch inches foot feet yard yards mile miles second")
"""After other words of their length, a raised figure marks a footnote."""
