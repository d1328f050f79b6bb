"""Turning each answer's audio into evidence for a login dialog."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import RLock
from typing import TYPE_CHECKING

from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.pooling import VoicePool
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Doubt, Evidence, Outcome, Verdict
from dialogauth.domain.questions import Prompt
from dialogauth.service.examiner import Analysis, Examiner

if TYPE_CHECKING:
    from dialogauth.audio.utterance import Utterance
    from dialogauth.voice.engine import Observation


@dataclass(frozen=True, eq=False)
class Hearing:
    """One answer, analysed but not yet counted. A login must show nothing of it."""

    ticket: object = field(repr=False)
    """Belongs to one prompt of one conversation, and is spent when an answer is counted."""
    analysis: Analysis = field(repr=False)

    @property
    def verdict(self) -> Verdict:
        return self.analysis.verdict


class Conversation:
    """One run of the login dialog over real audio. Threads may share it."""

    def __init__(self, dialog: LoginDialog, examiner: Callable[[], Examiner]) -> None:
        self._dialog = dialog
        self._examiner = examiner
        self._pool: VoicePool[Observation] = VoicePool(lambda answers: examiner().llr(answers))
        self._lock = RLock()
        self._ticket: object | None = object()

    @property
    def prompt(self) -> Prompt | None:
        """What to ask now, or None once it is over."""
        with self._lock:
            return self._dialog.prompt if self._ticket else None

    @property
    def doubt(self) -> Doubt | None:
        """Why the last answer must be given again."""
        return self._dialog.doubt

    @property
    def outcome(self) -> Outcome | None:
        return self._dialog.outcome

    def hear(self, utterance: "Utterance") -> Hearing:
        """Do the slow work on an answer. This changes nothing, so the result may be dropped."""
        with self._lock:
            ticket, prompt = self._ticket, self.prompt
        if prompt is None:
            raise BadInput("This login is over.")
        return Hearing(ticket, self._examiner().analyse(utterance, prompt))

    def submit(self, hearing: Hearing) -> None:
        with self._lock:
            if (prompt := self.prompt) is None or hearing.ticket is not self._ticket:
                raise BadInput("That answer belongs to another prompt.")
            # An error on the way leaves no ticket, which ends the conversation.
            self._ticket = None
            self._count(prompt, hearing.analysis)
            self._ticket = object()

    def answer(self, utterance: "Utterance") -> None:
        self.submit(self.hear(utterance))

    def _count(self, prompt: Prompt, analysis: Analysis) -> None:
        voice = self._pool.add(analysis.voice, prompt, analysis.verdict) if analysis.voice else None
        self._dialog.update(Evidence(analysis.verdict, voice, analysis.literal_match))
