"""The Lucene solver of the virtual-hypothesis paper."""

from pipeline.core.contract import Batch, Opinion
from pipeline.evidence.search import lexical_hits, opinion_from_hits


class RetrievalSolver:
    """Scores an option by how well the corpus matches the words of the stem and the option together."""

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return [opinion_from_hits(batch, option_hits) for option_hits in batch.evidence(lexical_hits)]
