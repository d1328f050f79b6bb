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
from dialogauth.domain.evidence import Probability
from dialogauth.domain.profile import Secret
from dialogauth.domain.questions import Question

Secrets = Mapping[str, Secret]

_WITH_YEAR = {"en": " Give the year too.", "yue": "請連埋年份。"}


def rated_questions(secrets: Secrets, bank: Bank, policy: Policy) -> list[RatedQuestion]:
    """A question is not asked once it is retired, or its answer no longer fits its kind."""
    if could_pass(rated := _rate(shares := _shares(secrets, bank), bank, policy), policy):
        return rated
    strict = {id: bank.read(id, secrets[id]).strictest().guessability for id in shares}
    return [
        replace(rated, question=_with_year(rated.question))
        if strict[rated.question.id] < shares[rated.question.id]
        else rated
        for rated in _rate(strict, bank, policy)
    ]


def _with_year(question: Question) -> Question:
    """What is checked is asked for."""
    text, long_text = (
        {language: wording + _WITH_YEAR[language] for language, wording in wordings.items()}
        for wordings in (question.text, question.long_text)
    )
    return replace(question, text=text, long_text=long_text)


def expected_answer(secrets: Secrets, bank: Bank, policy: Policy, id: str) -> Expected[Any]:
    """A date's year is asked for only where the profile could never pass without it."""
    answer = bank.read(id, secrets[id])
    passes = could_pass(_rate(_shares(secrets, bank), bank, policy), policy)
    return answer if passes else answer.strictest()


def _shares(secrets: Secrets, bank: Bank) -> dict[str, Probability]:
    """Parsing a Chinese answer takes most of a second, so a share that still holds is reused."""
    shares = {}
    for id, secret in secrets.items():
        with suppress(BadInput):
            current = secret.edition == bank.edition(bank.question(id).id)
            shares[id] = (secret if current else bank.read(id, secret)).guessability
    return shares


def _rate(shares: Mapping[str, Probability], bank: Bank, policy: Policy) -> list[RatedQuestion]:
    return [rate_question(bank.questions[id], share, policy) for id, share in shares.items()]
