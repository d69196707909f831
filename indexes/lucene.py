"""BM25 search over passages, through the Anserini classes that Pyserini wraps."""

import json
import math
import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import chunked, ichunked

from indexes.java import java_class, release_garbage
from indexes.store import Hit, PassageStore
from indexes.terms import spelled_out
from reasoned_plumbing.arrays import load_array, require_part, save_arrays
from reasoned_plumbing.hardware import cores
from reasoned_plumbing.messages import progress

# What Anserini picks for each language.
ANALYZERS = {"en": "DefaultEnglishAnalyzer", "zh": "CJKAnalyzer"}
DOCUMENTS_PER_CALL = 20_000
# Anserini buffers 2 GB, and saves only when it is closed.
CALLS_PER_CHECKPOINT = 100
# Lucene refuses a query of over 1,024 distinct terms unless told otherwise.
MOST_TERMS = 1 << 20
SEPARATOR = "0endoftext0"
REMEMBERED_TERMS = 1 << 16


def write_lucene(folder: Path, texts: Iterable[str], count: int, language: str) -> None:
    """Goes on from what an interrupted write of the same texts left in `folder`."""
    done = _whole_calls(folder) * DOCUMENTS_PER_CALL
    _add(folder, islice(texts, done, None), range(done, count), language)
    save_arrays(folder, rows=np.arange(count, dtype=np.int32))


def update_lucene(folder: Path, earlier: Path, moved: np.ndarray, store: PassageStore, language: str) -> None:
    """Copies an index, and changes only what differs. `moved` has the row in `store` of each earlier row, or -1."""
    shutil.rmtree(folder)
    shutil.copytree(earlier, folder)
    # Lucene's documents keep their numbers, and this table gives the row of each.
    old_rows = load_array(earlier, "rows")
    rows = np.where(old_rows >= 0, moved[old_rows], -1)
    if len(gone := np.flatnonzero((old_rows >= 0) & (rows < 0))):
        _delete(folder, gone.tolist())
    new = np.setdiff1d(np.arange(len(store)), moved)
    _add(folder, map(store.searched_text, new), range(len(rows), len(rows) + len(new)), language)
    save_arrays(folder, rows=np.concatenate([rows, new]).astype(np.int32))


def _add(folder: Path, texts: Iterable[str], numbers: range, language: str) -> None:
    arguments = ["-input", "", "-collection", "JsonCollection", "-index", str(folder), "-language", language]
    documents = (json.dumps({"id": str(n), "contents": spelled_out(t)}) for n, t in zip(numbers, texts, strict=True))
    appending = ["-append"] if numbers.start else []
    with progress("Indexing for Lucene", "passages", total=len(numbers)) as bar:
        for batches in ichunked(chunked(documents, DOCUMENTS_PER_CALL), CALLS_PER_CHECKPOINT):
            indexer = java_class("io.anserini.index.SimpleIndexer")([*arguments, "-threads", str(cores()), *appending])
            try:
                for batch in batches:
                    if indexer.addRawDocuments(batch) != len(batch):
                        raise OSError(f"Lucene could not write to {folder}; check that the disk has room.")
                    bar.update(len(batch))
            finally:
                indexer.close()
            appending = ["-append"]
            release_garbage()


def _delete(folder: Path, numbers: Sequence[int]) -> None:
    """Until it is merged away, a deleted document counts towards IDF and its words stay on the disk."""
    package = "org.apache.lucene.index"
    policy, config = java_class(f"{package}.TieredMergePolicy")(), java_class(f"{package}.IndexWriterConfig")()
    policy.setForceMergeDeletesPctAllowed(0.0)
    config.setMergePolicy(policy)
    config.setMergeScheduler(java_class(f"{package}.SerialMergeScheduler")())
    with closing(java_class(f"{package}.IndexWriter")(_directory(folder), config)) as writer:
        # Pyjnius cannot choose between the overloads of deleteDocuments, so each document is found and then deleted.
        with closing(java_class(f"{package}.DirectoryReader").open(writer)) as reader:
            for number in numbers:
                key = java_class(f"{package}.Term")("id", str(number)).bytes()
                found = java_class(f"{package}.MultiTerms").getTermPostingsEnum(reader, "id", key)
                if writer.tryDeleteDocument(reader, found.nextDoc()) < 0:
                    raise OSError(f"Lucene could not change {folder}; delete the knowledge folder and build it again.")
        writer.forceMergeDeletes()


def _whole_calls(folder: Path) -> int:
    """How many calls' sentences the index has. A call that failed has added them in no order, and spoils it."""
    readers, directory = java_class("org.apache.lucene.index.DirectoryReader"), _directory(folder)
    if not readers.indexExists(directory):
        return 0
    with closing(readers.open(directory)) as reader:
        calls, rest = divmod(reader.numDocs(), DOCUMENTS_PER_CALL)
    return 0 if rest else calls


def _directory(folder: Path) -> Any:
    return java_class("org.apache.lucene.store.FSDirectory").open(java_class("java.io.File")(str(folder)).toPath())


class LuceneIndex:
    def __init__(self, folder: Path, language: str) -> None:
        require_part(folder)
        java_class("org.apache.lucene.search.IndexSearcher").setMaxClauseCount(MOST_TERMS)
        self._searcher = java_class("io.anserini.search.SimpleSearcher")(str(folder))
        if language != "en":
            self._searcher.set_language(language)
        self._reader = java_class("org.apache.lucene.index.DirectoryReader").open(_directory(folder))
        # In format 1, a document's number is its row, and no term is spelled out.
        is_first_format = not (folder / "rows.npy").exists()
        self._rows = range(self._reader.maxDoc()) if is_first_format else load_array(folder, "rows")
        self._spell = str if is_first_format else spelled_out
        self._size = self._reader.numDocs()
        self.uses = lru_cache(REMEMBERED_TERMS)(self._uses)

    def close(self) -> None:
        """Java unmaps the index's files, and the disk gets back those that a rebuild deleted."""
        self._searcher.close()
        self._reader.close()

    def terms(self, texts: Sequence[str]) -> list[set[str]]:
        """Each text's terms as the index has them: stemmed, in lower case and without stop words."""
        # A call into Java costs more than analysing a sentence, so all the texts cross as one.
        joined = "".join(f"{self._spell(text).lower().replace(SEPARATOR, '')} {SEPARATOR} " for text in texts)
        analysed = java_class("io.anserini.analysis.AnalyzerUtils").analyze(self._searcher.get_analyzer(), joined)
        parts = analysed.toString()[1:-1].replace(", ", " ").split(SEPARATOR)
        return [set(part.split()) for part in parts[:-1]]

    def idf(self, term: str) -> float:
        """BM25's inverse document frequency."""
        return math.log((self._size + 1) / (self.uses(term) + 0.5))

    def _uses(self, term: str) -> int:
        return self._reader.docFreq(java_class("org.apache.lucene.index.Term")("contents", term))

    def search(self, queries: Sequence[str], count: int) -> list[list[Hit]]:
        """The best hits for each query, best first. A query is a bag of words, never query syntax."""
        release_garbage()
        texts, numbers = java_class("java.util.ArrayList")(), java_class("java.util.ArrayList")()
        for number, query in enumerate(queries):
            texts.add(self._spell(query))
            numbers.add(str(number))
        found = self._searcher.batch_search(texts, numbers, count, cores())
        return [
            [Hit(int(self._rows[int(hit.docid)]), hit.score) for hit in found.get(str(number))]
            for number in range(len(queries))
        ]
