"""One space for words, nodes and relations: graph vectors start from their words' vectors, and TransE moves them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from kb import transe
from kb.graph import Graph
from kb.triples import relation_words
from kb.vectors import WordVectors, unit
from reasoned_plumbing.arrays import load_array, save_arrays

# Edges are drawn by weight, this many times each on average, up to a total that bounds the time for a large graph.
DRAWS_PER_EDGE, MAX_DRAWS, EPOCHS = 20, 20_000_000, 10


class Space:
    """Row 2r of `relations` is relation r, and row 2r + 1 is its inverse, which has a vector of its own."""

    def __init__(self, folder: Path) -> None:
        self.words = WordVectors(folder)
        self.nodes = load_array(folder, "node-vectors")
        self.relations = load_array(folder, "relation-vectors")


def write_space(folder: Path, graph: Graph, words: WordVectors, seed: int = 0, device: str = "cpu") -> Space:
    """`folder` is the one that holds the word vectors."""
    random = np.random.default_rng(seed)
    named = _from_words(map(relation_words, graph.relations), graph, words, random)
    model = transe.TransE(_from_words(map(graph.name, range(graph.about.nodes)), graph, words, random), named * 0)
    weights = np.where(graph.negated[graph.edges["relation"]], 0, graph.edges["weight"]).astype(np.float64)
    if weights.sum() > 0:
        draws = min(DRAWS_PER_EDGE * len(weights), MAX_DRAWS) // EPOCHS
        # Frequent edges count for more, and edges of hubs for less.
        degrees = np.maximum(graph.links.degrees, 1e-6)
        weights /= (degrees[graph.edges["head"]] * degrees[graph.edges["tail"]]) ** 0.25
        chosen = np.repeat(np.arange(len(weights)), random.multinomial(draws * EPOCHS, weights / weights.sum()))
        triples = np.stack([graph.edges[field][chosen] for field in ("head", "relation", "tail")], axis=1)
        settings = transe.Settings(negatives=4, epochs=1, margin=6.0, rate=0.2, norm=2, seed=seed)
        model.entities[:] *= np.float32(settings.margin / 1.4)
        transe.train(model, triples, settings, np.ones(len(triples)), device)
    # An inverse keeps its words and reverses its translation, so that a relation and its inverse do not sum to zero.
    moves = unit(model.relations)
    directed = np.stack([named + moves, named - moves], axis=1).reshape(-1, named.shape[1])
    nodes = unit(model.entities - model.entities.mean(0)) if len(model.entities) > 2 else model.entities
    save_arrays(folder, **{"node-vectors": nodes.astype(np.float16), "relation-vectors": unit(directed)})
    return Space(folder)


def _from_words(names: Iterable[str], graph: Graph, words: WordVectors, random: np.random.Generator) -> np.ndarray:
    """Each name's words summed; a name with no known word starts at random."""
    tokenizer = graph.tokenizer
    keys: list[str] = []
    ends = [0]
    for name in names:
        keys += map(tokenizer.key, tokenizer.words(name))
        ends.append(len(keys))
    rows = words.lookup.rows(keys) + 1
    table = np.concatenate([np.zeros((1, words.table.shape[1]), np.float32), words.table])
    vectors = csr_array((np.ones(len(rows), np.float32), rows, ends), (len(ends) - 1, len(table))) @ table
    unknown = ~vectors.any(axis=1)
    vectors[unknown] = random.standard_normal((int(unknown.sum()), table.shape[1]), np.float32)
    return unit(vectors)
