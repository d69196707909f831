"""BM25 search over sentences, through the Anserini classes that Pyserini wraps."""

import json
import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import chunked, ichunked

from indexes.java import java_class, release_garbage
from indexes.store import Hit
from indexes.terms import spelled_out
from reasoned_plumbing.arrays import load_array, save_arrays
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


def write_lucene(folder: Path, sentences: Iterable[str], count: int, language: str) -> None:
    """Goes on from what an interrupted write of the same sentences left in `folder`."""
    arguments = ["-input", "", "-collection", "JsonCollection", "-index", str(folder), "-language", language]
    done = _whole_calls(folder) * DOCUMENTS_PER_CALL
    documents = (
        json.dumps({"id": str(row), "contents": spelled_out(t)}) for row, t in islice(enumerate(sentences), done, None)
    )
    with progress("Indexing for Lucene", "passages", total=count - done) as bar:
        for batches in ichunked(chunked(documents, DOCUMENTS_PER_CALL), CALLS_PER_CHECKPOINT):
            appending = ["-append"] if done else []
            indexer = java_class("io.anserini.index.SimpleIndexer")([*arguments, "-threads", str(cores()), *appending])
            try:
                for batch in batches:
                    if indexer.addRawDocuments(batch) != len(batch):
                        raise OSError(f"Lucene could not write to {folder}; check that the disk has room.")
                    done += len(batch)
                    bar.update(len(batch))
            finally:
                indexer.close()
            release_garbage()
    save_arrays(folder, rows=np.arange(count, dtype=np.int32))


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
