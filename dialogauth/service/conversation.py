"""Turning each answer's sound into evidence for a login dialog."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dialogauth.dialog.login import LoginDialog
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.evidence import Doubt, Evidence, Outcome, Verdict, VoiceEvidence
from dialogauth.domain.profile import Profile
from dialogauth.domain.questions import Ask, Prompt

if TYPE_CHECKING:
    from dialogauth.answers.bank import Bank
    from dialogauth.answers.hearing.listener import Listener
    from dialogauth.audio.utterance import Utterance
    from dialogauth.voice.engine import Engine, Observation


@dataclass(frozen=True)
class Hearing:
    """One answer, analysed but not yet counted. A login must show nothing of it."""

    turn: int
    verdict: Verdict = field(repr=False)
    text: str = field(default="", repr=False)
    voice: "Observation | None" = field(default=None, repr=False)


class Examiner:
    """The models, loaded and set to one person's profile."""

    def __init__(
        self, profile: Profile, bank: "Bank", engine: "Engine", listener: "Listener"
    ) -> None:
        from threadpoolctl import ThreadpoolController

        from dialogauth.answers.reading.sounds import jyutping
        from dialogauth.voice.engine import Voiceprint

        if engine.fingerprint != profile.fingerprint:
            raise Unavailable(
                f"The voiceprint of {profile.user!r} was made with another model. "
                "Run `dialogauth users rebuild`."
            )
        self._bank, self._engine, self._listener = bank, engine, listener
        self._pools = ThreadpoolController()
        self._voiceprint = Voiceprint.from_bytes(profile.voiceprint)
        self._expected = {
            id: bank.expect(id, secret.text)
            for id, secret in profile.secrets.items()
            if id in bank.questions
        }
        # Its dictionary takes most of a second to load, which would delay only wrong answers.
        jyutping("一")

    def hear(self, utterance: "Utterance", prompt: Prompt, turn: int) -> Hearing:
        from dialogauth.audio.quality import Unusable, assess

        speech = assess(utterance)
        if isinstance(speech, Unusable):
            return Hearing(turn, speech.reason)
        if isinstance(prompt, Ask):
            expected = self._expected[prompt.question.id]
        else:
            expected = self._bank.expect_challenge(prompt.digits)
        # Idle BLAS threads spin, and would take cores from the recogniser.
        with self._pools.limit(limits=1), ThreadPoolExecutor(1) as beside:
            voice = beside.submit(self._engine.observe, speech)
            heard = self._listener.hear(speech, expected)
            return Hearing(turn, heard.verdict, heard.text, voice.result())

    def ratio(self, answers: "list[Observation]") -> float:
        with self._pools.limit(limits=1):
            return float(self._engine.score([self._voiceprint], answers)[0]) if answers else 0.0


class Conversation:
    """One run of the login dialog over real sound."""

    def __init__(self, dialog: LoginDialog, examiner: Callable[[], Examiner]) -> None:
        self._dialog = dialog
        self._examiner = examiner
        self._answers: list[Observation] = []
        self._challenges: list[Observation] = []

    @property
    def prompt(self) -> Prompt | None:
        """What to ask now, or None once there is an outcome."""
        return self._dialog.prompt

    @property
    def doubt(self) -> Doubt | None:
        """Why the last answer must be given again."""
        return self._dialog.doubt

    @property
    def outcome(self) -> Outcome | None:
        return self._dialog.outcome

    def hear(self, utterance: "Utterance") -> Hearing:
        """Do the slow work on an answer. This changes nothing, so the result may be dropped."""
        turn, prompt = len(self._dialog.turns), self.prompt
        if prompt is None:
            raise BadInput("This login is over.")
        return self._examiner().hear(utterance, prompt, turn)

    def submit(self, hearing: Hearing) -> None:
        if self.prompt is None or hearing.turn != len(self._dialog.turns):
            raise BadInput("That answer belongs to another prompt.")
        voice = None
        if hearing.voice is not None:
            self._answers.append(hearing.voice)
            # The owner's voice on other digits is just what a replayer has.
            if hearing.verdict is True and not isinstance(self.prompt, Ask):
                self._challenges.append(hearing.voice)
            examiner = self._examiner()
            voice = VoiceEvidence(examiner.ratio(self._answers), examiner.ratio(self._challenges))
        self._dialog.take(Evidence(hearing.verdict, voice))

    def answer(self, utterance: "Utterance") -> None:
        self.submit(self.hear(utterance))
