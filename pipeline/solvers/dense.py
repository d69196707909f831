"""Retrieval by meaning."""

from pipeline.solvers.contract import Batch, Opinion
from pipeline.solvers.search import dense_hits, opinion_from_hits


class DenseSolver:
    """Scores an option by how near the corpus's sentence vectors come to that of the stem and the option together."""

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return [opinion_from_hits(batch, option_hits) for option_hits in batch.evidence(dense_hits)]
