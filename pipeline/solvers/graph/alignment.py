"""Kernels that match a chain's relations with a question's terms, and choose the chains that explain it together.

Scores are in nats. A term gains by the relation that it is matched with, and every step has a cost.
"""

from typing import NamedTuple

import numpy as np

from kb.walks import MAX_EDGES
from reasoned_plumbing.jit import inlined, kernel

STEP_COST = 1.0
IDLE_COST = 1.5  # more, for a step that no term asks for
FULL_GAIN = 1.5  # a term that gains this much asks for the step in full
IMPLIED_COST = 0.5  # for reading edges as the relation that they imply, beside the formula's log confidence
# More, for each edge after the first in a question with several conditions: two loose chains meet almost anywhere.
FURTHER_COST = 2.5
ROUNDS = 2


class Implications(NamedTuple):
    """Mined formulas, over columns, sorted by body."""

    bodies: np.ndarray
    heads: np.ndarray
    costs: np.ndarray


class Aligned(NamedTuple):
    """For each chain."""

    gains: np.ndarray  # by term
    columns: np.ndarray  # by term: the relation that it is matched with, or -1
    costs: np.ndarray
    idle: np.ndarray  # how many of its steps no term asks for


@inlined
def body_key(columns: np.ndarray, start: int, end: int) -> np.int64:
    key = np.int64(0)
    for position in range(start, end):
        key = key << 15 | np.int64(columns[position] + 1)
    return key


@kernel
def readings(formulas: np.ndarray, rules: Implications, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each formula as it is, and with each run of it replaced by an `asked` relation that the run implies.

    Gives the formula that each reading is of, the readings, and their costs.
    """
    found = [(chain, 0, 0, -1) for chain in range(len(formulas))]
    for chain, formula in enumerate(formulas):
        length = (formula >= 0).sum()
        for start in range(length):
            for end in range(start + 1, length + 1):
                key = body_key(formula, start, end)
                rule = np.searchsorted(rules.bodies, key)
                while rule < len(rules.bodies) and rules.bodies[rule] == key:
                    if asked[rules.heads[rule]]:
                        found.append((chain, start, end, rule))
                    rule += 1
    chains, read, costs = np.empty(len(found), np.int64), np.full((len(found), MAX_EDGES), -1), np.zeros(len(found))
    for row, (chain, start, end, rule) in enumerate(found):
        chains[row], size = chain, 0
        for position in range(MAX_EDGES):
            if not start < position < end:
                read[row, size] = rules.heads[rule] if start == position < end else formulas[chain, position]
                size += 1
        if rule >= 0:
            costs[row] = rules.costs[rule] + IMPLIED_COST * (end - start)
    return chains, read, costs


@kernel
def align(formulas: np.ndarray, anchors: np.ndarray, gains: np.ndarray, hops: np.ndarray, free: np.ndarray) -> Aligned:
    """`gains` is by anchor, term and column. An anchor's `hops`, padded with -1, take one step each, in order.

    Any other term goes to the step that suits it best. `free` says how far a column needs no term to ask for it.
    """
    size, terms = len(formulas), gains.shape[1]
    out = Aligned(np.zeros((size, terms)), np.full((size, terms), -1), np.zeros(size), np.zeros(size))
    best, idle = np.zeros((MAX_EDGES + 1, terms + 1)), np.zeros(MAX_EDGES)
    for chain in range(size):
        formula, gain, order = formulas[chain], gains[anchors[chain]], hops[anchors[chain]]
        length = count = 0
        while length < MAX_EDGES and formula[length] >= 0:
            idle[length] = 1 - free[formula[length]]
            length += 1
        while count < terms and order[count] >= 0:
            out.columns[chain, order[count]] = -2
            count += 1
        for term in range(terms):
            if out.columns[chain, term] == -2:
                out.columns[chain, term] = -1
                continue
            step = 0
            for other in range(length):
                if gain[term, formula[other]] > gain[term, formula[step]]:
                    step = other
            out.gains[chain, term], out.columns[chain, term] = gain[term, formula[step]], formula[step]
            idle[step] = min(idle[step], _idleness(gain[term, formula[step]]))

        # As for the longest common subsequence: best[i, j] matches the first i steps with the first j hops.
        for i in range(length):
            best[i + 1, 0] = best[i, 0] - IDLE_COST * idle[i]
            for j in range(count):
                own = gain[order[j], formula[i]]
                matched = best[i, j] + own - IDLE_COST * min(idle[i], _idleness(own))
                best[i + 1, j + 1] = max(matched, best[i + 1, j], best[i, j + 1] - IDLE_COST * idle[i])
        i, j = length - 1, count - 1
        while i >= 0 and j >= 0:
            if best[i + 1, j + 1] <= best[i + 1, j] + 1e-9:
                j -= 1
            elif best[i + 1, j + 1] <= best[i, j + 1] - IDLE_COST * idle[i] + 1e-9:
                i -= 1
            else:
                out.gains[chain, order[j]], out.columns[chain, order[j]] = gain[order[j], formula[i]], formula[i]
                idle[i] = min(idle[i], _idleness(gain[order[j], formula[i]]))
                i, j = i - 1, j - 1
        for i in range(length):
            out.idle[chain] += idle[i]
        out.costs[chain] = STEP_COST * length + IDLE_COST * out.idle[chain]
    return out


@inlined
def _idleness(gain: float) -> float:
    return max(0.0, 1 - gain / FULL_GAIN)


@kernel
def cover(
    gains: np.ndarray, costs: np.ndarray, steps: np.ndarray, anchors: np.ndarray, groups: np.ndarray, shape: tuple
) -> tuple[np.ndarray, np.ndarray]:
    """For each group of chains, at most one from each anchor, so that together they score most; and that score.

    `shape` is the number of groups and of anchors. It starts from each anchor's cheapest chain, and then changes one
    anchor's at a time.
    """
    chosen, totals = np.full(shape, -1), np.zeros(shape[0])
    for chain in range(len(costs)):
        held = chosen[groups[chain], anchors[chain]]
        if held < 0 or costs[chain] < costs[held]:
            chosen[groups[chain], anchors[chain]] = chain
    for group in range(shape[0]):
        totals[group] = _total(gains, costs, steps, chosen[group])
    for _ in range(ROUNDS):
        for chain in range(len(costs)):
            group, anchor = groups[chain], anchors[chain]
            for offer in (chain, -1):
                held, chosen[group, anchor] = chosen[group, anchor], offer
                total = _total(gains, costs, steps, chosen[group]) if held == chain or offer == chain else -1e9
                if total > totals[group] + 1e-9:
                    totals[group] = total
                else:
                    chosen[group, anchor] = held
    return chosen, totals


@kernel
def _total(gains: np.ndarray, costs: np.ndarray, steps: np.ndarray, chosen: np.ndarray) -> float:
    """Each term gains once. Two chains that join before the option pay once for their common last edge."""
    total = 0.0
    for term in range(gains.shape[1]):
        best = 0.0
        for chain in chosen:
            if chain >= 0:
                best = max(best, gains[chain, term])
        total += best
    for position, chain in enumerate(chosen):
        if chain >= 0:
            total -= costs[chain]
            for other in range(position):
                if chosen[other] >= 0 and _last_of_several(steps, chain) == _last_of_several(steps, chosen[other]) >= 0:
                    total += STEP_COST + FURTHER_COST
                    break
    return total


@inlined
def _last_of_several(steps: np.ndarray, chain: int) -> int:
    last = -1
    for position in range(1, MAX_EDGES):
        if steps[chain, position] >= 0:
            last = steps[chain, position]
    return last
