"""A small network that rates a sentence as evidence for an option. `benchmarks.default_ranker` fits it."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

WEIGHTS = Path(__file__).with_name("ranker.safetensors")


def strengths(features: np.ndarray) -> np.ndarray:
    weights = _load(WEIGHTS)
    hidden = np.tanh(features @ weights["hidden.weight"].T + weights["hidden.bias"])
    return features @ weights["direct.weight"][0] + hidden @ weights["output.weight"][0]


@cache
def _load(path: Path) -> dict[str, np.ndarray]:
    return load_file(path)
