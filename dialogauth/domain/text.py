"""Showing text that came from a user."""


def printable(text: str) -> str:
    """Keep it on one line, and keep it from acting on the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
