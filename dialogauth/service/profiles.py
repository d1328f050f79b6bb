"""Making a profile from answers and recordings, by whichever route they were gathered."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace as changed
from datetime import datetime
from functools import partial
from threading import Lock
from typing import Literal, NamedTuple, Protocol

from dialogauth.answers.bank import Bank
from dialogauth.answers.matching.checker import AnswerChecker
from dialogauth.audio.files import from_flac
from dialogauth.audio.quality import Speech, assess
from dialogauth.dialog.fusion import could_pass
from dialogauth.dialog.login import LoginDialog
from dialogauth.domain.errors import BadInput, OtherVoice
from dialogauth.domain.evidence import Seconds
from dialogauth.domain.profile import EngineName, Profile, Recording, Secret
from dialogauth.domain.questions import LANGUAGES, Language
from dialogauth.service.engines import engine_in_use, open_engine
from dialogauth.service.examiner import Examiner
from dialogauth.service.home import Home
from dialogauth.service.models.speaker import engine_for_enrolment
from dialogauth.service.policy import load_policy
from dialogauth.service.secrets import rated_questions
from dialogauth.store.events import Event
from dialogauth.store.store import AlreadyEnrolled
from dialogauth.voice.engine import Engine

LEAST_SPEECH: Seconds = 20
MOST_SPEECH: Seconds = 1200
Consent = tuple[Literal["asked", "script"], datetime]


class ModelSource(Protocol):
    """What an `Authenticator` keeps loaded."""

    home: Home

    def engine(self, name: EngineName) -> Engine: ...

    def checker(self, *, fetch: bool) -> AnswerChecker: ...

    def dialog(self, profile: Profile) -> LoginDialog: ...

    def examiner(self, profile: Profile) -> Examiner: ...


class Contents(NamedTuple):
    secrets: Mapping[str, Secret]
    languages: Iterable[Language]
    recordings: Sequence[Recording]
    speeches: Sequence[Speech]
    consent: Consent
    speak: bool = False


class ProfileWriter:
    """Creates, replaces, adds to or edits one person's profile, in a single write."""

    def __init__(
        self, source: ModelSource, user: str, *, add: bool, replace: bool, force: bool = False
    ) -> None:
        if add and replace:
            raise BadInput("Choose either --add or --replace, not both.")
        self.source, self.home = source, source.home
        self._replace, self._force = replace, force
        self._writing, self._written = Lock(), False
        self.reservation = self.home.store.reservation(user)
        self.user = self.reservation.user
        self.existing = self.home.store.profile(user) if add else None
        """As it was at the start. Others may change it before the write."""
        if not (add or replace) and self.reservation.enrolled:
            raise AlreadyEnrolled(self.user)

    def choose_engine(self, notify: Callable[[str], None]) -> Engine:
        name = self.existing.engine if self.existing else engine_for_enrolment(self.home, notify)
        return self.source.engine(name)

    def check(self, engine: EngineName, secrets: Mapping[str, Secret], seconds: Seconds) -> None:
        """Refuse a profile that could never pass."""
        if self.existing:
            _check_length(seconds + self.existing.speech_seconds)
        else:
            _check_length(seconds)
            self._check_secrets(engine, secrets)

    def require_unwritten(self) -> None:
        if self._written:
            raise BadInput(f"This enrolment of {self.user!r} is already stored. Start another.")

    def preview(self, engine: Engine, contents: Contents) -> Profile:
        """The profile that `write` would store."""
        if self.existing:
            kept = speech_in(self.home.store.recordings(self.user))
            return self._with_speech(self.existing, kept, contents.speeches)
        seconds = sum(speech.seconds for speech in contents.speeches)
        self.check(engine.name, contents.secrets, seconds)
        return Profile(
            self.user,
            _in_order(contents.languages),
            dict(contents.secrets),
            engine.name,
            engine.fingerprint,
            engine.enrol(contents.speeches).to_bytes(),
            seconds,
            *contents.consent,
            contents.speak,
        )

    def write(self, engine: Engine, contents: Contents) -> list[str]:
        """Give the recovery codes of a new profile. An existing one takes only the speech."""
        if self.existing:
            self._revise(
                Event.EXTENDED, lambda profile: profile, contents.recordings, contents.speeches
            )
            return []
        with self._once():
            return self.home.store.add(
                self.preview(engine, contents),
                contents.recordings,
                replace=self._replace,
                reservation=self.reservation,
            )

    def edit(
        self,
        changes: Mapping[str, Secret | None],
        languages: Sequence[Language],
        recordings: Sequence[Recording],
        speeches: Sequence[Speech],
        speak: bool | None = None,
    ) -> None:
        """Apply only these changes, so that others' since the start stand. None drops an answer."""

        def edited(profile: Profile) -> Profile:
            secrets = {id: each for id, each in {**profile.secrets, **changes}.items() if each}
            self._check_secrets(profile.engine, secrets)
            return changed(
                profile,
                secrets=secrets,
                languages=_in_order([*profile.languages, *languages]),
                speak=profile.speak if speak is None else speak,
            )

        dropped = sum(secret is None for secret in changes.values())
        counts = {
            "answers set": len(changes) - dropped,
            "dropped": dropped,
            "languages added": len(languages),
        }
        notes = [f"{what}: {count}" for what, count in counts.items() if count]
        self._revise(Event.EDITED, edited, recordings, speeches, notes)

    def _revise(
        self,
        event: Event,
        change: Callable[[Profile], Profile],
        recordings: Sequence[Recording],
        speeches: Sequence[Speech],
        notes: Sequence[str] = (),
    ) -> None:
        def revised(present: Profile, kept: list[Recording]) -> Profile:
            profile = change(present)
            return self._with_speech(profile, speech_in(kept), speeches) if speeches else profile

        notes = [*notes, *["voice not checked"] * (self._force and bool(speeches))]
        with self._once():
            self.home.store.revise(self.reservation, revised, recordings, event, notes)

    def _with_speech(
        self, profile: Profile, kept: Sequence[Speech], more: Sequence[Speech]
    ) -> Profile:
        seconds, engine = (
            sum(each.seconds for each in (*kept, *more)),
            self.source.engine(profile.engine),
        )
        _check_length(seconds)
        # The recordings are kept, so the better engine can judge any profile.
        if not self._force and self.source.engine(engine_in_use(self.home)).tells_apart(kept, more):
            raise OtherVoice(self.user)
        voiceprint = engine.enrol([*kept, *more]).to_bytes()
        return changed(
            profile, fingerprint=engine.fingerprint, voiceprint=voiceprint, speech_seconds=seconds
        )

    def _check_secrets(self, engine: EngineName, secrets: Mapping[str, Secret]) -> None:
        if not _hard_enough(self.home, engine, secrets):
            raise BadInput(
                "These answers are too easy to guess in sum. "
                "Add a harder question, such as old-phone or childhood-street."
            )

    @contextmanager
    def _once(self) -> Iterator[None]:
        with self._writing:
            self.require_unwritten()
            yield
            self._written = True


def _check_length(seconds: Seconds) -> None:
    if seconds < LEAST_SPEECH:
        raise BadInput(
            f"The recordings hold {seconds:.1f} s of speech, and a voiceprint needs "
            f"{LEAST_SPEECH} s. Add more recordings."
        )
    if seconds > MOST_SPEECH:
        raise BadInput(f"A profile holds at most {MOST_SPEECH // 60} minutes of speech.")


def _in_order(languages: Iterable[Language]) -> tuple[Language, ...]:
    return tuple(sorted(set(languages), key=LANGUAGES.index))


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
            readable[id] = changed(bank.secret(id, secret.text, secret.wordings), text=secret.text)
    return readable


def _hard_enough(home: Home, engine: EngineName, secrets: Mapping[str, Secret]) -> bool:
    policy = load_policy(home, engine)
    return could_pass(rated_questions(secrets, home.bank, policy), policy)
