"""The merged graph, memory-mapped.

An *edge* is a statement as its source worded it. A *node* stands for all names that share a key ("Plants", "plant").
A *link* joins two nodes and sums the edges between them. A *step* is an edge with a direction: twice the edge's
number, plus one if it is followed from tail to head. Directed relations are numbered in the same way.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kb.triples import Triple, is_negated, relation_words
from kb.words import Tokenizer, tokenizer_for
from reasoned_plumbing.arrays import Lookup, Strings, load_array
from reasoned_plumbing.errors import UserError

DESCRIPTION = "graph.json"
EVERYDAY_WORDS = {"en": "eat go make take small good slow thing", "zh": "吃 去 做 拿 小 好 慢 东西"}
FEWEST_EVERYDAY_WORDS = 5
EDGE = np.dtype(
    [
        ("head", "<i4"),
        ("relation", "<i4"),
        ("tail", "<i4"),
        ("weight", "<f4"),
        ("head_name", "<i4"),
        ("tail_name", "<i4"),
        ("source", "<i4"),
        ("sentence", "<i4"),  # -1 for a curated edge
    ]
)


class Links(NamedTuple):
    """Each node's neighbours, strongest first, in compressed rows. Negated edges add no strength."""

    starts: np.ndarray
    neighbours: np.ndarray
    strengths: np.ndarray  # divided by the geometric mean of the two nodes' degrees
    edges: np.ndarray  # the first of the link's edges, which are stored together, the heaviest affirmed one first
    degrees: np.ndarray  # for each node, the sum of its links' undivided strengths


@dataclass(frozen=True)
class Description:
    language: str
    segmenter: str
    nodes: int
    edges: int
    extracted_edges: int
    longest_name: int
    relations: list[str]


class Graph:
    def __init__(self, folder: Path) -> None:
        try:
            self.about = Description(**json.loads((folder / DESCRIPTION).read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError) as error:
            raise UserError(f"{folder} holds no graph; build one with pipeline.build --graph.") from error
        self.folder = folder
        self.relations = self.about.relations
        self.edges = load_array(folder, "edges")
        self.links = Links(*(load_array(folder, f"link-{field}") for field in Links._fields))
        self.lookup = Lookup(folder, "nodes")
        self._node_names = load_array(folder, "node-names")
        self._names, self._sources, self._sentences = (Strings(folder, n) for n in ("names", "sources", "sentences"))

    @property
    def tokenizer(self) -> Tokenizer:
        return tokenizer_for(self.about.language)

    @cached_property
    def negated(self) -> np.ndarray:
        """For each relation, whether it denies."""
        return np.array([is_negated(relation) for relation in self.relations], bool)

    @property
    def has_curated_edges(self) -> bool:
        return self.about.edges > self.about.extracted_edges

    @cached_property
    def curated_relations(self) -> np.ndarray:
        """The relations that have an edge from a graph file, not only edges extracted from text."""
        if self.about.extracted_edges in (0, self.about.edges):
            return np.arange(0 if self.about.extracted_edges else len(self.relations))
        return np.flatnonzero(np.bincount(self.edges["relation"][self.edges["sentence"] < 0]))

    @cached_property
    def is_lexical(self) -> bool:
        """Whether everyday words are entities with curated edges, as in ConceptNet and WordNet."""
        nodes = [node for word in EVERYDAY_WORDS[self.about.language].split() if (node := self.node(word)) is not None]
        firsts = [self.links.edges[self.links.starts[node] : self.links.starts[node + 1]] for node in nodes]
        return sum((self.edges["sentence"][own] < 0).any() for own in firsts) >= FEWEST_EVERYDAY_WORDS

    def node(self, name: str) -> int | None:
        (node,) = self.lookup.rows([self.tokenizer.phrase_key(name)])
        return None if node < 0 else int(node)

    def name(self, node: int) -> str:
        """The node's most frequent name."""
        return self._names[self._node_names[node]]

    def triple(self, number: int) -> Triple:
        _, relation, _, weight, head, tail, source, sentence = self.edges[number].item()
        text = self._sentences[sentence] if sentence >= 0 else ""
        return Triple(
            self._names[head], self.relations[relation], self._names[tail], weight, self._sources[source], text
        )

    def relations_of(self, steps: np.ndarray) -> np.ndarray:
        """The directed relation of each step; -1, which pads short paths, stays -1."""
        return np.where(steps < 0, -1, 2 * self.edges["relation"][steps >> 1] + (steps & 1))

    def origins_of(self, steps: np.ndarray) -> np.ndarray:
        """The node that each step leaves; -1 stays -1."""
        edges = self.edges[steps >> 1]
        return np.where(steps < 0, -1, np.where(steps & 1, edges["tail"], edges["head"]))

    def walked(self, steps: np.ndarray) -> list[tuple[Triple, bool]]:
        """A path's edges, each with whether it is followed backwards."""
        return [(self.triple(step >> 1), bool(step & 1)) for step in steps.tolist() if step >= 0]


def in_words(walked: list[tuple[Triple, bool]]) -> str:
    """A path as `bee -[capable of]-> pollinate <-[used for]- flower`."""
    first, backwards = walked[0]
    parts = [first.tail if backwards else first.head]
    for edge, backwards in walked:
        relation = relation_words(edge.relation)
        parts.append(f"<-[{relation}]- {edge.head}" if backwards else f"-[{relation}]-> {edge.tail}")
    return " ".join(parts)


def edge_records(walked: list[tuple[Triple, bool]]) -> list[dict[str, object]]:
    """A path's edges as their sources worded them, for JSON."""
    return [
        {"head": edge.head, "relation": edge.relation, "tail": edge.tail, "source": edge.source}
        | {"sentence": edge.sentence or None, "backwards": backwards}
        for edge, backwards in walked
    ]
