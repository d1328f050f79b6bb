"""Turning a Whisper checkpoint into two 8-bit ONNX graphs, without torch.

The encoder takes sound of any length up to 30 s, and gives the keys and values that the decoder
attends to. The decoder takes any tree of tokens, so that many texts share one pass.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors import safe_open

from dialogauth.answers.hearing.graph import FLOAT, INTEGER, Floats, Graph
from dialogauth.domain.progress import track

_COPIED = ("config.json", "generation_config.json", "tokenizer.json")
CHECKPOINT_FILES = (*_COPIED, "model.safetensors")


def convert(checkpoint: Path, target: Path) -> None:
    """Read a folder in the hub's layout, one weight at a time, and fill the folder `target`."""
    with (target / "weights.bin").open("wb") as weights:
        encoder, decoder = Graph(weights), Graph(weights)
        _Side(checkpoint, encoder, encoder.quick_product).write_encoder()
        _Side(checkpoint, decoder, decoder.fine_product).write_decoder()
    encoder.save(target / "encoder.onnx")
    decoder.save(target / "decoder.onnx")
    for name in _COPIED:
        shutil.copyfile(checkpoint / name, target / name)


class _Side:
    def __init__(
        self, checkpoint: Path, graph: Graph, product: Callable[[str, Floats, Floats], str]
    ) -> None:
        self._sizes = json.loads((checkpoint / "config.json").read_bytes())
        self._heads = self._sizes["decoder_attention_heads"]
        self._file = checkpoint / "model.safetensors"
        self._graph, self._node, self._product = graph, graph.node, product

    def write_encoder(self) -> None:
        x = self._graph.input("mel")
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            kernel, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
            x = self._node(
                "Gelu", self._node("Conv", x, kernel, bias, pads=[1, 1], strides=[stride])
            )
        x = self._add_places(self._node("Transpose", x, perm=[0, 2, 1]), "encoder")
        for index in track(range(self._sizes["encoder_layers"]), "Converting the encoder"):
            layer = f"encoder.layers.{index}"
            x = self._attend(x, f"{layer}.self_attn", "qkv")
            x = self._feed_forward(x, layer)
        x = self._norm(x, "encoder.layer_norm")
        by_head = np.array([1, -1, self._heads, self._sizes["d_model"] // self._heads], np.int64)
        for index in range(self._sizes["decoder_layers"]):
            for part in "kv":
                y = self._linear(x, f"decoder.layers.{index}.encoder_attn.{part}_proj")
                y = self._node("Transpose", self._node("Reshape", y, by_head), perm=[0, 2, 1, 3])
                self._graph.output(f"sound_{part}{index}", y)

    def write_decoder(self) -> None:
        graph = self._graph
        embeddings = self._weight("decoder.embed_tokens.weight")
        x = self._node("Gather", embeddings.astype(np.float16), graph.input("tokens", INTEGER))
        x = self._add_places(self._node("Cast", x, to=FLOAT), "decoder")
        mask = graph.input("mask")
        for index in track(range(self._sizes["decoder_layers"]), "Converting the decoder"):
            layer = f"decoder.layers.{index}"
            past = [graph.input(f"past_{part}{index}") for part in "kv"]
            kept = tuple(f"kept_{part}{index}" for part in "kv")
            x = self._attend(x, f"{layer}.self_attn", "qkv", "", "", mask, *past, kept=kept)
            for name in kept:
                graph.output(f"all_{name}", name)
            sound = [graph.input(f"sound_{part}{index}") for part in "kv"]
            x = self._attend(x, f"{layer}.encoder_attn", "q", *sound)
            x = self._feed_forward(x, layer)
        x = self._node("Gather", x, graph.input("wanted", INTEGER), axis=1)
        no_bias = np.zeros(len(embeddings), np.float32)
        logits = self._product(self._norm(x, "decoder.layer_norm"), embeddings, no_bias)
        graph.output("next", self._node("LogSoftmax", logits))

    def _add_places(self, x: str, side: str) -> str:
        table = self._weight(f"{side}.embed_positions.weight")
        return self._node(
            "Add", x, self._node("Gather", table, self._graph.input("places", INTEGER))
        )

    def _attend(self, x: str, name: str, parts: str, *rest: str, kept: tuple[str, ...] = ()) -> str:
        y = self._norm(x, f"{name}_layer_norm")
        projected = [self._linear(y, f"{name}.{part}_proj") for part in parts]
        y = self._node(
            "MultiHeadAttention", *projected, *rest, outputs=[name, *kept], num_heads=self._heads
        )
        return self._node("Add", x, self._linear(y, f"{name}.out_proj"))

    def _feed_forward(self, x: str, layer: str) -> str:
        y = self._linear(self._norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self._node("Add", x, self._linear(self._node("Gelu", y), f"{layer}.fc2"))

    def _linear(self, x: str, name: str) -> str:
        matrix = self._weight(f"{name}.weight")
        if name.endswith("k_proj"):
            return self._product(x, matrix, np.zeros(len(matrix), np.float32))
        return self._product(x, matrix, self._weight(f"{name}.bias"))

    def _norm(self, x: str, name: str) -> str:
        gain, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self._node("LayerNormalization", x, gain, bias)

    def _weight(self, name: str) -> Floats:
        # Opened afresh each time, since pages read from an open file count as this process's.
        with safe_open(self._file, "numpy") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float32)
