"""The forward, backward and Viterbi recursions over chains of states, many chains at once.

A path starts in a chain's first state and ends in its last. Everything is a logarithm.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Logs = NDArray[np.float64]

MOVES = (0, 1, 2, -2)
"""Stay, step, skip a state, and go back to the start of a silence."""
NEVER = -1e30
"""Stands for minus infinity, whose differences are not numbers."""


class Chain(NamedTuple):
    moves: Logs
    """Each state's probability of each move, shaped (moves, states)."""
    emissions: Logs
    """Shaped (frames, states)."""


def viterbi(chains: Sequence[Chain]) -> Logs:
    """The likelihood of the best path through each chain."""
    return np.array([trellis[-1, -1] for trellis in _sweep(_forwards(chains), _best)])


def occupancies(chains: Sequence[Chain]) -> list[NDArray[np.float64]]:
    """The probability, not its logarithm, of being in each state at each frame."""
    backwards = [(moves[:, ::-1], emissions[::-1, ::-1]) for moves, emissions in chains]
    trellises = _sweep([*_forwards(chains), *backwards], _total)
    return [
        np.exp(forward + backward[::-1, ::-1] - chain.emissions - forward[-1, -1])
        for chain, forward, backward in zip(
            chains, trellises, trellises[len(chains) :], strict=False
        )
    ]


def _forwards(chains: Sequence[Chain]) -> list[tuple[Logs, Logs]]:
    """Index each transition by the state that it reaches."""
    return [
        (np.array([np.roll(row, move) for row, move in zip(moves, MOVES, strict=True)]), emissions)
        for moves, emissions in chains
    ]


def _sweep(chains: Sequence[tuple[Logs, Logs]], combine: Callable[[Logs], Logs]) -> list[Logs]:
    """Lay the chains end to end, so that each frame is one step for them all."""
    arrivals = np.hstack([arrivals for arrivals, _ in chains])
    ends = np.cumsum([emissions.shape[1] for _, emissions in chains])
    starts = np.r_[0, ends[:-1]]
    trellis = np.zeros((max(len(emissions) for _, emissions in chains), ends[-1]))
    parts = []
    for (_, emissions), start, end in zip(chains, starts, ends, strict=True):
        parts.append(trellis[: len(emissions), start:end])
        parts[-1][:] = emissions
        parts[-1][0, 1:] = NEVER
    sources = (np.arange(ends[-1]) - np.array(MOVES)[:, None]) % ends[-1]
    for frame in range(1, len(trellis)):
        trellis[frame] += combine(trellis[frame - 1][sources] + arrivals)
    return parts


def _best(paths: Logs) -> Logs:
    return np.asarray(paths.max(axis=0))


def _total(paths: Logs) -> Logs:
    best = _best(paths)
    # The floor keeps exp off its slow path for results that underflow.
    return np.asarray(best + np.log(np.exp(np.maximum(paths - best, -100)).sum(axis=0)))
