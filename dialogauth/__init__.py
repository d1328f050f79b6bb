"""Log a person in through a short spoken conversation. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dialogauth._api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that the command line starts without numpy.
        return getattr(import_module("dialogauth._api"), name)
