"""The line that puts dialogauth into a PAM service, and whether it would work."""

import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from dialogauth.domain.errors import DialogAuthError
from dialogauth.service.admin.users import list_users
from dialogauth.service.home import Home
from dialogauth.service.models.inventory import list_models
from dialogauth.service.pam.trust import weaknesses
from dialogauth.service.pam.voice_line import ENTRY, VoiceLine


def voice_line(home: Home, group: str | None = None) -> VoiceLine:
    # -I makes Python ignore PYTHON*, the working folder and the user's own packages.
    entry = (sys.executable, "-I", "-X", "utf8", "-m", ENTRY)
    folders = ("--home", str(home.folder), "--models", str(home.models))
    return VoiceLine(("quiet", "seteuid", *entry, *folders), group)


def pam_line(home: Home) -> str:
    return voice_line(home).rows()[-1].rstrip()


def check_setup(home: Home) -> dict[str, list[str]]:
    """The problems that each check found; none where it passed."""
    checks: dict[str, Callable[[Home], Iterable[str]]] = {
        "Only root can change the code, store, key and models": _ownership,
        "Users can run the program that records": _recorder,
        "The store opens, and someone is enrolled": _store,
        "The models are installed": _models,
    }
    problems: dict[str, list[str]] = {}
    for promise, check in checks.items():
        try:
            problems[promise] = list(check(home))
        except (DialogAuthError, OSError) as error:
            problems[promise] = [str(error)]
    return problems


def _ownership(home: Home) -> Iterable[str]:
    return weaknesses(home, thorough=True)


def _recorder(home: Home) -> Iterator[str]:
    needed = [Path(sys.executable), Path(sys.executable).resolve(), Path(__file__)]
    for path in sorted({step for file in needed for step in (file, *file.parents)}):
        if not path.stat().st_mode & (stat.S_IXOTH if path.is_dir() else stat.S_IROTH):
            yield f"{path} is closed to other users. Install under /opt, with umask 022."
            return


def _store(home: Home) -> Iterator[str]:
    if not any(summary.engine for summary in list_users(home)):
        yield f"Nobody is enrolled in {home.folder}. Run `dialogauth enrol USER --pam` as root."


def _models(home: Home) -> Iterator[str]:
    neural = any(summary.engine == "gmm+neural" for summary in list_users(home))
    for model in list_models(home, verify=False):
        if model.state != "ready" and (neural or model.role == "recogniser"):
            yield f"The {model.role} model {model.path} is {model.state}. See `dialogauth models`."
