"""Paths of up to four edges between two sets of nodes, by walking from both ends until the walks meet.

A path's strength is the product of its links' strengths, which is the geometric mean of the probabilities that a
random walk takes it in either direction. That discounts every hub on the way. Each walk follows only a node's
strongest links, so that the time does not depend on the size of the graph or of its hubs, nor the result on chance.
"""

from typing import NamedTuple

import numpy as np

from kb.graph import Graph, Links
from kb.linking import link
from kb.triples import Triple
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.jit import inlined, kernel

MAX_EDGES = 4
DENIED = MAX_EDGES  # the kinds of path are the four lengths and this one: a single negated edge
KINDS = MAX_EDGES + 1


class Reach(NamedTuple):
    first: int = 1000  # links followed from a starting node
    onward: int = 12  # of those, how many are followed further, and by how many links each
    kept: int = 2  # strongest paths kept for each pair of nodes and kind


class Connections(NamedTuple):
    """Indexed by head, tail and kind of path."""

    totals: np.ndarray  # the summed strength of all paths found
    counts: np.ndarray
    strengths: np.ndarray  # [..., kept], descending; 0 where there are fewer paths
    steps: np.ndarray  # [..., kept, MAX_EDGES], padded with -1


def connect(graph: Graph, heads: np.ndarray, tails: np.ndarray, reach: Reach = Reach()) -> Connections:  # noqa: B008
    shape = (len(heads), len(tails), KINDS)
    found = Connections(
        np.zeros(shape, np.float32),
        np.zeros(shape, np.int32),
        np.zeros((*shape, reach.kept), np.float32),
        np.full((*shape, reach.kept, MAX_EDGES), -1, np.int32),
    )
    heads, tails = np.asarray(heads, np.int32), np.asarray(tails, np.int32)
    _direct(graph.links, graph.edges, graph.negated, heads, tails, *found)
    _meet(graph.links, heads, tails, reach.first, reach.onward, *found)
    _links_to_steps(graph.links, graph.edges, heads, found.steps)
    return found


def are_joined(graph: Graph, a: int, b: int) -> bool:
    return joins(graph.edges, first_edge(graph.edges, a, b), a, b)


def paths_between(graph: Graph, start: str, end: str, limit: int = 10) -> list[tuple[float, list[tuple[Triple, bool]]]]:
    """The strongest paths between two terms, each with its strength. One pair can afford a far wider search."""
    nodes = []
    for term in (start, end):
        if (node := graph.node(term)) is None:
            parts = ", ".join(graph.name(mention.node) for mention in link(graph, term).mentions)
            raise UserError(f"the graph has no entity {term!r}; try {parts or 'another word'}.")
        nodes.append(np.array([node]))
    found = connect(graph, nodes[0], nodes[1], Reach(first=100_000, onward=300, kept=min(limit, 1000)))
    strengths, steps = found.strengths.ravel(), found.steps.reshape(-1, MAX_EDGES)
    best = np.argsort(-strengths, kind="stable")[:limit]
    return [(float(strengths[path]), graph.walked(steps[path])) for path in best if strengths[path] > 0]


@inlined
def _record(strengths: np.ndarray, steps: np.ndarray, strength: float, a: int, b: int, c: int, d: int) -> None:
    at = len(strengths) - 1
    while at > 0 and strengths[at - 1] < strength:
        strengths[at] = strengths[at - 1]
        for step in range(MAX_EDGES):
            steps[at, step] = steps[at - 1, step]
        at -= 1
    strengths[at] = strength
    steps[at, 0], steps[at, 1], steps[at, 2], steps[at, 3] = a, b, c, d


@kernel
def _direct(
    links: Links,
    edges: np.ndarray,
    negated: np.ndarray,
    heads: np.ndarray,
    tails: np.ndarray,
    totals: np.ndarray,
    counts: np.ndarray,
    strengths: np.ndarray,
    steps: np.ndarray,
) -> None:
    """Every edge between a head and a tail."""
    for i, head in enumerate(heads):
        for j, tail in enumerate(tails):
            at = first_edge(edges, head, tail)
            scale = 1 / np.sqrt(max(links.degrees[head], 1e-6) * max(links.degrees[tail], 1e-6))
            while head != tail and joins(edges, at, head, tail):
                kind = DENIED if negated[edges[at]["relation"]] else 0
                strength = min(edges[at]["weight"] * scale, 1.0)
                totals[i, j, kind] += strength
                counts[i, j, kind] += 1
                if strength > strengths[i, j, kind, -1]:
                    step = 2 * at + (edges[at]["head"] != head)
                    _record(strengths[i, j, kind], steps[i, j, kind], strength, step, -1, -1, -1)
                at += 1


