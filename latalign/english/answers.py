"""Words by which a graded answer says nothing, or gives a bare verdict."""

from latalign.english.words import word_set

NOT_KNOWING = word_set("know idea clue sure idk dunno remember forgot forget understand sorry")
HEDGING = word_set("think guess maybe like whatever answer answered")
YES = "yes"
