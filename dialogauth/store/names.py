"""User names, in any script. A name is only ever data: never a path, markup or SQL."""

import unicodedata

from dialogauth.domain.errors import BadInput

LONGEST_NAME = 64
_UNSEEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}
# Persian and the Indic scripts cannot be spelt without these.
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


def user_name(typed: str) -> str:
    """The one spelling of a name, however a keyboard composed its accents."""
    name = unicodedata.normalize("NFC", typed.strip())
    if not 0 < len(name) <= LONGEST_NAME:
        raise BadInput(f"A user name needs 1 to {LONGEST_NAME} characters, not {len(name)}.")
    if name != name.strip(_JOINERS) or any(map(_is_unseen, name)):
        raise BadInput(f"The user name {name!r} has an invisible character. Type it again.")
    return name


def _is_unseen(char: str) -> bool:
    return unicodedata.category(char) in _UNSEEN and char not in _JOINERS
