"""Training one view's UBM, NAP and cohort."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.utils.extmath import randomized_svd

from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training.material import BackgroundSession, draw_channels, seeded
from dialogauth.voice.acoustics import audible_spectra
from dialogauth.voice.features import Frames
from dialogauth.voice.gmm import Floats, Gmm
from dialogauth.voice.normalisation import NAP, Cohort, ViewModel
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
_MILDER = 8
"""Decibels of SNR."""
_DEGRADED_EVERY = 5
_COHORT_STEP = 0.9
"""In standard deviations. Only the cohort's mean and spread are used, so it can be coarse."""


@dataclass(frozen=True, eq=False)
class AugmentedSession:
    """One session's spectra, as recorded and with two kinds of augmentation."""

    clean: list[Frames]
    mild: list[Frames]
    """Each clip in a mild channel of its own."""
    harsh: list[Frames]
    """All clips in one channel; none if the session is too short to enrol."""


def augment_sessions(background: Sequence[BackgroundSession]) -> list[AugmentedSession]:
    # NAP can learn what noises have in common, but not the pitch of each hum or tone.
    channels = draw_channels(background, 0, noises=("hiss", "hiss", "babble"))

    def augment(seed: int) -> AugmentedSession:
        recorded, random = background[seed], seeded(1, seed)
        *drawn, one = (
            channels[i] for i in random.integers(len(channels), size=len(recorded.speeches) + 1)
        )
        mild = [
            replace(speech, samples=replace(it, snr=it.snr + _MILDER).apply(speech.samples, random))
            for speech, it in zip(recorded.speeches, drawn, strict=True)
        ]
        harsh = recorded.through(one, random).speeches if recorded.can_enrol else []
        versions = recorded.speeches, mild, harsh
        return AugmentedSession(*([*map(audible_spectra, each)] for each in versions))

    return on_all_cores(augment, range(len(background)), "Varying channels")


def train_extractor(view: View, sessions: Sequence[AugmentedSession]) -> Extractor:
    def sample(session: AugmentedSession) -> tuple[Frames, ...]:
        parts = zip(*map(view.features, session.clean + session.mild), strict=True)
        return tuple(np.vstack(part)[::_FRAME_STRIDE].copy() for part in parts)

    alignment_features, speaker_features = map(
        np.vstack,
        zip(
            *on_all_cores(sample, [session for session in sessions if session.harsh], "Describing"),
            strict=True,
        ),
    )
    ubm = _fit_ubm(alignment_features[:: max(1, len(alignment_features) // _CLUSTERED_FRAMES)])
    posteriors = ubm.posteriors(alignment_features)
    fits = on_all_cores(
        lambda own: _mean_and_whitener(own, speaker_features), posteriors, "Whitening"
    )
    means, whiteners = (np.array(part, np.float32) for part in zip(*fits, strict=True))
    return Extractor(view, ubm, means, whiteners)


def train_view(
    extractor: Extractor, sessions: Sequence[AugmentedSession], strength: float = _WHITENING
) -> ViewModel:
    def count(session: AugmentedSession) -> list[Statistics]:
        return list(map(extractor.statistics, session.clean + session.mild))

    def within_speaker(clips: list[Statistics]) -> Floats:
        vectors = np.array(list(map(extractor.answer_vector, clips)))
        return np.asarray(vectors - vectors.mean(axis=0))

    def enrol(session: AugmentedSession) -> list[Floats]:
        totals = (total(map(extractor.statistics, each)) for each in (session.clean, session.harsh))
        return list(map(extractor.speaker_vector, totals))

    counted = on_all_cores(count, sessions, "Counting")
    extractor = _weight_by_stability(extractor, counted)
    enrolled = on_all_cores(enrol, [session for session in sessions if session.harsh], "Adapting")
    voices, degraded = np.array(enrolled).swapaxes(0, 1)
    # A harsh channel also hides the voice; NAP should remove only what it adds.
    added = degraded - np.vecdot(degraded, voices)[:, None] * voices
    deviations = np.vstack([*on_all_cores(within_speaker, counted, "Comparing"), added])
    nap = fit_nap(deviations, _DIRECTIONS, strength)
    voices[::_DEGRADED_EVERY] = degraded[::_DEGRADED_EVERY]
    return ViewModel(extractor, nap, _cohort(nap.remove(voices)))


def fit_nap(deviations: Floats, count: int, strength: float) -> NAP:
    """Shrink the main directions of `deviations`; a strength of 0.5 would leave them all equal."""
    _, spreads, directions = randomized_svd(deviations, count + 1, n_iter=2, random_state=0)
    kept = (spreads[-1] / spreads[:-1]) ** (2 * strength)
    return NAP(directions[:-1], 1 - kept)


def _fit_ubm(frames: Frames) -> Gmm:
    mixture = GaussianMixture(
        COMPONENTS, covariance_type="diag", max_iter=12, init_params="k-means++", random_state=0
    )
    # Further EM iterations move the components without telling voices apart any better.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.set_params(reg_covar=0.01 * float(frames.var(axis=0).min())).fit(frames)
    parts = mixture.weights_, mixture.means_, mixture.covariances_
    return Gmm(*(part.astype(np.float32) for part in parts))


def _mean_and_whitener(posteriors: Floats, speaker_features: Frames) -> tuple[Floats, Floats]:
    own = posteriors > _SPEAKS_FOR_COMPONENT
    covariance = np.cov(
        speaker_features[own].T, aweights=posteriors[own], bias=True, dtype=np.float32
    )
    spreads = np.sqrt(np.diag(covariance) + 1e-9)
    values, axes = np.linalg.eigh(covariance / np.outer(spreads, spreads))
    whitener = axes / np.sqrt(values + _RIDGE) @ axes.T / spreads[:, None]
    return posteriors @ speaker_features / posteriors.sum(), whitener


def _weight_by_stability(extractor: Extractor, background: Sequence[list[Statistics]]) -> Extractor:
    """Scale each component by how little it varies between one person's clips."""
    scatter = weight = np.full(len(extractor.means), 1e-6)
    for clips in background:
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
