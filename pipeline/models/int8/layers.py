"""The linear layer that T5 and BERT share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.models.int8 import kernels
from reasoned_plumbing.int8.product import fastest_product
from reasoned_plumbing.int8.quantise import quantise

Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class Linear:
    """A linear layer with a scale per output channel. Inputs get a scale per token, so batches do not interact."""

    codes: np.ndarray
    scales: np.ndarray
    bias: np.ndarray

    @staticmethod
    def convert(name: str, matrices: Sequence[np.ndarray], biases: Sequence[np.ndarray] = ()) -> Weights:
        """The stored form of several layers that read the same input, joined into one product."""
        matrix = np.concatenate(matrices)
        codes, scales = quantise(matrix)
        bias = np.concatenate(biases) if biases else np.zeros_like(scales)
        return {f"{name}.codes": fastest_product().pack(codes), f"{name}.scales": scales, f"{name}.bias": bias}

    @classmethod
    def named(cls, weights: Weights, name: str) -> "Linear":
        return cls(weights[f"{name}.codes"], weights[f"{name}.scales"], weights[f"{name}.bias"])

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        result = np.empty((len(rows), len(self.scales)), np.float32)
        kernels.dequantise(*self._product(rows), self.bias, result, False)
        return result

    def add_to(self, target: np.ndarray, rows: np.ndarray) -> None:
        kernels.dequantise(*self._product(rows), self.bias, target, True)

    def gelu(self, rows: np.ndarray) -> np.ndarray:
        return kernels.dequantise_gelu(*self._product(rows), self.bias)

    def gated_gelu(self, rows: np.ndarray) -> np.ndarray:
        return kernels.dequantise_gated_gelu(*self._product(rows))

    def _product(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        codes, row_scales = quantise(rows)
        return fastest_product().multiply(codes, self.codes), row_scales, self.scales
