"""What the answer record shows of the graph: the linked entities, and the paths that counted most."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from kb.formula_table import formula_text
from kb.graph import Graph, edge_records, in_words
from pipeline.questions import Question
from pipeline.solvers.graph.hypothesis import Hypothesis
from pipeline.solvers.graph.logic import Logic
from pipeline.solvers.graph.model import Model
from pipeline.solvers.graph.tensors import Hypotheses

PATHS_PER_OPTION = 3


def entities(graph: Graph, hypothesis: Hypothesis, question: Question) -> dict[str, Any]:
    options: dict[str, list[str]] = {label: [] for label in question.labels}
    for node, option in zip(hypothesis.tails.tolist(), hypothesis.tail_options.tolist(), strict=True):
        options[question.labels[option]].append(graph.name(node))
    return {"stem": [graph.name(node) for node in hypothesis.heads.tolist()], "options": options}


@torch.no_grad()
def best_paths(
    model: Model, hypotheses: Sequence[Hypothesis | None], questions: Sequence[Question]
) -> list[list[dict[str, Any]]]:
    """For each question, each option's weightiest paths. A weight is a share of the option's `logic` score."""
    paths: list[list[dict[str, Any]]] = [[] for _ in hypotheses]
    usable = {position: one for position, one in enumerate(hypotheses) if one and len(one.path_cells)}
    if not usable:
        return paths
    logic, batch = model.networks["logic"], Hypotheses(list(usable.values()))
    assert isinstance(logic, Logic)
    ends = np.cumsum([len(one.path_cells) for one in usable.values()])[:-1]
    all_weights = np.split(logic.path_weights(batch, model.vectors).numpy(), ends)
    all_options = np.split((batch.path_options - batch.first_options[batch.path_questions]).numpy(), ends)
    for (position, hypothesis), weights, options in zip(usable.items(), all_weights, all_options, strict=True):
        labels, order = questions[position].labels, np.argsort(-np.abs(weights), kind="stable")
        chosen = [path for option in range(len(labels)) for path in order[options[order] == option][:PATHS_PER_OPTION]]
        for path in sorted(chosen, key=lambda path: -abs(weights[path])):
            described = _described(model.world.graph, hypothesis.path_steps[path], hypothesis.path_formulas[path])
            paths[position].append(
                {"option": labels[options[path]], "weight": round(float(weights[path]), 6)} | described
            )
    return paths


def _described(graph: Graph, steps: np.ndarray, formula: np.ndarray) -> dict[str, Any]:
    walked = graph.walked(steps)
    return {
        "text": in_words(walked),
        "formula": formula_text(formula[: len(walked)].tolist(), graph.relations, "Rq(x, y)"),
        "edges": edge_records(walked),
    }
