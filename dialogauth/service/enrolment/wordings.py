"""Learning how an owner gives an answer."""

from collections.abc import Sequence
from contextlib import suppress

from dialogauth.answers.bank import MOST_WORDINGS, Bank
from dialogauth.answers.parsing.requests import request_in
from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import Secret
from dialogauth.domain.questions import Kind


def learnable(bank: Bank, question_id: str, secret: Secret, heard: str) -> str | None:
    """The wording in a transcript. Another number or date is a mistake, not a wording."""
    expected = bank.read(question_id, secret)
    if request_in(heard):
        return None
    if expected.kind in (Kind.TEXT, Kind.CHOICE) and len(secret.wordings) < MOST_WORDINGS:
        wording = expected.parser.wording(heard)
        with suppress(BadInput):
            if wording and bank.expect(question_id, wording).matches(heard):
                return wording
    return None


def steady(bank: Bank, question_id: str, wordings: Sequence[str]) -> str | None:
    """The last wording, if the recogniser has made the same of an earlier recording."""
    *earlier, last = wordings or [""]
    if not earlier:
        return None
    expected = bank.expect(question_id, last)
    # Another answer from the question's own list was understood, so only its speaker can tell.
    return last if expected.kind is Kind.TEXT and any(map(expected.matches, earlier)) else None


def with_wording(bank: Bank, question_id: str, secret: Secret, wording: str) -> Secret:
    return bank.secret(question_id, secret.text, [*secret.wordings, wording])
