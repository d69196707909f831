"""From edge probabilities to a proof's edges, under the constraints of Saha et al. (2020), section 3.4.

Each decoder takes the probabilities among the chosen nodes and the edges that are allowed, and marks the chosen edges.
Where the allowed edges cannot join all the nodes, as with facts and no rule, each joins as many as can be joined.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

Decoder = Callable[[np.ndarray, np.ndarray], np.ndarray]


def allowed_edges(is_rule: np.ndarray) -> np.ndarray:
    """From any node to a rule other than itself."""
    return is_rule[None, :] & ~np.eye(len(is_rule), dtype=bool)


def spanning(probabilities: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The ILP's optimum with no solver: every likely edge, then Kruskal's likeliest edges that join what is apart."""
    chosen, parts = np.zeros_like(allowed), list(range(len(allowed)))
    sources, targets = np.nonzero(allowed)
    for probability, source, target in sorted(
        zip(probabilities[sources, targets].tolist(), sources.tolist(), targets.tolist(), strict=True), reverse=True
    ):
        if probability > 0.5 or parts[source] != parts[target]:
            chosen[source, target] = True
            parts = [parts[target] if part == parts[source] else part for part in parts]
    return chosen


def ilp(probabilities: np.ndarray, allowed: np.ndarray, solver: Any = None) -> np.ndarray:
    """The paper's integer program. A unit of flow must reach every node from the last, along chosen edges."""
    import pulp

    size, chosen = len(allowed), np.zeros_like(allowed)
    # One rule can join every node, so the program is infeasible just where no edge is allowed.
    if not allowed.any():
        return chosen
    program = pulp.LpProblem("proof", pulp.LpMaximize)
    pairs = [(m, n) for m, n in product(range(size), repeat=2) if allowed[m, n] or allowed[n, m]]
    edges = {(m, n): program.add_variable(f"e_{m}_{n}", cat="Binary") for m, n in pairs if allowed[m, n]}
    flows = {(m, n): program.add_variable(f"f_{m}_{n}", 0, size) for m, n in pairs}
    # The sum of p for chosen edges and 1 - p for the others, less a constant.
    program += pulp.lpSum((2 * float(probabilities[pair]) - 1) * edge for pair, edge in edges.items())
    for (m, n), flow in flows.items():
        program += flow <= size * (edges.get((m, n), 0) + edges.get((n, m), 0))
    for node in range(size):
        inward, outward = (pulp.lpSum(flows[pair] for pair in pairs if pair[end] == node) for end in (1, 0))
        program += inward + size * (node == size - 1) == outward + 1
    program.solve(solver or pulp.HiGHS(msg=False, gapRel=0, threads=1))
    for pair, edge in edges.items():
        chosen[pair] = edge.value() > 0.5
    return chosen


def disconnected(probabilities: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return allowed & (probabilities > 0.5)


def unconstrained(probabilities: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return probabilities > 0.5


DECODERS: dict[str, Decoder] = {each.__name__: each for each in (spanning, ilp, disconnected, unconstrained)}
