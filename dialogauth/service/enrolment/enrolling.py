"""An enrolment, turn by turn. Each step is kept as an encrypted draft, so that it can resume."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache, partial
from typing import NamedTuple

import msgspec

from dialogauth.dialog.enrolment import EnrolmentDialog, Gathered, Said
from dialogauth.domain.enrolment import Finished, TypeAnswer
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import MATCH, Doubt, Outcome
from dialogauth.domain.profile import Recording, Secret
from dialogauth.domain.questions import LANGUAGES, Ask, Language
from dialogauth.service.conversation import Conversation
from dialogauth.service.enrolment.sitting import Sitting
from dialogauth.service.policy import load_policy
from dialogauth.service.profiles import Consent, Contents, ProfileWriter, speech_in
from dialogauth.store.reservation import Superseded
from dialogauth.voice.engine import Engine

_OF_THE_ANSWER = (None, Doubt.NO_ANSWER, Doubt.HEDGE, Doubt.INCOMPLETE)


class Kept(NamedTuple):
    said: Said
    recording: Recording
    secret: Secret | None
    """The answer that it says, if it says one."""


class Failure(NamedTuple):
    """What went wrong in a practice login."""

    unrecognised: list[str]
    """Question ids. Where there are none, it was the voice or the sound."""


def diagnose(practice: Conversation) -> Failure | None:
    """An answer that was heard and never matched is a failure, even where others made up for it."""
    turns = [turn for turn in practice.turns if turn.request is None]
    asked = [(turn.prompt.question, turn.verdict) for turn in turns if isinstance(turn.prompt, Ask)]
    right = {question.id for question, verdict in asked if verdict == MATCH}
    heard = {question.id for question, verdict in asked if verdict.doubt in _OF_THE_ANSWER}
    missed = sorted(heard - right)
    return Failure(missed) if missed or practice.outcome is not Outcome.ACCEPT else None


class Enrolment(Sitting):
    def __init__(self, writer: ProfileWriter, engine: Engine) -> None:
        super().__init__(writer)
        self._engine, self._reservation = engine, writer.reservation
        self._checker()
        self.adding = writer.existing is not None
        self._begin(Gathered(adding=self.adding), [])
        self.resumed = self._beside_another = False
        if draft := self._home.store.draft(self.user, self._reservation):
            gathered = msgspec.json.decode(draft[0], type=Gathered)
            if gathered.adding == self.adding:
                self._begin(gathered, list(draft[1]))
                self.resumed = True
            elif self._reservation.enrolled:
                # An --add and a --replace cannot resume each other, and must not erase each other.
                self._reservation.draft, self._beside_another = None, True
            else:
                self._home.store.discard_draft(
                    self._reservation
                )  # It adds to a profile that has gone.

    @property
    def drafted(self) -> bool:
        """Whether this enrolment could be resumed if it stopped now."""
        return self._reservation.draft is not None

    def start_again(self) -> None:
        """Erase what has been gathered, in this run or an interrupted one."""
        self._writer.require_unwritten()
        self._home.store.discard_draft(self._reservation)
        self._begin(Gathered(adding=self.adding), [])
        self.resumed = False

    def consent(self) -> None:
        self._gathered.consented_at = datetime.now(UTC)

    def choose_languages(self, languages: Sequence[Language]) -> None:
        if not languages or not set(languages) <= set(LANGUAGES):
            raise BadInput(f"Choose one or both of {' and '.join(LANGUAGES)}.")
        self._gathered.languages = tuple(dict.fromkeys(languages))
        self._next_step()

    @property
    def speak(self) -> bool | None:
        """Whether they want prompts read aloud, or None if they have not said."""
        return self._gathered.speak

    @speak.setter
    def speak(self, wanted: bool) -> None:
        self._gathered.speak = wanted

    def type_answer(self, typed: str, wordings: Sequence[str] = ()) -> None:
        """Raises `AmbiguousAnswer`, with the dates to choose from, for one like 03/04."""
        step = self.step
        if not isinstance(step, TypeAnswer):
            raise BadInput("No answer is to be typed at this step of the enrolment.")
        self._dialog.answer(self._home.bank.secret(step.question.id, typed, wordings))
        self._save()

    def skip(self) -> None:
        """Give up the question in hand, even after its answer was typed, for the next one."""
        self._dialog.skip()
        self._save()

    def pick(self, question_id: str) -> None:
        self._dialog.pick(self._home.bank.question(question_id).id)
        self._save()

    def practise(self) -> Conversation:
        """A login against the profile as it would be stored. It grants and counts nothing."""
        profile = self._writer.preview(self._engine, self._contents())
        source = self._writer.source
        examiner = cache(partial(source.examiner, profile))
        return Conversation(source.dialog(profile), examiner, profile.languages)

    def cure(self, failure: Failure) -> None:
        """Add the steps that mend what went wrong in a practice login."""
        for question_id in failure.unrecognised:
            self._dialog.ask_again(question_id)
        if not failure.unrecognised:
            self._dialog.want_more_speech()
        self._save()

    def finish(self) -> list[str]:
        """Store the profile, and give its recovery codes, which can never be shown again."""
        return self._writer.write(self._engine, self._contents())

    def _contents(self) -> Contents:
        gathered = self._gathered
        if not isinstance(self.step, Finished) or gathered.consented_at is None:
            raise BadInput("The enrolment has steps left.")
        consent: Consent = ("asked", gathered.consented_at)
        speeches = speech_in(self._recordings)
        secrets, speak = gathered.secrets, bool(gathered.speak)
        return Contents(secrets, gathered.languages, self._recordings, speeches, consent, speak)

    @property
    def kept(self) -> list[Kept]:
        secrets = self._gathered.secrets
        return [
            Kept(
                said,
                recording,
                secrets[said.question] if said.question and said.recognised else None,
            )
            for said, recording in zip(self._gathered.said, self._recordings, strict=True)
        ]

    def _begin(self, gathered: Gathered, recordings: list[Recording]) -> None:
        if (existing := self._writer.existing) is not None:
            gathered.consented_at, gathered.languages = existing.consented_at, existing.languages
            gathered.speak = existing.speak
        bank, policy = self._home.bank, load_policy(self._home, self._engine.name)
        self._gathered, self._recordings = gathered, recordings
        self._dialog = EnrolmentDialog(bank.questions, bank.readings, policy, gathered)
        self._next_step()

    def _save(self) -> None:
        self._next_step()
        self._writer.require_unwritten()
        state = msgspec.json.encode(self._gathered)
        saved = self._home.store.save_draft(self.user, state, self._recordings, self._reservation)
        # A name has one draft. An addition can do without it, but of two new profiles one must go.
        if not (saved or self.adding or self._beside_another):
            raise Superseded(f"Another enrolment of {self.user!r} is under way")
