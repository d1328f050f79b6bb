"""Training the whitening, the cohort and the channel directions of the speaker embeddings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.training.material import BackgroundSession, draw_channels, seeded
from dialogauth.voice.embedding import Embedder
from dialogauth.voice.gmm import Floats
from dialogauth.voice.supervector import unit
from dialogauth.voice.trained import EmbeddingSpace

_CLIPS = 3
_DEGRADED_COPIES = 2
_CHANNEL_DIRECTIONS = 12
_GROUP_WEIGHT = 3
"""What sets one corpus or gender apart is no help against an impostor from the same one."""


def train_embedding_space(sessions: Sequence[BackgroundSession], embedder: Embedder) -> bytes:
    sessions = [replace(s, speeches=s.speeches[:_CLIPS]) for s in sessions if s.can_enrol]
    channels = draw_channels(sessions, 2)

    def embed(seed: int) -> list[list[Floats]]:
        random, clean = seeded(3, seed), sessions[seed]
        drawn = random.integers(len(channels), size=_DEGRADED_COPIES)
        versions = [clean, *(clean.through(channels[index], random) for index in drawn)]
        return [[embedder.embed(s.samples) for s in version.speeches] for version in versions]

    # Shaped (session, version, clip, dimension).
    embeddings = np.array(on_all_cores(embed, range(len(sessions)), "Embedding"))
    clean, size = embeddings[:, :1], embeddings.shape[-1]
    centre = embeddings.mean(axis=(0, 1, 2))

    def scatter(deviations: Floats) -> Floats:
        rows = deviations.reshape(-1, size)
        return rows.T @ rows / len(rows)

    within = scatter(embeddings - embeddings.mean(axis=(1, 2), keepdims=True))
    groups = np.array(["/".join(session.group) for session in sessions])
    means = np.array([clean[groups == group].mean(axis=(0, 1, 2)) for group in np.unique(groups)])
    # The ridge keeps directions that the background hardly moves from being blown up.
    ridge = np.trace(within) / size * np.eye(size)
    values, axes = np.linalg.eigh(within + _GROUP_WEIGHT * scatter(means - centre) + ridge)
    whitener = (axes / np.sqrt(values)).astype(np.float32)
    moved = np.linalg.eigh(scatter(embeddings[:, 1:] - clean))[1].T[-_CHANNEL_DIRECTIONS:]
    cohort = unit(unit((embeddings - centre) @ whitener).mean(axis=2)).reshape(-1, size)
    return EmbeddingSpace(centre, whitener, cohort, moved, embedder.probe).to_bytes()
