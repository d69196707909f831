"""What the graph gathers for a batch of questions. Each function is meant for `batch.evidence`."""

from typing import TYPE_CHECKING

from pipeline.core.contract import Batch, Passage
from pipeline.core.resources import Resources
from pipeline.questions import Question

if TYPE_CHECKING:
    from kb.formulas import Formula
    from kb.graph import Graph
    from kb.words import Tokenizer
    from pipeline.solvers.graph.hypothesis import Hypothesis, World
    from pipeline.solvers.graph.matching import Lexicon, Match
    from pipeline.solvers.graph.relations import Relations

JOINT_PART = "inference"


def graph_of(resources: Resources) -> "Graph":
    from kb.graph import Graph

    return Graph(resources.knowledge.path("graph"))


def has_curated_edges(resources: Resources) -> bool:
    """Without them, the graph's solvers never have more than slight grounds."""
    return "graph" in resources.knowledge and resources.shared(graph_of).has_curated_edges


def world_of(resources: Resources) -> "World":
    from kb.space import Space
    from pipeline.solvers.graph.hypothesis import World

    return World(resources.shared(graph_of), Space(resources.knowledge.path("space")))


def relations_of(resources: Resources) -> "Relations":
    from kb.formula_table import load_formulas
    from pipeline.solvers.graph.relations import Relations

    graph, knowledge = resources.shared(graph_of), resources.knowledge

    def formulas() -> "list[Formula]":
        return load_formulas(knowledge.path("formulas"), graph) if "formulas" in knowledge else []

    return Relations(graph, lambda: resources.encoder, formulas)


def lexicon_of(resources: Resources) -> "Lexicon":
    from pipeline.solvers.graph.matching import Lexicon

    if JOINT_PART not in resources.knowledge:
        return Lexicon()
    return Lexicon.load(resources.knowledge.path(JOINT_PART), resources.shared(relations_of))


def hypotheses(batch: Batch) -> "list[Hypothesis | None]":
    from pipeline.solvers.graph.hypothesis import hypothesise

    world = batch.resources.shared(world_of)
    tokenizer = world.graph.tokenizer
    return [None if _passage_speaks(q, tokenizer) else hypothesise(world, q) for q in batch.questions]


def matches(batch: Batch) -> "list[Match | None]":
    if not has_curated_edges(batch.resources):
        return [None] * len(batch.questions)
    from pipeline.solvers.graph.matching import match
    from pipeline.solvers.graph.query import make_queries

    relations, lexicon = batch.resources.shared(relations_of), batch.resources.shared(lexicon_of)
    tokenizer = relations.graph.tokenizer
    return [
        match(query, relations, lexicon) if query and not _passage_speaks(question, tokenizer) else None
        for question, query in zip(batch.questions, make_queries(relations, batch.questions), strict=True)
    ]


def path_passages(batch: Batch) -> list[list[Passage]]:
    """For each question, best first, the few paths of curated edges that bear on it, as plain sentences."""
    if not has_curated_edges(batch.resources):
        return [[] for _ in batch.questions]
    from pipeline.solvers.graph.explanation import matched_paths

    graph = batch.resources.shared(graph_of)
    return [
        [Passage(path.text, path.source, path.option, path.source) for path in matched_paths(graph, found)]
        for found in batch.evidence(matches)
    ]


def _passage_speaks(question: Question, tokenizer: "Tokenizer") -> bool:
    """The graph knows nothing of a question's own passage, and must not outvote one that mentions an option."""
    keys = tokenizer.content_keys
    return bool(question.context and keys(question.context) & keys(" ".join(question.options)))
