"""Writing scripts from the microphone: what a login might ask, or a whole enrolment."""

from pathlib import Path
from random import SystemRandom

from dialogauth.audio.files import to_flac
from dialogauth.domain.profile import Recording
from dialogauth.domain.questions import Ask, Challenge, Prompt
from dialogauth.service.enrolment.enrolling import Enrolment
from dialogauth.service.enrolment.takes import Take
from dialogauth.service.home import Home
from dialogauth.service.policy import repertoire_of
from dialogauth.service.scripts.format import ScriptWriter

_CHALLENGES = 3


class ScriptRecorder:
    """Nothing is judged, so anyone may record any answers, to see how they would fare."""

    def __init__(self, home: Home, user: str, folder: Path) -> None:
        profile, questions = home.store.profile(user), home.bank.questions
        self._script = ScriptWriter(folder, profile.user)
        self.path, self.languages = self._script.path, profile.languages
        repertoire = repertoire_of(home)
        self.prompts: list[Prompt] = [
            *(Ask(questions[id], at_length=True) for id in profile.secrets if id in questions),
            *filter(None, (repertoire.challenge(SystemRandom()) for _ in range(_CHALLENGES))),
        ]

    def keep(self, prompt: Prompt, take: Take) -> None:
        recording = Recording(to_flac(take.utterance))
        if isinstance(prompt, Ask):
            self._script.add_answer(prompt.question.id, recording)
        else:
            self._script.add_challenge(prompt, recording, self.languages[0])


def save_enrolment(enrolment: Enrolment, script: ScriptWriter) -> None:
    """Write what was gathered as a script that enrols, and replays, this person."""
    for said, recording, secret in enrolment.kept:
        if said.question and secret:
            script.add_answer(said.question, recording, secret, said.language)
        elif said.digits:
            script.add_challenge(Challenge(said.digits), recording, said.language)
        else:
            script.add_speech(recording, said.language)
