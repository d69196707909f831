"""Networks that share their vectors and are trained together, with their weights on disk."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from pipeline.solvers.graph.baselines import CLUSTERS, Gru, Mln, Sum, VhLogic
from pipeline.solvers.graph.embedding import Embedding
from pipeline.solvers.graph.hypothesis import Hypothesis, World
from pipeline.solvers.graph.logic import Logic
from pipeline.solvers.graph.tensors import Hypotheses
from pipeline.solvers.graph.vectors import Vectors
from reasoned_plumbing.errors import UserError

DEFAULTS = Path(__file__).with_name("defaults.json")
WEIGHTS = "weights.safetensors"
RELATION_WEIGHTS = "logic.relation_weights"
SEED = 0
TIE = 1e-5
NETWORKS: dict[str, Callable[[Vectors, Sequence[Hypothesis]], nn.Module]] = {
    "logic": lambda vectors, _: Logic(vectors),
    "embedding": lambda vectors, _: Embedding(vectors),
    "vhlogic": VhLogic,
    "mln": Mln,
    "cluster-mln": lambda vectors, training: Mln(vectors, training, CLUSTERS),
    "sum": lambda *_: Sum(),
    "gru": lambda vectors, _: Gru(vectors),
}


class Weighed(NamedTuple):
    options: np.ndarray
    paths: np.ndarray


class Model(nn.Module):
    def __init__(self, world: World, names: Sequence[str], training: Sequence[Hypothesis] = ()) -> None:
        """`training` decides which vectors and formulas get weights of their own."""
        super().__init__()
        self.world = world
        self.vectors = Vectors(world.space, training)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(SEED)
            self.networks = nn.ModuleDict({name: NETWORKS[name](self.vectors, training) for name in names})

    def forward(self, batch: Hypotheses) -> dict[str, Tensor]:
        return {name: network(batch, self.vectors) for name, network in self.networks.items()}

    @torch.no_grad()
    def scores(self, name: str, hypotheses: Sequence[Hypothesis | None]) -> list[np.ndarray | None]:
        """A score for each option, or None where the network has no basis for one."""
        usable = [position for position, one in enumerate(hypotheses) if one and _has_basis(name, one)]
        result: list[np.ndarray | None] = [None] * len(hypotheses)
        if usable:
            batch = Hypotheses([one for position in usable if (one := hypotheses[position])])
            for position, scores in zip(
                usable, batch.by_question(self.networks[name](batch, self.vectors)), strict=True
            ):
                result[position] = scores if np.ptp(scores) > TIE else None
        return result

    @torch.no_grad()
    def walks(self, hypotheses: Sequence[Hypothesis | None]) -> list[Weighed | None]:
        """What the walks give to each option, and each path's part in it."""
        usable = {position: one for position, one in enumerate(hypotheses) if one and _has_basis("logic", one)}
        result: list[Weighed | None] = [None] * len(hypotheses)
        if usable:
            logic, batch = self.networks["logic"], Hypotheses(list(usable.values()))
            assert isinstance(logic, Logic)
            scores, paths = logic.explained(batch, self.vectors)
            by_question = paths.split([len(one.path_cells) for one in usable.values()])
            for position, own, weights in zip(usable, batch.by_question(scores), by_question, strict=True):
                result[position] = Weighed(own, weights.numpy())
        return result

    def with_defaults(self) -> "Model":
        """Takes the weights that ship in the package. None belongs to one graph: relations go by their names."""
        defaults = json.loads(DEFAULTS.read_bytes())
        by_name = defaults.pop(RELATION_WEIGHTS)
        defaults[RELATION_WEIGHTS] = [w for name in self.world.graph.relations for w in by_name.get(name, (0.0, 0.0))]
        self.networks.load_state_dict({key: torch.tensor(value) for key, value in defaults.items()}, strict=False)
        return self

    def save(self, folder: Path) -> None:
        save_file(self.state_dict(), folder / WEIGHTS)

    def load(self, folder: Path) -> "Model":
        try:
            saved = load_file(folder / WEIGHTS)
            # The number of learned rows is known only from the file.
            for key, tensor in self.state_dict(keep_vars=True).items():
                tensor.data = saved[key]
        except (OSError, KeyError, SafetensorError) as error:
            raise UserError(f"{folder / WEIGHTS} is damaged; delete its folder, then build and train again.") from error
        return self


def _has_basis(name: str, hypothesis: Hypothesis) -> bool:
    if name in ("sum", "gru"):
        return len(hypothesis.stem_words) > 0
    # Vectors are always at some distance, which means nothing unless the graph joins the question to an option.
    return len(hypothesis.path_cells) > 0
