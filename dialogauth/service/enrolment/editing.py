"""Changing the answers and languages of someone who is enrolled."""

from collections.abc import Sequence
from dataclasses import replace

from dialogauth.dialog.enrolment import EditDialog
from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import Profile, Recording, Secret
from dialogauth.domain.questions import LANGUAGES, Language, Question
from dialogauth.service.enrolment.sitting import Sitting
from dialogauth.service.enrolment.wordings import with_wording
from dialogauth.service.policy import load_policy
from dialogauth.service.profiles import ProfileWriter, speech_in


class Edit(Sitting):
    """Nothing is stored until `save`. Speaking the steps first is wise, but not required."""

    _dialog: EditDialog

    def __init__(self, writer: ProfileWriter, profile: Profile) -> None:
        super().__init__(writer)
        policy = load_policy(self._home, profile.engine)
        self._dialog = EditDialog(self._bank.questions, self._bank.readings, policy, profile)
        self._secrets, self._recordings = self._dialog.gathered.secrets, []
        self._start = replace(profile, secrets=dict(self._secrets))
        self._voice: list[Recording] = []
        self.speak = profile.speak
        """Whether prompts are read aloud."""

    @property
    def questions(self) -> list[Question]:
        return [self._bank.questions[id] for id in self._secrets]

    @property
    def unanswered(self) -> list[Question]:
        others = (each for id, each in self._bank.questions.items() if id not in self._secrets)
        return sorted(others, key=lambda question: question.colleagues_know)

    @property
    def languages(self) -> tuple[Language, ...]:
        return self._dialog.gathered.languages

    def count_wordings(self, question_id: str) -> int:
        """How many other wordings an answer has. Like the answer, they are never given out."""
        return len(self._secret(question_id).wordings)

    def set_answer(self, question_id: str, typed: str, wordings: Sequence[str] = ()) -> None:
        """Change or add an answer. Another answer does not keep the old one's wordings."""
        secret, old = self._bank.secret(question_id, typed), self._secrets.get(question_id)
        kept = old.wordings if old and old.text == secret.text else ()
        self._put(question_id, self._bank.secret(question_id, typed, [*kept, *wordings]))
        self._dialog.ask_again(question_id)

    def drop_answer(self, question_id: str) -> None:
        self._secret(question_id)
        del self._secrets[question_id]
        self._next_step()

    def add_wording(self, question_id: str, typed: str) -> None:
        self._put(
            question_id, with_wording(self._bank, question_id, self._secret(question_id), typed)
        )

    def drop_wording(self, question_id: str, typed: str | None = None) -> None:
        """Without `typed`, drop all but the answer itself."""
        secret, bank = self._secret(question_id), self._bank
        kept = [
            each
            for each in secret.wordings
            if typed and not bank.expect(question_id, each).matches(typed)
        ]
        if typed and len(kept) == len(secret.wordings):
            raise BadInput(f"The answer to {question_id!r} has no such other wording.")
        self._put(question_id, bank.secret(question_id, secret.text, kept))

    def add_language(self, language: Language, recordings: Sequence[Recording] = ()) -> None:
        """Speech in it, given here or at the steps that follow, joins the voiceprint."""
        if language not in LANGUAGES:
            raise BadInput(f"Choose {' or '.join(LANGUAGES)}.")
        self._dialog.gathered.languages = tuple(dict.fromkeys([*self.languages, language]))
        self._voice += recordings
        self._next_step()

    def save(self) -> bool:
        """Store the changes in one write, and say whether there were any."""
        start, new = self._start, self._dialog.new_languages
        changes: dict[str, Secret | None] = {
            id: self._secrets.get(id)
            for id in {**start.secrets, **self._secrets}
            if _wordings(self._secrets.get(id)) != _wordings(start.secrets.get(id))
        }
        said = zip(self._dialog.gathered.said, self._recordings, strict=True)
        voice = [*self._voice, *(recording for each, recording in said if each.language in new)]
        speak = None if self.speak == start.speak else self.speak
        if edited := bool(changes or new) or speak is not None:
            self._writer.edit(changes, new, voice, speech_in(voice), speak)
        return edited

    def _secret(self, question_id: str) -> Secret:
        if self._bank.question(question_id).id not in self._secrets:
            raise BadInput(f"{self.user!r} has no answer to {question_id!r}. Give it one first.")
        return self._secrets[question_id]

    def _put(self, question_id: str, secret: Secret) -> None:
        self._secrets[question_id] = secret
        self._next_step()


def _wordings(secret: Secret | None) -> tuple[str, ...]:
    return (secret.text, *secret.wordings) if secret else ()
