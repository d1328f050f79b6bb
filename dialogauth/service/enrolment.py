"""An enrolment, turn by turn. Each step is kept as an encrypted draft, so that it can resume."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from dialogauth.answers.hearing.listener import Listener
from dialogauth.audio.files import to_flac
from dialogauth.audio.utterance import Utterance
from dialogauth.dialog.enrolment import EnrolmentDialog, Gathered
from dialogauth.domain.enrolment import Advice, Finished, Say, Step, TypeAnswer
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.profile import Recording
from dialogauth.domain.questions import LANGUAGES, Ask, Challenge, Language
from dialogauth.service.policies import load_policy
from dialogauth.service.profiles import ProfileWriter, secret_of, speech_in
from dialogauth.service.scripts import ScriptWriter
from dialogauth.service.takes import Take, look_over
from dialogauth.voice.engine import Engine


class Enrolment:
    def __init__(self, writer: ProfileWriter, engine: Engine, listener: Listener) -> None:
        self.user = writer.user
        self._writer, self._engine, self._listener = writer, engine, listener
        self._home = writer.home
        self.adding = writer.existing is not None
        self._begin(Gathered(adding=self.adding), [])
        self.resumed = False
        if draft := self._home.store.draft(self.user):
            gathered = msgspec.json.decode(draft[0], type=Gathered)
            if gathered.adding == self.adding:
                self._begin(gathered, list(draft[1]))
                self.resumed = True

    @property
    def step(self) -> Step:
        return self._dialog.step

    @property
    def seconds(self) -> Seconds:
        """Of speech gathered so far, towards `wanted_seconds`."""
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
        self._home.store.discard_draft(self.user)
        self._begin(Gathered(adding=self.adding), [])
        self.resumed = False

    def consent(self) -> None:
        self._gathered.consented_at = datetime.now(UTC)

    def choose_languages(self, languages: Sequence[Language]) -> None:
        if not languages or not set(languages) <= set(LANGUAGES):
            raise BadInput(f"Choose one or both of {' and '.join(LANGUAGES)}.")
        self._gathered.languages = tuple(dict.fromkeys(languages))

    def type_answer(self, typed: str) -> None:
        """Raises `AmbiguousAnswer`, with the readings to choose from, for a date like 03/04."""
        step = self.step
        if not isinstance(step, TypeAnswer):
            raise BadInput("No answer is to be typed at this step of the enrolment.")
        self._dialog.answer(secret_of(self._home.bank, step.question.id, typed))
        self._save_draft()

    def skip(self) -> None:
        """Give up the question in hand, even after its answer was typed, for the next one."""
        self._dialog.skip()
        self._save_draft()

    def pick(self, question_id: str) -> None:
        self._dialog.pick(self._home.bank.question(question_id).id)
        self._save_draft()

    def review(self, utterance: Utterance) -> Take:
        """Look over a recording for the present step. This changes nothing."""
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
        heard = self._listener.hear(take.speech, expected)
        missed = () if heard.verdict is True else (Advice.NOT_RECOGNISED,)
        return Take(utterance, take.speech, take.advice + missed, heard.text)

    def keep(self, take: Take) -> None:
        if not take.usable:
            raise BadInput("That recording has no usable speech. Record it again.")
        self._dialog.keep(take.seconds)
        self._recordings.append(Recording(to_flac(take.utterance)))
        self._save_draft(new=1)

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

    def save(self, script: ScriptWriter) -> Path:
        """Write what was gathered as a script that enrols, and replays, this person."""
        secrets = self._gathered.secrets
        for said, recording in zip(self._gathered.said, self._recordings, strict=True):
            if said.question:
                value = secrets[said.question].text
                script.add_answer(said.question, recording, value, said.language)
            elif said.digits:
                script.add_challenge(said.digits, recording, said.language)
            else:
                script.add_speech(recording, said.language)
        return script.path

    def _begin(self, gathered: Gathered, recordings: list[Recording]) -> None:
        if (existing := self._writer.existing) is not None:
            gathered.consented_at, gathered.languages = existing.consented_at, existing.languages
        bank, policy = self._home.bank, load_policy(self._home, self._engine.name)
        self._gathered, self._recordings = gathered, recordings
        self._dialog = EnrolmentDialog(bank.questions, bank.readings, policy, gathered)
        self.drafted = bool(recordings or gathered.secrets)

    def _save_draft(self, new: int = 0) -> None:
        if not self.drafted:
            # Any draft that is there was not resumed, so its recordings are not ours.
            self._home.store.discard_draft(self.user)
        fresh = self._recordings[len(self._recordings) - new :]
        self._home.store.save_draft(self.user, msgspec.json.encode(self._gathered), fresh)
        self.drafted = True
