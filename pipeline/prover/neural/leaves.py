"""How well predicted proofs find the sentences that entail a hypothesis."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.prover.neural.entailments import read_entailments
from pipeline.prover.neural.network import load_prover
from pipeline.prover.neural.recipe import CHECKPOINT
from pipeline.prover.neural.tasks import Task
from reasoned_plumbing.errors import UserError


class LeafFigures(NamedTuple):
    trees: int
    f1: float
    margin: float
    """Half of the 95% interval's width."""
    all_right: float
    too_long: int

    def __str__(self) -> str:
        return (
            f"Leaves of {self.trees:,} trees: F1 {100 * self.f1:.1f} ± {100 * self.margin:.1f}, all right in "
            f"{self.all_right:.1%}. {self.too_long} were longer than the window, and count as wrong."
        )


def evaluate_leaves(split: str | Path, *, checkpoint: Path = CHECKPOINT, device: str = "auto") -> LeafFigures:
    """The mean over trees, as in Dalvi et al. (2021)."""
    if not (entailments := list(read_entailments(Path(split)))):
        raise UserError(f"{split} has no trees; name one of EntailmentBank's splits.")
    results = load_prover(checkpoint, device).score([Task(e.sentences, e.hypothesis, True) for e in entailments])
    found = [set(scored.nodes[:-1]) if scored else set() for scored in results]
    f1 = np.array(
        [
            2 * len(leaves & set(entailment.targets)) / (len(leaves) + len(entailment.targets))
            for leaves, entailment in zip(found, entailments, strict=True)
        ]
    )
    too_long = sum(scored is None for scored in results)
    return LeafFigures(len(f1), f1.mean(), 1.96 * f1.std() / len(f1) ** 0.5, (f1 == 1).mean(), too_long)
