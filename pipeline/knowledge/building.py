"""Builds a knowledge folder's parts from its sources."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from indexes.corpus.documents import Document, find_documents
from indexes.lucene import ANALYZERS, write_lucene
from indexes.store import PassageStore, write_store
from kb.graph import Graph
from kb.readers import graph_files
from pipeline.core.cluster import map_on
from pipeline.knowledge.folder import Revision, is_knowledge_folder, revise
from pipeline.knowledge.graph import GraphSources, make_graph_parts
from pipeline.knowledge.sources import SOURCES, source_file
from pipeline.models import hub
from pipeline.models.names import ENCODERS
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import as_paths, checksum, require_file
from reasoned_plumbing.manifest import Knowledge
from reasoned_plumbing.messages import log, some_of

if TYPE_CHECKING:
    from pipeline.models.encoder import SentenceEncoder

# Raise this when the same files would give other sentences, so that a rebuild does not reuse the old ones.
READING_VERSION = 2


def build_knowledge(
    out: str | Path,
    corpus: str | Path | Iterable[str | Path] = (),
    *,
    graphs: str | Path | Iterable[str | Path] = (),
    vectors: str | Path | None = None,
    sources: str | Iterable[str] = (),
    language: str = "en",
    dense: bool = True,
    extract: bool = True,
    device: str = "auto",
    ray: str | None = None,
) -> Knowledge:
    """Makes `out` hold exactly what is named, reusing what has not changed. `sources` are public ones, by name."""
    paths, files = as_paths(corpus), graph_files(as_paths(graphs))
    documents = find_documents(paths, skip_folder=is_knowledge_folder)
    if paths and not documents:
        where = some_of([str(path) for path in paths])
        raise UserError(f"the corpus is empty: there are no documents in {where}; name some with --corpus.")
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
        if not files and not extract:
            raise UserError("word vectors serve the graph, and there is none; add --graph, or leave out --no-extract.")
    graph = GraphSources(files, Path(vectors) if vectors else None, extract, licences=licences)
    return build_from(Path(out), documents, graph, language=language, dense=dense, device=device, ray=ray)


def build_from(
    out: Path,
    documents: Sequence[Document],
    graph: GraphSources,
    *,
    language: str = "en",
    dense: bool = True,
    device: str = "auto",
    ray: str | None = None,
) -> Knowledge:
    if language not in ANALYZERS:
        raise UserError(f"there is no language {language!r}; choose from {', '.join(ANALYZERS)}.")
    with revise(out) as revision:
        revision.after.language = language
        store = _make_sentences(revision, documents) if documents else None
        if store is None:
            # What was made from the sentences goes with them.
            revision.remove("sentences")
        else:
            revision.make(
                "lucene",
                {"analyzer": ANALYZERS[language], "terms": 2},
                lambda folder: write_lucene(folder, map(store.searched_text, range(len(store))), len(store), language),
                needs=["sentences"],
                resumable=True,
            )
        # Before the slowest step, so that a bad graph file is found early.
        # A cluster's GPUs are on its workers, and this machine need not have one.
        make_graph_parts(revision, graph, store, "auto" if ray and device == "cuda" else device)
        if store is not None and dense:
            _make_dense(revision, store, ENCODERS[language], device, ray)
        else:
            revision.remove("dense")
    _report_dropped(revision)
    return revision.after


def describe(knowledge: Knowledge) -> str:
    held = []
    if "sentences" in knowledge:
        files = len(knowledge.parts["sentences"].settings["sources"])
        held.append(f"{len(PassageStore(knowledge.path('sentences'))):,} passages from {files} file(s)")
    if "graph" in knowledge:
        about = Graph(knowledge.path("graph")).about
        held.append(f"{about.edges:,} edges ({about.extracted_edges:,} from text) among {about.nodes:,} entities")
    return f"{knowledge.folder} holds {', and '.join(held)}."


def _make_sentences(revision: Revision, documents: Sequence[Document]) -> PassageStore:
    sources = [{"name": d.label, "sha256": checksum(d.path), "licence": d.licence} for d in documents]
    settings = {"reading": READING_VERSION, "sources": sources}
    return PassageStore(revision.make("sentences", settings, lambda f: write_store(f, documents), resumable=True))


def _make_dense(revision: Revision, store: PassageStore, model: str, device: str, ray: str | None) -> None:
    before, settings = revision.before, {"model": model}

    def write(folder: Path) -> None:
        from indexes.dense import DenseIndex, write_dense

        reusable = "dense" in before and before.parts["dense"].settings == settings and before.is_whole("dense")
        embed = partial(map_on, ray, _RowEncoder(store.folder.resolve(), model, device), device=device)
        width = hub.read_config(hub.locate(model))["hidden_size"]
        write_dense(folder, store, embed, width, DenseIndex(before.path("dense")) if reusable else None)

    revision.make("dense", settings, write, needs=["sentences"], resumable=True)


@dataclass
class _RowEncoder:
    """Holds only names until its first call, so that it can be sent to another machine."""

    sentences: Path
    model: str
    device: str

    @cached_property
    def _loaded(self) -> "tuple[PassageStore, SentenceEncoder]":
        from pipeline.models.encoder import SentenceEncoder

        if not self.sentences.exists():
            raise UserError(f"a worker cannot see {self.sentences}; build in a folder that every node shares.")
        return PassageStore(self.sentences), SentenceEncoder(self.model, self.device)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        store, encoder = self._loaded
        return encoder([store.searched_text(row) for row in rows])


def _report_dropped(revision: Revision) -> None:
    def names(knowledge: Knowledge) -> set[str]:
        return {source["name"] for part in knowledge.parts.values() for source in part.settings.get("sources", [])}

    if dropped := sorted(names(revision.before) - names(revision.after)):
        log.warning("Dropped from the knowledge, as they were not named: %s.", some_of(dropped))
