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
from dialogauth.domain.profile import Profile, Secret
from dialogauth.domain.questions import Ask, Challenge, Language, Question

WANTED_QUESTIONS = 6
WANTED_SPEECH: Seconds = 50
WANTED_EXTRA_SPEECH: Seconds = 30
MOST_TRIES = 3
"""At saying one answer, before its question is given up."""
_NEW_LANGUAGE_SPEECH: Seconds = 20
_CURE: Seconds = 15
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
    recognised: bool = False
    wording: str | None = field(default=None, repr=False)
    """The other answer that the recogniser made of it, if that could be learned."""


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
    given_up: list[str] = field(default_factory=list)
    """The questions whose answers could not be recognised."""
    speak: bool | None = None
    """Whether prompts are to be read aloud, once that has been asked."""
    speech_owed: Seconds = 0
    """The total to reach, once a practice login has found the voice wanting."""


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
        secret_first = sorted(questions, key=lambda id: questions[id].colleagues_know)
        order = dict.fromkeys([*gathered.queue, *secret_first])
        gathered.queue = [id for id in order if id in questions]
        for retired in gathered.secrets.keys() - questions.keys():
            self._forget(retired)

    @property
    def seconds(self) -> Seconds:
        return sum(said.seconds for said in self.gathered.said)

    @property
    def wanted_seconds(self) -> Seconds:
        usual = WANTED_EXTRA_SPEECH if self.gathered.adding else WANTED_SPEECH
        return max(usual, self.gathered.speech_owed)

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
                    required += len(languages) * (wanted - answered)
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

    def learn(self, secret: Secret) -> None:
        """Take more wordings of the answer in hand. One of them must then be recognised."""
        self.answer(secret)
        self._unsay(self._current_question(), only_failures=True)

    def ask_again(self, question_id: str) -> None:
        self._unsay(question_id)

    def want_more_speech(self) -> None:
        self.gathered.speech_owed = self.seconds + _CURE

    def wordings_heard(self, question_id: str) -> list[str]:
        return [
            said.wording
            for said in self.gathered.said
            if said.question == question_id and said.wording
        ]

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
        self.gathered.given_up = [id for id in self.gathered.given_up if id != question_id]

    def keep(
        self, seconds: Seconds, *, recognised: bool = True, wording: str | None = None
    ) -> None:
        match self.step:
            case Say(Ask(question), language):
                said = Said(language, seconds, question.id, recognised=recognised, wording=wording)
            case Say(Challenge(digits), language):
                said = Said(language, seconds, digits=digits)
            case Say(_, language):
                said = Said(language, seconds)
            case _:
                raise BadInput("Nothing is to be said at this step of the enrolment.")
        self.gathered.said.append(said)
        if said.question and not recognised and self._takes(language, said.question) >= MOST_TRIES:
            self.gathered.given_up.append(said.question)
            self._give_up(said.question)

    def _give_up(self, question_id: str) -> None:
        self._forget(question_id)

    def _outstanding(self) -> Iterator[Step]:
        if not self.gathered.adding:
            for id in self.gathered.secrets:
                yield from self._unsaid_answers(self._questions[id])
            yield from self._untyped_answer()
        yield from self._unsaid_digits()
        yield from self._unread()

    def _unsaid_answers(self, question: Question) -> Iterator[Say]:
        for language in self.gathered.languages:
            takes = [
                said
                for said in self.gathered.said
                if (said.language, said.question) == (language, question.id)
            ]
            if not any(said.recognised for said in takes):
                # A sentence gives more speech, and the answer alone is easier to recognise.
                yield Say(Ask(question, at_length=not takes), language)

    def _untyped_answer(self) -> Iterator[TypeAnswer]:
        secrets = self.gathered.secrets
        closed = {*secrets, *self.gathered.given_up}
        open_ = [self._questions[id] for id in self.gathered.queue if id not in closed]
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
        self.gathered.secrets.pop(id, None)
        self._unsay(id)

    def _unsay(self, id: str, *, only_failures: bool = False) -> None:
        """Its recordings no longer answer anything, but they still show the voice."""
        self.gathered.said = [
            Said(said.language, said.seconds)
            if said.question == id and not (only_failures and said.recognised)
            else said
            for said in self.gathered.said
        ]


class EditDialog(EnrolmentDialog):
    """Asks only for what has changed: new answers, and every answer in a new language."""

    def __init__(
        self,
        questions: Mapping[str, Question],
        readings: Mapping[Language, Sequence[str]],
        policy: Policy,
        profile: Profile,
    ) -> None:
        self._profile = profile
        gathered = Gathered(False, profile.consented_at, profile.languages, dict(profile.secrets))
        super().__init__(questions, readings, policy, gathered)

    @property
    def wanted_seconds(self) -> Seconds:
        return _NEW_LANGUAGE_SPEECH if self.new_languages else 0

    @property
    def new_languages(self) -> list[Language]:
        return [each for each in self.gathered.languages if each not in self._profile.languages]

    def _outstanding(self) -> Iterator[Step]:
        for id, secret in self.gathered.secrets.items():
            old = self._profile.secrets.get(id)
            changed = old is None or old.text != secret.text
            for say in (
                () if id in self.gathered.given_up else self._unsaid_answers(self._questions[id])
            ):
                if changed or say.language in self.new_languages:
                    yield say
        for language in self.new_languages if self.seconds < self.wanted_seconds else ():
            texts = self._readings[language]
            yield Say(Reading(texts[self._takes(language) % len(texts)]), language)

    def _give_up(self, question_id: str) -> None:
        """An answer that cannot be recognised does not replace one that could."""
        self._forget(question_id)
        if question_id in self._profile.secrets:
            self.gathered.secrets[question_id] = self._profile.secrets[question_id]
