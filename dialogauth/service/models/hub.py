"""Downloading a file from the Hugging Face hub."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.files import MEGABYTE
from dialogauth.domain.progress import track

_SECONDS_TO_CONNECT = 5


class Pin(NamedTuple):
    """One version of a repository, and the SHA-256 of each of its files that we use."""

    revision: str
    hashes: Mapping[str, str]


def download(repository: str, name: str, target: Path, pin: Pin | None = None) -> None:
    """Try once. The hub's own client would retry for half a minute, and keep a second copy."""
    digest = hashlib.sha256()
    with target.open("wb") as file:
        for piece in _pieces(repository, name, pin.revision if pin else None):
            file.write(piece)
            digest.update(piece)
    if pin and digest.hexdigest() != pin.hashes[name]:
        raise Unavailable(f"{name} from {repository} does not have its published hash.")


def _pieces(repository: str, name: str, revision: str | None) -> Iterator[bytes]:
    # Otherwise the client reports which tools it runs under, and fetches a list of them.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants, get_session, hf_hub_url
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    patience = constants.HF_HUB_DOWNLOAD_TIMEOUT
    try:
        with get_session().stream(
            "GET",
            hf_hub_url(repository, name, revision=revision),
            headers=build_hf_headers(),
            timeout=(_SECONDS_TO_CONNECT, patience, patience, patience),
        ) as response:
            if response.is_success:
                count = int(response.headers.get("content-length", 0)) // MEGABYTE + 1
                yield from track(response.iter_bytes(MEGABYTE), f"Fetching {name}", count)
                return
            cause = f"the hub answered {response.status_code} {response.reason_phrase}"
    except Exception as error:  # The HTTP library differs between versions of the hub's client.
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
    raise Unavailable(f"{repository} cannot be fetched ({cause}).")
