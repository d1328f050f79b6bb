"""Who PAM is asking about, where they sit, and whose microphone that is. Linux only."""

import ctypes
import os
import pwd
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dialogauth.domain.errors import Unavailable

if TYPE_CHECKING:
    from dialogauth.audio.sound_process import Launch
    from dialogauth.service.home import Home

SAFE_PATH = "/usr/bin:/bin"
_TERMINAL = re.compile(r"(?:/dev/)?(pts/\d+|tty\d+|console)")
_REMOTE_SERVERS = ("sshd", "dropbear", "mosh-server", "in.telnetd", "telnetd", "xrdp")


@dataclass(frozen=True)
class Request:
    user: str
    service: str
    terminal: str
    remote_host: str

    @classmethod
    def from_pam(cls) -> Self:
        """pam_exec puts its items after the variables that earlier modules, or the user, set.

        `os.environ` keeps the first of two values, so it could be made to name another user.
        """
        items = _environment_of("self")
        if items.get("PAM_TYPE") != "auth" or not items.get("PAM_USER"):
            raise Unavailable("This program is only for an `auth` line. See `dialogauth pam`.")
        names = ("PAM_USER", "PAM_SERVICE", "PAM_TTY", "PAM_RHOST")
        return cls(*(items.get(name, "") for name in names))

    def take_terminal(self) -> bool:
        """pam_exec gives no terminal, so put the caller's on the standard descriptors."""
        if not (match := _TERMINAL.fullmatch(self.terminal)):
            return False
        descriptor = os.open(f"/dev/{match[1]}", os.O_RDWR | os.O_NOCTTY)
        for standard in (0, 1, 2):
            os.dup2(descriptor, standard)
        os.close(descriptor)
        os.environ["TERM"] = "xterm-256color" if match[1].startswith("pts") else "linux"
        return True


def is_remote(caller: int) -> bool:
    """For callers such as sudo, which do not tell PAM that they were reached over a network."""
    return (
        any(name.startswith(_REMOTE_SERVERS) for name in _lineage(caller))
        or _came_by_ssh(caller)
        or _logind_says_remote()
    )


def pam_home(folder: Path | None, models: Path | None) -> "Home":
    """Folders that are not named are those of the manual's set-up, not root's own."""
    from dialogauth.service.home import Home

    home = folder or Path(os.environ.get("DIALOGAUTH_HOME") or "/var/lib/dialogauth")
    return Home(home, models or os.environ.get("DIALOGAUTH_MODELS") or home / "models")


def sound_launcher(user: str, variables: Mapping[str, str]) -> "Launch":
    """Start the recording child as the person at the terminal, whose sound server it needs."""
    account = _person_at_terminal(user)
    environment = {
        "PATH": SAFE_PATH,
        "HOME": account.pw_dir,
        "XDG_RUNTIME_DIR": f"/run/user/{account.pw_uid}",
        **variables,
    }
    popen: Launch = subprocess.Popen
    launch = partial(popen, env=environment)
    if os.geteuid() != 0:
        return launch
    groups = os.getgrouplist(account.pw_name, account.pw_gid)
    return partial(launch, user=account.pw_uid, group=account.pw_gid, extra_groups=groups)


def _person_at_terminal(user: str) -> pwd.struct_passwd:
    if os.geteuid() != 0:
        return pwd.getpwuid(os.geteuid())
    # Under `su`, the terminal and the sound server are the caller's. A console is root's.
    if owner := os.fstat(0).st_uid:
        return pwd.getpwuid(owner)
    try:
        return pwd.getpwnam(user)
    except KeyError:
        return pwd.getpwuid(0)


def _environment_of(process: int | str) -> dict[str, str]:
    entries = os.fsdecode(Path(f"/proc/{process}/environ").read_bytes()).split("\0")
    return {name: value for name, _, value in (entry.partition("=") for entry in entries)}


def _came_by_ssh(caller: int) -> bool:
    with suppress(OSError):
        return "SSH_CONNECTION" in _environment_of(caller)
    return False


def _lineage(process: int) -> Iterator[str]:
    """The names of a process and its ancestors."""
    with suppress(OSError):
        while process:
            status = os.fsdecode(Path(f"/proc/{process}/stat").read_bytes())
            name, _, rest = status.partition("(")[2].rpartition(")")
            yield name
            process = int(rest.split()[1])


def _logind_says_remote() -> bool:
    with suppress(OSError):
        return bool(ctypes.CDLL("libsystemd.so.0").sd_session_is_remote(None) > 0)
    return False
