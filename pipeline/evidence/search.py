"""Searches the text indexes: for the stem joined with each option, and last for the stem alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from indexes.store import Hit
from pipeline.core.contract import Batch
from pipeline.core.forms import BLANK

Item = TypeVar("Item")
QueryHits = list[list[Hit]]

HITS_PER_QUERY = 12
RANK_OFFSET = 10


def lexical_hits(batch: Batch) -> list[QueryHits]:
    return _by_question(batch, batch.resources.lucene.search(_queries(batch), HITS_PER_QUERY))


def query_vectors(batch: Batch) -> list[np.ndarray]:
    return [np.stack(vectors) for vectors in _by_question(batch, list(batch.resources.encoder(_queries(batch))))]


def dense_hits(batch: Batch) -> list[QueryHits]:
    vectors = np.concatenate(batch.evidence(query_vectors))
    return _by_question(batch, batch.resources.dense.search(vectors, HITS_PER_QUERY))


def fused_rows(rankings: Sequence[Sequence[Hit]]) -> list[int]:
    """Every ranking's first row, then the rest by reciprocal rank fusion (Cormack et al. 2009)."""
    scores: Counter[int] = Counter()
    for hits in rankings:
        scores.update({hit.row: 1 / (RANK_OFFSET + rank) for rank, hit in enumerate(hits)})
    firsts = {hits[0].row for hits in rankings if hits}
    return sorted(scores, key=lambda row: (row not in firsts, -round(scores[row], 9), row))


def _queries(batch: Batch) -> list[str]:
    stems = [BLANK.sub(" ", question.stem) for question in batch.questions]
    return [f"{stem} {option}" for stem, q in zip(stems, batch.questions, strict=True) for option in (*q.options, "")]


def _by_question(batch: Batch, per_query: Sequence[Item]) -> list[list[Item]]:
    items = iter(per_query)
    return [list(islice(items, len(question.options) + 1)) for question in batch.questions]
