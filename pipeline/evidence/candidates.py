"""The passages that may bear on a question, with how strongly each of their sentences speaks for each option."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.core.contract import Batch, Passage
from pipeline.evidence import own_passage
from pipeline.evidence.analysed import Analysed, analyse, stored_passage
from pipeline.evidence.features import Measured, measure
from pipeline.evidence.ranker import strengths
from pipeline.evidence.search import QueryHits, dense_hits, fused_rows, lexical_hits, query_vectors
from pipeline.evidence.terms import analyzer_of

# The shortlist ends at whichever comes first.
MOST_PASSAGES, MOST_CHARACTERS = 32, 5500
LEAST_OWN_OVERLAP = 0.15


@dataclass(frozen=True)
class Candidates:
    passages: list[Analysed]
    measured: Measured

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        """For each sentence: its passage, and its position in that."""
        return [(p, s) for p, passage in enumerate(self.passages) for s in range(len(passage.sentences))]

    @cached_property
    def strength(self) -> np.ndarray:
        """By option and sentence, as log-odds: that this sentence shows this option to be the answer."""
        return strengths(self.measured.features)

    @cached_property
    def is_own(self) -> np.ndarray:
        return np.array([self.passages[p].passage.source == own_passage.SOURCE for p, _ in self.places])


def candidates(batch: Batch) -> list[Candidates | None]:
    """None where nothing was found."""
    resources = batch.resources
    searches = {"lucene": lexical_hits, "dense": dense_hits}
    hits = [batch.evidence(search) for part, search in searches.items() if part in resources.knowledge]
    shortlists = [_shortlist(batch, [found[position] for found in hits]) for position in range(len(batch.questions))]
    kinds = {passage: resources.sentences.passage(row).kind for rows in shortlists for passage, row in rows.items()}
    own = list(map(own_passage.pieces, batch.questions))
    kinds |= {piece: "paragraph" for pieces in own for piece in pieces}
    if not kinds:
        return [None] * len(batch.questions)
    analysed, analyzer = analyse(resources, kinds), analyzer_of(resources)
    result: list[Candidates | None] = []
    for question, rows, pieces, queries in zip(
        batch.questions, shortlists, own, batch.evidence(query_vectors), strict=True
    ):
        passages = [analysed[piece] for piece in pieces]
        measured = measure(question, queries, passages, analyzer) if passages else None
        # Where the question's own passage speaks to it, the corpus could only distract from that, or contradict it.
        if rows and (measured is None or measured.overlap < LEAST_OWN_OVERLAP):
            passages += [analysed[passage] for passage in rows]
            measured = measure(question, queries, passages, analyzer)
        result.append(Candidates(passages, measured) if measured else None)
    return result


def _shortlist(batch: Batch, searches: Sequence[QueryHits]) -> dict[Passage, int]:
    rows: dict[Passage, int] = {}
    room = MOST_CHARACTERS
    for row in fused_rows([hits for search in searches for hits in search])[:MOST_PASSAGES]:
        passage = stored_passage(batch.resources, row)
        rows[passage] = row
        if (room := room - len(passage.text)) < 0:
            break
    return rows


def nearest_cosines(batch: Batch) -> list[float]:
    """For each question, the cosine of the nearest passage. With no dense index, that of the nearest sentence found."""
    found = [float(one.measured.stem_cosine.max()) if one else 0.0 for one in batch.evidence(candidates)]
    if "dense" not in batch.resources.knowledge:
        return found
    stored = (max(hits[0].score for hits in query_hits) for query_hits in batch.evidence(dense_hits))
    return [
        max(own, cosine) if q.context else cosine for q, own, cosine in zip(batch.questions, found, stored, strict=True)
    ]
