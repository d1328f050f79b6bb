"""Downloading a file from the Hugging Face hub."""

from collections.abc import Iterator
from pathlib import Path

from dialogauth.domain.errors import Unavailable
from dialogauth.domain.files import MEGABYTE
from dialogauth.domain.progress import track

_SECONDS_TO_CONNECT = 5


def download(repository: str, name: str, target: Path, revision: str | None = None) -> None:
    """Try once. The hub's own client would retry for half a minute, and keep a second copy."""
    with target.open("wb") as file:
        file.writelines(_pieces(repository, name, revision))


def _pieces(repository: str, name: str, revision: str | None) -> Iterator[bytes]:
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
