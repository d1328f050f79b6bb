"""The lines that `dialogauth doctor` prints."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from dialogauth.domain.text import printable
from dialogauth.service.admin.doctor import Finding
from dialogauth.ui.messages import Messages

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "red")}


def word_finding(messages: Messages, finding: Finding) -> str:
    return printable(messages(finding.wording, **finding.values), keep_lines=True)


def draw_finding(messages: Messages, finding: Finding, *, plain: bool) -> None:
    console = Console()
    check, message = messages(f"doctor.{finding.check}"), word_finding(messages, finding)
    if plain or not console.is_terminal:
        print(f"{check}: {messages(f'doctor.{finding.state}')}. {message}", flush=True)
        return
    row = Table.grid(padding=(0, 1))
    row.add_column(width=1)
    row.add_column(width=15, style="bold")
    row.add_column(overflow="fold")
    row.add_row(Text(*_MARKS[finding.state]), check, Text(message))
    console.print(row)
