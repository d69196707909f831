"""Carries vectors over to a graph that has changed a little, in place of training them again."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from kb.graph import Graph
from kb.space import Space, _from_words
from kb.triples import relation_words
from kb.vectors import unit
from reasoned_plumbing.arrays import hashes, save_arrays


def changed_share(before: Graph, after: Graph) -> float:
    """The statements that only one of the graphs makes, as a share of the later one's."""
    old, new = _statement_keys(before), _statement_keys(after)
    return len(np.setxor1d(old, new, assume_unique=True)) / len(new)


def _statement_keys(graph: Graph) -> np.ndarray:
    nodes, edges = graph.lookup.hashes_by_row(), graph.edges
    # The factor tells an edge from its reverse.
    keys = np.sort(
        nodes[edges["head"]] * np.uint64(3) + nodes[edges["tail"]] + hashes(graph.relations)[edges["relation"]]
    )
    return keys[np.append(True, keys[1:] != keys[:-1])]


def extend_space(folder: Path, graph: Graph, before: Graph, space: Space, seed: int = 0) -> None:
    """Saves vectors for `graph`. A new node lies between its words and its neighbours."""
    random = np.random.default_rng(seed)
    old_nodes = before.lookup.rows_of_hashes(graph.lookup.hashes_by_row())
    nodes, new = space.nodes[old_nodes].astype(np.float32), np.flatnonzero(old_nodes < 0)
    nodes[new] = 0
    links = csr_array((graph.links.strengths, graph.links.neighbours, graph.links.starts), (len(nodes), len(nodes)))
    nodes[new] = unit(_from_words(map(graph.name, new.tolist()), graph, space.words, random) + unit(links[new] @ nodes))

    numbers = {name: number for number, name in enumerate(before.relations)}
    old_relations = np.array([numbers.get(name, -1) for name in graph.relations])
    relations = space.relations.reshape(len(numbers), 2, -1)[old_relations]
    for number in np.flatnonzero(old_relations < 0):
        edges = graph.edges[graph.edges["relation"] == number]
        [named] = _from_words([relation_words(graph.relations[number])], graph, space.words, random)
        move = unit((nodes[edges["tail"]] - nodes[edges["head"]]).sum(axis=0))
        relations[number] = unit(np.stack([named + move, named - move]))
    directed = relations.reshape(-1, relations.shape[-1])
    save_arrays(folder, **{"node-vectors": nodes.astype(np.float16), "relation-vectors": directed})
