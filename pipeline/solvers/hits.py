"""The two solvers that score an option by its search hits alone."""

from kb.words import mostly_chinese
from pipeline.core.contract import Batch, Opinion
from pipeline.evidence.analysed import stored_passage
from pipeline.evidence.search import QueryHits, dense_hits, lexical_hits

SCORED_HITS = 3


class RetrievalSolver:
    """The Lucene solver of the virtual-hypothesis paper: how well the corpus matches the stem with the option."""

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return [_opinion(batch, hits) for hits in batch.evidence(lexical_hits)]


class DenseSolver:
    """The same by meaning: how near the corpus's vectors come to that of the stem with the option."""

    def solve(self, batch: Batch) -> list[Opinion | None]:
        english_only = batch.resources.knowledge.language == "en"
        return [
            None if english_only and mostly_chinese(question.stem) else _opinion(batch, hits)
            for question, hits in zip(batch.questions, batch.evidence(dense_hits), strict=True)
        ]


def _opinion(batch: Batch, query_hits: QueryHits) -> Opinion | None:
    """Each option's mean score over its top three hits, where a missing hit counts as 0."""
    *option_hits, _ = query_hits
    if not any(option_hits):
        return None
    return Opinion(
        scores=[sum(hit.score for hit in hits[:SCORED_HITS]) / SCORED_HITS for hits in option_hits],
        passages=[stored_passage(batch.resources, hits[0].row, n) for n, hits in enumerate(option_hits) if hits],
    )
