"""What is shown of the graph: the linked entities, and the few paths that bear on an option."""

from typing import Any, NamedTuple

import numpy as np

from kb.formula_table import formula_text
from kb.graph import Graph, edge_records
from kb.wording import sentences
from pipeline.questions import Question
from pipeline.solvers.graph.hypothesis import Hypothesis
from pipeline.solvers.graph.matching import Match

MOST_OPTIONS_SHOWN = 3
# A graph of everyday words joins almost anything, so its paths need better grounds to be shown.
LEAST_GROUNDS, LEAST_LEXICAL_GROUNDS = 0.15, 0.3
# An option's paths are shown only if it is within this many nats of the best one: a near miss would mislead.
NEAR_THE_BEST = 1.0
# Of the walks, only the weightiest short ones are looked at, and those that say over half of the stem are shown.
WALKS_READ, LONGEST_WALK, LEAST_COVERAGE = 4, 2, 0.5


class Shown(NamedTuple):
    """The paths that join one option to the question's entities."""

    option: int
    weight: float
    paths: list[np.ndarray]  # each as its steps
    text: str
    source: str


class Walk(NamedTuple):
    shown: Shown
    coverage: float
    """The share of the stem's words that it says."""
    curated: bool


def entities(graph: Graph, hypothesis: Hypothesis, question: Question) -> dict[str, Any]:
    options: dict[str, list[str]] = {label: [] for label in question.labels}
    for node, option in zip(hypothesis.tails.tolist(), hypothesis.tail_options.tolist(), strict=True):
        options[question.labels[option]].append(graph.name(node))
    return {"stem": [graph.name(node) for node in hypothesis.heads.tolist()], "options": options}


def matched_paths(graph: Graph, found: Match | None) -> list[Shown]:
    """Those for the best options, and then those that rule options out."""
    least = LEAST_LEXICAL_GROUNDS if graph.is_lexical else LEAST_GROUNDS
    if found is None or found.grounds < least:
        return []
    scores = found.scores
    close = (scores > max(scores.max() - NEAR_THE_BEST, 0)) | (scores < min(scores.min() + NEAR_THE_BEST, 0))
    options = [o for o in np.argsort(-scores, kind="stable").tolist() if close[o]]
    return [
        _shown(
            graph, option, found.explanations[option].score, list(found.query.steps[found.explanations[option].chains])
        )
        for option in options
        if found.explanations[option].grounds >= least
    ][:MOST_OPTIONS_SHOWN]


def best_walks(graph: Graph, question: Question, hypothesis: Hypothesis, weights: np.ndarray) -> list[Walk]:
    """`weights` has each path's share of its option's score."""
    short = np.flatnonzero(hypothesis.path_steps[:, LONGEST_WALK] < 0)
    tails = hypothesis.path_cells // hypothesis.totals.shape[1] % len(hypothesis.tails)
    tokenizer, walks = graph.tokenizer, []
    asked = set(tokenizer.words(question.stem)) - tokenizer.function_words
    for path in short[np.argsort(-np.abs(weights[short]), kind="stable")[:WALKS_READ]]:
        steps = hypothesis.path_steps[path]
        shown = _shown(graph, int(hypothesis.tail_options[tails[path]]), float(weights[path]), [steps])
        # Two sentences of a text that share a word do not make a statement together.
        said = {edge.sentence for edge, _ in graph.walked(steps)}
        # "Lives" has the key of "life", so a plain plural or third person counts too.
        words, keys = set(tokenizer.words(shown.text)), tokenizer.content_keys(shown.text)
        coverage = sum(tokenizer.key(w) in keys or f"{w}s" in words for w in asked) / max(len(asked), 1) / len(said)
        walks.append(Walk(shown, coverage, curated=said == {""}))
    return walks


def walked_paths(walks: list[Walk]) -> list[Shown]:
    """One for each option, those for it before those against."""
    best: dict[int, Shown] = {}
    for walk in walks:
        if walk.coverage > LEAST_COVERAGE:
            best.setdefault(walk.shown.option, walk.shown)
    return sorted(best.values(), key=lambda shown: -shown.weight)[:MOST_OPTIONS_SHOWN]


def path_records(graph: Graph, shown: list[Shown], question: Question) -> list[dict[str, Any]]:
    return [
        {
            "option": question.labels[one.option],
            "weight": round(one.weight / len(one.paths), 6),
            "text": sentences(edge for edge, _ in graph.walked(steps)),
            "formula": formula_text(graph.relations_of(steps[steps >= 0]).tolist(), graph.relations, "Rq(x, y)"),
            "edges": edge_records(graph.walked(steps)),
        }
        for one in shown
        for steps in one.paths
    ]


def _shown(graph: Graph, option: int, weight: float, paths: list[np.ndarray]) -> Shown:
    edges = [edge for steps in paths for edge, _ in graph.walked(steps)]
    return Shown(option, weight, paths, sentences(edges), ", ".join(dict.fromkeys(edge.source for edge in edges)))
