"""Builds the graph parts of a knowledge folder: the merged graph, its vectors and its formulas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from indexes.sentences import sentences_of
from indexes.store import PassageStore
from kb.graph import Graph
from kb.triples import relation_words
from kb.words import Tokenizer, tokenizer_for
from pipeline.knowledge.folder import Revision
from reasoned_plumbing.files import checksum, require_file
from reasoned_plumbing.messages import log

# Raise this when the same files would give another graph, so that a rebuild does not reuse the old one.
GRAPH_VERSION = 2
SEED = 0
# A sentence gives about twenty triples, which are merged in memory.
MOST_EXTRACTED_PASSAGES = 400_000
PARTS = ("graph", "space", "formulas")


@dataclass(frozen=True)
class GraphSources:
    graphs: Sequence[Path] = ()
    vectors: Path | None = None
    extract: bool = True
    """Whether the corpus's sentences add edges."""
    formulas: bool = True
    licences: dict[Path, str] = field(default_factory=dict)

    def described(self, paths: Sequence[Path]) -> list[dict[str, Any]]:
        return [{"name": path.name, "sha256": _checksum(path), "licence": self.licences.get(path)} for path in paths]


def make_graph_parts(revision: Revision, sources: GraphSources, store: PassageStore | None, device: str) -> None:
    graph = _make_graph(revision, sources, store if sources.extract else None)
    if graph is None:
        for part in PARTS:
            revision.remove(part)
        return

    def write_vectors(folder: Path) -> None:
        from kb.space import write_space
        from kb.vectors import import_vectors, train_vectors

        if sources.vectors:
            words = import_vectors(folder, sources.vectors, graph.tokenizer)
        else:
            # With the relations' names among the words, "eat" in a question is close to `eats` even with no corpus.
            sentences = chain(
                map(store.text, _sampled_rows(store)) if store else (), map(relation_words, graph.relations)
            )
            words = train_vectors(folder, sentences, graph.tokenizer, SEED)
        write_space(folder, graph, words, SEED, device)

    def write_formulas(folder: Path) -> None:
        from kb.formula_table import save_table

        save_table(folder, graph, SEED)

    settings = {"seed": SEED, "sources": sources.described([sources.vectors] if sources.vectors else [])}
    revision.make("space", settings, write_vectors, needs=["graph"] if sources.vectors else ["graph", "sentences"])
    if sources.formulas:
        revision.make("formulas", {"seed": SEED}, write_formulas, needs=["graph"])
    else:
        revision.remove("formulas")


def _make_graph(revision: Revision, sources: GraphSources, store: PassageStore | None) -> Graph | None:
    if not sources.graphs and store is None:
        return None
    tokenizer = tokenizer_for(revision.after.language)
    settings = {
        "version": GRAPH_VERSION,
        "language": tokenizer.language,
        "segmenter": tokenizer.segmenter,
        "sources": sources.described([*sources.graphs, *_name_tables(sources.graphs)]),
    }
    needs = [] if store is None else ["sentences"]
    graph = Graph(revision.make("graph", settings, lambda f: _write(f, sources.graphs, store, tokenizer), needs=needs))
    if not graph.about.edges:
        log.warning("No relation was found in the corpus, so the knowledge has no graph.")
    return graph if graph.about.edges else None


def _write(folder: Path, graphs: Sequence[Path], store: PassageStore | None, tokenizer: Tokenizer) -> None:
    from kb.extraction.clauses import extract
    from kb.readers import read_graph
    from kb.store import write_graph

    sentences = () if store is None else _statements(store)
    write_graph(folder, [*(read_graph(path, tokenizer) for path in graphs), extract(sentences, tokenizer)], tokenizer)


def _statements(store: PassageStore) -> Iterator[tuple[str, str]]:
    """Each sentence with its source."""
    for row in _sampled_rows(store):
        if (passage := store.passage(row)).kind != "code":
            source = store.source(row)
            yield from ((sentence.lstrip("• "), source) for sentence in sentences_of(passage.text))


def _sampled_rows(store: PassageStore) -> range:
    stride = -(-len(store) // MOST_EXTRACTED_PASSAGES)
    if stride > 1:
        log.info("The corpus is large, so the graph learns from one passage in %d.", stride)
    return range(0, len(store), stride)


def _name_tables(graphs: Sequence[Path]) -> list[Path]:
    """They change the graph without being named, so they are among its sources."""
    from kb.readers.tables import name_tables

    return sorted({table for path in graphs for table in name_tables(path.parent)})


def _checksum(path: Path) -> str:
    if path.is_dir():  # WordNet's
        return ",".join(checksum(file) for file in sorted(path.glob("data.*")))
    require_file(path)
    return checksum(path)
