"""Builds the text parts of a knowledge folder: the passages, their Lucene index and their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from indexes.corpus.documents import Document
from indexes.journal import Source
from indexes.lucene import ANALYZERS, update_lucene, write_lucene
from indexes.store import PassageStore, StoredDocument, write_store
from pipeline.core.cluster import map_on
from pipeline.knowledge.folder import Revision
from pipeline.knowledge.listing import Listed, listed_in, with_added
from pipeline.models import hub
from reasoned_plumbing.errors import UserError

if TYPE_CHECKING:
    from pipeline.models.encoder import SentenceEncoder

# Raise these when the same files would give other passages or terms, so that a rebuild does not reuse the old ones.
READING_VERSION, TERMS_VERSION = 2, 2
# Below this share of passages in common, indexing afresh is as quick as deleting, and can be resumed.
LEAST_SHARE_TO_UPDATE = 0.5


def make_passages(revision: Revision, documents: Sequence[Document], adding: bool) -> PassageStore | None:
    """Only new and changed files are read. With `adding`, the documents that the knowledge holds stay."""
    earlier = earlier_store(revision)
    held = listed_in(revision.before, "sentences") if earlier else []
    named = [Listed.of(document.path, document.label, document.licence, READING_VERSION) for document in documents]
    kept, named = with_added(held, named) if adding else ([], named)
    numbers = {_identity(file): number for number, file in enumerate(held)}

    def source(file: Listed, document: Document | None) -> Source:
        if document and _identity(file) not in numbers:
            return replace(document, label=file.name)
        assert earlier
        return StoredDocument(earlier, numbers[_identity(file)], file.name)

    pairs = sorted([*((file, None) for file in kept), *zip(named, documents, strict=True)], key=lambda p: p[0].name)
    if not pairs:
        revision.remove("sentences")  # What was made from the passages goes with them.
        return None
    settings = {"sources": [file.settings() for file, _ in pairs]}
    sources = [source(*pair) for pair in pairs]
    folder = revision.make("sentences", settings, lambda folder: write_store(folder, sources), resumable=True)
    revision.note("sentences", origins=[file.origin for file, _ in pairs])
    return PassageStore(folder)


def _identity(file: Listed) -> tuple[str, str, int]:
    return file.name, file.sha256, file.reading


def earlier_store(revision: Revision) -> PassageStore | None:
    folder = revision.earlier("sentences")
    return PassageStore(folder) if folder else None


def make_lucene(revision: Revision, store: PassageStore) -> None:
    language = revision.after.language
    settings = {"analyzer": ANALYZERS[language], "terms": TERMS_VERSION}

    def write(folder: Path) -> None:
        index, earlier = revision.earlier("lucene", settings), earlier_store(revision)
        if index and earlier:
            moved = store.rows_of(earlier.ids)
            if np.count_nonzero(moved >= 0) >= LEAST_SHARE_TO_UPDATE * max(len(earlier), len(store)):
                update_lucene(folder, index, moved, store, language)
                return
        write_lucene(folder, map(store.searched_text, range(len(store))), len(store), language)

    revision.make("lucene", settings, write, needs=["sentences"], resumable=True)


def make_dense(revision: Revision, store: PassageStore, model: str, device: str, ray: str | None) -> None:
    settings = {"model": model}

    def write(folder: Path) -> None:
        from indexes.dense import DenseIndex, write_dense

        earlier = revision.earlier("dense", settings)
        embed = partial(map_on, ray, RowEncoder(store.folder.resolve(), model, device), device=device)
        width = hub.read_config(hub.locate(model))["hidden_size"]
        write_dense(folder, store, embed, width, DenseIndex(earlier) if earlier else None)

    revision.make("dense", settings, write, needs=["sentences"], resumable=True)


@dataclass
class RowEncoder:
    """Holds only names until its first call, so that it can be sent to another machine."""

    passages: Path
    model: str
    device: str

    @cached_property
    def _loaded(self) -> "tuple[PassageStore, SentenceEncoder]":
        from pipeline.models.encoder import SentenceEncoder

        if not self.passages.exists():
            raise UserError(f"a worker cannot see {self.passages}; build in a folder that every node shares.")
        return PassageStore(self.passages), SentenceEncoder(self.model, self.device)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        store, encoder = self._loaded
        return encoder([store.searched_text(row) for row in rows])
