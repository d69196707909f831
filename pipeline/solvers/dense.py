"""Retrieval by meaning."""

from kb.words import mostly_chinese
from pipeline.core.contract import Batch, Opinion
from pipeline.evidence.search import dense_hits, opinion_from_hits


class DenseSolver:
    """Scores an option by how near the corpus's sentence vectors come to that of the stem and the option together."""

    def solve(self, batch: Batch) -> list[Opinion | None]:
        english_only = batch.resources.knowledge.language == "en"
        return [
            None if english_only and mostly_chinese(question.stem) else opinion_from_hits(batch, option_hits)
            for question, option_hits in zip(batch.questions, batch.evidence(dense_hits), strict=True)
        ]
