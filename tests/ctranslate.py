"""Whisper in CTranslate2: an independent implementation to test ours against, and the peer's model.

`python -m tests.ctranslate CHECKPOINT TARGET` converts a folder in the hub's layout, without torch.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
from ctranslate2 import specs
from safetensors.numpy import load_file


def convert(checkpoint, target, quantisation="int8"):
    target.mkdir(parents=True, exist_ok=True)
    sizes = json.loads((checkpoint / "config.json").read_bytes())
    generation = json.loads((checkpoint / "generation_config.json").read_bytes())
    weights = {
        name.removeprefix("model."): value.astype(np.float32, copy=False)
        for name, value in load_file(checkpoint / "model.safetensors").items()
    }
    spec = specs.WhisperSpec(
        sizes["encoder_layers"],
        sizes["encoder_attention_heads"],
        sizes["decoder_layers"],
        sizes["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    tokens = {id_: token for token, id_ in tokenizer["model"]["vocab"].items()}
    tokens |= {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    spec.register_vocabulary([tokens.get(id_, f"<|{id_}|>") for id_ in range(sizes["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantisation)
    spec.save(str(target))
    shutil.copyfile(checkpoint / "tokenizer.json", target / "tokenizer.json")


def _fill_encoder(encoder, weights):
    _fill_linear(encoder.conv1, weights, "encoder.conv1")
    _fill_linear(encoder.conv2, weights, "encoder.conv2")
    _fill_stack(encoder, weights, "encoder")


def _fill_decoder(decoder, weights):
    decoder.embeddings.weight = decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    _fill_stack(decoder, weights, "decoder")
    for index, layer in enumerate(decoder.layer):
        name = f"decoder.layers.{index}.encoder_attn"
        query, key_value, out = layer.attention.linear
        _fill_linear(query, weights, f"{name}.q_proj")
        _fill_linear(key_value, weights, f"{name}.k_proj", f"{name}.v_proj")
        _fill_linear(out, weights, f"{name}.out_proj")
        _fill_norm(layer.attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_stack(stack, weights, side):
    stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{side}.layer_norm")
    for index, layer in enumerate(stack.layer):
        name = f"{side}.layers.{index}"
        joined, out = layer.self_attention.linear
        _fill_linear(joined, weights, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        _fill_linear(out, weights, f"{name}.self_attn.out_proj")
        _fill_norm(layer.self_attention.layer_norm, weights, f"{name}.self_attn_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _fill_linear(linear, weights, *names):
    """Join the named projections into one. Those for keys have no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    no_bias = np.zeros(len(matrices[0]), np.float32)
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _fill_norm(norm, weights, name):
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
