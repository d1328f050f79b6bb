"""A profile's answers, as the present question bank reads and values them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from dialogauth.answers.bank import Bank
from dialogauth.answers.expected import Expected
from dialogauth.dialog.fusion import RatedQuestion, could_pass, rate_question
from dialogauth.domain.decision import Policy
from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import Secret

Secrets = Mapping[str, Secret]


def rated_questions(secrets: Secrets, bank: Bank, policy: Policy) -> list[RatedQuestion]:
    """A question is not asked once it is retired, or its answer no longer fits its kind."""
    # Parsing a Chinese answer takes most of a second, so a share that still holds is reused.
    shares = {
        id: secret.guessability
        for id, secret in secrets.items()
        if id in bank.questions and secret.edition == bank.edition(id)
    }
    stale = {id: secret for id, secret in secrets.items() if id not in shares}
    shares |= {id: answer.guessability for id, answer in _parse(stale, bank).items()}
    rated = [
        rate_question(bank.questions[id], shares[id], policy) for id in secrets if id in shares
    ]
    if could_pass(rated, policy):
        return rated
    return _rate(expected_answers(secrets, bank, policy), bank, policy)


def expected_answers(secrets: Secrets, bank: Bank, policy: Policy) -> dict[str, Expected[Any]]:
    """A year may be left out of a date, unless the profile is too easy to guess without it."""
    answers = _parse(secrets, bank)
    if could_pass(_rate(answers, bank, policy), policy):
        return answers
    return {id: answer.strictest() for id, answer in answers.items()}


def _parse(secrets: Secrets, bank: Bank) -> dict[str, Expected[Any]]:
    answers = {}
    for id, secret in secrets.items():
        with suppress(BadInput):
            answers[id] = bank.expect(id, secret.text)
    return answers


def _rate(answers: Mapping[str, Expected[Any]], bank: Bank, policy: Policy) -> list[RatedQuestion]:
    return [
        rate_question(bank.questions[id], each.guessability, policy) for id, each in answers.items()
    ]
