"""A corpus's sentences as they are read, kept on disk: memory stays bounded, and an interrupted reading goes on."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from more_itertools import chunked

from indexes.corpus.documents import Document
from indexes.corpus.paragraph import Paragraph
from indexes.sentences import split_sentences
from reasoned_plumbing.arrays import hash_of
from reasoned_plumbing.messages import progress

PARAGRAPHS_AT_ONCE = 1024
# A commit waits for the disk, which a corpus of many small files would otherwise do for each.
SECONDS_PER_CHECKPOINT = 5
SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
CREATE TABLE IF NOT EXISTS sentences (folded INTEGER, document INTEGER, place BLOB, text TEXT);
CREATE TABLE IF NOT EXISTS documents (number INTEGER PRIMARY KEY, paragraphs INTEGER, sentences INTEGER);
"""
# Sorting once at the end is far quicker than keeping an index of random keys up to date.
DISTINCT = """
SELECT document, CAST(place AS TEXT), text FROM sentences
WHERE rowid IN (SELECT min(rowid) FROM sentences GROUP BY folded ORDER BY 1) ORDER BY rowid
"""


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._saved = database, time.monotonic()
        database.executescript(SCHEMA)

    def read(self, documents: Sequence[Document]) -> None:
        """Only the document in which an earlier reading stopped is opened again."""
        last = self._database.execute("SELECT * FROM documents ORDER BY number DESC LIMIT 1").fetchone()
        first, paragraphs, sentences = last or (0, 0, 0)
        with progress("Reading the corpus", "sentences") as bar:
            for number, document in islice(enumerate(documents), first, None):
                for part in chunked(islice(document.paragraphs(), paragraphs, None), PARAGRAPHS_AT_ONCE):
                    rows = [row for paragraph in part for row in _rows(number, paragraph)]
                    paragraphs, sentences = paragraphs + len(part), sentences + len(rows)
                    self._database.executemany("INSERT INTO sentences VALUES (?, ?, ?, ?)", rows)
                    self._database.execute("REPLACE INTO documents VALUES (?, ?, ?)", (number, paragraphs, sentences))
                    self._checkpoint()
                    bar.update(len(rows))
                paragraphs = sentences = 0
        self._database.commit()

    def _checkpoint(self) -> None:
        if time.monotonic() - self._saved >= SECONDS_PER_CHECKPOINT:
            self._database.commit()
            self._saved = time.monotonic()

    def documents_with_text(self) -> set[int]:
        return {number for (number,) in self._database.execute("SELECT number FROM documents WHERE sentences")}

    def distinct(self) -> Iterator[tuple[int, str, str]]:
        """Each sentence after its document's number and its place. Of those that differ only in case, the first."""
        return self._database.execute(DISTINCT)


def _rows(document: int, paragraph: Paragraph) -> Iterator[tuple[int, int, bytes, str]]:
    """SQLite's integers are signed, and it takes no lone surrogate, which a title may have."""
    place = paragraph.place.encode(errors="replace")
    for sentence in split_sentences(paragraph.text):
        yield hash_of(sentence.casefold()) - (1 << 63), document, place, sentence


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """The file is deleted once the block has succeeded."""
    try:
        with closing(sqlite3.connect(path)) as database:
            yield Journal(database)
    except sqlite3.Error as error:
        raise OSError(f"{path} cannot be used ({error}); free some disk space, or else delete it.") from error
    path.unlink()
