"""Whisper's two networks, written as ONNX graphs from a checkpoint's weights."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from dialogauth.answers.asr.decoder import POSITION_IDS
from dialogauth.answers.asr.graph import FLOAT, INTEGER, Floats, Graph, Operand
from dialogauth.answers.asr.silence import Silence
from dialogauth.domain.progress import track


class _Writer:
    def __init__(
        self, checkpoint: Path, graph: Graph, product: Callable[[str, Floats, Floats], str]
    ) -> None:
        self._sizes = json.loads((checkpoint / "config.json").read_bytes())
        self._heads = self._sizes["decoder_attention_heads"]
        self._file = checkpoint / "model.safetensors"
        self._graph, self._node, self._product = graph, graph.node, product
        self._position_ids = graph.input(POSITION_IDS, INTEGER)

    def _layers(self, side: str) -> list[str]:
        return [f"{side}.layers.{index}" for index in range(self._sizes[f"{side}_layers"])]

    def _add_positions(self, x: str, side: str) -> str:
        table = self._weight(f"{side}.embed_positions.weight")
        return self._node("Add", x, self._node("Gather", table, self._position_ids))

    def _attend(
        self, x: str, name: str, *operands: str, kept: Sequence[str] = (), **more: float
    ) -> str:
        """Add the attention output to the residual `x`."""
        y = self._node(
            "MultiHeadAttention", *operands, outputs=[name, *kept], num_heads=self._heads, **more
        )
        return self._node("Add", x, self._linear(y, f"{name}.out_proj"))

    def _feed_forward(self, x: str, layer: str) -> str:
        y = self._linear(self._norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self._node("Add", x, self._linear(self._node("Gelu", y), f"{layer}.fc2"))

    def _linear(self, x: str, name: str) -> str:
        return self._product(x, *self._matrix_and_bias(name))

    def _matrix_and_bias(self, name: str) -> tuple[Floats, Floats]:
        matrix = self._weight(f"{name}.weight")
        if name.endswith("k_proj"):
            return matrix, np.zeros(len(matrix), np.float32)
        return matrix, self._weight(f"{name}.bias")

    def _norm(self, x: str, name: str) -> str:
        gain, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self._node("LayerNormalization", x, gain, bias)

    def _weight(self, name: str) -> Floats:
        # Opened afresh each time, since pages read from an open file count as this process's.
        with safe_open(self._file, "numpy") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float32)


class EncoderWriter(_Writer):
    """From a spectrogram of any length to the keys and values that the decoder attends to."""

    def __init__(self, checkpoint: Path, graph: Graph) -> None:
        super().__init__(checkpoint, graph, graph.per_tensor_matmul)

    def write_plain(self) -> None:
        """Give the keys and values of every layer, the encoder's own too, to be summarised."""
        x = self._embed()
        for layer in track(self._layers("encoder"), "Reading the encoder"):
            name = f"{layer}.self_attn"
            y = self._norm(x, f"{name}_layer_norm")
            query, keys, values = (self._linear(y, f"{name}.{part}_proj") for part in "qkv")
            x = self._feed_forward(self._attend(x, name, query, keys, values), layer)
            self._graph.output(f"{layer}.k", self._by_head(keys))
            self._graph.output(f"{layer}.v", self._by_head(values))
        x = self._norm(x, "encoder.layer_norm")
        for layer in self._layers("decoder"):
            for part in "kv":
                self._graph.output(f"{layer}.{part}", self._for_decoder(x, layer, part))

    def write(self, silences: dict[str, Silence]) -> None:
        """Let each layer attend to its summary of silence as well as to the sound."""
        x = self._embed()
        for layer in track(self._layers("encoder"), "Converting the encoder"):
            x = self._attend_with_silence(x, f"{layer}.self_attn", silences[layer])
            x = self._feed_forward(x, layer)
        x = self._norm(x, "encoder.layer_norm")
        zeros = self._node("Concat", _integers(0), self._node("Shape", self._position_ids), axis=0)
        for layer in self._layers("decoder"):
            silence = silences[layer]
            for part, summary in (("k", silence.keys), ("v", silence.values)):
                joined = self._node("Concat", summary, self._for_decoder(x, layer, part), axis=2)
                self._graph.output(f"sound.{layer}.{part}", joined)
            bias = self._node("Pad", silence.log_counts.mT, zeros, "", _integers(3))
            self._graph.output(f"sound.{layer}.bias", bias)

    def _attend_with_silence(self, x: str, name: str, silence: Silence) -> str:
        """Carry the log counts in one more column of each head, where every query holds 1.

        As a bias they would rule out flash attention, and take 200 MB more for a long answer.
        """
        y = self._norm(x, f"{name}_layer_norm")
        scale = silence.keys.shape[3] ** -0.5
        query = self._widened(y, f"{name}.q_proj", 1)
        quiet_keys = np.concatenate([silence.keys, silence.log_counts / scale], axis=3)
        memory = [
            self._node("Concat", quiet.swapaxes(1, 2).reshape(1, quiet.shape[2], -1), heard, axis=1)
            for quiet, heard in (
                (quiet_keys, self._widened(y, f"{name}.k_proj", 0)),
                (silence.values, self._linear(y, f"{name}.v_proj")),
            )
        ]
        return self._attend(x, name, query, *memory, scale=scale)

    def _widened(self, x: str, name: str, constant: float) -> str:
        matrix, bias = self._matrix_and_bias(name)
        ends = np.linspace(0, len(bias), self._heads + 1, dtype=int)[1:]
        return self._product(x, np.insert(matrix, ends, 0, axis=0), np.insert(bias, ends, constant))

    def _embed(self) -> str:
        x = self._graph.input("mel")
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            kernel, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
            x = self._node("Conv", x, kernel, bias, pads=[1, 1], strides=[stride])
            x = self._node("Gelu", x)
        return self._add_positions(self._node("Transpose", x, perm=[0, 2, 1]), "encoder")

    def _for_decoder(self, x: str, layer: str, part: str) -> str:
        return self._by_head(self._linear(x, f"{layer}.encoder_attn.{part}_proj"))

    def _by_head(self, x: str) -> str:
        shape = _integers(1, -1, self._heads, self._sizes["d_model"] // self._heads)
        return self._node("Transpose", self._node("Reshape", x, shape), perm=[0, 2, 1, 3])


class DecoderWriter(_Writer):
    """From any tree of tokens, given by a mask, to the log probabilities of what follows."""

    def __init__(self, checkpoint: Path, graph: Graph) -> None:
        super().__init__(checkpoint, graph, graph.blockwise_matmul)

    def write(self) -> None:
        graph = self._graph
        embeddings = self._weight("decoder.embed_tokens.weight")
        x = self._node("Gather", embeddings.astype(np.float16), graph.input("tokens", INTEGER))
        x = self._add_positions(self._node("Cast", x, to=FLOAT), "decoder")
        mask = graph.input("mask")
        for layer in track(self._layers("decoder"), "Converting the decoder"):
            x = self._cross_attention(self._self_attention(x, layer, mask), layer)
            x = self._feed_forward(x, layer)
        x = self._node("Gather", x, graph.input("wanted", INTEGER), axis=1)
        no_bias = np.zeros(len(embeddings), np.float32)
        logits = self._product(self._norm(x, "decoder.layer_norm"), embeddings, no_bias)
        graph.output("next", self._node("LogSoftmax", logits))

    def _self_attention(self, x: str, layer: str, mask: str) -> str:
        name = f"{layer}.self_attn"
        y = self._norm(x, f"{name}_layer_norm")
        projected = [self._linear(y, f"{name}.{part}_proj") for part in "qkv"]
        past = [self._graph.input(f"past.{layer}.{part}") for part in "kv"]
        kept = [f"{name}.{part}" for part in "kv"]
        x = self._attend(x, name, *projected, "", "", mask, *past, kept=kept)
        for part in "kv":
            self._graph.output(f"present.{layer}.{part}", f"{name}.{part}")
        return x

    def _cross_attention(self, x: str, layer: str) -> str:
        name = f"{layer}.encoder_attn"
        query = self._linear(self._norm(x, f"{name}_layer_norm"), f"{name}.q_proj")
        *sound, bias = (self._graph.input(f"sound.{layer}.{part}") for part in ("k", "v", "bias"))
        rows = self._node("Concat", self._node("Shape", self._position_ids), _integers(1), axis=0)
        return self._attend(x, name, query, *sound, "", "", self._node("Expand", bias, rows))


def _integers(*values: int) -> Operand:
    return np.array(values, np.int64)
