"""Showing text that came from a user."""

import re

# Controls, lone surrogates, line separators, and the marks that reorder a line.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"
)


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Keep it from acting on the terminal and, unless `keep_lines`, on one line."""
    lines = text.split("\n") if keep_lines else [text]
    return "\n".join(_UNSAFE.sub(" ", line) for line in lines)
