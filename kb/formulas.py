"""Mines formulas by random walks (Algorithm 1 of the virtual-hypothesis paper), and predicts links with them.

For an edge r(x, y), a walk from x that reaches y without a loop is lifted into a formula: its relations imply r. The
commonest formulas are then followed from a sample of the nodes that have an r edge. Of the pairs so reached, *support*
counts those that r does join, and *confidence* is their share: AMIE's confidence under partial completeness.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kb.parallel import below, on_all_cores, random_state
from kb.prediction import Scorer, both_directions
from kb.walks import MAX_EDGES
from reasoned_plumbing.jit import inlined, kernel

# Added to the pairs reached, so that 2 of 2 ranks below 90 of 100.
SMOOTHING = 5
MIN_SUPPORT = 2
WALKS_PER_EDGE = 200
PATHS_WHEN_PREDICTING = 3000
# An entity's score is its best formula's confidence; each further formula counts this much of the one before.
FURTHER_FORMULA = 0.2


@dataclass(frozen=True)
class Settings:
    """All but the seed are limits for each relation."""

    walks: int = 40_000
    candidates: int = 200
    starts: int = 80
    paths: int = 200  # followed from one start
    seed: int = 0


class Formula(NamedTuple):
    """Relations are directed: 2r is r, and 2r + 1 is r backwards."""

    head: int
    body: tuple[int, ...]
    support: int
    pairs: int

    @property
    def confidence(self) -> float:
        return self.support / (self.pairs + SMOOTHING)


class Arcs(NamedTuple):
    """Each node's edges in both directions, in two orders. A key is two numbers, 32 bits each."""

    starts: np.ndarray
    by_relation: np.ndarray  # relation, then neighbour
    by_neighbour: np.ndarray  # neighbour, then relation


def arcs_of(triples: np.ndarray, nodes: int) -> Arcs:
    origins, relations, ends = both_directions(triples[triples[:, 0] != triples[:, 2]].astype(np.int32)).T
    starts = np.concatenate([[0], np.cumsum(np.bincount(origins, minlength=nodes))])
    return Arcs(starts, *_sorted_rows(starts, origins, relations, ends))


def mine(arcs: Arcs, heads: Iterable[int], settings: Settings) -> list[Formula]:
    """The formulas for each directed relation of `heads`, most confident first. The result ignores the core count."""
    relations = (arcs.by_relation >> 32).astype(np.int32)
    order = np.argsort(relations, kind="stable")
    relations = relations[order]

    def mine_one(head: int) -> list[Formula]:
        positions = order[slice(*np.searchsorted(relations, np.array([head, head + 1], np.int32)))]
        if not len(positions):
            return []
        origins = np.searchsorted(arcs.starts, positions, "right") - 1
        state = random_state(settings.seed, head)
        walks = min(settings.walks, WALKS_PER_EDGE * len(positions))
        found = _walk(arcs, head, origins, arcs.by_relation[positions] & 0xFFFFFFFF, walks, state)
        bodies, counts = np.unique(found, axis=0, return_counts=True)
        # A short body is found less often than it deserves, since many long ones run beside it.
        bodies = bodies[np.argsort(-counts * 4.0 ** (bodies < 0).sum(1), kind="stable")[: settings.candidates]]
        sample = np.random.default_rng([settings.seed, head]).permutation(np.unique(origins))[: settings.starts]
        tallies = _tally(arcs, head, bodies, sample, settings.paths, state).tolist()
        formulas = [
            Formula(head, tuple(relation for relation in body if relation >= 0), support, pairs)
            for body, (support, pairs) in zip(bodies.tolist(), tallies, strict=True)
            if support >= MIN_SUPPORT
        ]
        return sorted(formulas, key=lambda formula: -formula.confidence)

    return [formula for formulas in on_all_cores(mine_one, heads) for formula in formulas]


def formula_scorer(arcs: Arcs, formulas: Sequence[Formula]) -> Scorer:
    by_head = defaultdict(list)
    for formula in sorted(formulas, key=lambda formula: -formula.confidence):
        by_head[formula.head].append(formula)
    tables = {
        head: (
            np.array([formula.body + (-1,) * (MAX_EDGES - len(formula.body)) for formula in own], np.int32),
            np.array([formula.confidence for formula in own]),
        )
        for head, own in by_head.items()
    }

    def score(queries: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(queries), len(arcs.starts) - 1))
        for row, (start, relation) in zip(scores, queries.tolist(), strict=True):
            if relation in tables:
                _predict(arcs, *tables[relation], start, row, random_state(start, relation))
        return scores

    return score


