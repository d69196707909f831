"""Looks for sentences that join the stem to an option."""

from scipy.special import logsumexp

from pipeline.core.contract import Batch, Opinion
from pipeline.evidence.candidates import Candidates, candidates
from pipeline.evidence.excerpts import option_excerpt


class MatchSolver:
    """Scores an option by the sentences that speak most for it.

    A mean of three hits cannot see a fact that the corpus states only once, as a user's own notes usually do.
    """

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return [_opinion(found) if found else None for found in batch.evidence(candidates)]


def _opinion(found: Candidates) -> Opinion | None:
    if not found.measured.overlap:
        return None
    scores = logsumexp(found.strength, axis=1)
    passages = [option_excerpt(found, option, 0).passage for option in range(len(scores))]
    return Opinion((scores - logsumexp(scores)).tolist(), passages, grounds=found.measured.overlap)
