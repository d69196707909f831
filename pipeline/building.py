"""Builds a knowledge folder's parts from its sources."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from indexes.corpus.documents import Document, find_documents
from indexes.lucene import ANALYZERS, write_lucene
from indexes.store import SentenceStore, write_store
from pipeline.knowledge import Knowledge, Revision, is_knowledge_folder, revise
from pipeline.models.names import ENCODERS
from support.errors import UserError
from support.files import checksum
from support.messages import log, some_of

# Raise this when the same files would give other sentences, so that a rebuild does not reuse the old ones.
READING_VERSION = 1


def build_knowledge(
    out: str | Path,
    corpus: Iterable[str | Path] = (),
    *,
    language: str = "en",
    dense: bool = True,
    device: str = "auto",
) -> Knowledge:
    """Makes `out` hold exactly the named sources, reusing what has not changed."""
    paths = [Path(path) for path in corpus]
    documents = find_documents(paths, skip_folder=is_knowledge_folder)
    if not documents:
        where = f" in {some_of([str(path) for path in paths])}" if paths else ""
        raise UserError(f"the corpus is empty: there are no documents{where}; name some with --corpus.")
    return build_from(Path(out), documents, language=language, dense=dense, device=device)


def build_from(
    out: Path, documents: Sequence[Document], *, language: str = "en", dense: bool = True, device: str = "auto"
) -> Knowledge:
    if language not in ANALYZERS:
        raise UserError(f"there is no language {language!r}; choose from {', '.join(ANALYZERS)}.")
    with revise(out) as revision:
        revision.after.language = language
        store = _make_sentences(revision, documents)
        revision.make(
            "lucene",
            {"analyzer": ANALYZERS[language]},
            lambda folder: write_lucene(folder, store, len(store), language),
            needs=["sentences"],
        )
        if dense:
            _make_dense(revision, store, ENCODERS[language], device)
        else:
            revision.remove("dense")
    _report_dropped(revision)
    return revision.after


def describe(knowledge: Knowledge) -> str:
    files = len(knowledge.parts["sentences"].settings["sources"])
    return (
        f"{knowledge.folder} holds {len(SentenceStore(knowledge.path('sentences'))):,} sentences from {files} file(s)."
    )


def _make_sentences(revision: Revision, documents: Sequence[Document]) -> SentenceStore:
    sources = [{"name": d.label, "sha256": checksum(d.path), "licence": d.licence} for d in documents]
    settings = {"reading": READING_VERSION, "sources": sources}
    return SentenceStore(revision.make("sentences", settings, lambda folder: write_store(folder, documents)))


def _make_dense(revision: Revision, store: SentenceStore, model: str, device: str) -> None:
    before, settings = revision.before, {"model": model}

    def write(folder: Path) -> None:
        from indexes.dense import DenseIndex, write_dense
        from pipeline.models.encoder import SentenceEncoder

        reusable = "dense" in before and before.parts["dense"].settings == settings and before.is_whole("dense")
        encoder = SentenceEncoder(model, device)
        write_dense(folder, store, encoder, encoder.width, DenseIndex(before.path("dense")) if reusable else None)

    revision.make("dense", settings, write, needs=["sentences"], resumable=True)


def _report_dropped(revision: Revision) -> None:
    def names(knowledge: Knowledge) -> set[str]:
        return {source["name"] for part in knowledge.parts.values() for source in part.settings.get("sources", [])}

    if dropped := sorted(names(revision.before) - names(revision.after)):
        log.warning("Dropped from the knowledge, as they were not named: %s.", some_of(dropped))
