"""The corpus's distinct sentences with their sources, memory-mapped. Indexes refer to a sentence by its row."""

import hashlib
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexes.corpus.documents import Document
from indexes.sentences import split_sentences
from support.arrays import Strings, writing_strings
from support.errors import UserError
from support.messages import log, progress, some_of


class Hit(NamedTuple):
    row: int
    score: float


class SentenceStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._texts, self._sources = Strings(folder, "texts"), Strings(folder, "sources")
        self._source_rows = np.load(folder / "source_rows.npy", mmap_mode="r")
        self.ids: np.ndarray = np.load(folder / "ids.npy", mmap_mode="r")
        """A hash of each sentence, which stays the same from one build to the next."""

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[str]:
        return map(self.text, range(len(self)))

    def text(self, row: int) -> str:
        return self._texts[row]

    def source(self, row: int) -> str:
        """The file, then the page or heading where there is one."""
        return self._sources[self._source_rows[row]]


def write_store(folder: Path, documents: Sequence[Document]) -> None:
    """Of sentences that differ only in case, the first is kept."""
    ids, source_rows, seen, empty = array("Q"), array("I"), set(), []
    with (
        writing_strings(folder, "texts") as texts,
        writing_strings(folder, "sources") as sources,
        progress("Reading the corpus", "sentences") as bar,
    ):
        for document in documents:
            last_place, has_text = None, False
            for paragraph in document.paragraphs():
                for sentence in split_sentences(paragraph.text):
                    has_text = True
                    if (folded := _hash(sentence.casefold())) in seen:
                        continue
                    seen.add(folded)
                    if paragraph.place != last_place:
                        last_place = paragraph.place
                        sources.append(f"{document.label}, {last_place}" if last_place else document.label)
                    texts.append(sentence)
                    ids.append(_hash(sentence))
                    source_rows.append(len(sources) - 1)
                    bar.update()
            if not has_text:
                empty.append(str(document.path))
    if not ids:
        raise UserError(f"the corpus has no text ({some_of(empty)}); name files with sentences, and run OCR on scans.")
    for path in empty:
        log.warning("%s gave no text; if it is a scan, it needs OCR.", path)
    np.save(folder / "ids.npy", ids)
    np.save(folder / "source_rows.npy", source_rows)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")
