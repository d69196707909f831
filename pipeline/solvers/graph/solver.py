"""The solvers that reason over the graph: `logic`, `embedding`, and the paper's baselines."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pipeline.core.contract import Batch, Opinion
from pipeline.core.resources import Resources
from pipeline.questions import Question

if TYPE_CHECKING:
    from kb.words import Tokenizer
    from pipeline.solvers.graph.hypothesis import Hypothesis, World
    from pipeline.solvers.graph.model import Model

GRAPH_PARTS = ("graph", "space")
JOINT_PART, JOINT = "inference", ("logic", "embedding")
BASELINES = ("mln", "cluster-mln", "sum", "gru")
# The solvers that are trained together, by the part of the knowledge that holds their weights.
TRAINED_PARTS = {JOINT_PART: JOINT, **{name: (name,) for name in BASELINES}}


def world_of(resources: Resources) -> "World":
    from kb.graph import Graph
    from kb.space import Space
    from pipeline.solvers.graph.hypothesis import World

    return World(Graph(resources.knowledge.path("graph")), Space(resources.knowledge.path("space")))


def hypotheses(batch: Batch) -> "list[Hypothesis | None]":
    from pipeline.solvers.graph.hypothesis import hypothesise

    world = batch.resources.shared(world_of)
    tokenizer = world.graph.tokenizer
    return [None if _passage_speaks(q, tokenizer) else hypothesise(world, q) for q in batch.questions]


def _passage_speaks(question: Question, tokenizer: "Tokenizer") -> bool:
    """The graph knows nothing of a question's own passage, and must not outvote one that mentions an option."""

    def keys(text: str) -> set[str]:
        return set(map(tokenizer.key, set(tokenizer.words(text)) - tokenizer.function_words))

    return bool(question.context and keys(question.context) & keys(" ".join(question.options)))


@dataclass(frozen=True)
class ModelOf:
    """Loads a part's trained weights or, before any training, those that ship in the package."""

    part: str

    def __call__(self, resources: Resources) -> "Model":
        from pipeline.solvers.graph.model import Model

        model = Model(resources.shared(world_of), TRAINED_PARTS[self.part])
        trained = self.part in resources.knowledge
        return model.load(resources.knowledge.path(self.part)) if trained else model.with_defaults()


def logic_paths(batch: Batch) -> list[list[dict[str, Any]]]:
    from pipeline.solvers.graph.explanation import best_paths

    return best_paths(batch.resources.shared(ModelOf(JOINT_PART)), batch.evidence(hypotheses), batch.questions)


@dataclass(frozen=True)
class GraphSolver:
    name: str

    def solve(self, batch: Batch) -> list[Opinion | None]:
        from pipeline.solvers.graph.explanation import entities

        model = batch.resources.shared(ModelOf(JOINT_PART if self.name in JOINT else self.name))
        found = batch.evidence(hypotheses)
        paths = batch.evidence(logic_paths) if self.name == "logic" else [[] for _ in found]
        return [
            None
            if scores is None or hypothesis is None
            else Opinion(scores.tolist(), paths=own, entities=entities(model.world.graph, hypothesis, question))
            for question, hypothesis, scores, own in zip(
                batch.questions, found, model.scores(self.name, found), paths, strict=True
            )
        ]
