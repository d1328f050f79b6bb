"""Error rates and lengths of whole logins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dialogauth.answers.bank import Bank
from dialogauth.dialog.ratios import MOST_ANSWERS
from dialogauth.domain.decision import Policy, Rival
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Outcome
from dialogauth.domain.progress import track
from dialogauth.domain.settings import Order
from dialogauth.evaluation.actors import OWNER, Casting, Part, cast, made_up_profiles, play
from dialogauth.evaluation.manifest import ALL
from dialogauth.evaluation.metrics import Estimate, Flags, mean_estimate
from dialogauth.evaluation.trials import pooled_sets
from dialogauth.evaluation.visits import Visit


@dataclass(frozen=True)
class Figures:
    dialogs: int
    errors: Estimate
    """The share of owners who are rejected, or of a rival who is accepted."""
    answers: Estimate
    """The mean number given, counting those that were asked again."""


@dataclass(frozen=True, eq=False)
class Logins:
    castings: Sequence[Casting]
    errors: Flags
    answers: NDArray[np.intp]

    def of_sets(self, sets: set[str]) -> Self:
        wanted = np.array([casting.visit.set in sets for casting in self.castings], bool)
        castings = [casting for casting in self.castings if casting.visit.set in sets]
        return type(self)(castings, self.errors[wanted], self.answers[wanted])

    def figures(self) -> Figures:
        who = [c.visit.speaker for c in self.castings], [c.claimed for c in self.castings]
        errors, answers = mean_estimate(self.errors, *who), mean_estimate(self.answers, *who)
        return Figures(len(self.castings), errors, answers)


@dataclass(frozen=True)
class DialogReport:
    sets: Mapping[str, Mapping[Part, Figures]]
    owner_lengths: Sequence[float]
    """The share of owners' logins that take 0, 1, 2... answers."""
    voice_alone: Figures
    """Owners, were no answer misheard."""
    fixed: Mapping[int, Estimate]
    """Owners rejected, by voice alone, in dialogs of a set length that let in as many insiders."""

    def as_json(self) -> dict[str, object]:
        """Rates are in percent."""
        return {
            **_parts_json(self.sets[ALL]),
            "sets": {name: _parts_json(parts) for name, parts in self.sets.items()},
            "voice_alone": _parts_json({OWNER: self.voice_alone}),
            "fixed": {n: _json("owner_rejected", rate, 100) for n, rate in self.fixed.items()},
        }


def evaluate_dialog(
    visits: Sequence[Visit], bank: Bank, policies: Mapping[str, Policy], order: Order
) -> DialogReport:
    """`policies` holds the one that each speaker is judged by, so that they can be held out."""
    profiles = made_up_profiles(bank, policies[visits[0].speaker])

    def logins(part: Part, *, misheard: bool = True) -> Logins:
        castings, errors, answers = cast(part, visits), [], []
        for casting in track(castings, f"Playing the {part}"):
            policy = policies[casting.visit.speaker]
            dialog = play(casting, profiles, policy, order, misheard=misheard)
            errors.append((dialog.outcome is Outcome.ACCEPT) != (part == OWNER))
            answers.append(len(dialog.turns))
        return Logins(castings, np.array(errors, bool), np.array(answers, np.intp))

    played = {part: logins(part) for part in (OWNER, *Rival)}
    names = dict.fromkeys(visit.set for visit in visits)
    pooled = pooled_sets(names)
    sets = {}
    for name, members in ({name: {name} for name in names} | {ALL: pooled}).items():
        parts = {part: each.of_sets(members) for part, each in played.items()}
        if all(each.castings for each in parts.values()):
            sets[name] = {part: each.figures() for part, each in parts.items()}
    if ALL not in sets:
        raise BadInput("Too few enrolled speakers have usable speech to play every part.")
    owners, insiders = played[OWNER].of_sets(pooled), played[Rival.INSIDER].of_sets(pooled)
    return DialogReport(
        sets,
        (np.bincount(owners.answers) / len(owners.answers)).tolist(),
        logins(OWNER, misheard=False).of_sets(pooled).figures(),
        {count: _fixed(count, owners, insiders) for count in range(1, MOST_ANSWERS + 1)},
    )


def _fixed(answers: int, owners: Logins, insiders: Logins) -> Estimate:
    def ratios(logins: Logins) -> NDArray[np.float64]:
        return np.array([c.visit.ratio(range(answers), c.claimed) for c in logins.castings])

    ranked = np.sort(ratios(insiders))[::-1]
    threshold = ranked[min(int(insiders.errors.sum()), len(ranked) - 1)]
    return mean_estimate(ratios(owners) <= threshold, [c.claimed for c in owners.castings])


def _parts_json(parts: Mapping[Part, Figures]) -> dict[str, object]:
    keys: dict[str, object] = {}
    for part, figures in parts.items():
        name = part.replace("-", "_")
        keys |= _json(f"{name}_{'rejected' if part == OWNER else 'accepted'}", figures.errors, 100)
        keys |= _json(f"{name}_answers", figures.answers, 1) | {f"{name}_logins": figures.dialogs}
    return keys


def _json(key: str, estimate: Estimate, scale: int) -> dict[str, object]:
    value, *interval = (round(scale * part, 3) for part in estimate)
    return {key: value, f"{key}_interval": interval}
