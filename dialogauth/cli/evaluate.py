"""`dialogauth evaluate`."""

import click

from dialogauth.cli.evaluate_answers import answers
from dialogauth.cli.evaluate_dialog import dialog
from dialogauth.cli.evaluate_engine import ablation, conditions
from dialogauth.cli.evaluate_voice import papers, voice


@click.group(commands=[voice, dialog, answers, papers, conditions, ablation])
def evaluate() -> None:
    """Measure error rates on a corpus or on your own recordings."""
