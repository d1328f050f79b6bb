"""Whisper's decoder: next-token log probabilities for many prefixes at once."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dialogauth.audio.onnx_runtime import OnnxSession

Tokens = tuple[int, ...]
Floats = NDArray[np.float32]
EncoderOutput = Mapping[str, Floats]
"""The encoder's output for one recording."""

POSITION_IDS = "places"
"""The name of that input in the converted graphs, which users have on disk."""
_MASKED = -1e9


class Decoder:
    """Holds one recording, and the tree of all the texts that have been tried against it.

    Each token of the tree goes through the network once, and attends only to its ancestors.
    """

    def __init__(self, network: OnnxSession, encoded: EncoderOutput) -> None:
        self._network, self._encoded = network, encoded
        self._past = {
            name.replace("sound", "past"): part[:, :, :0]
            for name, part in encoded.items()
            if not name.endswith("bias")
        }
        self._size = 0
        self._paths: dict[Tokens, list[int]] = {(): []}
        self._next: dict[Tokens, Floats] = {}

    def fork(self) -> Self:
        """A copy that shares the cached prefixes, and caches further ones separately."""
        twin = copy(self)
        twin._paths, twin._next = dict(self._paths), dict(self._next)
        return twin

    def knows(self, prefix: Tokens) -> bool:
        return prefix in self._next

    def after(self, prefixes: Sequence[Tokens], rows: int = 0) -> list[Floats]:
        """Give the log probability of each token, after each prefix.

        With `rows`, the network does that many tokens' work however few are new.
        """
        wanted = [each for each in dict.fromkeys(prefixes) if each not in self._next]
        if wanted or rows:
            self._next.update(zip(wanted, self._run(wanted, rows), strict=False))
        return [self._next[each] for each in prefixes]

    def upper_bound(self, prefix: Tokens, tokens: Tokens) -> float:
        """The log probability of the longest prefix of the tokens that is already cached."""
        total = 0.0
        for length, token in enumerate(tokens):
            if (log_probs := self._next.get(prefix + tokens[:length])) is None:
                break
            total += float(log_probs[token])
        return total

    def _run(self, wanted: Sequence[Tokens], rows: int) -> Floats:
        new = set(wanted)
        for text in wanted:
            while (text := text[:-1]) not in self._paths and text not in new:
                new.add(text)
        nodes = sorted(new)
        padding = [0] * (rows - len(nodes))
        count = len(nodes) + len(padding)
        mask = np.full((count, self._size + count), _MASKED, np.float32)
        mask[len(nodes) :, 0] = 0
        for row, node in enumerate(nodes):
            self._paths[node] = [*self._paths[node[:-1]], self._size + row]
            mask[row, self._paths[node]] = 0
        inputs = {
            "tokens": np.array([[node[-1] for node in nodes] + padding]),
            POSITION_IDS: np.array([len(node) - 1 for node in nodes] + padding),
            "mask": mask[None, None],
            "wanted": np.array([self._paths[text][-1] - self._size for text in wanted] + padding),
        }
        *past, following = self._network.run(None, {**inputs, **self._encoded, **self._past})
        self._past = dict(zip(self._past, past, strict=True))
        self._size += count
        return np.asarray(following[0])
