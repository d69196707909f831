"""Looks for one sentence that ties the stem to an option."""

from collections.abc import Sequence

from pipeline.solvers.candidates import Candidates, candidates
from pipeline.solvers.contract import Batch, Opinion

SUPPORTING_TIE = 0.25
# As shares of the best option's tie: below the first an option is not supported, and below the second it is no rival.
CONTESTING_SHARE, RIVAL_SHARE = 0.7, 0.55


class MatchSolver:
    """Scores an option by its best sentence, which must speak of both the stem and the option.

    A mean of three hits cannot see a fact that the corpus states only once, as a user's own notes usually do.
    """

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return [_opinion(found) for found in batch.evidence(candidates)]


def is_supported(ties: Sequence[float], option: int) -> bool:
    return ties[option] >= max(SUPPORTING_TIE, CONTESTING_SHARE * max(ties))


def states_an_answer(ties: Sequence[float] | None) -> bool:
    """Whether the knowledge supports one option and no rival."""
    *_, rival, best = sorted(ties or (0, 0))
    return best >= SUPPORTING_TIE and rival < RIVAL_SHARE * best


def _opinion(found: Candidates) -> Opinion | None:
    ties = found.ties
    if not ties.any():
        return None
    passages = [p for option, row in enumerate(ties) if row.any() for p in found.for_option(option, row.argmax())[::-1]]
    return Opinion(ties.max(axis=1).tolist(), passages)
