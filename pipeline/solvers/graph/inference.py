"""Joins what matching and the walks have found into the scores, grounds and paths of `logic`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.questions import Question
from pipeline.solvers.graph.explanation import best_walks, matched_paths, path_records, walked_paths
from pipeline.solvers.graph.hypothesis import Hypothesis
from pipeline.solvers.graph.matching import Match
from pipeline.solvers.graph.model import TIE, Model

# From these grounds up the match alone decides. Below, it gives way to the walks.
SURE_GROUNDS = 0.5
# The walks' scores grow as a graph gets sparser. They measure only nearness, which is worth at most these log-odds.
MOST_WALK_ODDS = 2.0
# The grounds of a walk that says all of the stem's words, and of any walk at all.
CURATED_WALK, EXTRACTED_WALK, ANY_WALK = 0.2, 0.05, 0.005


class Inference(NamedTuple):
    scores: np.ndarray | None
    grounds: float
    paths: list[dict[str, Any]]


def infer(
    model: Model,
    questions: Sequence[Question],
    hypotheses: Sequence[Hypothesis | None],
    matches: Sequence[Match | None],
) -> list[Inference]:
    graph, inferences = model.world.graph, []
    # Where the match decides, the walks are not weighed.
    needed = [None if m and m.grounds >= SURE_GROUNDS else h for h, m in zip(hypotheses, matches, strict=True)]
    for question, hypothesis, found, weighed in zip(questions, needed, matches, model.walks(needed), strict=True):
        scores, grounds, shown = np.zeros(len(question.options)), 0.0, matched_paths(graph, found)
        if hypothesis and weighed:
            walks = best_walks(graph, question, hypothesis, weighed.paths)
            scores = weighed.options / max(1.0, np.ptp(weighed.options) / MOST_WALK_ODDS)
            loose = [(CURATED_WALK if walk.curated else EXTRACTED_WALK) * walk.coverage for walk in walks]
            grounds, shown = max([ANY_WALK, *loose]), shown or walked_paths(walks)
        if found:
            share = min(1.0, found.grounds / SURE_GROUNDS)
            scores, grounds = share * found.scores + (1 - share) * scores, max(grounds, found.grounds)
        inferences.append(
            Inference(scores if np.ptp(scores) > TIE else None, grounds, path_records(graph, shown, question))
        )
    return inferences
