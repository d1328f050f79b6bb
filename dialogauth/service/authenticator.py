"""The way in for every front end."""

from collections.abc import Callable
from functools import partial
from random import Random
from threading import Lock
from typing import TYPE_CHECKING

from msgspec import msgpack

from dialogauth.dialog.course import Course
from dialogauth.dialog.fusion import could_pass
from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.repertoire import Repertoire
from dialogauth.domain.errors import Unavailable, UnknownUser
from dialogauth.domain.profile import SPEAKER_MODEL_FILE, EngineName, Profile
from dialogauth.domain.text import printable
from dialogauth.service.admin import users as administration
from dialogauth.service.admin.report import DAYS, Report, make_report
from dialogauth.service.admin.users import Summary
from dialogauth.service.examiner import Examiner
from dialogauth.service.home import Home
from dialogauth.service.login import Login
from dialogauth.service.login_state import LoginState
from dialogauth.service.models.recogniser import load_checker, require_recogniser
from dialogauth.service.policy import load_policy, repertoire_of
from dialogauth.service.secrets import expected_answer, rated_questions
from dialogauth.store.events import FROM

if TYPE_CHECKING:
    from dialogauth.answers.matching.checker import AnswerChecker
    from dialogauth.service.enrolment.editing import Edit
    from dialogauth.service.enrolment.enrolling import Enrolment
    from dialogauth.voice.engine import Engine

_LONGEST_SOURCE = 100


class Authenticator:
    """Enrols people and logs them in. Keep one, which threads may share: its models load once."""

    def __init__(self, home: Home | None = None) -> None:
        self.home = home or Home()
        self._loading, self._upgrading = Lock(), Lock()
        self._engines: dict[EngineName, Engine] = {}
        self._checker: AnswerChecker | None = None

    def login(self, user: str, via: str = "api", *, source: str = "") -> Login:
        """Count an attempt and give its first prompt, without waiting for any model.

        `source` says where it came from, such as an address, for the audit trail.
        """
        via = _with_source(via, source)
        # A fault of the set-up, found here, costs no attempt.
        self.require_user(user, via)
        profile = self.home.store.profile(user)
        self.dialog(profile)
        self.require_models(profile.engine)
        attempt = self.home.store.begin_attempt(user, via)
        profile = attempt.profile
        dialog = self.dialog(profile, course=Course(attempt.past))
        return Login(dialog, partial(self.examiner, profile), attempt)

    def resume(self, token: str) -> Login:
        """Take up a login from any process that shares the store. Answering spends the token."""
        attempt, kept, left = self.home.store.resume_attempt(token)
        state = msgpack.decode(kept, type=LoginState)
        dialog = self.dialog(attempt.profile, course=state.course)
        return Login(dialog, partial(self.examiner, attempt.profile), attempt, (state, left))

    def users(self) -> list[Summary]:
        return administration.list_users(self.home)

    def unlock(self, user: str) -> None:
        administration.unlock(self.home, user)

    def disable(self, user: str) -> None:
        administration.set_disabled(self.home, user, True)

    def enable(self, user: str) -> None:
        administration.set_disabled(self.home, user, False)

    def delete(self, user: str) -> None:
        administration.delete(self.home, user)

    def report(self, days: float = DAYS) -> Report:
        """Who is struggling, and what looks like an attack."""
        return make_report(self.home, days)

    def require_user(self, user: str, via: str) -> None:
        """Refuse a name that is not enrolled, and note it in the audit trail."""
        if not self.home.store.exists(user):
            self.home.store.refuse(user, via, "unknown user")
            raise UnknownUser(user)

    def preload(self, user: str) -> None:
        """Load what this person's login needs, so that the first answer is as quick as the rest."""
        self.examiner(self.home.store.profile(user)).warm_up()

    def recover(self, user: str, code: str, via: str = "api", *, source: str = "") -> bool:
        """Spend a one-time recovery code in place of a spoken login."""
        return self.home.store.redeem(user, code, _with_source(via, source)) is not None

    def enrol(
        self,
        user: str,
        *,
        add: bool = False,
        replace: bool = False,
        force: bool = False,
        notify: Callable[[str], None] = lambda message: None,
    ) -> "Enrolment":
        """Start an enrolment, or resume one that was interrupted. Fetches missing models."""
        from dialogauth.service.enrolment.enrolling import Enrolment
        from dialogauth.service.profiles import ProfileWriter

        writer = ProfileWriter(self, user, add=add, replace=replace, force=force)
        return Enrolment(writer, writer.choose_engine(notify))

    def edit(self, user: str, *, force: bool = False) -> "Edit":
        """Start changing someone's answers, wordings and languages."""
        from dialogauth.service.enrolment.editing import Edit
        from dialogauth.service.profiles import ProfileWriter

        writer = ProfileWriter(self, user, add=True, replace=False, force=force)
        return Edit(writer, self.home.store.profile(user))

    def dialog(
        self,
        profile: Profile,
        repertoire: Repertoire | None = None,
        random: Random | None = None,
        course: Course | None = None,
    ) -> LoginDialog:
        policy = load_policy(self.home, profile.engine)
        rated = rated_questions(profile.secrets, self.home.bank, policy)
        if not could_pass(rated, policy):
            raise Unavailable(
                f"The answers of {profile.user!r} are too few, or too easy to guess, for the "
                "present level and questions. Add a harder one with `dialogauth edit`."
            )
        repertoire = repertoire or repertoire_of(self.home)
        return LoginDialog(rated, policy, self.home.settings.order, course, repertoire, random)

    def examiner(self, profile: Profile, *, replaying: bool = False) -> Examiner:
        """A replay may fetch the recogniser, and stores nothing."""
        engine, bank = self.engine(profile.engine), self.home.bank
        if profile.fingerprint != engine.fingerprint:
            from dialogauth.service.profiles import upgraded

            with self._upgrading:
                profile = upgraded(self.home, profile, engine, keep=not replaying)
        policy = load_policy(self.home, profile.engine)
        expect = partial(expected_answer, profile.secrets, bank, policy)
        return Examiner(profile, expect, bank, engine, self.checker(fetch=replaying))

    def engine(self, name: EngineName) -> "Engine":
        with self._loading:
            from dialogauth.service.engines import open_engine

            if name not in self._engines:
                self._engines[name] = open_engine(self.home, name)
            return self._engines[name]

    def checker(self, *, fetch: bool) -> "AnswerChecker":
        with self._loading:
            self._checker = self._checker or load_checker(self.home, fetch=fetch)
            return self._checker

    def require_models(self, engine: EngineName) -> None:
        require_recogniser(self.home)
        speaker_model = self.home.models / SPEAKER_MODEL_FILE
        if engine == "gmm+neural" and not speaker_model.is_file():
            raise Unavailable(
                f"The speaker model {speaker_model} is missing. Run `dialogauth models fetch`."
            )


def _with_source(via: str, source: str) -> str:
    return via + FROM + printable(source[:_LONGEST_SOURCE]) if source else via
