"""The corpus's passages with their places, memory-mapped. Indexes refer to a passage by its row.

Every passage that was read is an *entry*, in document order. A *row* is the first entry with its headings and text.
The repeats are stored too, so that a document stays whole when the one that it repeats is removed.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from indexes.corpus.blocks import Kind, Place
from indexes.corpus.passages import CUT_SENTENCES, Passage
from indexes.journal import Journal, Source, open_journal
from indexes.sentence_store import SentenceEntries
from reasoned_plumbing.arrays import Strings, load_array, save_arrays, save_strings, writing_numbers, writing_strings
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import log, progress, some_of

KINDS = get_args(Kind)
SEARCHED_HEADINGS = 3


class Hit(NamedTuple):
    row: int
    score: float


class StoredPassage(NamedTuple):
    text: str
    file: str
    headings: tuple[str, ...]
    page: str | None
    kind: str


class Entries:
    def __init__(self, folder: Path) -> None:
        self._files, self._places = Strings(folder, "files"), Strings(folder, "places")
        self._starts, self._place_rows, self._kinds = (load_array(folder, n) for n in ("starts", "place_rows", "kinds"))
        self.rows: Sequence[int] | np.ndarray = load_array(folder, "rows")

    def describe(self, entry: int) -> tuple[str, Place, Kind]:
        headings, page, anchor = json.loads(self._places[self._place_rows[entry]])
        file = self._files[int(self._starts.searchsorted(entry, "right")) - 1]
        return file, Place(tuple(headings), page, anchor), KINDS[self._kinds[entry]]

    def of_document(self, number: int) -> Sequence[int]:
        return range(self._starts[number], self._starts[number + 1])


class PassageStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._texts = Strings(folder, "texts")
        self._entries = SentenceEntries(folder) if (folder / "sources.npy").exists() else Entries(folder)
        self.ids = load_array(folder, "ids")
        """A hash of each passage with its headings, which stays the same from one build to the next."""

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[str]:
        return map(self.text, range(len(self)))

    def text(self, row: int) -> str:
        return self._texts[self._entries.rows[row]]

    def passage(self, row: int) -> StoredPassage:
        file, place, kind = self._entries.describe(self._entries.rows[row])
        return StoredPassage(self.text(row), file, place.headings, place.page, kind)

    def source(self, row: int) -> str:
        """The file, then the page or the nearest heading where there is one."""
        file, place, _ = self._entries.describe(self._entries.rows[row])
        within = f"page {place.page}" if place.page else place.anchor or "".join(place.headings[-1:])
        return f"{file}, {within}" if within else file

    def searched_text(self, row: int) -> str:
        """What Lucene and the vectors index: the nearest headings, then the text."""
        text, _, headings, _, kind = self.passage(row)
        return text if kind == "sentence" else ": ".join([*headings[-SEARCHED_HEADINGS:], text])

    def rows_of(self, ids: np.ndarray) -> np.ndarray:
        """The row of each id, or -1."""
        at = self._by_id[np.searchsorted(self.ids, ids, sorter=self._by_id).clip(max=len(self) - 1)]
        return np.where(self.ids[at] == ids, at, -1)

    @cached_property
    def _by_id(self) -> np.ndarray:
        return np.argsort(self.ids)

    def passages_of(self, document: int) -> Iterator[Passage]:
        for entry in self._entries.of_document(document):
            _, place, kind = self._entries.describe(entry)
            yield Passage(self._texts[entry], place, kind)


@dataclass(frozen=True)
class StoredDocument:
    """A document that an earlier build has read, so that its file is not needed."""

    store: PassageStore
    number: int
    label: str

    def passages(self) -> Iterator[Passage]:
        return self.store.passages_of(self.number)


def write_store(folder: Path, documents: Sequence[Source]) -> None:
    """Goes on from what an interrupted write of the same documents left in `folder`."""
    with open_journal(folder / "journal.sqlite") as journal:
        journal.read(documents)
        counts = _write_entries(folder, journal, len(documents))
        empty = [
            document.label
            for document, count in zip(documents, counts, strict=True)
            if not count and not isinstance(document, StoredDocument)
        ]
        if not any(counts):
            raise UserError(f"the corpus has no text ({some_of(empty)}); name files with text, and run OCR on scans.")
        for label in empty:
            log.warning("%s gave no text; if it is a scan, it needs OCR.", label)
        save_arrays(folder, starts=np.cumsum([0, *counts]))
        save_strings(folder, "files", (document.label for document in documents))
        for what, found in groupby(journal.left_out(), itemgetter(0)):
            numbers = {documents[document].label: number for _, document, number in found}
            where = some_of([f"{label} ({number:,})" for label, number in numbers.items()], shown=4)
            opening = what.capitalize() if what == CUT_SENTENCES else f"Left out {what}"
            log.warning("%s: %s in all, in %s.", opening, f"{sum(numbers.values()):,}", where)


def _write_entries(folder: Path, journal: Journal, documents: int) -> list[int]:
    """Gives the number of entries in each document."""
    counts, last_place, place_row = [0] * documents, None, -1
    with ExitStack() as stack:
        texts, places = (stack.enter_context(writing_strings(folder, name)) for name in ("texts", "places"))
        place_rows, kinds, rows, ids = (
            stack.enter_context(writing_numbers(folder, name, typecode))
            for name, typecode in [("place_rows", "I"), ("kinds", "B"), ("rows", "I"), ("ids", "Q")]
        )
        for entry, found in enumerate(progress("Storing", "passages", journal.entries())):
            document, place, kind, text, identity, is_first = found
            counts[document] += 1
            if place != last_place:
                places.append(place)
                last_place, place_row = place, place_row + 1
            texts.append(text)
            place_rows.append(place_row)
            kinds.append(KINDS.index(kind))
            if is_first:
                rows.append(entry)
                ids.append(identity)
    return counts