@kernel
def first_edge(edges: np.ndarray, a: int, b: int) -> int:
    """Where the edges between two nodes begin, if there are any. Edges are sorted by lower node, then by higher."""
    at, end = 0, len(edges)
    while at < end:
        middle = (at + end) >> 1
        if _pair(edges[middle]["head"], edges[middle]["tail"]) < _pair(a, b):
            at = middle + 1
        else:
            end = middle
    return at


@inlined
def joins(edges: np.ndarray, edge: int, a: int, b: int) -> bool:
    return edge < len(edges) and _pair(edges[edge]["head"], edges[edge]["tail"]) == _pair(a, b)


@inlined
def _pair(a: int, b: int) -> np.int64:
    return np.int64(min(a, b)) << 32 | np.int64(max(a, b))


@kernel
def _walks_from(links: Links, nodes: np.ndarray, first: int, onward: int) -> tuple[np.ndarray, np.ndarray]:
    """Walks of one and of two links: rows of (start, end, middle or -1, first link, second link), and strengths."""
    most = 0
    for node in nodes:
        degree = links.starts[node + 1] - links.starts[node]
        most += min(first, degree) + min(onward, degree) * onward
    walks, strengths = np.empty((most, 5), np.int32), np.empty(most, np.float32)
    size = 0
    for index, node in enumerate(nodes):
        extended = 0
        for arc in range(links.starts[node], min(links.starts[node + 1], links.starts[node] + first)):
            middle, strength = links.neighbours[arc], links.strengths[arc]
            if strength <= 0:
                break
            walks[size, 0], walks[size, 1], walks[size, 2], walks[size, 3], walks[size, 4] = index, middle, -1, arc, -1
            strengths[size] = strength
            size += 1
            if extended < onward and links.starts[middle + 1] - links.starts[middle] > 1:
                extended += 1
                for second in range(links.starts[middle], min(links.starts[middle + 1], links.starts[middle] + onward)):
                    end = links.neighbours[second]
                    if end != node and links.strengths[second] > 0:
                        walks[size, 0], walks[size, 1], walks[size, 2] = index, end, middle
                        walks[size, 3], walks[size, 4] = arc, second
                        strengths[size] = strength * links.strengths[second]
                        size += 1
    return walks[:size], strengths[:size]


@kernel
def _meet(
    links: Links,
    heads: np.ndarray,
    tails: np.ndarray,
    first: int,
    onward: int,
    totals: np.ndarray,
    counts: np.ndarray,
    strengths: np.ndarray,
    steps: np.ndarray,
) -> None:
    """Joins walks from the heads with walks from the tails that end at the same node, into paths without a loop."""
    out, out_strengths = _walks_from(links, heads, first, onward)
    back, back_strengths = _walks_from(links, tails, first, onward)
    mask = (1 << int(np.log2(2 * len(back) + 1) + 1)) - 1
    latest, earlier = np.full(mask + 1, -1, np.int32), np.empty(len(back), np.int32)
    for b in range(len(back)):
        earlier[b] = latest[back[b, 1] & mask]
        latest[back[b, 1] & mask] = b
    for a in range(len(out)):
        i, meeting, before = out[a, 0], out[a, 1], out[a, 2]
        b = latest[meeting & mask]
        while b >= 0:
            j, after = back[b, 0], back[b, 2]
            head, tail = heads[i], tails[j]
            simple = head != tail and meeting != head and meeting != tail and before != tail and after != head
            # A path of three edges counts once: as one link from the head and two from the tail.
            if back[b, 1] == meeting and simple and (before < 0 or (after >= 0 and after != before)):
                kind = 1 + (before >= 0) + (after >= 0)
                strength = out_strengths[a] * back_strengths[b]
                totals[i, j, kind] += strength
                counts[i, j, kind] += 1
                if strength > strengths[i, j, kind, -1]:
                    if kind == 1:
                        path = (out[a, 3], back[b, 3], np.int32(-1), np.int32(-1))
                    elif kind == 2:
                        path = (out[a, 3], back[b, 4], back[b, 3], np.int32(-1))
                    else:
                        path = (out[a, 3], out[a, 4], back[b, 4], back[b, 3])
                    _record(strengths[i, j, kind], steps[i, j, kind], strength, path[0], path[1], path[2], path[3])
            b = earlier[b]


@kernel
def _links_to_steps(links: Links, edges: np.ndarray, heads: np.ndarray, steps: np.ndarray) -> None:
    """Puts each link's heaviest edge in its place, directed from the head onwards."""
    for i, j, kind, rank in np.ndindex(steps.shape[:4]):
        node = heads[i]
        if 0 < kind < DENIED and steps[i, j, kind, rank, 0] >= 0:
            for position in range(kind + 1):
                number = links.edges[steps[i, j, kind, rank, position]]
                backwards = edges[number]["head"] != node
                steps[i, j, kind, rank, position] = 2 * number + backwards
                node = edges[number]["head"] if backwards else edges[number]["tail"]
