import itertools

import numpy as np
import pytest

from dialogauth.evaluation.baselines import hmm
from dialogauth.evaluation.baselines.trellis import MOVES, NEVER, Chain, occupancies, viterbi

RANDOM = np.random.default_rng(0)


def random_chain(states, frames):
    reached = np.arange(states) + np.array(MOVES)[:, None]
    moves = np.where((reached >= 0) & (reached < states), RANDOM.normal(size=reached.shape), NEVER)
    return Chain(moves, RANDOM.normal(size=(frames, states)))


def every_path(chain):
    frames, states = chain.emissions.shape
    for middle in itertools.product(range(states), repeat=frames - 2):
        path = np.array([0, *middle, states - 1])
        if set(steps := np.diff(path)) <= set(MOVES):
            moving = chain.moves[[MOVES.index(step) for step in steps], path[:-1]].sum()
            yield path, moving + chain.emissions[np.arange(frames), path].sum()


def test_the_recursions_agree_with_listing_every_path():
    chains = [random_chain(4, 7), random_chain(5, 5), random_chain(3, 6)]
    for chain, best, occupancy in zip(chains, viterbi(chains), occupancies(chains), strict=True):
        paths, likelihoods = zip(*every_path(chain), strict=True)
        visited = np.eye(chain.emissions.shape[1])[np.array(paths)]
        assert best == pytest.approx(max(likelihoods))
        assert occupancy == pytest.approx(np.average(visited, axis=0, weights=np.exp(likelihoods)))


SOUNDS = {
    "rise": np.column_stack([np.linspace(2, 9, 8), np.full(8, 4)]),
    "fall": np.column_stack([np.full(8, 4), np.linspace(-2, -9, 8)]),
}
FRAMES_A_STATE = 4


def say(*words, voice=0.0):
    """Each word passes through eight known means, with a pause after it half of the time."""
    parts = [np.zeros((8, 2))]
    for word in words:
        parts += [SOUNDS[word].repeat(FRAMES_A_STATE, axis=0) + voice]
        parts += [np.zeros((RANDOM.choice([0, 6]), 2))]
    means = np.vstack([*parts, parts[0]])
    return hmm.Phrase(RANDOM.normal(means, 0.3).astype(np.float32), words)


@pytest.fixture(scope="module")
def shared_models():
    return hmm.train_shared([say(*words) for words in itertools.product(SOUNDS, repeat=4)], 2)


def test_every_state_leads_somewhere_with_certainty(shared_models):
    moves = shared_models.moves(shared_models.states(["rise", "fall", "rise"]))
    assert moves.shape == (4, 3 + 8 + 1 + 8 + 1 + 8 + 3)
    assert np.exp(moves).sum(axis=0)[:-1] == pytest.approx(1)


def test_baum_welch_recovers_the_words_from_a_flat_start(shared_models):
    mixtures = shared_models.mixtures
    means = np.einsum("sk,skd->sd", mixtures.weights, mixtures.means)
    assert means[:3] == pytest.approx(0, abs=0.3)
    for word, first in shared_models.first_states.items():
        assert means[first : first + 8] == pytest.approx(SOUNDS[word], abs=1)
        assert np.sum(1 / shared_models.leaving[first : first + 8]) == pytest.approx(32, rel=0.1)


def test_a_score_needs_both_the_voice_and_the_prompted_words(shared_models):
    speakers = [
        hmm.train_speaker(shared_models, [say("rise", "fall", voice=voice) for _ in range(4)])
        for voice in (0.4, -0.4)
    ]
    phrase = say("fall", "rise", voice=0.4)
    owner, other = hmm.aligned_likelihoods(speakers, phrase)
    misread, _ = hmm.aligned_likelihoods(speakers, phrase._replace(words=("rise", "fall")))
    assert owner > other > misread
