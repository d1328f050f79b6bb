"""The names that `import dialogauth` offers."""

from dialogauth.audio.files import read_audio
from dialogauth.audio.utterance import Utterance
from dialogauth.domain.enrolment import (
    Advice,
    AskConsent,
    ChooseLanguages,
    Finished,
    Reading,
    Say,
    TypeAnswer,
)
from dialogauth.domain.errors import (
    AmbiguousAnswer,
    BadInput,
    DialogAuthError,
    Locked,
    OtherVoice,
    StaleToken,
    Unavailable,
    UnknownUser,
)
from dialogauth.domain.evidence import Doubt, Hindrance, Outcome
from dialogauth.domain.questions import Ask, Challenge, Request
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.enrolment.editing import Edit
from dialogauth.service.enrolment.enrolling import Enrolment
from dialogauth.service.home import Home
from dialogauth.service.login import Login
from dialogauth.service.scripts.edit import edit_from_script
from dialogauth.service.scripts.enrol import enrol_from_script
from dialogauth.service.scripts.replay import replay

__all__ = [
    "Advice",
    "AmbiguousAnswer",
    "Ask",
    "AskConsent",
    "Authenticator",
    "BadInput",
    "Challenge",
    "ChooseLanguages",
    "DialogAuthError",
    "Doubt",
    "Edit",
    "Enrolment",
    "Finished",
    "Hindrance",
    "Home",
    "Locked",
    "Login",
    "OtherVoice",
    "Outcome",
    "Reading",
    "Request",
    "Say",
    "StaleToken",
    "TypeAnswer",
    "Unavailable",
    "UnknownUser",
    "Utterance",
    "edit_from_script",
    "enrol_from_script",
    "read_audio",
    "replay",
]
