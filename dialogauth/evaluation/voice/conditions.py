"""Another microphone, another room: error rates when recordings are made worse."""

import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import soxr
from numpy.random import Generator
from scipy import signal

from dialogauth.audio.quality import Decibels
from dialogauth.audio.utterance import RATE, Samples, Utterance
from dialogauth.domain.evidence import LLR
from dialogauth.evaluation.formatting import percent
from dialogauth.evaluation.manifest import ALL, Clip
from dialogauth.evaluation.metrics import Estimate, detection, mean_estimate
from dialogauth.evaluation.training.augmentation import add_noise, convolve
from dialogauth.evaluation.trials import PreparedCorpus, read_speech
from dialogauth.voice.engine import Engine
from dialogauth.voice.features import TELEPHONE_BAND

Condition = Callable[[Samples, Generator], Samples]

ANSWERS = 3
_SNRS = (15, 5)
_TILT: Decibels = -6
"""For each octave."""
_PCM = 2**15


def conditions(noises: Mapping[str, Samples], room: Samples | None) -> dict[str, Condition]:
    def noisy(noise: Samples, snr: Decibels) -> Condition:
        return lambda samples, random: add_noise(samples, noise, snr, random)

    found = {f"{name}, {snr} dB": noisy(noises[name], snr) for name in noises for snr in _SNRS}
    if room is not None:
        response = room / np.linalg.norm(room)
        found["room"] = lambda samples, _: convolve(samples, response)
    return found | {"telephone band": _telephone, "tilted": _tilted, "30 dB quieter": _quieter}


@dataclass(frozen=True)
class Errors:
    """In percent."""

    eer: Estimate
    false_accepts: Estimate
    owners_rejected: Estimate

    @classmethod
    def of(cls, corpus: PreparedCorpus, threshold: LLR) -> Self:
        trials = corpus.trials(ANSWERS).by_set()[ALL]
        owners, impostors = trials.where(trials.target), trials.where(~trials.target)
        accepted = mean_estimate(impostors.score >= threshold, impostors.speaker, impostors.claimed)
        rejected = mean_estimate(owners.score < threshold, owners.speaker)
        eer = detection(trials.score, trials.speaker, trials.claimed).eer
        return cls(*map(percent, (eer, accepted, rejected)))


def measure_conditions(
    clips: Sequence[Clip], engine: Engine, tested: Mapping[str, Condition], threshold: LLR
) -> dict[str, dict[str, Errors]]:
    """Apply each condition to the login alone, and to the enrolment as well."""
    clean = PreparedCorpus.prepare(clips, engine)
    errors = {"as recorded": {"neither": Errors.of(clean, threshold)}}
    for name, condition in tested.items():
        both = PreparedCorpus.prepare(
            clips, engine, partial(read_speech, alter=partial(_apply, condition))
        )
        corpora = {"login": replace(both, voiceprints=clean.voiceprints), "both": both}
        errors[name] = {side: Errors.of(corpus, threshold) for side, corpus in corpora.items()}
    return errors


def first_clips(clips: Sequence[Clip], most: int) -> list[Clip]:
    """Keep the first few clips of each enrolment and of each test session."""
    seen: Counter[tuple[str, ...]] = Counter()
    kept = []
    for clip in clips:
        seen[key := (clip.speaker, clip.role, clip.session)] += 1
        if seen[key] <= most:
            kept.append(clip)
    return kept


def _apply(condition: Condition, clip: Clip, utterance: Utterance) -> Utterance:
    random = np.random.default_rng(zlib.crc32(clip.name.encode()))
    return replace(utterance, samples=condition(utterance.samples, random))


def _telephone(samples: Samples, _: Generator) -> Samples:
    band = signal.butter(4, TELEPHONE_BAND, "bandpass", fs=RATE, output="sos")
    narrow = soxr.resample(signal.sosfilt(band, samples), RATE, 8000)
    return Utterance.from_samples(narrow, 8000).samples


def _tilted(samples: Samples, _: Generator) -> Samples:
    hertz = np.linspace(0, RATE / 2, 257)
    gains = 10 ** (_TILT * np.log2(np.maximum(hertz, 250) / 250) / 20)
    return convolve(samples, signal.firwin2(255, hertz, gains, fs=RATE).astype(np.float32))


def _quieter(samples: Samples, _: Generator) -> Samples:
    """Lower the level, so that 16-bit quantisation loses detail."""
    return np.asarray(np.round(samples * 10 ** (-30 / 20) * _PCM) / _PCM, np.float32)
