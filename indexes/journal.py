"""A corpus's passages as they are read, kept on disk: memory stays bounded, and an interrupted reading goes on."""

import errno
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Protocol

from more_itertools import chunked

from indexes.corpus.blocks import LeftOut, Place
from indexes.corpus.passages import Passage
from reasoned_plumbing.arrays import hash_of
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import progress

PASSAGES_AT_ONCE = 1024
# A commit waits for the disk, which a corpus of many small files would otherwise do for each.
SECONDS_PER_CHECKPOINT = 5
SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
CREATE TABLE IF NOT EXISTS passages (id INTEGER, document INTEGER, place TEXT, kind TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS left_out (what TEXT, document INTEGER, number INTEGER);
CREATE TABLE IF NOT EXISTS documents (number INTEGER PRIMARY KEY, taken INTEGER);
"""
# Sorting once at the end is far quicker than keeping an index of random keys up to date.
ENTRIES = """
SELECT document, place, kind, text, id, rowid IN (SELECT min(rowid) FROM passages GROUP BY id ORDER BY 1)
FROM passages ORDER BY rowid
"""
ROOMY_DISK = 1 << 30
SIGN_BIT = 1 << 63  # SQLite's integers are signed.


class Source(Protocol):
    @property
    def label(self) -> str: ...

    def passages(self) -> Iterator[Passage | LeftOut]: ...


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._saved = database, time.monotonic()
        database.executescript(SCHEMA)

    def read(self, documents: Sequence[Source]) -> None:
        """Only the document in which an earlier reading stopped is opened again."""
        last = self._database.execute("SELECT * FROM documents ORDER BY number DESC LIMIT 1").fetchone()
        first, taken = last or (0, 0)
        with progress("Reading the corpus", "passages") as bar:
            for number, document in islice(enumerate(documents), first, None):
                for part in chunked(islice(document.passages(), taken, None), PASSAGES_AT_ONCE):
                    rows = [_row(number, item) for item in part if isinstance(item, Passage)]
                    notes = [(item.what, number, item.number) for item in part if isinstance(item, LeftOut)]
                    taken += len(part)
                    self._database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", rows)
                    self._database.executemany("INSERT INTO left_out VALUES (?, ?, ?)", notes)
                    self._database.execute("REPLACE INTO documents VALUES (?, ?)", (number, taken))
                    self._checkpoint()
                    bar.update(len(rows))
                taken = 0
        self._database.commit()

    def _checkpoint(self) -> None:
        if time.monotonic() - self._saved >= SECONDS_PER_CHECKPOINT:
            self._database.commit()
            self._saved = time.monotonic()

    def left_out(self) -> Iterator[tuple[str, int, int]]:
        """What was left out, of which document, and how often."""
        return self._database.execute("SELECT what, document, sum(number) FROM left_out GROUP BY 1, 2 ORDER BY 1, 2")

    def entries(self) -> Iterator[tuple[int, str, str, str, int, bool]]:
        """Each passage's document, place as JSON, kind, text and id, and whether it is the first with that id."""
        for document, place, kind, text, signed, is_first in self._database.execute(ENTRIES):
            yield document, place, kind, text, signed + SIGN_BIT, is_first


def _row(document: int, passage: Passage) -> tuple[int, int, str, str, str]:
    # A sentence of format 1 keeps the id that it had, and with it its vector.
    headings = () if passage.kind == "sentence" else passage.place.headings
    identity = hash_of("\0".join([*headings, passage.text]))
    return identity - SIGN_BIT, document, _as_json(passage.place), passage.kind, passage.text


@lru_cache(1)
def _as_json(place: Place) -> str:
    """SQLite takes no lone surrogate, which a record's id may have."""
    return json.dumps(place, ensure_ascii=False).encode(errors="replace").decode()


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """The file is deleted once the block has succeeded."""
    try:
        with closing(sqlite3.connect(path)) as database:
            yield Journal(database)
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_FULL":
            if shutil.disk_usage(path.parent).free > max(path.stat().st_size, ROOMY_DISK):
                scratch = "the folder for temporary files is full; set TMPDIR to one with more room."
                raise UserError(f"the passages cannot be sorted, as {scratch}") from error
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path)) from error
        raise OSError(f"{path} cannot be used ({error}); free some disk space, or else delete it.") from error
    path.unlink()
