"""A real login: a conversation whose attempt, questions and outcome the store keeps."""

from collections.abc import Callable, Sequence

from dialogauth.dialog.login import LoginDialog
from dialogauth.domain.evidence import Outcome
from dialogauth.domain.questions import Ask, Language
from dialogauth.service.conversation import Conversation, Examiner, Hearing
from dialogauth.store.attempts import Attempt


class Login(Conversation):
    """It counts as failed from the start, so dropping it at any point grants nothing."""

    def __init__(
        self,
        dialog: LoginDialog,
        examiner: Callable[[], Examiner],
        attempt: Attempt,
        languages: Sequence[Language],
    ) -> None:
        super().__init__(dialog, examiner)
        self.languages = languages
        self._attempt = attempt
        self._asked: list[str] = []
        self._outcome: Outcome | None = None
        self._settle()

    @property
    def outcome(self) -> Outcome | None:
        """Set only once the store has recorded it."""
        return self._outcome

    @property
    def accepted(self) -> bool:
        return self._outcome is Outcome.ACCEPT

    def submit(self, hearing: Hearing) -> None:
        super().submit(hearing)
        self._settle()

    def _settle(self) -> None:
        prompt = self.prompt
        if isinstance(prompt, Ask) and prompt.question.id not in self._asked:
            # A parallel attempt may have pinned another question in this place.
            pinned = self._attempt.pin(prompt.question.id)
            if pinned != prompt.question.id:
                self._dialog.pin([*self._asked, pinned])
            self._asked.append(pinned)
        if (outcome := self._dialog.outcome) is not None:
            self._attempt.finish(outcome, len(self._dialog.turns))
            self._outcome = outcome
