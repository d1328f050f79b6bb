"""Making a profile from answers and recordings, by whichever route they were gathered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from datetime import datetime
from functools import partial
from threading import Lock
from typing import Literal, NamedTuple, Protocol

from dialogauth.answers.bank import Bank
from dialogauth.audio.files import from_flac
from dialogauth.audio.quality import Speech, assess
from dialogauth.dialog.fusion import could_pass
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.profile import EngineName, Profile, Recording, Secret
from dialogauth.domain.questions import LANGUAGES, Language
from dialogauth.service.engines import open_engine
from dialogauth.service.home import Home
from dialogauth.service.models.speaker import engine_for_enrolment
from dialogauth.service.policy import load_policy
from dialogauth.service.secrets import rated_questions
from dialogauth.store.store import AlreadyEnrolled
from dialogauth.voice.engine import Engine

LEAST_SPEECH: Seconds = 20
MOST_SPEECH: Seconds = 1200
Consent = tuple[Literal["asked", "script"], datetime]


class EngineSource(Protocol):
    home: Home

    def engine(self, name: EngineName) -> Engine: ...


class ProfileWriter:
    """Creates, replaces or adds to one person's profile, in a single write."""

    def __init__(self, source: EngineSource, user: str, *, add: bool, replace: bool) -> None:
        if add and replace:
            raise BadInput("Choose either --add or --replace, not both.")
        self._source = source
        self._replace = replace
        self._writing, self._written = Lock(), False
        self.home = source.home
        self.reservation = self.home.store.reservation(user)
        self.user = self.reservation.user
        self.existing = self.home.store.profile(user) if add else None
        """As it was at the start. Others may change it before the write."""
        if not (add or replace) and self.reservation.enrolled:
            raise AlreadyEnrolled(self.user)

    def choose_engine(self, notify: Callable[[str], None]) -> Engine:
        name = self.existing.engine if self.existing else engine_for_enrolment(self.home, notify)
        return self._source.engine(name)

    def check(self, engine: EngineName, secrets: Mapping[str, Secret], seconds: Seconds) -> None:
        """Refuse a profile that could never pass."""
        if self.existing:
            secrets = {**self.existing.secrets, **secrets}
            seconds += self.existing.speech_seconds
        self._check_whole(engine, secrets, seconds)

    def require_unwritten(self) -> None:
        if self._written:
            raise BadInput(f"This enrolment of {self.user!r} is already stored. Start another.")

    def _check_whole(
        self, engine: EngineName, secrets: Mapping[str, Secret], seconds: Seconds
    ) -> None:
        if seconds < LEAST_SPEECH:
            raise BadInput(
                f"The recordings hold {seconds:.1f} s of speech, and a voiceprint needs "
                f"{LEAST_SPEECH} s. Add more recordings."
            )
        if seconds > MOST_SPEECH:
            raise BadInput(f"A profile holds at most {MOST_SPEECH // 60} minutes of speech.")
        if not _hard_enough(self.home, engine, secrets):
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
        consent: Consent,
    ) -> list[str]:
        """Give the recovery codes of a new profile; adding to one keeps the codes it has."""
        with self._writing:
            self.require_unwritten()
            if self.existing:
                self._extend(self.existing, secrets, languages, recordings, speeches)
                codes = []
            else:
                profile = self._profile(engine, secrets, languages, speeches, consent)
                store = self.home.store
                codes = store.add(
                    profile, recordings, replace=self._replace, reservation=self.reservation
                )
            self._written = True
        return codes

    def _extend(
        self,
        start: Profile,
        secrets: Mapping[str, Secret],
        languages: Iterable[Language],
        recordings: Sequence[Recording],
        speeches: Sequence[Speech],
    ) -> None:
        """Apply only what differs from the start, so that others' changes since then stand."""
        new_languages = set(languages) - set(start.languages)
        new_secrets = {
            id: secret
            for id, secret in secrets.items()
            if id not in start.secrets or secret.text != start.secrets[id].text
        }

        def extended(present: Profile, kept: list[Recording]) -> Profile:
            return self._profile(
                self._source.engine(present.engine),
                {**present.secrets, **new_secrets},
                {*present.languages, *new_languages},
                [*speech_in(kept), *speeches],
                (present.consent, present.consented_at),
            )

        self.home.store.revise(self.reservation, extended, recordings)

    def _profile(
        self,
        engine: Engine,
        secrets: Mapping[str, Secret],
        languages: Iterable[Language],
        speeches: Sequence[Speech],
        consent: Consent,
    ) -> Profile:
        seconds, spoken = sum(speech.seconds for speech in speeches), set(languages)
        self._check_whole(engine.name, secrets, seconds)
        return Profile(
            self.user,
            tuple(language for language in LANGUAGES if language in spoken),
            dict(secrets),
            engine.name,
            engine.fingerprint,
            engine.enrol(speeches).to_bytes(),
            seconds,
            *consent,
        )


def speech_in(recordings: Iterable[Recording]) -> list[Speech]:
    assessed = (assess(from_flac(recording.flac)) for recording in recordings)
    return [speech for speech in assessed if isinstance(speech, Speech)]


class Rebuilt(NamedTuple):
    profile: Profile
    unreadable: list[str]
    """Questions whose answers are kept, but do not read as their present kind."""
    can_log_in: bool


def rebuild(home: Home, user: str) -> Rebuilt:
    """Make the voiceprint again from the kept recordings, with the best engine at hand."""
    reservation = home.store.reservation(user)
    profile = home.store.revise(reservation, lambda *kept: _remade(home, open_engine(home), *kept))
    readable = _readable(home.bank, profile.secrets)
    unreadable = [id for id in profile.secrets if id in home.bank.questions and id not in readable]
    return Rebuilt(profile, unreadable, _hard_enough(home, profile.engine, readable))


def upgraded(home: Home, profile: Profile, engine: Engine, *, keep: bool) -> Profile:
    """Make again a voiceprint that other models made, so that an upgrade needs no step."""
    store, user = home.store, profile.user
    if (present := store.profile(user)).fingerprint == engine.fingerprint:
        return present  # Someone else has just done it.
    if keep and present.engine == engine.name:
        return store.revise(store.reservation(user), partial(_remade, home, engine))
    return _remade(home, engine, profile, store.recordings(user))


def _remade(home: Home, engine: Engine, profile: Profile, kept: list[Recording]) -> Profile:
    return changed(
        profile,
        secrets={**profile.secrets, **_readable(home.bank, profile.secrets)},
        engine=engine.name,
        fingerprint=engine.fingerprint,
        voiceprint=engine.enrol(speech_in(kept)).to_bytes(),
    )


def _readable(bank: Bank, secrets: Mapping[str, Secret]) -> dict[str, Secret]:
    """The answers that the bank can still read, with its present shares."""
    readable = {}
    for id, secret in secrets.items():
        with suppress(BadInput):
            readable[id] = changed(bank.secret(id, secret.text), text=secret.text)
    return readable


def _hard_enough(home: Home, engine: EngineName, secrets: Mapping[str, Secret]) -> bool:
    policy = load_policy(home, engine)
    return could_pass(rated_questions(secrets, home.bank, policy), policy)
