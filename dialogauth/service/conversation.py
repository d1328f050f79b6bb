"""Turning each answer's audio into evidence for a login dialog."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Lock, RLock
from typing import TYPE_CHECKING

from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.pooling import VoicePool
from dialogauth.domain.decision import Ending, Turn
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import MATCH, Doubt, Evidence, Hindrance, Outcome, Verdict, unclear
from dialogauth.domain.questions import LANGUAGES, SWITCHES, Challenge, Language, Prompt, Request
from dialogauth.service.examiner import Analysis, Examiner
from dialogauth.service.listening import WAITING, Expectation, Listener, pace_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from dialogauth.audio.foreground import Decibels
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


def _is_whole(prompt: Prompt, hearing: Hearing) -> bool:
    """This sets the wait, so it goes by what is on the screen, or by doubts: never by a secret."""
    if request := hearing.analysis.request:
        return request is not Request.WAIT  # The answer often follows that at once.
    if isinstance(prompt, Challenge):
        return hearing.verdict == MATCH
    return hearing.verdict.doubt is None


def _is_stray(hearing: Hearing) -> bool:
    aimless = hearing.verdict.doubt in (Doubt.NO_SPEECH, Doubt.NO_ANSWER)
    return aimless and not hearing.analysis.request


class Conversation:
    """One run of the login dialog over real audio. Threads may share it."""

    def __init__(
        self,
        dialog: LoginDialog,
        examiner: Callable[[], Examiner],
        languages: Sequence[Language] = LANGUAGES,
    ) -> None:
        self.languages = languages
        self._dialog = dialog
        self._examiner = examiner
        self._pool: VoicePool[Observation] = VoicePool(
            lambda answers: examiner().llr(answers), lambda answer: examiner().borrowed(answer)
        )
        self._lock = RLock()
        self._ticket: object | None = object()
        self._feeding = Lock()
        self._fed: Listener[Hearing] | None = None
        self._speech_level: Decibels | None = None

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
    def request(self) -> Request | None:
        """What was just asked for in place of an answer."""
        return self.turns[-1].request if self.turns else None

    @property
    def declined(self) -> bool:
        """Whether that was another prompt, and there is none to be had."""
        return self.request is Request.ANOTHER and self._dialog.course.declined

    @property
    def language(self) -> Language | None:
        """The one that the person last asked for."""
        wishes = (SWITCHES.get(turn.request) for turn in reversed(self.turns) if turn.request)
        return next(filter(None, wishes), None)

    @property
    def cancelled(self) -> bool:
        return self._dialog.ending is Ending.STOPPED

    @property
    def outcome(self) -> Outcome | None:
        return self._dialog.outcome

    @property
    def turns(self) -> Sequence[Turn]:
        """What each answer showed. A login must show nothing of it."""
        return self._dialog.turns

    @property
    def hindrance(self) -> Hindrance | None:
        """After a rejection, what was wrong with the sound, whether or not that was the cause."""
        return self._hindrance() if self.outcome is Outcome.REJECT else None

    def hear(self, utterance: "Utterance") -> Hearing:
        """Do the slow work on an answer. This changes nothing, so the result may be dropped."""
        ticket, prompt = self._turn()
        return Hearing(ticket, self._examiner().analyse(utterance, prompt))

    def submit(self, hearing: Hearing) -> None:
        with self._lock:
            if (prompt := self.prompt) is None or hearing.ticket is not self._ticket:
                raise BadInput("That answer belongs to another prompt.")
            # An error on the way leaves no ticket, which ends the conversation.
            self._ticket = self._fed = None
            self._count(prompt, hearing.analysis)
            self._ticket = object()

    def answer(self, utterance: "Utterance") -> None:
        self.submit(self.hear(utterance))

    def honour(self, request: Request) -> None:
        """Take a request that was made by key or button."""
        analysis = Analysis(unclear(Doubt.NO_ANSWER), request=Request(request))
        self.submit(Hearing(self._turn()[0], analysis))

    def feed(self, samples: "ArrayLike", rate: float) -> bool:
        """Take the next block of a live stream. True once the answer has ended and been taken."""
        with self._feeding:
            with self._lock:
                listener = self._fed = self._fed or self.listen()
            if over := listener.feed(samples, rate):
                self.take(listener)
            return over

    def listen(self, *, hands_free: bool = True) -> Listener[Hearing]:
        """Give a listener for the present prompt, to be fed and then given to `take`."""
        ticket, prompt = self._turn()
        expected = Expectation(partial(_is_whole, prompt), _is_stray, self._speech_level)
        pace = pace_of(prompt)
        if self.request is Request.WAIT:
            pace = replace(pace, before_speech=WAITING, patient=True)
        return Listener(partial(self._hear_for, ticket), pace if hands_free else None, expected)

    def take(self, listener: Listener[Hearing]) -> None:
        hearing = listener.result
        listener.close()
        if listener.overran:
            # Talk without an end is likelier somebody else's than a wrong answer.
            hearing = Hearing(hearing.ticket, Analysis(unclear(Doubt.TOO_LONG)))
        with self._lock:
            if hearing.verdict.doubt is None and hearing.ticket is self._ticket:
                self._speech_level = listener.speech_level
            self.submit(hearing)

    def _hindrance(self) -> Hindrance | None:
        return self._examiner().hindrance(self._pool.answers) if self._pool.answers else None

    def _turn(self) -> tuple[object, Prompt]:
        with self._lock:
            if (prompt := self.prompt) is None:
                raise BadInput("This login is over.")
            return self._ticket, prompt

    def _hear_for(self, ticket: object, utterance: "Utterance") -> Hearing:
        """Sound that was recorded for one prompt must never count for the next."""
        return Hearing(ticket, self.hear(utterance).analysis)

    def _count(self, prompt: Prompt, analysis: Analysis) -> None:
        if analysis.request:
            return self._dialog.honour(analysis.request)
        voice = self._pool.add(analysis.voice, prompt, analysis.verdict) if analysis.voice else None
        return self._dialog.update(Evidence(analysis.verdict, voice, analysis.literal_match))
