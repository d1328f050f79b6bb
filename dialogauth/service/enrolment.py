"""An enrolment, turn by turn. Each step is kept as an encrypted draft, so that it can resume."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from weakref import WeakValueDictionary

import msgspec

from dialogauth.answers.matching.checker import AnswerChecker
from dialogauth.audio.files import to_flac
from dialogauth.audio.utterance import Utterance
from dialogauth.dialog.enrolment import EnrolmentDialog, Gathered, Said
from dialogauth.domain.enrolment import Advice, Finished, Say, Step, TypeAnswer
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import MATCH, Seconds
from dialogauth.domain.profile import Recording
from dialogauth.domain.questions import LANGUAGES, Ask, Challenge, Language
from dialogauth.service.policy import load_policy
from dialogauth.service.profiles import ProfileWriter, speech_in
from dialogauth.service.takes import Take, look_over
from dialogauth.store.reservation import Superseded
from dialogauth.voice.engine import Engine


class Kept(NamedTuple):
    said: Said
    recording: Recording
    value: str | None
    """The typed answer that it says, if it says one."""


class Enrolment:
    def __init__(self, writer: ProfileWriter, engine: Engine, checker: AnswerChecker) -> None:
        self.user = writer.user
        self._writer, self._engine, self._checker = writer, engine, checker
        self._home, self._reservation = writer.home, writer.reservation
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

    @property
    def step(self) -> Step:
        return self._dialog.step

    @property
    def seconds(self) -> Seconds:
        """Seconds of speech gathered so far, towards `wanted_seconds`."""
        return self._dialog.seconds

    @property
    def wanted_seconds(self) -> Seconds:
        return self._dialog.wanted_seconds

    @property
    def takes(self) -> tuple[int, int]:
        """How many recordings are kept, and roughly how many are still to be made."""
        return len(self._recordings), self._dialog.takes_left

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

    def type_answer(self, typed: str) -> None:
        """Raises `AmbiguousAnswer`, with the dates to choose from, for one like 03/04."""
        step = self.step
        if not isinstance(step, TypeAnswer):
            raise BadInput("No answer is to be typed at this step of the enrolment.")
        self._dialog.answer(self._home.bank.secret(step.question.id, typed))
        self._save_draft()

    def skip(self) -> None:
        """Give up the question in hand, even after its answer was typed, for the next one."""
        self._dialog.skip()
        self._save_draft()

    def pick(self, question_id: str) -> None:
        self._dialog.pick(self._home.bank.question(question_id).id)
        self._save_draft()

    def review(self, utterance: Utterance) -> Take:
        """Check a recording for the present step. This changes nothing."""
        reviewed = self._reviewed  # The step may change during the review.
        take = self._look_over(utterance)
        reviewed[id(take)] = take
        return take

    def _look_over(self, utterance: Utterance) -> Take:
        take = look_over(utterance)
        if take.speech is None:
            return take
        bank = self._home.bank
        match self.step:
            case Say(Ask(question)):
                expected = bank.expect(question.id, self._gathered.secrets[question.id].text)
            case Say(Challenge(digits)):
                expected = bank.expect_challenge(digits)
            case _:
                return take
        heard = self._checker.hear(take.speech, expected)
        missed = () if heard.verdict == MATCH else (Advice.NOT_RECOGNISED,)
        return Take(utterance, take.speech, take.advice + missed, heard.text)

    def keep(self, take: Take) -> None:
        if not take.usable:
            raise BadInput("That recording has no usable speech. Record it again.")
        if self._reviewed.pop(id(take), None) is not take:
            raise BadInput(
                "That recording is kept already, or was not reviewed for this step of this "
                "enrolment. Record it again."
            )
        self._dialog.keep(take.seconds)
        self._recordings.append(Recording(to_flac(take.utterance)))
        self._save_draft()

    def finish(self) -> list[str]:
        """Store the profile, and give its recovery codes, which can never be shown again."""
        gathered = self._gathered
        if not isinstance(self.step, Finished) or gathered.consented_at is None:
            raise BadInput("The enrolment has steps left.")
        return self._writer.write(
            self._engine,
            gathered.secrets,
            gathered.languages,
            self._recordings,
            speech_in(self._recordings),
            ("asked", gathered.consented_at),
        )

    @property
    def kept(self) -> list[Kept]:
        secrets = self._gathered.secrets
        return [
            Kept(said, recording, secrets[said.question].text if said.question else None)
            for said, recording in zip(self._gathered.said, self._recordings, strict=True)
        ]

    def _begin(self, gathered: Gathered, recordings: list[Recording]) -> None:
        if (existing := self._writer.existing) is not None:
            gathered.consented_at, gathered.languages = existing.consented_at, existing.languages
        bank, policy = self._home.bank, load_policy(self._home, self._engine.name)
        self._gathered, self._recordings = gathered, recordings
        self._dialog = EnrolmentDialog(bank.questions, bank.readings, policy, gathered)
        self._next_step()

    def _next_step(self) -> None:
        """Takes that were reviewed for the last step can no longer be kept."""
        self._reviewed: WeakValueDictionary[int, Take] = WeakValueDictionary()

    def _save_draft(self) -> None:
        self._next_step()
        self._writer.require_unwritten()
        state = msgspec.json.encode(self._gathered)
        saved = self._home.store.save_draft(self.user, state, self._recordings, self._reservation)
        # A name has one draft. An addition can do without it, but of two new profiles one must go.
        if not (saved or self.adding or self._beside_another):
            raise Superseded(f"Another enrolment of {self.user!r} is under way")
