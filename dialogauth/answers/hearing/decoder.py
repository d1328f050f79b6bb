"""Asking Whisper what comes next, after any number of beginnings at once."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

Tokens = tuple[int, ...]
Floats = NDArray[np.float32]
Sound = Mapping[str, Floats]
"""What the encoder made of a recording."""

_UNSEEN = -1e9


class Decoder:
    """Holds one recording, and the tree of all the texts that have been tried against it.

    Each token of the tree goes through the network once, and attends only to its ancestors.
    """

    def __init__(self, network: InferenceSession, sound: Sound) -> None:
        self._network, self._sound = network, sound
        self._past = {
            name.replace("sound", "past"): part[:, :, :0]
            for name, part in sound.items()
            if not name.endswith("bias")
        }
        self._size = 0
        self._paths: dict[Tokens, list[int]] = {(): []}
        self._next: dict[Tokens, Floats] = {}

    def after(self, beginnings: Sequence[Tokens]) -> list[Floats]:
        """Give the log probability of each token, after each beginning."""
        if wanted := [each for each in dict.fromkeys(beginnings) if each not in self._next]:
            self._next.update(zip(wanted, self._run(wanted), strict=True))
        return [self._next[each] for each in beginnings]

    def ceiling(self, opening: Tokens, tokens: Tokens) -> float:
        """The log probability of as many of the tokens as is known without further work."""
        total = 0.0
        for length, token in enumerate(tokens):
            if (odds := self._next.get(opening + tokens[:length])) is None:
                break
            total += float(odds[token])
        return total

    def _run(self, wanted: Sequence[Tokens]) -> Floats:
        new = set(wanted)
        for text in wanted:
            while (text := text[:-1]) not in self._paths and text not in new:
                new.add(text)
        nodes = sorted(new)
        mask = np.full((len(nodes), self._size + len(nodes)), _UNSEEN, np.float32)
        for row, node in enumerate(nodes):
            self._paths[node] = [*self._paths[node[:-1]], self._size + row]
            mask[row, self._paths[node]] = 0
        inputs = {
            "tokens": np.array([[node[-1] for node in nodes]]),
            "places": np.array([len(node) - 1 for node in nodes]),
            "mask": mask[None, None],
            "wanted": np.array([self._paths[text][-1] - self._size for text in wanted]),
        }
        *past, following = self._network.run(None, {**inputs, **self._sound, **self._past})
        self._past = dict(zip(self._past, past, strict=True))
        self._size += len(nodes)
        return np.asarray(following[0])