@kernel
def _sorted_rows(
    starts: np.ndarray, origins: np.ndarray, relations: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    by_relation, by_neighbour = np.empty(len(origins), np.int64), np.empty(len(origins), np.int64)
    free = starts.copy()
    for arc, origin in enumerate(origins):
        by_relation[free[origin]] = np.int64(relations[arc]) << 32 | ends[arc]
        by_neighbour[free[origin]] = np.int64(ends[arc]) << 32 | relations[arc]
        free[origin] += 1
    for node in range(len(starts) - 1):
        by_relation[starts[node] : starts[node + 1]].sort()
        by_neighbour[starts[node] : starts[node + 1]].sort()
    return by_relation, by_neighbour


@kernel
def _bisect(keys: np.ndarray, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _span(starts: np.ndarray, keys: np.ndarray, node: int, upper: int) -> tuple[int, int]:
    """Where the node's keys have this upper half."""
    first = _bisect(keys, starts[node], starts[node + 1], np.int64(upper) << 32)
    return first, _bisect(keys, first, starts[node + 1], np.int64(upper + 1) << 32)


@kernel
def _walk(arcs: Arcs, head: int, origins: np.ndarray, ends: np.ndarray, walks: int, state: np.ndarray) -> np.ndarray:
    """The bodies found. At each node of a walk, an edge to the goal, if there is one, completes a body."""
    bodies, found = np.full((walks * MAX_EDGES, MAX_EDGES), -1, np.int32), 0
    visited, taken = np.empty(MAX_EDGES, np.int64), np.empty(MAX_EDGES, np.int64)
    for _ in range(walks):
        edge = below(state, len(origins))
        node, goal = origins[edge], ends[edge]
        for length in range(MAX_EDGES):
            visited[length] = node
            first, last = _span(arcs.starts, arcs.by_neighbour, node, goal)
            if first < last:
                taken[length] = arcs.by_neighbour[first + below(state, last - first)] & 0xFFFFFFFF
                if length or taken[0] != head:
                    for step in range(length + 1):
                        bodies[found, step] = taken[step]
                    found += 1
            key = arcs.by_relation[arcs.starts[node] + below(state, arcs.starts[node + 1] - arcs.starts[node])]
            taken[length], node = key >> 32, key & 0xFFFFFFFF
            if node == goal or _among(node, visited, length + 1):
                break
    return bodies[:found]


@inlined
def _among(node: int, nodes: np.ndarray, count: int) -> bool:
    found = False
    for at in range(count):
        found |= nodes[at] == node
    return found


@kernel
def _follow(arcs: Arcs, body: np.ndarray, start: int, paths: np.ndarray, state: np.ndarray) -> np.ndarray:
    """The ends of the loop-free paths along `body`. Where `paths` cannot hold them all, a random share is followed."""
    room, size, level = paths.shape[1], 1, 0
    paths[0, 0, 0] = start
    while level < MAX_EDGES and body[level] >= 0 and size:
        old, new, grown = paths[level & 1], paths[1 - (level & 1)], 0
        for path in range(size):
            first, last = _span(arcs.starts, arcs.by_relation, old[path, level], body[level])
            at = first + below(state, last - first)
            for _ in range(min(last - first, (room - grown) // (size - path))):
                at = at + 1 if at + 1 < last else first
                end = arcs.by_relation[at] & 0xFFFFFFFF
                if not _among(end, old[path], level + 1):
                    for step in range(level + 1):
                        new[grown, step] = old[path, step]
                    new[grown, level + 1] = end
                    grown += 1
        size, level = grown, level + 1
    return paths[level & 1, :size, level]


@kernel
def _tally(arcs: Arcs, head: int, bodies: np.ndarray, sample: np.ndarray, room: int, state: np.ndarray) -> np.ndarray:
    """For each body, the pairs reached that the head relation joins, and all pairs reached."""
    tallies, paths = np.zeros((len(bodies), 2), np.int64), np.empty((2, room, MAX_EDGES + 1), np.int32)
    right_for, reached_in = np.full(len(arcs.starts), -1, np.int32), np.zeros(len(arcs.starts), np.int32)
    trial = 0
    for start in sample:
        first, last = _span(arcs.starts, arcs.by_relation, start, head)
        for at in range(first, last):
            right_for[arcs.by_relation[at] & 0xFFFFFFFF] = start
        for index in range(len(bodies)):
            trial += 1
            for end in _follow(arcs, bodies[index], start, paths, state):
                if reached_in[end] != trial:
                    reached_in[end] = trial
                    tallies[index, 0] += right_for[end] == start
                    tallies[index, 1] += 1
    return tallies


@kernel
def _predict(
    arcs: Arcs, bodies: np.ndarray, confidences: np.ndarray, start: int, scores: np.ndarray, state: np.ndarray
) -> None:
    paths = np.empty((2, PATHS_WHEN_PREDICTING, MAX_EDGES + 1), np.int32)
    reached_by, discounts = np.full(len(scores), -1, np.int32), np.ones(len(scores))
    for index in range(len(bodies)):
        for end in _follow(arcs, bodies[index], start, paths, state):
            if reached_by[end] != index:
                reached_by[end] = index
                scores[end] += confidences[index] * discounts[end]
                discounts[end] *= FURTHER_FORMULA
