"""The enrolment: the next step follows from what has been gathered, so it can resume anywhere."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from math import ceil

from dialogauth.dialog.fusion import could_pass, rate_question
from dialogauth.domain.decision import Policy
from dialogauth.domain.enrolment import (
    AskConsent,
    ChooseLanguages,
    Finished,
    Reading,
    Say,
    Step,
    TypeAnswer,
)
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.profile import Secret
from dialogauth.domain.questions import Ask, Challenge, Language, Question

WANTED_QUESTIONS = 4
WANTED_SPEECH: Seconds = 50
WANTED_EXTRA_SPEECH: Seconds = 30
_USUAL_TAKE: Seconds = 4
_PRACTICE_DIGITS = ("35724", "80916", "47293")
"""Between them they hold every digit."""


@dataclass(frozen=True)
class Said:
    """What one kept recording holds."""

    language: Language
    seconds: Seconds
    question: str | None = None
    digits: str | None = None


@dataclass
class Gathered:
    """All that an enrolment has so far, but for the sound itself."""

    adding: bool = False
    consented_at: datetime | None = None
    languages: tuple[Language, ...] = ()
    secrets: dict[str, Secret] = field(default_factory=dict)
    said: list[Said] = field(default_factory=list)
    queue: list[str] = field(default_factory=list)
    """Question ids, in the order in which they are offered."""


class EnrolmentDialog:
    def __init__(
        self,
        questions: Mapping[str, Question],
        readings: Mapping[Language, Sequence[str]],
        policy: Policy,
        gathered: Gathered,
    ) -> None:
        self._questions = questions
        self._readings = readings
        self._policy = policy
        self.gathered = gathered
        # The bank may have changed since an enrolment was interrupted.
        order = dict.fromkeys([*gathered.queue, *questions])
        gathered.queue = [id for id in order if id in questions]
        for retired in gathered.secrets.keys() - questions.keys():
            self._forget(retired)

    @property
    def seconds(self) -> Seconds:
        return sum(said.seconds for said in self.gathered.said)

    @property
    def wanted_seconds(self) -> Seconds:
        return WANTED_EXTRA_SPEECH if self.gathered.adding else WANTED_SPEECH

    @property
    def takes_left(self) -> int:
        """Roughly how many recordings are still to be made."""
        languages = self.gathered.languages
        required = sum(not self._takes(language) for language in languages)
        for step in self._outstanding() if languages else ():
            match step:
                case Say(Reading()):
                    break
                case TypeAnswer(answered=answered, wanted=wanted):
                    required += 2 * len(languages) * (wanted - answered)
                case _:
                    required += 1
        return max(required, ceil((self.wanted_seconds - self.seconds) / _USUAL_TAKE))

    @property
    def step(self) -> Step:
        if self.gathered.consented_at is None:
            return AskConsent()
        if not self.gathered.languages:
            return ChooseLanguages()
        return next(self._outstanding(), Finished())

    def answer(self, secret: Secret) -> None:
        self.gathered.secrets[self._current_question()] = secret

    def skip(self) -> None:
        """Give up the question in hand, typed or not, and offer it again only after the rest."""
        id = self._current_question()
        self._forget(id)
        self.gathered.queue.remove(id)
        self.gathered.queue.append(id)

    def pick(self, question_id: str) -> None:
        """Take up this question in place of the one in hand; if answered, it is typed anew."""
        self.skip()
        self._forget(question_id)
        self.gathered.queue.remove(question_id)
        self.gathered.queue.insert(0, question_id)

    def keep(self, seconds: Seconds) -> None:
        match self.step:
            case Say(Ask(question), language):
                said = Said(language, seconds, question=question.id)
            case Say(Challenge(digits), language):
                said = Said(language, seconds, digits=digits)
            case Say(_, language):
                said = Said(language, seconds)
            case _:
                raise BadInput("Nothing is to be said at this step of the enrolment.")
        self.gathered.said.append(said)

    def _outstanding(self) -> Iterator[Step]:
        if not self.gathered.adding:
            for id in self.gathered.secrets:
                yield from self._unsaid_answers(self._questions[id])
            yield from self._untyped_answer()
        yield from self._unsaid_digits()
        yield from self._unread()

    def _unsaid_answers(self, question: Question) -> Iterator[Say]:
        for language in self.gathered.languages:
            takes = self._takes(language, question=question.id)
            for at_length in (False, True)[takes:]:
                yield Say(Ask(question, at_length), language)

    def _untyped_answer(self) -> Iterator[TypeAnswer]:
        secrets = self.gathered.secrets
        open_ = [self._questions[id] for id in self.gathered.queue if id not in secrets]
        rated = [
            rate_question(self._questions[id], secret.guessability, self._policy)
            for id, secret in secrets.items()
        ]
        if open_ and (len(secrets) < WANTED_QUESTIONS or not could_pass(rated, self._policy)):
            wanted = max(WANTED_QUESTIONS, len(secrets) + 1)
            yield TypeAnswer(open_[0], tuple(open_[1:]), len(secrets), wanted)

    def _unsaid_digits(self) -> Iterator[Say]:
        for language in self.gathered.languages:
            for digits in _PRACTICE_DIGITS:
                if not self._takes(language, digits=digits):
                    yield Say(Challenge(digits), language)

    def _unread(self) -> Iterator[Say]:
        """One sentence in each language, and then more by turns until there is enough speech."""
        for round_ in count():
            if round_ and self.seconds >= self.wanted_seconds:
                return
            for language in self.gathered.languages:
                if self._takes(language) <= round_:
                    texts = self._readings[language]
                    yield Say(Reading(texts[round_ % len(texts)]), language)

    def _takes(
        self, language: Language, question: str | None = None, digits: str | None = None
    ) -> int:
        wanted = (language, question, digits)
        return sum((s.language, s.question, s.digits) == wanted for s in self.gathered.said)

    def _current_question(self) -> str:
        match self.step:
            case TypeAnswer(question) | Say(Ask(question)):
                return question.id
            case _:
                raise BadInput("No question is open at this step of the enrolment.")

    def _forget(self, id: str) -> None:
        """Its recordings no longer answer anything, but they still show the voice."""
        self.gathered.secrets.pop(id, None)
        self.gathered.said = [
            Said(said.language, said.seconds) if said.question == id else said
            for said in self.gathered.said
        ]
