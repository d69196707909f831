"""Whether the words that a sentence shares with a question speak for one option."""

from collections.abc import Sequence

SUPPORTING_OVERLAP = 0.25
# As shares of the best overlap: below the first an option is not supported, and below the second it is no rival.
CONTESTING_SHARE, RIVAL_SHARE = 0.7, 0.55


def is_supported(overlaps: Sequence[float], option: int) -> bool:
    return overlaps[option] >= max(SUPPORTING_OVERLAP, CONTESTING_SHARE * max(overlaps))


def states_an_answer(overlaps: Sequence[float] | None) -> bool:
    """Whether the knowledge supports one option and no rival."""
    *_, rival, best = sorted(overlaps or (0, 0))
    return best >= SUPPORTING_OVERLAP and rival < RIVAL_SHARE * best
