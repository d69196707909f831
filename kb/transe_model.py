"""TransE's settings and vectors, which its two trainers share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Settings:
    dimension: int = 256
    negatives: int = 32
    epochs: int = 100
    margin: float = 12.0
    rate: float = 0.15
    temperature: float = 1.0
    norm: int = 1
    seed: int = 0

    def rates(self) -> list[float]:
        """By epoch: level for half of them, then falling."""
        return [self.rate * min(1.0, 2 * (1 - epoch / self.epochs)) for epoch in range(self.epochs)]


class TransE(NamedTuple):
    entities: np.ndarray
    relations: np.ndarray
