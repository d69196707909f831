"""T5 v1.1 and FLAN-T5, for scoring the token that follows a short, fixed opening."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pipeline.models.batching import map_batches
from pipeline.models.int8.attention import LANES, MASKED, distance_bias, room_for, self_attention
from pipeline.models.int8.conversion import converted
from pipeline.models.int8.kernels import rms_norm
from pipeline.models.int8.layers import Linear, Weights
from reasoned_plumbing.int8.quantise import BLOCK

# An encoder batch stays in cache. A decoder batch has few rows of its own, so it is larger, to pay for its weights.
ENCODER_BATCH_TOKENS = 384
DECODER_BATCH_TOKENS = 4096


def supports(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") == "t5"
        and config.get("feed_forward_proj") == "gated-gelu"
        # transformers 5 saves FLAN-T5 as tied, though its output layer stays its own.
        and config.get("scale_decoder_outputs", config.get("tie_word_embeddings")) is False
        and config["d_kv"] % LANES == 0
        and all(w % BLOCK == 0 for w in (config["d_model"], config["d_ff"], config["d_kv"] * config["num_heads"]))
    )


class Int8T5:
    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self._weights = converted(folder, _convert)
        self._heads = config["num_heads"]
        self._epsilon = config["layer_norm_epsilon"]
        self._farthest = config.get("relative_attention_max_distance", 128)

    def next_logits(self, prompts: Sequence[list[int]], opening: list[int], candidates: list[int]) -> np.ndarray:
        states: list[torch.Tensor] = map_batches(self._encode, prompts, ENCODER_BATCH_TOKENS)
        last: list[np.ndarray] = map_batches(lambda batch: self._decode(batch, opening), states, DECODER_BATCH_TOKENS)
        head = self._weights["lm_head.weight"][candidates]
        return np.stack([(head * state).sum(axis=1) for state in last])

    def _encode(self, prompts: list[list[int]]) -> Sequence[torch.Tensor]:
        lengths = [len(prompt) for prompt in prompts]
        hidden = self._weights["shared.weight"][np.concatenate(prompts)]
        bias = self._position_bias("encoder", max(lengths))
        for block in _blocks(self._weights, "encoder"):
            self._attend_to_self(hidden, f"{block}.0", lengths, bias)
            self._feed_forward(hidden, f"{block}.1")
        return torch.from_numpy(self._norm(hidden, "encoder.final_layer_norm")).split(lengths)

    def _decode(self, states: list[torch.Tensor], opening: list[int]) -> list[np.ndarray]:
        hidden = self._weights["shared.weight"][opening * len(states)]
        bias = self._position_bias("decoder", len(opening))
        for block in _blocks(self._weights, "decoder"):
            self._attend_to_self(hidden, f"{block}.0", [len(opening)] * len(states), bias)
            self._attend_to_prompt(hidden, f"{block}.1", states)
            self._feed_forward(hidden, f"{block}.2")
        return list(self._norm(hidden, "decoder.final_layer_norm")[len(opening) - 1 :: len(opening)])

    def _attend_to_self(self, hidden: np.ndarray, layer: str, lengths: list[int], bias: np.ndarray) -> None:
        projected = self._linear(layer, "qkv")(self._norm(hidden, f"{layer}.layer_norm"))
        self._linear(layer, "o").add_to(hidden, self_attention(projected, np.array(lengths), self._heads, 1.0, bias))

    def _attend_to_prompt(self, hidden: np.ndarray, layer: str, states: list[torch.Tensor]) -> None:
        """Applies the key and value matrices on the side of the few queries, not to every token of the prompt."""
        width = hidden.shape[1]
        to_keys, to_values = (
            torch.from_numpy(self._weights[f"{layer}.EncDecAttention.{name}.weight"]).view(self._heads, -1, width)
            for name in "kv"
        )
        queries = torch.from_numpy(self._linear(layer, "q")(self._norm(hidden, f"{layer}.layer_norm")))
        probes = queries.view(len(hidden), self._heads, -1).transpose(0, 1) @ to_keys
        by_prompt = probes.transpose(0, 1).reshape(len(states), -1, width)
        mixed = torch.stack([(p @ state.T).softmax(-1) @ state for p, state in zip(by_prompt, states, strict=True)])
        values = mixed.view(len(hidden), self._heads, width).transpose(0, 1) @ to_values.mT
        self._linear(layer, "o").add_to(hidden, values.transpose(0, 1).reshape(len(hidden), -1).numpy())

    def _feed_forward(self, hidden: np.ndarray, layer: str) -> None:
        inner = self._linear(layer, "wi").gated_gelu(self._norm(hidden, f"{layer}.layer_norm"))
        self._linear(layer, "wo").add_to(hidden, inner)

    def _position_bias(self, stack: str, length: int) -> np.ndarray:
        """It depends on distances alone, so that of the longest sequence serves the others."""
        table = torch.from_numpy(self._weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"])
        ahead = torch.arange(1 - length, room_for(length))
        if stack == "encoder":
            half = len(table) // 2
            values = table.T[:, _bucket(ahead.abs(), half, self._farthest) + half * (ahead > 0)]
        else:
            values = table.T[:, _bucket((-ahead).clamp(min=0), len(table), self._farthest)]
            values = values.masked_fill(ahead > 0, MASKED)
        return distance_bias(values.numpy(), length)

    def _linear(self, layer: str, name: str) -> Linear:
        return Linear.named(self._weights, f"{layer}.{name}")

    def _norm(self, hidden: np.ndarray, name: str) -> np.ndarray:
        return rms_norm(hidden, self._weights[f"{name}.weight"], self._epsilon)


def _bucket(distances: torch.Tensor, buckets: int, farthest: int) -> torch.Tensor:
    """Half of the buckets hold one distance each, and the rest widen logarithmically (Raffel et al. 2020)."""
    exact = buckets // 2
    widened = exact + ((distances.clamp(min=1) / exact).log() / math.log(farthest / exact) * (buckets - exact)).long()
    return torch.where(distances < exact, distances, widened.clamp(max=buckets - 1))


def _blocks(weights: Weights, stack: str) -> list[str]:
    count = sum(name.startswith(stack) and name.endswith("layer.0.layer_norm.weight") for name in weights)
    return [f"{stack}.block.{number}.layer" for number in range(count)]


def _convert(source: Weights) -> Weights:
    weights = {name: array for name, array in source.items() if "embed_tokens" not in name}

    def join(layer: str, name: str, module: str, parts: Sequence[str]) -> None:
        weights.update(Linear.convert(f"{layer}.{name}", [weights.pop(f"{layer}.{module}.{p}.weight") for p in parts]))

    for stack, feed_forward in ("encoder", 1), ("decoder", 2):
        for block in _blocks(source, stack):
            join(f"{block}.0", "qkv", "SelfAttention", "qkv")
            join(f"{block}.0", "o", "SelfAttention", "o")
            join(f"{block}.{feed_forward}", "wi", "DenseReluDense", ["wi_0", "wi_1"])
            join(f"{block}.{feed_forward}", "wo", "DenseReluDense", ["wo"])
            if stack == "decoder":
                join(f"{block}.1", "q", "EncDecAttention", "q")
                join(f"{block}.1", "o", "EncDecAttention", "o")
    return weights
