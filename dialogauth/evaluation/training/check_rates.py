"""The answer check's error rates for each kind of answer, which set what an answer is worth."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dialogauth.domain.decision import CHALLENGE, CheckRates
from dialogauth.domain.questions import Kind
from dialogauth.evaluation.answers.report import Result, by_kind, run_trials
from dialogauth.evaluation.answers.trials import AnswerTrial, NoAnswers, Truth, read_trials
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.service.home import Home
from dialogauth.service.models.recogniser import load_checker

_UNRELATED = 2


def measure_check_rates(manifests: Sequence[Path], home: Home) -> dict[str, CheckRates] | None:
    """None if no clip has a transcript that is an answer. The margins were tuned on background."""
    trials: dict[Clip, list[AnswerTrial]] = {}
    for manifest in manifests:
        with suppress(NoAnswers):
            found = read_trials(manifest, home.bank)
            trials |= {
                clip: few_wrong(own)
                for clip, own in found.items()
                if clip.role is not Role.BACKGROUND
            }
    return check_rates(run_trials(trials, load_checker(home, threads=1))) if trials else None


def few_wrong(trials: Sequence[AnswerTrial]) -> list[AnswerTrial]:
    """One clip's right answers, and a few unrelated ones of each kind. The recogniser is slow."""
    return [
        trial
        for kind in dict.fromkeys(each.spoken.kind for each in trials)
        for truth, count in ((Truth.RIGHT, 1), (Truth.UNRELATED, _UNRELATED))
        for trial in [t for t in trials if (t.spoken.kind, t.truth) == (kind, truth)][:count]
    ]


def check_rates(results: Sequence[Result]) -> dict[str, CheckRates]:
    """Each kind's rate is smoothed by one error at the rate of all kinds together.

    So no rate is 0, and a kind that the corpus lacks gets the overall rate.
    """
    rates = by_kind(results)

    def smoothed(kind: str, measure: str) -> float:
        seen = {name: own[measure] for name, own in rates.items() if measure in own}
        errors, trials = (
            sum(part) for part in zip(*(it[:2] for it in seen.values()), (1, 2), strict=True)
        )
        own_errors, own_trials = seen[kind][:2] if kind in seen else (0, 0)
        return float(f"{(own_errors + 1) / (own_trials + trials / errors):.2g}")

    measures = ("mismatched", "unclear", "unrelated_matched")
    return {
        str(kind): CheckRates(*(smoothed(kind, measure) for measure in measures))
        for kind in (*Kind, CHALLENGE)
    }
