"""BERT, for sentence vectors and PRover."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pipeline.models.batching import map_batches
from pipeline.models.int8.attention import LANES, padded_bias, self_attention
from pipeline.models.int8.conversion import converted
from pipeline.models.int8.layers import Linear, Weights
from reasoned_plumbing.int8.quantise import BLOCK

BATCH_TOKENS = 512
LINEAR_LAYERS = {
    "qkv": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "o": ["attention.output.dense"],
    "wi": ["intermediate.dense"],
    "wo": ["output.dense"],
}


def supports(config: dict[str, Any]) -> bool:
    return (
        config.get("architectures") == ["BertModel"]
        and config["hidden_act"] == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config["hidden_size"] // config["num_attention_heads"] % LANES == 0
        and all(config[width] % BLOCK == 0 for width in ("hidden_size", "intermediate_size"))
    )


class Int8Bert:
    def __init__(self, folder: Path, config: dict[str, Any], overlay: Path | None = None) -> None:
        self._layers = [f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
        self._heads = config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        self._weights = converted(folder, self._convert, overlay)

    def summed_states(self, sequences: Sequence[list[int]]) -> np.ndarray:
        def run(batch: list[list[int]]) -> list[np.ndarray]:
            return [states.sum(axis=0) for states in self.states(batch)]

        return np.stack(map_batches(run, sequences, BATCH_TOKENS))

    def states(
        self,
        sequences: Sequence[list[int] | np.ndarray],
        types: np.ndarray | int = 0,
        biases: Sequence[np.ndarray] | None = None,
    ) -> list[np.ndarray]:
        """`biases` are added to each sequence's attention scores."""
        weights, lengths = self._weights, [len(sequence) for sequence in sequences]
        hidden = weights["embeddings.word_embeddings.weight"][np.concatenate(sequences)]
        hidden += weights["embeddings.position_embeddings.weight"][np.concatenate([np.arange(n) for n in lengths])]
        hidden += weights["embeddings.token_type_embeddings.weight"][types]
        hidden = self._norm(hidden, "embeddings")
        bias = padded_bias(biases or [np.zeros((1, max(lengths), max(lengths)))])
        scale = (hidden.shape[1] / self._heads) ** -0.5
        for layer in self._layers:
            project, merge, widen, narrow = (Linear.named(weights, f"{layer}.{name}") for name in LINEAR_LAYERS)
            merge.add_to(hidden, self_attention(project(hidden), np.array(lengths), self._heads, scale, bias))
            hidden = self._norm(hidden, f"{layer}.attention.output")
            narrow.add_to(hidden, widen.gelu(hidden))
            hidden = self._norm(hidden, f"{layer}.output")
        return np.split(hidden, np.cumsum(lengths)[:-1])

    def _norm(self, hidden: np.ndarray, name: str) -> np.ndarray:
        gain, bias = (torch.from_numpy(self._weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return torch.layer_norm(torch.from_numpy(hidden), gain.shape, gain, bias, self._epsilon).numpy()

    def _convert(self, source: Weights) -> Weights:
        weights = dict(source)
        for layer in self._layers:
            for name, parts in LINEAR_LAYERS.items():
                matrices, biases = ([weights.pop(f"{layer}.{p}.{kind}") for p in parts] for kind in ("weight", "bias"))
                weights.update(Linear.convert(f"{layer}.{name}", matrices, biases))
        return weights
