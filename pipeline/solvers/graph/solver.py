"""The solvers that reason over the graph: `logic`, `embedding`, and the paper's own methods."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pipeline.core.contract import Batch, Opinion
from pipeline.core.resources import Resources
from pipeline.solvers.graph.evidence import JOINT_PART, hypotheses, matches, world_of

if TYPE_CHECKING:
    from pipeline.solvers.graph.inference import Inference
    from pipeline.solvers.graph.model import Model

GRAPH_PARTS = ("graph", "space")
JOINT = ("logic", "embedding")
BASELINES = ("vhlogic", "mln", "cluster-mln", "sum", "gru")
# The solvers that are trained together, by the part of the knowledge that holds their weights.
TRAINED_PARTS = {JOINT_PART: JOINT, **{name: (name,) for name in BASELINES}}


@dataclass(frozen=True)
class ModelOf:
    """Loads a part's trained weights or, before any training, those that ship in the package."""

    part: str

    def __call__(self, resources: Resources) -> "Model":
        from pipeline.solvers.graph.model import Model

        model = Model(resources.shared(world_of), TRAINED_PARTS[self.part])
        trained = self.part in resources.knowledge
        return model.load(resources.knowledge.path(self.part)) if trained else model.with_defaults()


def inferences(batch: Batch) -> "list[Inference]":
    from pipeline.solvers.graph.inference import infer

    model = batch.resources.shared(ModelOf(JOINT_PART))
    return infer(model, batch.questions, batch.evidence(hypotheses), batch.evidence(matches))


def logic_paths(batch: Batch) -> list[list[dict[str, Any]]]:
    return [inference.paths for inference in batch.evidence(inferences)]


@dataclass(frozen=True)
class GraphSolver:
    name: str

    def solve(self, batch: Batch) -> list[Opinion | None]:
        from pipeline.solvers.graph.explanation import entities
        from pipeline.solvers.graph.inference import Inference

        model = batch.resources.shared(ModelOf(JOINT_PART if self.name in JOINT else self.name))
        found = batch.evidence(hypotheses)
        if self.name == "logic":
            inferred = batch.evidence(inferences)
        else:
            grounds = [one.grounds for one in batch.evidence(inferences)] if self.name in JOINT else [1.0] * len(found)
            inferred = [Inference(*pair, []) for pair in zip(model.scores(self.name, found), grounds, strict=True)]
        return [
            None
            if scores is None or hypothesis is None
            else Opinion(
                scores.tolist(), paths=paths, entities=entities(model.world.graph, hypothesis, question), grounds=own
            )
            for question, hypothesis, (scores, own, paths) in zip(batch.questions, found, inferred, strict=True)
        ]
