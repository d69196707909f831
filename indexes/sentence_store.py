"""The places of the sentences in a knowledge folder of format 1, which stored one string for file and place."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from indexes.corpus.blocks import Kind, Place
from reasoned_plumbing.arrays import Strings, load_array
from reasoned_plumbing.manifest import read_manifest

PAGE = re.compile(r"page (\d+)")


class SentenceEntries:
    def __init__(self, folder: Path) -> None:
        self._sources, self._source_rows = Strings(folder, "sources"), load_array(folder, "source_rows")
        self.rows: Sequence[int] = range(len(self._source_rows))
        # A file's name may have commas itself, so the manifest's names say where it ends.
        self._files = [source["name"] for source in read_manifest(folder.parent).parts["sentences"].settings["sources"]]
        self._known = set(self._files)
        self._groups: dict[str, list[int]] = {}

    def describe(self, entry: int) -> tuple[str, Place, Kind]:
        file, within = self._split(self._source_rows[entry])
        page = PAGE.fullmatch(within)
        return file, Place(page=page[1]) if page else Place((within,) if within else ()), "sentence"

    def of_document(self, number: int) -> Sequence[int]:
        if not self._groups:
            for source in range(len(self._sources)):
                self._groups.setdefault(self._split(source)[0], []).append(source)
        sources = self._groups.get(self._files[number])
        return range(*np.searchsorted(self._source_rows, [sources[0], sources[-1] + 1])) if sources else ()

    def _split(self, source_row: int) -> tuple[str, str]:
        source = file = self._sources[source_row]
        while file not in self._known and ", " in file:
            file = file.rpartition(", ")[0]
        return file, source[len(file) + 2 :]
