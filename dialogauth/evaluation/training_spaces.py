"""Training one view's background model, nuisance directions and cohort."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.utils.extmath import randomized_svd

from dialogauth.evaluation.channels import HARSH, MILD, Channel
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training_material import Sitting, seeded
from dialogauth.voice.acoustics import audible_spectra
from dialogauth.voice.features import Frames
from dialogauth.voice.gmm import Floats, Gmm
from dialogauth.voice.spaces import Cohort, Nuisance, Space
from dialogauth.voice.supervector import Extractor, Statistics, total
from dialogauth.voice.views import View

COMPONENTS = 128
_CLUSTERED_FRAMES = 80_000
_FRAME_STRIDE = 4
_SPEAKS_FOR_COMPONENT = 0.02
_RIDGE = 0.1
_DIRECTIONS = 140
_WHITENING = 1.0
_COHORT = 400
_HARMED_EVERY = 5
_COHORT_STEP = 0.9
"""In standard deviations. Only the cohort's mean and spread are used, so it can be coarse."""


@dataclass(frozen=True, eq=False)
class Takes:
    """One sitting's spectra, as recorded and in two kinds of made-up surroundings."""

    clean: list[Frames]
    varied: list[Frames]
    """Each clip in a mild channel of its own."""
    harsh: list[Frames]
    """All clips in one channel; none if the sitting is too short to enrol."""

    @classmethod
    def of(cls, sitting: Sitting, seed: int) -> Self:
        random = seeded(1, seed)
        varied = [
            replace(speech, samples=Channel.draw(MILD, random).carry(speech.samples, random))
            for speech in sitting.speeches
        ]
        harsh = (
            sitting.through(Channel.draw(HARSH, random), random).speeches
            if sitting.can_enrol
            else []
        )
        return cls(*([*map(audible_spectra, each)] for each in (sitting.speeches, varied, harsh)))


def record_takes(sittings: Sequence[Sitting]) -> list[Takes]:
    seeds = range(len(sittings))
    return on_all_cores(lambda seed: Takes.of(sittings[seed], seed), seeds, "Varying channels")


def train_extractor(view: View, takes: Sequence[Takes]) -> Extractor:
    def sample(take: Takes) -> tuple[Frames, ...]:
        parts = zip(*map(view.describe, take.clean + take.varied), strict=True)
        return tuple(np.vstack(part)[::_FRAME_STRIDE].copy() for part in parts)

    outlines, details = map(
        np.vstack,
        zip(
            *on_all_cores(sample, [take for take in takes if take.harsh], "Describing"), strict=True
        ),
    )
    sounds = _cluster(outlines[:: max(1, len(outlines) // _CLUSTERED_FRAMES)])
    shares = sounds.posteriors(outlines)
    fits = on_all_cores(lambda own: _mean_and_whitener(own, details), shares, "Whitening")
    means, whiteners = (np.array(part, np.float32) for part in zip(*fits, strict=True))
    return Extractor(view, sounds, means, whiteners)


def train_space(
    extractor: Extractor, takes: Sequence[Takes], strength: float = _WHITENING
) -> Space:
    def count(take: Takes) -> list[Statistics]:
        return list(map(extractor.statistics, take.clean + take.varied))

    def wanderings(clips: list[Statistics]) -> Floats:
        vectors = np.array(list(map(extractor.answer_vector, clips)))
        return np.asarray(vectors - vectors.mean(axis=0))

    def enrol(take: Takes) -> list[Floats]:
        totals = (total(map(extractor.statistics, each)) for each in (take.clean, take.harsh))
        return list(map(extractor.speaker_vector, totals))

    counted = on_all_cores(count, takes, "Counting")
    extractor = _trust_steady_sounds(extractor, counted)
    enrolled = on_all_cores(enrol, [take for take in takes if take.harsh], "Adapting")
    voices, harmed = np.array(enrolled).swapaxes(0, 1)
    # A harsh channel also hides the voice; only what it adds is nuisance.
    added = harmed - np.vecdot(harmed, voices)[:, None] * voices
    moves = np.vstack([*on_all_cores(wanderings, counted, "Comparing"), added])
    nuisance = fit_nuisance(moves, _DIRECTIONS, strength)
    voices[::_HARMED_EVERY] = harmed[::_HARMED_EVERY]
    return Space(extractor, nuisance, _cohort(nuisance.remove(voices)))


def fit_nuisance(moves: Floats, count: int, strength: float) -> Nuisance:
    """Shrink the main directions of `moves`; a strength of 0.5 would leave them all equal."""
    _, spreads, directions = randomized_svd(moves, count + 1, n_iter=2, random_state=0)
    kept = (spreads[-1] / spreads[:-1]) ** (2 * strength)
    return Nuisance(directions[:-1], 1 - kept)


def _cluster(frames: Frames) -> Gmm:
    mixture = GaussianMixture(
        COMPONENTS, covariance_type="diag", max_iter=12, init_params="k-means++", random_state=0
    )
    # Further rounds move the components without telling voices apart any better.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.set_params(reg_covar=0.01 * float(frames.var(axis=0).min())).fit(frames)
    parts = mixture.weights_, mixture.means_, mixture.covariances_
    return Gmm(*(part.astype(np.float32) for part in parts))


def _mean_and_whitener(shares: Floats, details: Frames) -> tuple[Floats, Floats]:
    own = shares > _SPEAKS_FOR_COMPONENT
    covariance = np.cov(details[own].T, aweights=shares[own], bias=True, dtype=np.float32)
    spreads = np.sqrt(np.diag(covariance) + 1e-9)
    values, axes = np.linalg.eigh(covariance / np.outer(spreads, spreads))
    whitener = axes / np.sqrt(values + _RIDGE) @ axes.T / spreads[:, None]
    return shares @ details / shares.sum(), whitener


def _trust_steady_sounds(extractor: Extractor, sittings: Sequence[list[Statistics]]) -> Extractor:
    """Scale each component by how little it varies between one person's clips."""
    scatter = weight = np.full(len(extractor.means), 1e-6)
    for clips in sittings:
        counts, sums = (np.stack(part, axis=1) for part in zip(*clips, strict=True))
        usual = sums.sum(axis=1, keepdims=True) / (counts.sum(axis=1, keepdims=True) + 0.01)
        deviations = (sums - counts * usual) / np.sqrt(counts + 2) @ extractor.whiteners
        scatter = scatter + (deviations**2).sum(axis=(1, 2))
        weight = weight + (counts / (counts + 2)).sum(axis=(1, 2))
    trust = np.sqrt(weight / scatter).astype(np.float32)
    return replace(extractor, whiteners=extractor.whiteners * trust[:, None, None])


def _cohort(voices: Floats) -> Cohort:
    members = voices[np.linspace(0, len(voices) - 1, min(len(voices), _COHORT), dtype=int)]
    step = _COHORT_STEP * float(members.std())
    return Cohort(np.round(members / step).clip(-127, 127).astype(np.int8), step)
