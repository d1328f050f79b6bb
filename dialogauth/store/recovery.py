"""One-time codes, for a cold or a broken microphone."""

import hmac
import secrets
import unicodedata

CODES_ISSUED = 8
# Crockford's alphabet has no look-alikes. Sixteen of its symbols are 80 bits: far too many
# to search, so a fast hash will do.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOK_ALIKES = str.maketrans("OIL", "011")
_GROUPS = _GROUP_LENGTH = 4


def new_codes() -> list[str]:
    return ["-".join(_group() for _ in range(_GROUPS)) for _ in range(CODES_ISSUED)]


def digest(key: bytes, code: str) -> bytes:
    """Hash a code, whatever its case, spacing and width."""
    typed = unicodedata.normalize("NFKC", code).upper().translate(_LOOK_ALIKES)
    symbols = "".join(filter(str.isalnum, typed))
    return hmac.digest(key, f"recovery code {symbols}".encode(), "sha256")


def _group() -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(_GROUP_LENGTH))
