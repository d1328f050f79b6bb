"""The lines that `dialogauth doctor` prints."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from dialogauth.service.doctor import Finding
from dialogauth.ui.front import tame
from dialogauth.ui.words import Words

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "red")}


def word_finding(words: Words, finding: Finding) -> str:
    return tame(words(finding.wording, **finding.values))


def draw_finding(words: Words, finding: Finding, *, plain: bool) -> None:
    console = Console()
    check, message = words(f"doctor.{finding.check}"), word_finding(words, finding)
    if plain or not console.is_terminal:
        print(f"{check}: {words(f'doctor.{finding.state}')}. {message}", flush=True)
        return
    row = Table.grid(padding=(0, 1))
    row.add_column(width=1)
    row.add_column(width=15, style="bold")
    row.add_column(overflow="fold")
    row.add_row(Text(*_MARKS[finding.state]), check, Text(message))
    console.print(row)
