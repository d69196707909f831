"""The settings of a training run. Importing this loads no library."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.models.names import ENCODERS
from reasoned_plumbing.errors import UserError

CHECKPOINT = Path(__file__).with_name("prover.safetensors")
ABLATIONS = {
    "no-edges": "train only the answer and the nodes",
    "no-proof": "train only the answer, as RuleTaker does",
    "no-naf": "give the NAF node a random vector",
    "unconstrained": "mask no edge in the loss",
    "no-hints": "leave out our aids to learning, which gives the paper's architecture",
}
# Deeper theories outgrow an encoder's window.
DEEPEST = 10
DECODER_NAMES = ("spanning", "ilp", "disconnected", "unconstrained")


@dataclass(frozen=True)
class Recipe:
    encoder: str = ENCODERS["en"]
    steps: int = 5000
    batch: int = 16
    rate: float = 2e-4
    depth: int = 5
    theories: int | None = None
    """How many distinct theories are generated. None for a new one each time."""
    ablations: Sequence[str] = ()
    pararules: str | None = None
    entailments: str | None = None
    questions: Sequence[str] = ()
    """Files that hold the entailments' questions, for their wrong options."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name in "steps", "batch", "rate", "theories":
            if (value := getattr(self, name)) is not None and value <= 0:
                raise UserError(f"{value} is no {name} setting for training; give a number above 0.")
        if not 0 <= self.depth <= DEEPEST:
            raise UserError(f"a depth of {self.depth} is out of range; choose one from 0 to {DEEPEST}.")
