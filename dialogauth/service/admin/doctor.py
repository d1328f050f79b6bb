"""Checking each part that a login needs. It changes nothing, and the front end words the result."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from dialogauth.audio.quality import Speech
from dialogauth.audio.utterance import RATE
from dialogauth.domain.errors import DialogAuthError
from dialogauth.domain.sound import Fault, SoundFault
from dialogauth.service.admin.users import list_users
from dialogauth.service.enrolment.takes import look_over
from dialogauth.service.home import Home
from dialogauth.service.microphone import Capture, Microphone, Pace, microphone_names
from dialogauth.service.models.inventory import list_models

State = Literal["ok", "warning", "failed"]

_BRIEFLY = Pace(after_answer=0.5, before_speech=2.5, longest=5)
_NARROW_BAND_EDGE = 4_300
_LEAST_ABOVE_EDGE = 1e-5
_GROUP_AND_OTHERS = 0o077


@dataclass(frozen=True)
class Finding:
    check: str
    state: State
    wording: str
    """Names a line in the interface's wording, whose blanks `values` fill."""
    values: Mapping[str, object] = field(default_factory=dict)


def examine(home: Home, on_listening: Callable[[], None]) -> Iterator[Finding]:
    settings = list(_attempt("settings", _settings(home)))
    yield from settings
    if settings[0].state == "failed":
        return  # They say where everything else is.
    yield from _sound(home, on_listening)
    yield from _attempt("questions", _questions(home))
    yield from _attempt("recogniser", _models(home))
    yield from _attempt("store", _store(home))
    yield from _attempt("permissions", _permissions(home))


def _attempt(check: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    """The program's own errors already name their cure."""
    try:
        yield from findings
    except (DialogAuthError, OSError) as error:
        yield Finding(check, "failed", "finding.error", {"message": str(error)})


def _settings(home: Home) -> Iterator[Finding]:
    values = {"path": home.settings_file, "level": home.settings.level}
    which = "file" if home.settings_file.exists() else "defaults"
    yield Finding("settings", "ok", f"finding.settings-{which}", values)


def _sound(home: Home, on_listening: Callable[[], None]) -> Iterator[Finding]:
    check = "portaudio"
    try:
        names = microphone_names()
        yield Finding(check, "ok", "finding.portaudio", {"names": ", ".join(names) or "-"})
        check = "microphone"
        with Microphone(home.settings.microphone) as microphone:
            device = microphone.device
            yield Finding(check, "ok", "finding.device", {"name": device.name, "rate": device.rate})
            check = "level"
            on_listening()
            capture = Capture(microphone, look_over, _BRIEFLY)
            for _ in capture:
                pass
    except SoundFault as error:
        # Some headsets give pure silence until someone speaks.
        state: State = "warning" if error.fault is Fault.MUTED else "failed"
        yield Finding(check, state, f"fault.{error.fault}")
        return
    take = capture.result
    yield from (Finding(check, "warning", f"advice.{advice}") for advice in take.advice)
    if take.speech and not take.advice:
        values = {"level": take.speech.level, "snr": min(take.speech.snr, 60)}
        yield Finding(check, "ok", "finding.level", values)
    if take.speech and _is_narrow_band(take.speech):
        yield Finding(check, "warning", "finding.narrow-band")


def _is_narrow_band(speech: Speech) -> bool:
    power = np.abs(np.fft.rfft(speech.samples * np.hanning(len(speech.samples)))) ** 2
    high = np.fft.rfftfreq(len(speech.samples), 1 / RATE) > _NARROW_BAND_EDGE
    return bool(power[high].sum() < _LEAST_ABOVE_EDGE * power.sum())


def _questions(home: Home) -> Iterator[Finding]:
    yield Finding("questions", "ok", "finding.questions", {"count": len(home.bank.questions)})


def _models(home: Home) -> Iterator[Finding]:
    for model in list_models(home, verify=True):
        values = {"name": model.name, "path": model.path}
        match model.state, model.role:
            case "ready", _:
                yield Finding(model.role, "ok", "finding.model-ready", values)
            case "missing", "speaker":
                state: State = "ok" if home.settings.engine == "gmm" else "warning"
                yield Finding(model.role, state, "finding.model-optional", values)
            case _:
                yield Finding(model.role, "failed", f"finding.model-{model.state}", values)


def _store(home: Home) -> Iterator[Finding]:
    users = list_users(home)
    enrolled = sum(user.status != "unfinished" for user in users)
    if damaged := [user.user for user in users if user.status == "damaged"]:
        yield Finding("store", "failed", "finding.damaged-users", {"users": ", ".join(damaged)})
    elif enrolled:
        values = {"count": enrolled, "name": home.store.vault.database.name}
        yield Finding("store", "ok", "finding.store", values)
    else:
        yield Finding("store", "ok", "finding.nobody")
    if tables := home.store.vault.database.pending_erasures():
        yield Finding("store", "warning", "finding.erasure", {"tables": ", ".join(tables)})


def _permissions(home: Home) -> Iterator[Finding]:
    paths = [home.store.vault.key_file, home.folder / "store.db", home.folder]
    exposed = [path for path in paths if path.exists() and path.stat().st_mode & _GROUP_AND_OTHERS]
    if exposed:
        command = shlex.join(["chmod", "go-rwx", *map(str, exposed)])
        yield Finding("permissions", "warning", "finding.exposed", {"command": command})
    else:
        yield Finding("permissions", "ok", "finding.private")
