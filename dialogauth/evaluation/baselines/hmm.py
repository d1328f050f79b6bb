"""The thesis's text-prompted verifier: left-to-right word models, aligned to the prompt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialogauth.evaluation.baselines import mixtures
from dialogauth.evaluation.baselines.trellis import MOVES, NEVER, Chain, Logs, occupancies, viterbi
from dialogauth.voice.features import Frames
from dialogauth.voice.gmm import Floats, Gmm

States = NDArray[np.intp]

WORD_STATES = 8
_SILENCE = (0, 1, 2)
_PAUSE = 1
"""The short pause shares the middle state of silence."""
_SILENCE_MOVES = ((0.6, 0.2, 0.2, 0), (0.8, 0.2, 0, 0), (0.6, 0.2, 0, 0.2))
_PAUSE_MOVES = (0.8, 0.2, 0, 0)
_PAUSE_CHANCE = 0.5
_SHARED_RELEVANCE = 4.0
"""Steadies the models of a word that was said only once or twice."""
_SPEAKER_RELEVANCE = 16.0
_CHAINS_AT_ONCE = 16


class Phrase(NamedTuple):
    frames: Frames
    words: tuple[str, ...]

    @property
    def fits(self) -> bool:
        """Whether there is a frame for every state that a path must visit."""
        return len(self.frames) >= WORD_STATES * len(self.words) + 2 * len(_SILENCE)


@dataclass(frozen=True, eq=False)
class WordModels:
    first_states: Mapping[str, int]
    mixtures: Gmm
    """One to each state: those of silence, then each word's."""
    leaving: NDArray[np.float64]
    """Each word state's chance of moving on."""
    floor: Floats

    def states(self, words: Sequence[str]) -> States:
        """Silence, the words with a short pause between each two, and silence."""
        spoken = [
            state
            for first in map(self.first_states.__getitem__, words)
            for state in (*range(first, first + WORD_STATES), _PAUSE)
        ]
        return np.array([*_SILENCE, *spoken[:-1], *_SILENCE])

    def moves(self, states: States) -> Logs:
        chances = np.zeros((len(states), len(MOVES)))
        chances[:, 0], chances[:, 1] = 1 - self.leaving[states], self.leaving[states]
        edge = len(_SILENCE)
        chances[:edge] = chances[-edge:] = _SILENCE_MOVES
        chances[-1, 1] = 0
        pauses = np.flatnonzero(states == _PAUSE)[1:-1]
        chances[pauses] = _PAUSE_MOVES
        chances[pauses - 1, 1:3] = chances[pauses - 1, 1:2] * (_PAUSE_CHANCE, 1 - _PAUSE_CHANCE)
        return np.log(chances.T, where=chances.T > 0, out=np.full(chances.T.shape, NEVER))

    def mixtures_of(self, states: States) -> Gmm:
        every = self.mixtures
        return Gmm(every.weights[states], every.means[states], every.variances[states])

    def chain(self, phrase: Phrase) -> Chain:
        states = self.states(phrase.words)
        emissions = self.mixtures_of(states).log_likelihoods(phrase.frames)
        return Chain(self.moves(states), emissions.T.astype(np.float64))


def train_shared(phrases: Sequence[Phrase], components: int) -> WordModels:
    """Train on everyone from a flat start, doubling the Gaussians of each state."""
    words = sorted({word for phrase in phrases for word in phrase.words})
    count = len(_SILENCE) + WORD_STATES * len(words)
    frames = np.vstack([phrase.frames for phrase in phrases])
    models = WordModels(
        {word: len(_SILENCE) + WORD_STATES * index for index, word in enumerate(words)},
        mixtures.stack([mixtures.one_gaussian(frames)] * count),
        np.full(count, 0.2),
        mixtures.variance_floor(frames),
    )
    while True:
        for _ in range(mixtures.ROUNDS):
            models = baum_welch(models, phrases, _SHARED_RELEVANCE)
        if models.mixtures.weights.shape[-1] >= components:
            return models
        models = replace(models, mixtures=mixtures.split(models.mixtures))


def train_speaker(shared: WordModels, phrases: Sequence[Phrase]) -> WordModels:
    """An enrolment holds few of each word, or none, so the shared models fill its gaps."""
    return baum_welch(shared, phrases, _SPEAKER_RELEVANCE)


def baum_welch(models: WordModels, phrases: Sequence[Phrase], relevance: float) -> WordModels:
    """One MAP iteration, in which each present Gaussian and state counts as `relevance` frames."""
    count, components, dimensions = models.mixtures.means.shape
    moments = np.zeros((count, components, 1 + 2 * dimensions), np.float32)
    visits = np.zeros(count)
    by_length = sorted(phrases, key=lambda phrase: len(phrase.frames))
    for first in range(0, len(phrases), _CHAINS_AT_ONCE):
        batch = by_length[first : first + _CHAINS_AT_ONCE]
        chains = [models.chain(phrase) for phrase in batch]
        for (frames, words), occupancy in zip(batch, occupancies(chains), strict=True):
            states = models.states(words)
            shares = models.mixtures_of(states).posteriors(frames) * occupancy.T[:, None]
            np.add.at(moments, states, shares @ mixtures.moment_terms(frames))
            np.add.at(visits, states, 1)
    # A word's states cannot be skipped, so each is left exactly once per occurrence.
    leaving = (visits + relevance * models.leaving) / (moments[..., 0].sum(axis=1) + relevance)
    estimated = mixtures.maximise(moments, models.mixtures, models.floor, relevance)
    return replace(models, mixtures=estimated, leaving=np.clip(leaving, 0.01, 0.99))


def aligned_likelihoods(speakers: Sequence[WordModels], phrase: Phrase) -> Logs:
    """Each speaker's log likelihood of the phrase along their best alignment to its words."""
    return np.concatenate(
        [
            viterbi([models.chain(phrase) for models in speakers[first : first + _CHAINS_AT_ONCE]])
            for first in range(0, len(speakers), _CHAINS_AT_ONCE)
        ]
    )
