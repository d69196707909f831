"""A knowledge folder's graph, for exploring in a notebook."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas
import rdflib

from kb.formula_table import load_table, mine_table
from kb.graph import Graph, edge_records, in_words
from kb.space import Space
from kb.triples import Triple
from kb.walks import paths_between
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge

ENTITY, RELATION = rdflib.Namespace("urn:entity:"), rdflib.Namespace("urn:relation:")


class Paths(list[dict[str, Any]]):
    """Jupyter draws these."""


class GraphView:
    def __init__(self, knowledge: str | Path | Knowledge) -> None:
        self.knowledge = knowledge if isinstance(knowledge, Knowledge) else Knowledge.open(knowledge)
        if "graph" not in self.knowledge:
            raise UserError(f"{self.knowledge.folder} has no graph; build one with pipeline.build --graph.")
        self.graph = Graph(self.knowledge.path("graph"))

    def neighbours(self, term: str) -> pandas.DataFrame:
        """The edges at an entity, heaviest first."""
        return pandas.DataFrame(
            [self.graph.triple(n) for n in self._edges_at([self._node(term)])], columns=Triple._fields
        )

    def paths(self, start: str, end: str, limit: int = 5) -> Paths:
        found = paths_between(self.graph, start, end, limit)
        return Paths({"text": in_words(walked), "edges": edge_records(walked)} for _, walked in found)

    def formulas(self) -> pandas.DataFrame:
        stored = "formulas" in self.knowledge
        return pandas.DataFrame(load_table(self.knowledge.path("formulas")) if stored else mine_table(self.graph))

    def nearest(self, term: str, count: int = 10) -> pandas.DataFrame:
        """The entities whose vectors have the highest cosine with this one's."""
        vectors, node = Space(self.knowledge.path("space")).nodes, self._node(term)
        cosines = vectors @ vectors[node].astype(np.float32)
        best = [other for other in np.argsort(-cosines)[: count + 1] if other != node][:count]
        return pandas.DataFrame({"entity": map(self.graph.name, best), "cosine": cosines[best]})

    def subgraph(self, *terms: str) -> rdflib.Graph:
        """The edges at these entities, for SPARQL. The prefixes are `e:` and `r:`, and entities have labels."""
        triples = rdflib.Graph()
        triples.bind("e", ENTITY)
        triples.bind("r", RELATION)
        for edge in self.graph.edges[self._edges_at([self._node(term) for term in terms])]:
            names = [self.graph.name(edge[end]) for end in ("head", "tail")]
            head, tail = (ENTITY[quote(name)] for name in names)
            triples.add((head, RELATION[quote(self.graph.relations[edge["relation"]])], tail))
            for entity, name in zip((head, tail), names, strict=True):
                triples.add((entity, rdflib.RDFS.label, rdflib.Literal(name)))
        return triples

    def _node(self, term: str) -> int:
        if (node := self.graph.node(term)) is None:
            raise UserError(f"the graph has no entity {term!r}; try a shorter or more common name.")
        return node

    def _edges_at(self, nodes: list[int]) -> np.ndarray:
        edges = self.graph.edges
        numbers = np.flatnonzero(np.isin(edges["head"], nodes) | np.isin(edges["tail"], nodes))
        return numbers[np.argsort(-edges["weight"][numbers], kind="stable")]
