"""A real login: a conversation whose attempt, questions and outcome the store keeps."""

from collections.abc import Callable, Sequence
from threading import Lock

from dialogauth.dialog.login import LoginDialog
from dialogauth.domain.decision import Ending
from dialogauth.domain.errors import Unavailable
from dialogauth.domain.evidence import Outcome, Seconds
from dialogauth.domain.questions import Ask, Challenge, Language, Prompt, Request
from dialogauth.service.conversation import Conversation
from dialogauth.service.deadline import Deadline
from dialogauth.service.examiner import Analysis, Examiner
from dialogauth.store.attempts import Attempt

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
        languages: Sequence[Language],
    ) -> None:
        super().__init__(dialog, self._load, languages)
        self._load_examiner, self._attempt = load_examiner, attempt
        self._loading = Lock()
        self._loaded: Examiner | Unavailable | None = None
        self._asked: list[str] = []
        self._outcome: Outcome | None = None
        self._login_deadline = Deadline(LOGIN_LIFE)
        self._settle()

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
        self._load()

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
            course = self._dialog.course
            self._attempt.finish(
                outcome, len(course.attempts), expired=self.expired, asked=list(course.answers)
            )
            self._outcome = outcome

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
