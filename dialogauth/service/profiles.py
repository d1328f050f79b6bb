"""Making a profile from answers and recordings, by whichever route they were gathered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace as changed
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from dialogauth.answers.bank import Bank
from dialogauth.audio.files import from_flac
from dialogauth.audio.quality import Speech, assess
from dialogauth.dialog.ratios import could_pass
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.profile import EngineName, Profile, Recording, Secret
from dialogauth.domain.questions import LANGUAGES, Language
from dialogauth.service.engines import open_engine
from dialogauth.service.home import Home
from dialogauth.service.models import engine_for_enrolment
from dialogauth.service.policies import load_policy, topics_of
from dialogauth.store.names import user_name
from dialogauth.store.store import AlreadyEnrolled
from dialogauth.voice.engine import Engine

if TYPE_CHECKING:
    from dialogauth.service.authenticator import Authenticator

LEAST_SPEECH: Seconds = 20
MOST_SPEECH: Seconds = 1200


class ProfileWriter:
    """Creates, replaces or adds to one person's profile, in a single write."""

    def __init__(
        self, authenticator: "Authenticator", user: str, *, add: bool, replace: bool
    ) -> None:
        if add and replace:
            raise BadInput("Choose either --add or --replace, not both.")
        self._authenticator = authenticator
        self._replace = replace
        self.home = authenticator.home
        self.user = user_name(user)
        self.existing = self.home.store.profile(user) if add else None
        if not (add or replace) and self.home.store.exists(user):
            raise AlreadyEnrolled(self.user)

    def choose_engine(self, notify: Callable[[str], None]) -> Engine:
        name = self.existing.engine if self.existing else engine_for_enrolment(self.home, notify)
        return self._authenticator.engine(name)

    def check(self, engine: EngineName, secrets: Mapping[str, Secret], seconds: Seconds) -> None:
        """Refuse a profile that could never pass."""
        seconds += self.existing.speech_seconds if self.existing else 0
        if seconds < LEAST_SPEECH:
            raise BadInput(
                f"The recordings hold {seconds:.1f} s of speech, and a voiceprint needs "
                f"{LEAST_SPEECH} s. Add more recordings."
            )
        if seconds > MOST_SPEECH:
            raise BadInput(f"A profile holds at most {MOST_SPEECH // 60} minutes of speech.")
        policy = load_policy(self.home, engine)
        if not could_pass(topics_of(self._all(secrets), self.home.bank, policy), policy):
            raise BadInput(
                "These answers are too easy to guess in sum. "
                "Add a harder question, such as staff-id or birthday."
            )

    def write(
        self,
        engine: Engine,
        secrets: Mapping[str, Secret],
        languages: Iterable[Language],
        recordings: Sequence[Recording],
        speeches: Sequence[Speech],
        consent: tuple[Literal["asked", "script"], datetime],
    ) -> list[str]:
        """Give the recovery codes of a new profile; adding to one keeps the codes it has."""
        self.check(engine.name, secrets, sum(speech.seconds for speech in speeches))
        store, spoken = self.home.store, set(languages)
        if self.existing:
            speeches = [*speech_in(store.recordings(self.user)), *speeches]
            spoken |= set(self.existing.languages)
            consent = self.existing.consent, self.existing.consented_at
        profile = Profile(
            self.user,
            tuple(language for language in LANGUAGES if language in spoken),
            self._all(secrets),
            engine.name,
            engine.fingerprint,
            engine.enrol(speeches).to_bytes(),
            sum(speech.seconds for speech in speeches),
            *consent,
        )
        if self.existing:
            store.update(profile, recordings)
            return []
        return store.add(profile, recordings, replace=self._replace)

    def _all(self, secrets: Mapping[str, Secret]) -> dict[str, Secret]:
        return {**(self.existing.secrets if self.existing else {}), **secrets}


def secret_of(bank: Bank, question_id: str, typed: str) -> Secret:
    expected = bank.expect(question_id, typed)
    return Secret(expected.text, expected.guessability)


def speech_in(recordings: Iterable[Recording]) -> list[Speech]:
    assessed = (assess(from_flac(recording.flac)) for recording in recordings)
    return [speech for speech in assessed if isinstance(speech, Speech)]


def rebuild(home: Home, user: str) -> Profile:
    """Make the voiceprint again from the kept recordings, with the best engine at hand."""
    engine = open_engine(home)
    old, bank = home.store.profile(user), home.bank
    profile = changed(
        old,
        secrets={
            id: secret_of(bank, id, secret.text) if id in bank.questions else secret
            for id, secret in old.secrets.items()
        },
        engine=engine.name,
        fingerprint=engine.fingerprint,
        voiceprint=engine.enrol(speech_in(home.store.recordings(user))).to_bytes(),
    )
    home.store.update(profile)
    return profile
