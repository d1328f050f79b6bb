"""Looking at the question bank, and trying an answer against it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dialogauth.cli.options import PATH, json_option, notify, pass_home, print_json
from dialogauth.domain.evidence import Doubt, Verdict, unclear
from dialogauth.domain.text import printable

if TYPE_CHECKING:
    from dialogauth.answers.expected import Expected
    from dialogauth.service.home import Home


@click.command("check-answer")
@click.option("--question", required=True, metavar="ID", help="An id from `dialogauth questions`.")
@click.option("--enrolled", required=True, metavar="TEXT", help="The answer as it was typed.")
@click.option("--heard", metavar="TEXT", help="A transcript to judge.")
@click.option("--audio", type=PATH, metavar="FILE", help="A recording to judge.")
@json_option
@pass_home
def check_answer(
    home: "Home", question: str, enrolled: str, heard: str | None, audio: Path | None, as_json: bool
) -> None:
    """Judge one answer: match, mismatch or unclear.

    \b
    Examples:
      dialogauth check-answer --question favourite-colour --enrolled purple --heard 紫色
      dialogauth check-answer --question birthday --enrolled "23 July" --audio answer.m4a
    """
    if (heard is None) == (audio is None):
        raise click.UsageError("Give either --heard TEXT or --audio FILE.")
    expected = home.bank.expect(question, enrolled)
    if audio is None:
        verdict = expected.judge(heard or "")
    else:
        verdict, heard = _listen(home, audio, expected)
    result = verdict.content
    doubt = verdict.doubt
    if as_json:
        print_json({"result": result, "doubt": doubt, "heard": printable(heard or "")})
        return
    click.echo(f"{result} ({doubt})" if doubt else result)
    if audio and heard:
        notify(f"Heard: {printable(heard)}")


@click.command()
@click.argument("banks", nargs=-1, type=PATH, metavar="[BANK]...")
@json_option
@pass_home
def questions(home: "Home", banks: tuple[Path, ...], as_json: bool) -> None:
    """List the questions that can be asked.

    Name a bank of your own, as a file or a folder, to check it before adding it to the settings.

    \b
    Examples:
      dialogauth questions
      dialogauth questions office.toml
    """
    from dialogauth.answers.bank import load_bank

    bank = load_bank([*map(home.resolve, home.settings.banks), *banks])
    listed = bank.questions.values()
    if as_json:
        from dataclasses import asdict

        print_json([asdict(question) for question in listed])
        return
    width = max(len(question.id) for question in listed)
    for question in listed:
        wordings = printable("  ".join(question.text.values()))
        click.echo(f"{question.id:{width}}  {question.kind:6}  {wordings}")


def _listen(home: "Home", path: Path, expected: "Expected[Any]") -> tuple[Verdict, str]:
    from dialogauth.audio.files import read_audio
    from dialogauth.audio.quality import Unusable, assess
    from dialogauth.service.models.recogniser import load_checker

    speech = assess(read_audio(path))
    if isinstance(speech, Unusable):
        fault = "is clipped" if speech.reason is Doubt.CLIPPED else "has no speech"
        notify(printable(f"{path} {fault}. Record it again."))
        return unclear(speech.reason), ""
    heard = load_checker(home).hear(speech, expected)
    return heard.verdict, heard.text
