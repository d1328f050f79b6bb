"""The program that pam_exec runs. Status 0 authenticates, so only an acceptance gives it.

It stands apart from `dialogauth login`, whose `--help` exits 0 and which obeys the environment.
"""

import argparse
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from dialogauth.domain.errors import DialogAuthError, Locked, Unavailable
from dialogauth.domain.text import printable
from dialogauth.service.pam.session import SAFE_PATH, Request, is_remote, sound_launcher


def main() -> NoReturn:
    status = 1
    try:
        if _authenticate() is True:
            status = 0
    except (DialogAuthError, OSError) as error:
        _tell(str(error))
    except Exception as error:
        # Its message or traceback might hold an answer.
        _tell(f"The login stopped on an internal error ({type(error).__name__}).")
    finally:
        # Models may still be loading on another thread.
        os._exit(status)


def _authenticate() -> bool:
    caller, request = os.getppid(), Request.from_pam()
    _forget_the_caller()
    has_terminal = request.take_terminal()
    options = _options()

    from dialogauth.service.home import Home
    from dialogauth.service.pam.trust import weaknesses
    from dialogauth.store.names import user_name

    if not sys.flags.isolated or os.getuid() != os.geteuid():
        raise Unavailable("The PAM line needs `seteuid` and `-I`. Copy it from `dialogauth pam`.")
    home = Home(options.home, options.models)
    # A caller that is not root, such as a screen locker, has no privilege to guard.
    if os.geteuid() == 0 and (weakness := next(weaknesses(home, thorough=False), None)):
        raise Unavailable(weakness)
    user, via = request.user, f"pam:{request.service}"
    if user_name(user) != user:
        raise Unavailable(f"{user!r} is not spelt as an enrolled name would be.")
    if request.remote_host or is_remote(caller):
        home.store.refuse(user, via, "remote session")
        raise Unavailable("A remote session cannot log in by voice: the microphone is not yours.")
    if not has_terminal:
        home.store.refuse(user, via, "no terminal")
        raise Unavailable("A voice login needs a terminal, and this program gave PAM none.")

    from dialogauth.ui.terminal import Manner, log_in, recover

    if os.getppid() != caller or caller == 1:
        # Nobody is waiting, and the terminal is the shell's again.
        return False
    manner = Manner(options.plain, options.speak, sound_launcher(user, dict(options.sound_env)))
    try:
        return log_in(home, user, manner, via)
    except (Locked, Unavailable) as error:
        if isinstance(error, Locked) and error.seconds is None:
            raise
        return recover(home, user, manner, via, reason=str(error))


def _forget_the_caller() -> None:
    """Libraries read many variables, and the caller may have chosen any of them."""
    os.environ.clear()
    os.environ.update(PATH=SAFE_PATH, LANG="C.UTF-8", HF_HUB_OFFLINE="1")
    os.chdir("/")
    os.umask(0o022)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("dialogauth's PAM entry", add_help=False, allow_abbrev=False)
    parser.add_argument("--home", type=Path, required=True)
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--plain", action="store_true")
    parser.add_argument("--speak", action="store_true", default=None)
    parser.add_argument("--sound-env", type=_assignment, action="append", default=[])
    return parser.parse_args()


def _assignment(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def _tell(message: str) -> None:
    with suppress(OSError):
        os.write(2, f"dialogauth: {printable(message)}\n".encode())


if __name__ == "__main__":
    main()
