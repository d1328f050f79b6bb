"""Every way out of an interactive command ends in one line, on a terminal left as it was found."""

import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from dialogauth.domain.errors import DialogAuthError, Locked, Unavailable
from dialogauth.domain.sound import SoundFault
from dialogauth.ui.front import Cancelled, Expired
from dialogauth.ui.messages import Messages

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_COULD_NOT_RUN = 4


@contextmanager
def guarded(messages: Messages) -> Iterator[None]:
    """Turn signals and crashes into errors, and word the errors that anybody can meet."""
    _settle_environment()
    try:
        with on_signals(_cancel), _watched_terminal():
            yield
    except DialogAuthError as error:
        error.args = (word_error(messages, error),)
        raise
    except OSError:
        raise
    except Exception as error:
        # Its message could quote an answer, so only its kind and place are told.
        frames = traceback.extract_tb(error.__traceback__)
        place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}"
        raise Unavailable(messages("error.crash", kind=type(error).__name__, place=place)) from None


def word_error(messages: Messages, error: DialogAuthError) -> str:
    match error:
        case Cancelled():
            return messages("error.cancelled")
        case Expired():
            return messages("error.expired")
        case SoundFault(fault=fault):
            return messages(f"fault.{fault}")
        case Locked(seconds=seconds):
            return messages(
                "error.disabled" if seconds is None else "error.locked", seconds=seconds
            )
        case _:
            return str(error)


@contextmanager
def on_signals(react: Callable[[], None]) -> Iterator[None]:
    before = {ending: signal.signal(ending, lambda *_: react()) for ending in _ENDINGS}
    try:
        yield
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


def _settle_environment() -> None:
    # These would make Textual import a driver, press keys or log what is typed.
    for name in [name for name in os.environ if name.startswith("TEXTUAL")]:
        del os.environ[name]
    # The Kitty keyboard protocol reports each key, which can bypass a Chinese input method.
    os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "1"
    # Idle BLAS threads spin, and halve the speed of the recogniser.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


def _cancel() -> NoReturn:
    raise Cancelled


@contextmanager
def _watched_terminal() -> Iterator[None]:
    """Under PAM no signal tells of a hang-up, a new window size or the caller's death."""
    over = threading.Event()

    def watch(parent: int, size: os.terminal_size) -> None:
        while not over.wait(0.2):
            try:
                before, size = size, os.get_terminal_size(0)
            except OSError:
                # There is nothing left to restore, and Textual would spin on it for ever.
                os._exit(_COULD_NOT_RUN)
            if size != before:
                os.kill(os.getpid(), signal.SIGWINCH)
            if os.getppid() != parent:
                return os.kill(os.getpid(), signal.SIGTERM)
        return None

    if os.isatty(0):
        threading.Thread(target=watch, args=(os.getppid(), os.get_terminal_size(0))).start()
    try:
        yield
    finally:
        over.set()
