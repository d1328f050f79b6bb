"""The lines, words and controls of a service file, as pam.conf(5) defines them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from dialogauth.domain.errors import BadInput

Action = str | int
"""ignore, ok, done, bad, die or reset; or how many entries to jump over."""
Control = Mapping[str, Action]
"""The action for each value that a module may return."""

TYPES = ("auth", "account", "password", "session")
RETURN_VALUES = (
    *("success", "ignore", "abort", "try_again", "incomplete", "module_unknown", "bad_item"),
    *("open_err", "symbol_err", "service_err", "system_err", "buf_err", "session_err"),
    *("auth_err", "perm_denied", "authinfo_unavail", "user_unknown", "maxtries", "acct_expired"),
    *("cred_insufficient", "cred_unavail", "cred_expired", "cred_err"),
    *("new_authtok_reqd", "authtok_err", "authtok_recover_err", "authtok_lock_busy"),
    *("authtok_disable_aging", "authtok_expired", "no_module_data", "conv_err", "conv_again"),
)
ALWAYS_BAD: Control = dict.fromkeys(RETURN_VALUES, "bad")

_KEYWORDS = {
    "required": "success=ok new_authtok_reqd=ok ignore=ignore default=bad",
    "requisite": "success=ok new_authtok_reqd=ok ignore=ignore default=die",
    "sufficient": "success=done new_authtok_reqd=done default=ignore",
    "optional": "success=ok new_authtok_reqd=ok default=ignore",
}
_PAIR = re.compile(
    rf"\s*(default|{'|'.join(RETURN_VALUES)})\s*=\s*(ignore|ok|done|bad|die|reset|0*[1-9]\d*)\s*",
    re.ASCII,
)
_WORD = re.compile(r"\[((?:\\\]|[^\]])*)\]?|([^ \t\n]+)")
_BLANKS = " \t\n"


@dataclass(frozen=True)
class Line:
    """One logical line, which backslashes may spread over the rows `number` to `last`."""

    path: Path
    number: int
    last: int
    words: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.path}:{self.number}"

    @property
    def type(self) -> str:
        return self.words[0].removeprefix("-").lower()

    def word(self, index: int) -> str:
        return self.words[index] if index < len(self.words) else ""


def rows_of(text: str) -> list[str]:
    """Unlike `splitlines`, libpam ends a row only at a line feed."""
    return re.findall(r".*\n|.+", text)


def parse_lines(path: Path, text: str) -> Iterator[Line]:
    first, begun = 0, ""
    for number, row in enumerate(rows_of(text), 1):
        content, comment, _ = row.partition("#")
        if not (content := content.rstrip(_BLANKS)):
            continue
        first = first or number
        if content.endswith("\\") and not comment:
            begun += f"{content[:-1]} "
            continue
        found = _WORD.findall(begun + content)
        words = tuple(plain or bracketed.replace("\\]", "]") for bracketed, plain in found)
        yield Line(path, first, number, words)
        first, begun = 0, ""
    if first:
        raise BadInput(f"{path}:{first} is continued past the end of the file. Remove the \\.")


def parse_control(word: str) -> Control | None:
    """None if it is malformed."""
    pairs = _KEYWORDS.get(word.lower(), word)
    if _PAIR.sub("", pairs).strip():
        return None
    control: dict[str, Action] = {}
    for value, name in _PAIR.findall(pairs):
        action = int(name) if name.isdigit() else name
        if value == "default":
            control = dict.fromkeys(RETURN_VALUES, action) | control
        else:
            control[value] = action
    return {**ALWAYS_BAD, **control}


def quoted(argument: str) -> str:
    if "#" in argument or "\\" in argument or not argument.isprintable():
        raise BadInput(f"PAM cannot be given {argument!r}. Choose one without # or \\.")
    if " " in argument or argument.startswith("["):
        return "[" + argument.replace("]", "\\]") + "]"
    return argument
