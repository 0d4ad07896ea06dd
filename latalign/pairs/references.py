"""What an answer is graded against: reference answers, and the question that they answer."""

from collections.abc import Sequence
from typing import Any, Self


class Reference(str):
    """One or more right answers joined by spaces, which remembers them and their question.

    It is the first text of a pair whose second is the answer to grade.
    """

    __slots__ = ("answers", "question")

    answers: tuple[str, ...]
    question: str

    def __new__(cls, answers: Sequence[str], question: str) -> Self:
        given = tuple(answer for answer in answers if answer.strip()) or ("",)
        reference = super().__new__(cls, " ".join(given))
        reference.answers, reference.question = given, question
        return reference

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.answers, self.question)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Reference):
            return (self.answers, self.question) == (other.answers, other.question)
        return str.__eq__(self, other) is True

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def question_of(text: str) -> str:
    """Empty unless `text` is a reference."""
    return text.question if isinstance(text, Reference) else ""
