"""The corpus's distinct sentences with their sources, memory-mapped. Indexes refer to a sentence by its row."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexes.corpus.documents import Document
from indexes.journal import open_journal
from reasoned_plumbing.arrays import Strings, hash_of, writing_numbers, writing_strings
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import log, progress, some_of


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
    """Goes on from what an interrupted write of the same documents left in `folder`."""
    with open_journal(folder / "journal.sqlite") as journal:
        journal.read(documents)
        with_text = journal.documents_with_text()
        empty = [str(document.path) for number, document in enumerate(documents) if number not in with_text]
        if not with_text:
            raise UserError(
                f"the corpus has no text ({some_of(empty)}); name files with sentences, and run OCR on scans."
            )
        for path in empty:
            log.warning("%s gave no text; if it is a scan, it needs OCR.", path)
        with (
            writing_strings(folder, "texts") as texts,
            writing_strings(folder, "sources") as sources,
            writing_numbers(folder, "ids", "Q") as ids,
            writing_numbers(folder, "source_rows", "I") as source_rows,
        ):
            distinct = progress("Storing", "sentences", journal.distinct())
            for source_row, ((number, place), rows) in enumerate(groupby(distinct, itemgetter(0, 1))):
                label = documents[number].label
                sources.append(f"{label}, {place}" if place else label)
                for _, _, sentence in rows:
                    texts.append(sentence)
                    ids.append(hash_of(sentence))
                    source_rows.append(source_row)
