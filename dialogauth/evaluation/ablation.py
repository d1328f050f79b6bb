"""What each step of the engines buys: the equal error rate with that step left out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache

import numpy as np

from dialogauth.evaluation.calibrating import (
    EngineBench,
    engine_of,
    held_out_calibrations,
    trials_under,
)
from dialogauth.evaluation.manifest import ALL, Clip
from dialogauth.evaluation.metrics import Estimate, eer, eer_change
from dialogauth.evaluation.training_material import read_sittings
from dialogauth.evaluation.training_spaces import Takes, record_takes, train_extractor, train_space
from dialogauth.evaluation.trials import ANSWER_COUNTS, Bench, Trials, hear
from dialogauth.evaluation.voice_report import percent
from dialogauth.voice.calibration import Columns, Comparisons
from dialogauth.voice.engine import Engine, Neural, Observation, Voiceprint
from dialogauth.voice.features import Frames
from dialogauth.voice.spaces import Space
from dialogauth.voice.supervector import unit
from dialogauth.voice.trained import Background
from dialogauth.voice.views import Description, View

_WIDE_ALONE = "gmm, wide view alone"
_STRANGERS_SPREAD = 0.02
"""Brings a cosine to the scale of a normalised score, which the allowances are in."""


@dataclass(frozen=True)
class Step:
    """In percent, by number of answers."""

    eer: dict[int, float]
    change: dict[int, Estimate]
    """From the last row that left nothing out, on the same draws of speakers."""


def ablate(clips: Sequence[Clip], engine: Engine, gmm: Engine) -> dict[str, Step]:
    """`clips` holds trials and background clips. Every calibration is cross-validated."""
    steps, whole = {}, dict[int, Trials]()
    for name, bench in _variants(clips, engine, gmm):
        calibrations = held_out_calibrations(bench)
        trials = {n: trials_under(bench, calibrations, n).by_set()[ALL] for n in ANSWER_COUNTS}
        whole = whole if ": " in name else trials
        steps[name] = Step(
            {n: 100 * eer(each.owners, each.impostors) for n, each in trials.items()},
            {
                n: percent(eer_change(whole[n].score, each.score, each.speaker, each.claimed))
                for n, each in trials.items()
            },
        )
    return steps


def _variants(
    clips: Sequence[Clip], engine: Engine, gmm: Engine
) -> Iterator[tuple[str, EngineBench]]:
    takes, heard = record_takes(read_sittings(clips)), cache(hear)

    def bench_of(space: Space) -> EngineBench:
        return Bench.prepare(clips, replace(gmm, background=Background((space, space))), heard)

    yield "gmm", (bench := Bench.prepare(clips, gmm, heard))
    yield "gmm: no duration in the calibration", _altered(bench, _same_duration)
    yield "gmm: no allowance for shared channels", _altered(bench, _nothing_shared)
    yield _WIDE_ALONE, (bench := bench_of(gmm.background.spaces[0]))
    yield f"{_WIDE_ALONE}: no cohort", _altered(bench, _plain_gmm_cosine)
    for name, space in _retrained(gmm.background.spaces[0], takes):
        yield f"{_WIDE_ALONE}: {name}", bench_of(space)
    if engine.neural:
        yield engine.name, (bench := Bench.prepare(clips, engine, heard))
        yield f"{engine.name}: no GMM", _altered(bench, _no_gmm)
        yield f"{engine.name}: no duration in the calibration", _altered(bench, _same_duration)
        plain = replace(engine, neural=_plain_cosine(engine.neural))
        yield f"{engine.name}: no centring or whitening", Bench.prepare(clips, plain, heard)


def _retrained(wide: Space, takes: Sequence[Takes]) -> Iterator[tuple[str, Space]]:
    extractor = wide.extractor
    by_detail = train_extractor(_SortedByDetail(**asdict(extractor.view)), takes)
    yield "frames sorted by detail", train_space(by_detail, takes)
    spreads = np.linalg.norm(np.linalg.inv(extractor.whiteners), axis=1, keepdims=True)
    diagonal = replace(extractor, whiteners=np.eye(spreads.shape[-1], dtype=np.float32) / spreads)
    yield "diagonal covariances", train_space(diagonal, takes)
    yield "no nuisance projection", train_space(extractor, takes, strength=0)
    clean = [Takes(take.clean, [], take.harsh and take.clean) for take in takes]
    yield "no made-up channels", train_space(train_extractor(extractor.view, clean), clean)


class _SortedByDetail(View):
    """The usual GMM-UBM: one set of features does both jobs."""

    def describe(self, spectra: Frames) -> Description:
        detail = super().describe(spectra).detail
        return Description(detail, detail)


def _plain_cosine(neural: Neural) -> Neural:
    space = neural.space
    nuisance = replace(space.nuisance, removed=0 * space.nuisance.removed)
    return replace(neural, space=replace(space, centre=0 * space.centre, nuisance=nuisance))


def _plain_gmm_cosine(columns: Columns, models: Sequence[Voiceprint], heard: Observation) -> None:
    cosines = np.array([model.vectors[0] for model in models]) @ unit(heard.vectors[0])
    columns.scores[:, 0] = cosines / _STRANGERS_SPREAD


def _same_duration(columns: Columns, *_: object) -> None:
    columns.answered[:] = 5


def _nothing_shared(columns: Columns, *_: object) -> None:
    columns.shared[:] = 0


def _no_gmm(columns: Columns, *_: object) -> None:
    columns.scores[:, 0] = 0


def _altered(
    bench: EngineBench, alter: Callable[[Columns, Sequence[Voiceprint], Observation], None]
) -> EngineBench:
    """Change what the calibration is told, without listening again."""

    class Altered(Engine):
        def compare(
            self, voiceprints: Sequence[Voiceprint], answers: Sequence[Observation]
        ) -> Comparisons:
            comparisons = super().compare(voiceprints, answers)
            alter(Columns.of(comparisons), voiceprints, Observation.pool(answers))
            return comparisons

    engine = engine_of(bench)
    return replace(bench, scorer=Altered(engine.background, engine.neural, engine.calibration))
