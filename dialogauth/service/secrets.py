"""A profile's answers, as the present question bank reads and values them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dialogauth.answers.bank import Bank
from dialogauth.answers.expected import Expected
from dialogauth.dialog.fusion import RatedQuestion, could_pass, rate_question
from dialogauth.domain.decision import Policy
from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import Secret
from dialogauth.domain.questions import Question

Secrets = Mapping[str, Secret]

_WITH_YEAR = {"en": " Give the year too.", "yue": "請連埋年份。"}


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
    answers = expected_answers(secrets, bank, policy)
    return [
        replace(rated, question=_with_year(rated.question))
        if answers[rated.question.id].guessability < shares[rated.question.id]
        else rated
        for rated in _rate(answers, bank, policy)
    ]


def _with_year(question: Question) -> Question:
    """What is checked is asked for."""
    text, long_text = (
        {language: wording + _WITH_YEAR[language] for language, wording in wordings.items()}
        for wordings in (question.text, question.long_text)
    )
    return replace(question, text=text, long_text=long_text)


def expected_answers(secrets: Secrets, bank: Bank, policy: Policy) -> dict[str, Expected[Any]]:
    """A date's year is asked for only where the profile could never pass without it."""
    answers = _parse(secrets, bank)
    if could_pass(_rate(answers, bank, policy), policy):
        return answers
    return {id: answer.strictest() for id, answer in answers.items()}


def _parse(secrets: Secrets, bank: Bank) -> dict[str, Expected[Any]]:
    answers = {}
    for id, secret in secrets.items():
        with suppress(BadInput):
            answers[id] = bank.read(id, secret)
    return answers


def _rate(answers: Mapping[str, Expected[Any]], bank: Bank, policy: Policy) -> list[RatedQuestion]:
    return [
        rate_question(bank.questions[id], each.guessability, policy) for id, each in answers.items()
    ]
