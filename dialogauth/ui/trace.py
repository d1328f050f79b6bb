"""Explaining a replay turn by turn, in lines that read as well in a file as on a terminal."""

from rich.console import Console
from rich.text import Text

from dialogauth.domain.decision import Policy
from dialogauth.domain.evidence import LLR, Content, Doubt, Outcome
from dialogauth.domain.questions import Language
from dialogauth.domain.text import printable
from dialogauth.service.scripts.replay import Played, Replay

_GAUGE = 41
_OVERHANG: LLR = 3
_COLOURS = {
    Content.MATCH: "green",
    Content.MISMATCH: "red",
    Content.UNCLEAR: "yellow",
    Outcome.ACCEPT: "green",
    Outcome.REJECT: "red",
    Outcome.UNDECIDED: "yellow",
}
_DOUBTS = {
    Doubt.NO_SPEECH: "no speech",
    Doubt.CLIPPED: "clipped",
    Doubt.DROPOUT: "sound was lost",
    Doubt.TOO_NOISY: "too noisy here",
    Doubt.TALKED_OVER: "a second voice",
    Doubt.TOO_LONG: "too long",
    Doubt.NO_ANSWER: "no answer given",
    Doubt.HEDGE: "more than one answer",
    Doubt.INCOMPLETE: "incomplete",
}


def show_heading(title: str) -> None:
    Console(soft_wrap=True).print(Text(f"\n{title}\n{'=' * Text(title).cell_len}", "bold"))


def show_replay(replay: Replay, language: Language = "en") -> None:
    console, policy = Console(soft_wrap=True), replay.policy
    console.print(
        Text(
            f"{replay.user}, {replay.engine} engine: "
            f"reject at {policy.reject_at:+.1f}, accept at {policy.accept_at:+.1f}",
            "dim",
        )
    )
    for number, played in enumerate(replay.played, 1):
        console.print(*_explain(number, played, policy, language), sep="\n")
    count = sum(played.turn.request is None for played in replay.played)
    ending = f" after {count} answer{'s' * (count != 1)}: {replay.ending}."
    if not replay.as_expected:
        ending += "\nThe script expects otherwise."
    verdict = (replay.outcome.upper(), f"bold {_COLOURS[replay.outcome]}")
    console.print(Text.assemble("\n", verdict, ending))


def _explain(number: int, played: Played, policy: Policy, language: Language) -> list[Text]:
    turn = played.turn
    content = turn.verdict.content
    why_unclear = f": {_DOUBTS[turn.verdict.doubt]}" if turn.verdict.doubt else ""
    outcome = f"request: {turn.request}" if turn.request else content + why_unclear
    llrs = "  ".join(f"{rival} {llr:+.1f}" for rival, llr in turn.llrs.items())
    heard = f"“{printable(played.heard)}” " if played.heard else ""
    return [
        Text(f"\n{number}. {turn.prompt.wording(language)}", "bold"),
        _row("why", turn.purpose.value),
        _row("heard", heard, (outcome, _COLOURS[content])),
        _row("from", f"{printable(played.file.name)}, judged in {played.latency:.2f} s"),
        _row("rivals", llrs),
        _row("fused", f"{turn.fused:+5.1f}  reject ", _gauge(turn.fused, policy), " accept"),
    ]


def _row(label: str, *parts: str | Text | tuple[str, str]) -> Text:
    return Text.assemble((f"   {label:<7}", "dim"), *parts)


def _gauge(fused: LLR, policy: Policy) -> Text:
    low, high = policy.reject_at - _OVERHANG, policy.accept_at + _OVERHANG

    def place(llr: LLR) -> int:
        return round((min(max(llr, low), high) - low) / (high - low) * (_GAUGE - 1))

    reject, accept = place(policy.reject_at), place(policy.accept_at)
    cells = [("=", "red")] * reject + [
        ("|", ""),
        *[("-", "dim")] * (accept - reject - 1),
        ("|", ""),
    ]
    cells += [("=", "green")] * (_GAUGE - len(cells))
    # The marker keeps to its own side of each threshold, however close it is.
    if fused >= policy.accept_at:
        at = max(place(fused), accept + 1)
    elif fused <= policy.reject_at:
        at = min(place(fused), reject - 1)
    else:
        at = min(max(place(fused), reject + 1), accept - 1)
    cells[at] = ("O", "bold")
    return Text.assemble(*cells)
