"""What PRover is asked, and which proof edges each kind of task allows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Task(NamedTuple):
    sentences: Sequence[str]
    statement: str
    is_hypothesis: bool = False
    """A science claim among facts. The last node is then the claim, at which the proof ends, instead of NAF."""

    @property
    def asked(self) -> str:
        return f"hypothesis: {self.statement}" if self.is_hypothesis else self.statement


def hypothesis_of(stem: str, option: str) -> str:
    return f"{stem} {option}"


def edges_to_hypothesis(sentences: Sequence[str]) -> np.ndarray:
    """From a sentence to a longer one or to the hypothesis, so that there is no cycle."""
    ranks = np.argsort(np.argsort([*map(len, sentences), np.inf], kind="stable"))
    return ranks[:, None] < ranks
