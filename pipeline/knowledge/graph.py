"""Builds the graph parts of a knowledge folder: the merged graph, its vectors and its formulas."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from indexes.store import PassageStore
from kb.graph import Graph
from kb.triples import Triple, relation_words
from kb.words import tokenizer_for
from pipeline.knowledge.extraction import extracted_triples, sampled_rows
from pipeline.knowledge.folder import Revision
from pipeline.knowledge.listing import Listed, listed_in, with_added
from reasoned_plumbing.arrays import Strings
from reasoned_plumbing.messages import log

# Raise this when the same files would give another graph, so that a rebuild does not reuse the old one.
GRAPH_VERSION = 2
SEED = 0
PARTS = ("graph", "space", "formulas")
# Vectors and formulas are learned again once this share of the edges has changed since they last were.
MOST_CHANGE_BEFORE_LEARNING = 0.1
CHANGE = "changed-share.txt"


@dataclass(frozen=True)
class GraphSources:
    graphs: Sequence[Path] = ()
    vectors: Path | None = None
    extract: bool = True
    """Whether the corpus's sentences add edges."""
    formulas: bool = True
    licences: dict[Path, str] = field(default_factory=dict)

    def listed(self, paths: Sequence[Path]) -> list[Listed]:
        return [Listed.of(path, path.name, self.licences.get(path), GRAPH_VERSION) for path in paths]


def make_graph_parts(
    revision: Revision, sources: GraphSources, store: PassageStore | None, device: str, adding: bool = False
) -> None:
    graph = _make_graph(revision, sources, store if sources.extract else None, adding)
    if graph is None:
        for part in PARTS:
            revision.remove(part)
        return
    space = _make_space(revision, graph, sources, store, device, adding)

    def write_formulas(folder: Path) -> None:
        from kb.formula_table import save_table

        if (space / CHANGE).exists() and (earlier := revision.earlier("formulas")):
            shutil.copytree(earlier, folder, dirs_exist_ok=True)
        else:
            save_table(folder, graph, SEED)

    if sources.formulas:
        revision.make("formulas", {"seed": SEED}, write_formulas, needs=["graph"])
    else:
        revision.remove("formulas")


def _make_graph(revision: Revision, sources: GraphSources, store: PassageStore | None, adding: bool) -> Graph | None:
    tokenizer = tokenizer_for(revision.after.language)
    method = {"version": GRAPH_VERSION, "language": tokenizer.language, "segmenter": tokenizer.segmenter}
    earlier = revision.earlier("graph")
    held = listed_in(revision.before, "graph")
    kept: list[Listed] = []
    named = sources.listed([*sources.graphs, *_name_tables(sources.graphs)])
    if adding:
        kept, named = with_added(held, named)
    files = [*kept, *named]
    if not files and store is None:
        return None
    settings = {**method, "sources": [file.settings() for file in files]}

    def write(folder: Path) -> None:
        from kb.readers import read_graph
        from kb.store import write_graph

        inputs: list[Iterable[Triple]] = []
        # Two files of one name cannot be told apart in the graph, and are read again.
        unchanged = revision.earlier("graph", settings) and len({file.name for file in files}) == len(files)
        if earlier:
            documents = {file.name for file in listed_in(revision.before, "sentences")}
            names = dict.fromkeys(file.name for file in (files if unchanged else kept))
            inputs += [_stored_triples(Graph(earlier), name, name not in documents) for name in names]
        if not unchanged:
            inputs += [
                _under(file.name, read_graph(path, tokenizer))
                for path, file in zip(sources.graphs, named, strict=False)
            ]
        if store is not None:
            inputs.append(extracted_triples(folder, store, tokenizer, revision.earlier("graph", method)))
        write_graph(folder, inputs, tokenizer)

    graph = Graph(revision.make("graph", settings, write, needs=[] if store is None else ["sentences"]))
    revision.note("graph", origins=[file.origin for file in files])
    if not graph.about.edges:
        log.warning("No relation was found in the corpus, so the knowledge has no graph.")
    return graph if graph.about.edges else None


def _stored_triples(graph: Graph, file: str, with_sentences: bool) -> Iterator[Triple]:
    """What a graph file gave, so that the file is not needed. WordNet's glosses give triples with sentences."""
    sources = Strings(graph.folder, "sources")
    own = np.isin(graph.edges["source"], [number for number in range(len(sources)) if sources[number] == file])
    return map(graph.triple, np.flatnonzero(own & (with_sentences | (graph.edges["sentence"] < 0))).tolist())


def _under(name: str, triples: Iterable[Triple]) -> Iterator[Triple]:
    return (triple if triple.source == name else triple._replace(source=name) for triple in triples)


def _make_space(
    revision: Revision, graph: Graph, sources: GraphSources, store: PassageStore | None, device: str, adding: bool
) -> Path:
    imported = sources.listed([sources.vectors] if sources.vectors else [])
    if adding and not imported:
        imported = listed_in(revision.before, "space")
    settings = {"seed": SEED, "sources": [file.settings() for file in imported]}

    def write(folder: Path) -> None:
        from kb.space import write_space
        from kb.vectors import WordVectors, import_vectors, train_vectors

        same = revision.earlier("space", settings)
        if same and _extend(revision, folder, graph, same):
            return
        if sources.vectors and not same:
            words = import_vectors(folder, sources.vectors, graph.tokenizer)
        elif imported:
            shutil.copytree(
                revision.before.path("space"), folder, ignore=shutil.ignore_patterns(CHANGE), dirs_exist_ok=True
            )
            words = WordVectors(folder)
        else:
            # With the relations' names among the words, "eat" in a question is close to `eats` even with no corpus.
            texts = chain(map(store.text, sampled_rows(store)) if store else (), map(relation_words, graph.relations))
            words = train_vectors(folder, texts, graph.tokenizer, SEED)
        write_space(folder, graph, words, SEED, device)

    return revision.make("space", settings, write, needs=["graph"] if imported else ["graph", "sentences"])


def _extend(revision: Revision, folder: Path, graph: Graph, earlier: Path) -> bool:
    """Fills `folder` from the earlier vectors, unless too much has changed since they were learned."""
    from kb.growing import changed_share, extend_space
    from kb.space import Space

    if not (earlier_graph := revision.earlier("graph", {"language": graph.about.language})):
        return False
    before = Graph(earlier_graph)
    waiting = float((earlier / CHANGE).read_text()) if (earlier / CHANGE).exists() else 0
    if (share := waiting + changed_share(before, graph)) > MOST_CHANGE_BEFORE_LEARNING:
        return False
    shutil.copytree(earlier, folder, dirs_exist_ok=True)
    extend_space(folder, graph, before, Space(earlier), SEED)
    (folder / CHANGE).write_text(str(share))
    return True


def _name_tables(graphs: Sequence[Path]) -> list[Path]:
    """They change the graph without being named, so they are among its sources."""
    from kb.readers.tables import name_tables

    return sorted({table for path in graphs for table in name_tables(path.parent)})
