"""Chains of curated edges from a node to some goals, found by a beam search that prefers the relations wanted.

Unlike the walks, a chain may take any edge between two nodes, and may come back to a node: the parent of someone's
child is often that someone.
"""

from typing import NamedTuple

import numpy as np

from kb.graph import Graph, Links
from kb.walks import MAX_EDGES, first_edge, joins
from reasoned_plumbing.jit import inlined, kernel

KEPT = 10  # formulas for each goal and length
# A chain's priority is what its relations gain, less this for each unit of log degree of a node that it passes...
HUB_COST = 0.05
# ...plus this for passing a favoured node.
FAVOUR = 2.0
LINKS_PER_SEARCH = 20  # scanning this many links takes about as long as one binary search among the edges


class Wanted(NamedTuple):
    gains: np.ndarray  # by term and column: what the term gains if the chain has that directed relation
    columns: np.ndarray  # each directed relation's column
    denies: np.ndarray  # by relation; an edge that denies is a chain only by itself
    favoured: np.ndarray  # sorted nodes


class Chains(NamedTuple):
    goals: np.ndarray  # positions among the goals
    steps: np.ndarray  # padded with -1


def find_chains(graph: Graph, start: int, goals: np.ndarray, wanted: Wanted, depth: int, room: int) -> Chains:
    """The best chain of each formula with up to `depth` edges. Each step outwards reads at most `room` edges."""
    return Chains(*_search(graph.links, graph.edges, start, goals, wanted, depth, room))


class _Walks(NamedTuple):
    ends: np.ndarray
    steps: np.ndarray
    columns: np.ndarray
    bonuses: np.ndarray  # the part of the priority that comes from nodes


@kernel
def _search(
    links: Links, edges: np.ndarray, start: int, goals: np.ndarray, wanted: Wanted, depth: int, room: int
) -> tuple[np.ndarray, np.ndarray]:
    priorities = np.full((len(goals), depth, KEPT), -1e9)
    formulas = np.full((len(goals), depth, KEPT), -1, np.int64)
    steps = np.full((len(goals), depth, KEPT, MAX_EDGES), -1, np.int32)
    walks = _no_walks(1)
    walks.ends[0] = start
    for length in range(depth):
        if length:
            walks = _extended(links, edges, walks, length - 1, wanted, room)
        for goal in range(len(goals)):
            best = (priorities[goal, length], formulas[goal, length], steps[goal, length])
            for walk, edge in _meetings(links, edges, walks.ends, goals[goal]):
                _arrive(edges, walks, walk, length, edge, wanted, best)
    rows = np.flatnonzero(formulas.ravel() >= 0)
    return rows // (depth * KEPT), steps.reshape(-1, MAX_EDGES)[rows]


@kernel
def _no_walks(size: int) -> _Walks:
    steps = np.full((size, MAX_EDGES), -1, np.int32)
    return _Walks(np.empty(size, np.int32), steps, steps.copy(), np.zeros(size))


@inlined
def _gain(gains: np.ndarray, columns: np.ndarray, walk: int, length: int, last: int) -> float:
    """Each term counts once, for the relation that suits it best."""
    total = 0.0
    for term in range(len(gains)):
        best = gains[term, last]
        for position in range(length):
            best = max(best, gains[term, columns[walk, position]])
        total += best
    return total


@kernel
def _extended(links: Links, edges: np.ndarray, walks: _Walks, length: int, wanted: Wanted, room: int) -> _Walks:
    """The best walks, one edge longer."""
    priorities = walks.bonuses.copy()
    for walk in range(len(priorities) if length else 0):
        priorities[walk] += _gain(wanted.gains, walks.columns, walk, length, walks.columns[walk, 0])
    longer, size, read = _no_walks(room), 0, 0
    for walk in np.argsort(-priorities):
        node = walks.ends[walk]
        # One hub must leave room for the other walks.
        share = room // 4 if length else room
        for link in range(links.starts[node], min(links.starts[node + 1], links.starts[node] + share)):
            end, edge = links.neighbours[link], links.edges[link]
            bonus = walks.bonuses[walk] - HUB_COST * np.log(links.starts[end + 1] - links.starts[end])
            at = np.searchsorted(wanted.favoured, end)
            bonus += FAVOUR * (at < len(wanted.favoured) and wanted.favoured[at] == end)
            while read < room and joins(edges, edge, node, end):
                if edges[edge]["sentence"] < 0 and not wanted.denies[edges[edge]["relation"]]:
                    backwards = edges[edge]["head"] != node
                    for position in range(length):
                        longer.steps[size, position] = walks.steps[walk, position]
                        longer.columns[size, position] = walks.columns[walk, position]
                    longer.steps[size, length] = 2 * edge + backwards
                    longer.columns[size, length] = wanted.columns[2 * edges[edge]["relation"] + backwards]
                    longer.ends[size], longer.bonuses[size] = end, bonus
                    size += 1
                edge, read = edge + 1, read + 1
            if read == room:
                break
        if read == room:
            break
    return _Walks(longer.ends[:size], longer.steps[:size], longer.columns[:size], longer.bonuses[:size])


@kernel
def _meetings(links: Links, edges: np.ndarray, ends: np.ndarray, goal: int) -> list[tuple[int, int]]:
    """Each walk that ends beside the goal, with the first of the edges between them."""
    met = [(0, 0) for _ in range(0)]
    first, last = links.starts[goal], links.starts[goal + 1]
    if LINKS_PER_SEARCH * len(ends) < last - first:
        for walk in range(len(ends)):
            edge = first_edge(edges, ends[walk], goal)
            if ends[walk] != goal and joins(edges, edge, ends[walk], goal):
                met.append((walk, int(edge)))
        return met
    mask = (1 << int(np.log2(2 * (last - first) + 1) + 1)) - 1
    latest, earlier = np.full(mask + 1, -1, np.int64), np.empty(last - first, np.int64)
    for link in range(first, last):
        earlier[link - first] = latest[links.neighbours[link] & mask]
        latest[links.neighbours[link] & mask] = link
    for walk in range(len(ends)):
        link = latest[ends[walk] & mask]
        while link >= 0 and links.neighbours[link] != ends[walk]:
            link = earlier[link - first]
        if link >= 0:
            met.append((walk, int(np.int64(links.edges[link]))))
    return met


@kernel
def _arrive(
    edges: np.ndarray,
    walks: _Walks,
    walk: int,
    length: int,
    edge: int,
    wanted: Wanted,
    best: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """Offers the walk with each edge of a link. A chain replaces a worse one of its formula, or else the worst."""
    priorities, formulas, steps = best
    head, tail = edges[edge]["head"], edges[edge]["tail"]
    while joins(edges, edge, head, tail):
        if edges[edge]["sentence"] < 0 and not (length and wanted.denies[edges[edge]["relation"]]):
            backwards = edges[edge]["head"] != walks.ends[walk]
            column = wanted.columns[2 * edges[edge]["relation"] + backwards]
            priority = walks.bonuses[walk] + _gain(wanted.gains, walks.columns, walk, length, column)
            formula = np.int64(column)
            for position in range(length):
                formula = formula << 15 ^ walks.columns[walk, position]
            place = 0
            for other in range(KEPT):
                if formulas[other] == formula:
                    place = other
                    break
                if priorities[other] < priorities[place]:
                    place = other
            if priority > priorities[place]:
                priorities[place], formulas[place] = priority, formula
                for position in range(length):
                    steps[place, position] = walks.steps[walk, position]
                steps[place, length] = 2 * edge + backwards
        edge += 1
