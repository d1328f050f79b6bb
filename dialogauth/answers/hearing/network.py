"""Whisper's two networks, written as ONNX graphs from a checkpoint's weights."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from dialogauth.answers.hearing.graph import FLOAT, INTEGER, Floats, Graph, Operand
from dialogauth.answers.hearing.silence import Silence
from dialogauth.domain.progress import track


class _Writer:
    def __init__(
        self, checkpoint: Path, graph: Graph, product: Callable[[str, Floats, Floats], str]
    ) -> None:
        self._sizes = json.loads((checkpoint / "config.json").read_bytes())
        self._heads = self._sizes["decoder_attention_heads"]
        self._file = checkpoint / "model.safetensors"
        self._graph, self._node, self._product = graph, graph.node, product
        self._places = graph.input("places", INTEGER)

    def _layers(self, side: str) -> list[str]:
        return [f"{side}.layers.{index}" for index in range(self._sizes[f"{side}_layers"])]

    def _add_places(self, x: str, side: str) -> str:
        table = self._weight(f"{side}.embed_positions.weight")
        return self._node("Add", x, self._node("Gather", table, self._places))

    def _attend(
        self,
        x: str,
        name: str,
        bias: str,
        *,
        past: Sequence[Operand] = (),
        sound: Sequence[str] = (),
    ) -> str:
        """Attend to `sound`, or else to `past` and `x`, whose keys and values get names."""
        y = self._norm(x, f"{name}_layer_norm")
        query = self._linear(y, f"{name}.q_proj")
        memory = sound or [self._linear(y, f"{name}.{part}_proj") for part in "kv"]
        outputs = [name] if sound else [name, f"{name}.k", f"{name}.v"]
        operands = (query, *memory, "", "", bias, *past)
        y = self._node("MultiHeadAttention", *operands, outputs=outputs, num_heads=self._heads)
        return self._node("Add", x, self._linear(y, f"{name}.out_proj"))

    def _for_each_place(self, row: str) -> str:
        shape = self._node("Concat", self._node("Shape", self._places), _integers(1), axis=0)
        return self._node("Expand", row, shape)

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


class EncoderWriter(_Writer):
    """From a spectrogram of any length to the keys and values that the decoder attends to."""

    def __init__(self, checkpoint: Path, graph: Graph) -> None:
        super().__init__(checkpoint, graph, graph.quick_product)

    def write_plain(self) -> None:
        """Give the keys and values of every layer, the encoder's own too, to be summarised."""
        x = self._embed()
        for layer in track(self._layers("encoder"), "Reading the encoder"):
            x = self._feed_forward(self._attend(x, f"{layer}.self_attn", ""), layer)
            for part in "kv":
                self._graph.output(f"{layer}.{part}", f"{layer}.self_attn.{part}")
        x = self._norm(x, "encoder.layer_norm")
        for layer in self._layers("decoder"):
            for part in "kv":
                self._graph.output(f"{layer}.{part}", self._for_decoder(x, layer, part))

    def write(self, silences: dict[str, Silence]) -> None:
        """Let each layer attend to its summary of silence as well as to the sound."""
        x = self._embed()
        for layer in track(self._layers("encoder"), "Converting the encoder"):
            silence = silences[layer]
            bias = self._for_each_place(self._bias(silence))
            x = self._attend(x, f"{layer}.self_attn", bias, past=(silence.keys, silence.values))
            x = self._feed_forward(x, layer)
        x = self._norm(x, "encoder.layer_norm")
        for layer in self._layers("decoder"):
            silence = silences[layer]
            for part, summary in (("k", silence.keys), ("v", silence.values)):
                joined = self._node("Concat", summary, self._for_decoder(x, layer, part), axis=2)
                self._graph.output(f"sound.{layer}.{part}", joined)
            self._graph.output(f"sound.{layer}.bias", self._bias(silence))

    def _embed(self) -> str:
        x = self._graph.input("mel")
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            kernel, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
            x = self._node("Conv", x, kernel, bias, pads=[1, 1], strides=[stride])
            x = self._node("Gelu", x)
        return self._add_places(self._node("Transpose", x, perm=[0, 2, 1]), "encoder")

    def _bias(self, silence: Silence) -> str:
        """The summary's log counts, then a zero for each place of the sound."""
        pads = self._node("Concat", _integers(0), self._node("Shape", self._places), axis=0)
        return self._node("Pad", silence.log_counts, pads, "", _integers(3))

    def _for_decoder(self, x: str, layer: str, part: str) -> str:
        y = self._linear(x, f"{layer}.encoder_attn.{part}_proj")
        by_head = _integers(1, -1, self._heads, self._sizes["d_model"] // self._heads)
        return self._node("Transpose", self._node("Reshape", y, by_head), perm=[0, 2, 1, 3])


class DecoderWriter(_Writer):
    """From any tree of tokens, given by a mask, to the log probabilities of what follows."""

    def __init__(self, checkpoint: Path, graph: Graph) -> None:
        super().__init__(checkpoint, graph, graph.fine_product)

    def write(self) -> None:
        graph = self._graph
        embeddings = self._weight("decoder.embed_tokens.weight")
        x = self._node("Gather", embeddings.astype(np.float16), graph.input("tokens", INTEGER))
        x = self._add_places(self._node("Cast", x, to=FLOAT), "decoder")
        mask = graph.input("mask")
        for layer in track(self._layers("decoder"), "Converting the decoder"):
            past = [graph.input(f"past.{layer}.{part}") for part in "kv"]
            x = self._attend(x, f"{layer}.self_attn", mask, past=past)
            for part in "kv":
                graph.output(f"present.{layer}.{part}", f"{layer}.self_attn.{part}")
            *sound, bias = (graph.input(f"sound.{layer}.{part}") for part in ("k", "v", "bias"))
            x = self._attend(x, f"{layer}.encoder_attn", self._for_each_place(bias), sound=sound)
            x = self._feed_forward(x, layer)
        x = self._node("Gather", x, graph.input("wanted", INTEGER), axis=1)
        no_bias = np.zeros(len(embeddings), np.float32)
        logits = self._product(self._norm(x, "decoder.layer_norm"), embeddings, no_bias)
        graph.output("next", self._node("LogSoftmax", logits))


def _integers(*values: int) -> Operand:
    return np.array(values, np.int64)
