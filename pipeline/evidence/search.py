"""Evidence from the text indexes: hits for the stem joined with each option."""

from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from indexes.store import Hit
from pipeline.core.contract import Batch, Opinion, Passage

Item = TypeVar("Item")
OptionHits = list[list[Hit]]

HITS_PER_OPTION = 8
SCORED_HITS = 3


def lexical_hits(batch: Batch) -> list[OptionHits]:
    return _by_question(batch, batch.resources.lucene.search(_queries(batch), HITS_PER_OPTION))


def query_vectors(batch: Batch) -> list[np.ndarray]:
    return [np.stack(vectors) for vectors in _by_question(batch, list(batch.resources.encoder(_queries(batch))))]


def dense_hits(batch: Batch) -> list[OptionHits]:
    vectors = np.concatenate(batch.evidence(query_vectors))
    return _by_question(batch, batch.resources.dense.search(vectors, HITS_PER_OPTION))


def opinion_from_hits(batch: Batch, option_hits: OptionHits) -> Opinion | None:
    """Each option's mean score over its top three hits, where a missing hit counts as 0."""
    if not any(option_hits):
        return None
    store = batch.resources.sentences
    return Opinion(
        scores=[sum(hit.score for hit in hits[:SCORED_HITS]) / SCORED_HITS for hits in option_hits],
        passages=[
            Passage(store.text(hits[0].row), store.source(hits[0].row), option)
            for option, hits in enumerate(option_hits)
            if hits
        ],
    )


def _queries(batch: Batch) -> list[str]:
    return [f"{question.stem} {option}" for question in batch.questions for option in question.options]


def _by_question(batch: Batch, per_option: Sequence[Item]) -> list[list[Item]]:
    items = iter(per_option)
    return [list(islice(items, len(question.options))) for question in batch.questions]
