"""`dialogauth replay` and `dialogauth demo`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dialogauth.cli.options import PATH, json_option, notify, pass_home, print_json

if TYPE_CHECKING:
    from dialogauth.service.home import Home
    from dialogauth.service.scripts.replay import Played


@click.command()
@click.argument("file", type=PATH)
@click.option("--seed", type=int, help="Make the choice of questions repeatable.")
@json_option
@pass_home
def replay(home: "Home", file: Path, seed: int | None, as_json: bool) -> None:
    """Run a login over recordings, and explain every turn.

    It grants nothing and never changes the store. It exits 0 when the outcome is the one that
    the script expects, and 1 when it is not.

    \b
    Example:
      dialogauth replay profiles/sam/owner.toml --seed 1
    """
    from dialogauth.service.authenticator import Authenticator
    from dialogauth.service.scripts import replay as replaying
    from dialogauth.ui.trace import show_replay

    result = replaying.replay(Authenticator(home), file, seed)
    if as_json:
        turns = [_turn_json(played) for played in result.played]
        verdict = {"outcome": result.outcome, "why": result.ending, "engine": result.engine}
        print_json({**verdict, "turns": turns})
    else:
        show_replay(result)
    replaying.blame_unusable_recording(result)
    sys.exit(0 if result.as_expected else 1)


@click.command()
@pass_home
def demo(home: "Home") -> None:
    """Enrol sample people, then replay owners and impostors.

    It needs no microphone, and uses a throwaway store. The voices are synthetic; the scores
    are real.

    \b
    Example:
      dialogauth demo
    """
    from dialogauth.service.scripts.demo import scenes
    from dialogauth.ui.trace import show_heading, show_replay

    click.echo("The people are made up and their voices are synthetic. The scores are real.")
    click.echo("Each is a log ratio: above zero favours the owner over that rival.")
    as_expected = True
    for scene, result in scenes(home.models, notify):
        show_heading(scene.title)
        show_replay(result, scene.language)
        as_expected &= result.as_expected
    click.echo("\nTo try it with your own voice, run `dialogauth`. Add --speak to hear it.")
    sys.exit(0 if as_expected else 1)


def _turn_json(played: "Played") -> dict[str, object]:
    from dialogauth.domain.decision import CHALLENGE, Rival
    from dialogauth.domain.questions import Ask

    turn, prompt = played.turn, played.turn.prompt
    return {
        "question": prompt.question.id if isinstance(prompt, Ask) else CHALLENGE,
        "digits": None if isinstance(prompt, Ask) else prompt.digits or None,
        "text": None if isinstance(prompt, Ask) else " ".join(prompt.english) or None,
        "request": turn.request,
        "why": turn.purpose,
        "audio": str(played.file),
        "heard": played.heard,
        "content": turn.verdict.content,
        "doubt": turn.verdict.doubt,
        "voice": turn.llrs[Rival.INSIDER],
        "rivals": turn.llrs,
        "fused": turn.fused,
        "latency": played.latency,
    }
