"""Builds a knowledge folder's parts from its sources."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from indexes.corpus.documents import Document, find_documents
from indexes.lucene import ANALYZERS
from indexes.store import PassageStore
from kb.graph import Graph
from kb.readers import graph_files
from pipeline.knowledge.folder import Revision, is_knowledge_folder, revise
from pipeline.knowledge.graph import GraphSources, make_graph_parts
from pipeline.knowledge.listing import listed_in
from pipeline.knowledge.sources import SOURCES, source_file
from pipeline.knowledge.text import earlier_store, make_dense, make_lucene, make_passages
from pipeline.models.names import ENCODERS
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import as_paths, format_suffix, require_file
from reasoned_plumbing.manifest import Knowledge
from reasoned_plumbing.messages import log, some_of

GRAPH_SUFFIXES = {".csv", ".tsv", ".nt", ".ntriples", ".ttl", ".turtle"}
# A fitted fusion says how far to trust each solver on this knowledge, which holds while most of it is the same.
LEAST_SHARE_TO_KEEP_FUSION = 0.5


def build_knowledge(
    out: str | Path,
    corpus: str | Path | Iterable[str | Path] = (),
    *,
    add: str | Path | Iterable[str | Path] = (),
    graphs: str | Path | Iterable[str | Path] = (),
    vectors: str | Path | None = None,
    sources: str | Iterable[str] = (),
    language: str | None = None,
    dense: bool = True,
    extract: bool = True,
    device: str = "auto",
    ray: str | None = None,
) -> Knowledge:
    """Makes `out` hold exactly what is named, redoing only what has changed. `sources` are public ones, by name.

    With `add`, whatever is named joins what `out` already holds. The language is the folder's then, or else English.
    """
    added = as_paths(add)
    added_graphs = [path for path in added if path.is_file() and format_suffix(path) in GRAPH_SUFFIXES]
    paths = [*as_paths(corpus), *(path for path in added if path not in added_graphs)]
    files = graph_files([*as_paths(graphs), *added_graphs])
    documents = find_documents(paths, skip_folder=is_knowledge_folder)
    if paths and not documents:
        where = some_of([str(path) for path in paths])
        raise UserError(f"the corpus is empty: there are no documents in {where}; name a folder that has some.")
    licences = {}
    for name in dict.fromkeys([sources] if isinstance(sources, str) else sources):
        if name not in SOURCES or SOURCES[name].role is None:
            usable = ", ".join(known for known, source in SOURCES.items() if source.role)
            raise UserError(f"there is no source {name!r} to build from; choose from {usable}.")
        if SOURCES[name].role == "vectors" and vectors:
            raise UserError(f"both {vectors} and the source {name} are word vectors; name one of them.")
        path = source_file(name)
        licences[path] = SOURCES[name].licence
        if SOURCES[name].role == "corpus":
            documents.append(Document(path, path.name, licences[path]))
        elif SOURCES[name].role == "graph":
            files.append(path)
        else:
            vectors = path
    if not documents and not files:
        raise UserError("the corpus is empty: there are no documents and no graph; name some with --corpus or --graph.")
    if vectors:
        require_file(Path(vectors))
        if not files and not extract and not added:
            raise UserError("word vectors serve the graph, and there is none; add --graph, or leave out --no-extract.")
    graph = GraphSources(files, Path(vectors) if vectors else None, extract, licences=licences)
    return build_from(
        Path(out), documents, graph, language=language, dense=dense, device=device, ray=ray, adding=bool(added)
    )


def build_from(
    out: Path,
    documents: Sequence[Document],
    graph: GraphSources,
    *,
    language: str | None = None,
    dense: bool = True,
    device: str = "auto",
    ray: str | None = None,
    adding: bool = False,
) -> Knowledge:
    if language is not None and language not in ANALYZERS:
        raise UserError(f"there is no language {language!r}; choose from {', '.join(ANALYZERS)}.")
    with revise(out) as revision:
        before = revision.before
        if adding := adding and bool(before.parts):
            _check_addition(before, language)
            if "sentences" in before:
                dense, graph = dense and "dense" in before, replace(graph, extract=graph.extract and _extracts(before))
        else:
            revision.after.language = language or "en"
        store = make_passages(revision, documents, adding)
        if store is not None:
            revision.note("sentences", extract=graph.extract)
            make_lucene(revision, store)
        # Before the slowest step, so that a bad graph file is found early.
        # A cluster's GPUs are on its workers, and this machine need not have one.
        make_graph_parts(revision, graph, store, "auto" if ray and device == "cuda" else device, adding)
        if store is not None and dense:
            make_dense(revision, store, ENCODERS[revision.after.language], device, ray)
        else:
            revision.remove("dense")
        if "fusion" in before and _share_unchanged(revision, store) >= LEAST_SHARE_TO_KEEP_FUSION:
            revision.keep("fusion")
    _report_dropped(revision)
    return revision.after


def _check_addition(knowledge: Knowledge, language: str | None) -> None:
    if language not in (None, knowledge.language):
        raise UserError(f"{knowledge.folder} is in the language {knowledge.language!r}; leave out --language.")
    for part in knowledge.parts:
        if listed_in(knowledge, part) and not knowledge.is_whole(part):
            raise UserError(f"the {part} part of {knowledge.folder} is damaged; build it again from all its sources.")


def _extracts(knowledge: Knowledge) -> bool:
    """Format 1 does not say, but its graph then needs the sentences."""
    from_text = "graph" in knowledge and "sentences" in knowledge.parts["graph"].needs
    return knowledge.parts["sentences"].settings.get("extract", from_text)


def _share_unchanged(revision: Revision, store: PassageStore | None) -> float:
    """The share of the passages or of the graph files, whichever is less, that is the same before and after."""
    earlier = earlier_store(revision)
    if revision.before.language != revision.after.language or (earlier is None) != (store is None):
        return 0
    old, new = ({file.name for file in listed_in(each, "graph")} for each in (revision.before, revision.after))
    files = len(old & new) / len(old | new) if old or new else 1
    if earlier is None or store is None:
        return files
    passages = np.count_nonzero(store.rows_of(earlier.ids) >= 0) / max(len(earlier), len(store))
    # Read afresh by a newer release, the same documents give other passages.
    old, new = ({file.sha256 for file in listed_in(each, "sentences")} for each in (revision.before, revision.after))
    return min(files, 1 if old == new else passages)


def describe(knowledge: Knowledge) -> str:
    held = []
    if "sentences" in knowledge:
        files = len(knowledge.parts["sentences"].settings["sources"])
        held.append(f"{len(PassageStore(knowledge.path('sentences'))):,} passages from {files} file(s)")
    if "graph" in knowledge:
        about = Graph(knowledge.path("graph")).about
        held.append(f"{about.edges:,} edges ({about.extracted_edges:,} from text) among {about.nodes:,} entities")
    return f"{knowledge.folder} holds {', and '.join(held)}."


def _report_dropped(revision: Revision) -> None:
    def names(knowledge: Knowledge) -> set[str]:
        return {source["name"] for part in knowledge.parts.values() for source in part.settings.get("sources", [])}

    if dropped := sorted(names(revision.before) - names(revision.after)):
        log.warning("Dropped from the knowledge, as they were not named: %s.", some_of(dropped))
