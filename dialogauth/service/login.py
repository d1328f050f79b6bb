"""A real login: a conversation whose attempt, questions and outcome the store keeps."""

from collections.abc import Callable
from threading import Lock

from msgspec import msgpack

from dialogauth.dialog.diagnosis import diagnose
from dialogauth.dialog.login import LoginDialog
from dialogauth.domain.decision import Ending
from dialogauth.domain.diagnosis import News
from dialogauth.domain.errors import Unavailable
from dialogauth.domain.evidence import Outcome, Seconds
from dialogauth.domain.questions import Ask, Challenge, Prompt, Request
from dialogauth.service.conversation import Conversation
from dialogauth.service.deadline import Deadline
from dialogauth.service.examiner import Analysis, Examiner
from dialogauth.service.login_state import Features, LoginState
from dialogauth.store.logins.attempts import Attempt

PROMPT_LIFE: Seconds = 120
"""Ample for a screen reader and a long answer. An older challenge would not prove presence."""
LOGIN_LIFE: Seconds = 600


class Login(Conversation):
    """It counts as failed from the start, so dropping it at any point grants nothing."""

    def __init__(
        self,
        dialog: LoginDialog,
        load_examiner: Callable[[], Examiner],
        attempt: Attempt,
        resumed: tuple[LoginState, Seconds] | None = None,
    ) -> None:
        """`resumed` is the state that `dialog` was made from, and the time left for its prompt."""
        super().__init__(dialog, self._load, attempt.profile.languages)
        self.user = attempt.profile.user
        self.news: News | None = None
        """Set once it is accepted."""
        self._load_examiner, self._attempt = load_examiner, attempt
        self._loading = Lock()
        self._loaded: Examiner | Unavailable | None = None
        self._asked: list[str] = []
        self._outcome: Outcome | None = None
        if resumed is None:
            self._login_deadline = Deadline(LOGIN_LIFE)
            self._settle()
            return
        state, left = resumed
        self._prompt_deadline, self._login_deadline = (
            Deadline(left),
            Deadline(left + state.spare_life),
        )
        self._asked, self._speech_level = state.asked, state.speech_level
        self._pool.answers = [features.observation() for features in state.answers]
        self._pool.challenges = state.challenges

    @property
    def token(self) -> str:
        """For `Authenticator.resume`, until this turn is taken. It is empty once all is over."""
        with self._lock:
            return "" if self.prompt is None else self._attempt.token or self._suspend()

    @property
    def outcome(self) -> Outcome | None:
        """Set only once the store has recorded it."""
        return self._outcome

    @property
    def accepted(self) -> bool:
        return self._outcome is Outcome.ACCEPT

    @property
    def expired(self) -> bool:
        """Whether it was rejected because an answer came too late."""
        return self._dialog.ending is Ending.EXPIRED

    def preload(self) -> None:
        """Load the models now, so that the first answer is as quick as the rest."""
        self._load().warm_up()

    def _load(self) -> Examiner:
        with self._loading:
            if self._loaded is None:
                try:
                    self._loaded = self._load_examiner()
                except Unavailable as fault:
                    # No answer was or will be judged, so the owner does not pay for the fault.
                    self._loaded = fault
                    self._attempt.withdraw()
            if isinstance(self._loaded, Unavailable):
                raise self._loaded
            return self._loaded

    def _count(self, prompt: Prompt, analysis: Analysis) -> None:
        if self._prompt_deadline.passed or self._login_deadline.passed:
            self._dialog.end(Ending.EXPIRED)
        else:
            super()._count(prompt, analysis)
        self._settle()

    def _settle(self) -> None:
        prompt, turns = self._dialog.prompt, self.turns
        is_new = not (self.request and turns[-1].prompt == prompt)
        if isinstance(prompt, Ask) and is_new:
            self._pin(prompt.question.id)
        if isinstance(prompt, Challenge) and is_new and not prompt.digits:
            self._attempt.note_words(prompt.english + prompt.cantonese)
        # Asking for time must not give a replayer longer to make up a challenge.
        if is_new or isinstance(prompt, Ask):
            self._prompt_deadline = Deadline(PROMPT_LIFE)
        if (outcome := self._dialog.outcome) is not None:
            course, policy = self._dialog.course, self._dialog.policy
            self.news = self._attempt.finish(
                outcome,
                len(course.attempts),
                expired=self.expired,
                asked=list(course.answers),
                diagnosis=None
                if outcome is Outcome.ACCEPT
                else diagnose(course, policy, self._hindrance()),
            )
            self._outcome = outcome
        elif self._attempt.token:
            self._suspend()

    def _suspend(self) -> str:
        course, pool, whole = self._dialog.course, self._pool, self._login_deadline.left
        life = min(self._prompt_deadline.left, whole)
        answers, level = list(map(Features.of, pool.answers)), self._speech_level
        state = LoginState(course, self._asked, answers, pool.challenges, level, whole - life)
        diagnosis = diagnose(course, self._dialog.policy, None)
        return self._attempt.suspend(msgpack.encode(state), life, len(course.attempts), diagnosis)

    def _pin(self, question_id: str) -> None:
        """A parallel attempt may have pinned another question in this place."""
        if self.request is Request.ANOTHER:
            if (spare := self._attempt.pin_spare(question_id)) != question_id:
                self._dialog.pin_spare(spare)
            self._asked.append(spare)
        elif question_id not in self._asked:
            if (pinned := self._attempt.pin(question_id)) != question_id:
                self._dialog.pin([*self._asked, pinned])
            self._asked.append(pinned)
