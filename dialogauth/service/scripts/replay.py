"""Running the login dialog over a script of recordings. It grants nothing and stores nothing."""

from collections import defaultdict, deque
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from random import Random
from time import perf_counter

from dialogauth.answers.bank import Bank
from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import require_speech
from dialogauth.dialog.repertoire import Repertoire
from dialogauth.domain.decision import Ending, Policy, Turn
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Doubt, Outcome, Seconds
from dialogauth.domain.profile import EngineName, Profile
from dialogauth.domain.questions import Ask, Challenge, Prompt
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.conversation import Conversation
from dialogauth.service.scripts.format import Script, blamed_on, read_script


@dataclass(frozen=True)
class Played:
    turn: Turn
    file: Path
    heard: str
    latency: Seconds
    """From the sound in hand to the decision."""


@dataclass(frozen=True)
class Replay:
    user: str
    engine: EngineName
    policy: Policy
    played: list[Played]
    ending: Ending
    expects_acceptance: bool

    @property
    def outcome(self) -> Outcome:
        return self.ending.outcome

    @property
    def as_expected(self) -> bool:
        return (self.outcome is Outcome.ACCEPT) == self.expects_acceptance


class _Recordings(Repertoire):
    """Hands out each of a script's recordings once, in order."""

    def __init__(self, script: Script, profile: Profile, bank: Bank) -> None:
        self._answers: dict[str, deque[Path]] = defaultdict(deque)
        for entry in script.answers:
            with blamed_on(script):
                bank.question(entry.question)
            if entry.question in profile.secrets:
                self._answers[entry.question].extend(script.files(entry))
        if script.answers and not self._answers:
            raise BadInput(f"{script.path} answers no question that {profile.user!r} enrolled.")
        self._challenges = deque(
            (entry.challenge(), file) for entry in script.challenges for file in script.files(entry)
        )

    def can_ask(self, question_id: str) -> bool:
        return bool(self._answers[question_id])

    def challenge(self, random: Random, given: Container[str] = ()) -> Challenge | None:
        return self._challenges[0][0] if self._challenges else None

    def repeat(self, challenge: Challenge) -> Challenge | None:
        return self.challenge(Random())

    def next_file(self, prompt: Prompt) -> Path:
        if isinstance(prompt, Ask):
            return self._answers[prompt.question.id].popleft()
        return self._challenges.popleft()[1]


def replay(authenticator: Authenticator, path: str | Path, seed: int | None = None) -> Replay:
    home, script = authenticator.home, read_script(Path(path))
    if script.user is None:
        raise BadInput(f'{path} does not say whose login it is. Add `user = "NAME"` at the top.')
    profile = home.store.profile(script.user)
    recordings = _Recordings(script, profile, home.bank)
    # A broken file is reported whichever questions the dialog happens to draw.
    for entry in (*script.answers, *script.challenges):
        for file in script.files(entry):
            read_audio(file)

    dialog = authenticator.dialog(profile, recordings, Random(seed))
    examiner = authenticator.examiner(profile, replaying=True)
    conversation, played = Conversation(dialog, lambda: examiner), []
    while (prompt := conversation.prompt) is not None:
        file = recordings.next_file(prompt)
        utterance = read_audio(file)
        start = perf_counter()
        hearing = conversation.hear(utterance)
        conversation.submit(hearing)
        latency = perf_counter() - start
        played.append(Played(dialog.turns[-1], file, hearing.analysis.text, latency))

    policy, ending = dialog.policy, dialog.ending or Ending.RAN_OUT
    return Replay(profile.user, profile.engine, policy, played, ending, script.expects_acceptance)


def blame_unusable_recording(result: Replay) -> None:
    """Raise the cause, where a script ran out for want of a recording that holds speech."""
    if result.outcome is Outcome.UNDECIDED and not result.as_expected:
        for played in result.played:
            if played.turn.verdict.doubt in (Doubt.NO_SPEECH, Doubt.CLIPPED):
                require_speech(read_audio(played.file), played.file)
