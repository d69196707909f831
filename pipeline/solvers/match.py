"""Looks for one sentence that ties the stem to an option."""

from pipeline.solvers.candidates import Candidates, candidates
from pipeline.solvers.contract import Batch, Opinion


class MatchSolver:
    """Scores an option by its best sentence, which must speak of both the stem and the option.

    A mean of three hits cannot see a fact that the corpus states only once, as a user's own notes usually do.
    """

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return [_opinion(found) for found in batch.evidence(candidates)]


def _opinion(found: Candidates) -> Opinion | None:
    ties = found.stem_share * found.option_share
    if not ties.any():
        return None
    passages = [found.passages[row.argmax()]._replace(option=option) for option, row in enumerate(ties) if row.any()]
    return Opinion(ties.max(axis=1).tolist(), passages)
