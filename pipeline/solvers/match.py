"""Looks for one sentence that joins the stem to an option."""

from pipeline.core.contract import Batch, Opinion
from pipeline.evidence.candidates import Candidates, candidates


class MatchSolver:
    """Scores an option by its best sentence, which must speak of both the stem and the option.

    A mean of three hits cannot see a fact that the corpus states only once, as a user's own notes usually do.
    """

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return [_opinion(found) for found in batch.evidence(candidates)]


def _opinion(found: Candidates) -> Opinion | None:
    overlaps = found.overlaps
    if not overlaps.any():
        return None
    passages = [
        p for option, row in enumerate(overlaps) if row.any() for p in found.for_option(option, row.argmax())[::-1]
    ]
    return Opinion(overlaps.max(axis=1).tolist(), passages)
