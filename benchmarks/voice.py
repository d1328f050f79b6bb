"""The voice engines' speed: scoring beside scikit-learn, and making a voiceprint.

    python -m benchmarks.voice MODELS [--runs N]

MODELS is a model folder; with campplus.onnx in it, gmm+neural is timed too. It needs the corpus,
as the tests do. Everything runs on one thread, as in a login.
"""

import argparse
import statistics
import timeit
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import require_speech
from dialogauth.audio.utterance import RATE
from dialogauth.voice.acoustics import audible_spectra
from dialogauth.voice.engine import available_engine, load_engine
from tests.support import dev_clips

ANSWER = 3
ENROLMENT = 60


def answers(count):
    """One speaker's speech, cut into answers of equal length."""
    paths = [row["path"] for row in dev_clips(speaker="ls1320")]
    speeches = [require_speech(read_audio(path), path) for path in paths]
    sound = np.resize(np.concatenate([each.samples for each in speeches]), (count, ANSWER * RATE))
    return [replace(speeches[0], samples=samples) for samples in sound]


def as_scikit_learn(model, vector):
    """The diagonal mixture whose means are shifted along a voiceprint's supervector."""
    extractor = model.extractor
    colouring = np.linalg.inv(extractor.whiteners)
    shifts = (vector.reshape(len(colouring), 1, -1) @ colouring)[:, 0]
    mixture = GaussianMixture(len(colouring), covariance_type="diag")
    mixture.weights_ = extractor.ubm.weights
    mixture.means_ = extractor.means + shifts / np.sqrt(mixture.weights_[:, None])
    mixture.precisions_cholesky_ = 1 / np.linalg.norm(colouring, axis=1)
    return mixture


def report(label, work, runs):
    times = [1000 * seconds for seconds in timeit.repeat(work, number=1, repeat=runs)]
    median = statistics.median(times)
    print(f"{label:58}{median:9.1f} ms ({min(times):.1f} to {max(times):.1f})")
    return median


def time_scoring(engine, runs):
    answer, *enrolment = answers(1 + ENROLMENT // ANSWER)
    voiceprint, peers = engine.enrol(enrolment), []
    for name, model in engine.scorers["gmm"].background.views.items():
        vectors = [
            voiceprint.vectors[name],
            *(model.cohort.members * np.float32(model.cohort.step)),
        ]
        frames = model.extractor.view.features(audible_spectra(answer)).speaker_features
        peers += [(as_scikit_learn(model, vector), frames) for vector in vectors]
    ours = report(
        f"Ours: {ANSWER} s of samples to a ratio, {len(peers)} mixtures",
        lambda: engine.score([voiceprint], [engine.observe(answer)]),
        runs,
    )
    theirs = report(
        "scikit-learn: score_samples on each, features given",
        lambda: [mixture.score_samples(frames) for mixture, frames in peers],
        runs,
    )
    print(f"{'Ratio':58}{theirs / ours:9.0f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    time_scoring(load_engine("gmm", options.models), options.runs)
    for name in dict.fromkeys(["gmm", available_engine(options.models)]):
        engine = load_engine(name, options.models)
        for seconds, runs in ((ENROLMENT, options.runs), (10 * ENROLMENT, 1)):
            speeches = answers(seconds // ANSWER)
            label = f"{name}: voiceprint from {seconds} s"
            report(label, lambda engine=engine, speeches=speeches: engine.enrol(speeches), runs)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
