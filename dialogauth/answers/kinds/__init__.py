"""One module for each kind of answer."""

from collections.abc import Callable
from typing import Any

from dialogauth.answers.expected import Expected
from dialogauth.answers.kinds.choice import expect_choice
from dialogauth.answers.kinds.date import ExpectedDate
from dialogauth.answers.kinds.digits import ExpectedDigits
from dialogauth.answers.kinds.number import ExpectedNumber
from dialogauth.answers.kinds.text import ExpectedText
from dialogauth.answers.terms import QuestionTerms
from dialogauth.domain.questions import Kind

LONGEST_ANSWER = 200

_KINDS: dict[Kind, Callable[[QuestionTerms, str], Expected[Any]]] = {
    Kind.CHOICE: expect_choice,
    Kind.DATE: ExpectedDate,
    Kind.DIGITS: ExpectedDigits,
    Kind.NUMBER: ExpectedNumber,
    Kind.TEXT: ExpectedText,
}


def expect(terms: QuestionTerms, typed: str) -> Expected[Any]:
    if len(typed) > LONGEST_ANSWER:
        raise terms.refusal(f"is longer than {LONGEST_ANSWER} characters", "Type a short one")
    return _KINDS[terms.entry.kind](terms, " ".join(typed.split()))
