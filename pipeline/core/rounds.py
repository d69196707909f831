"""Effort levels: which rounds a question goes through. Importing this loads no library."""

import math
from enum import IntEnum

from reasoned_plumbing.errors import UserError


class Round(IntEnum):
    CHEAP = 0
    READING = 1
    CHECK = 2
    DOUBTFUL = 3
    STILL_DOUBTFUL = 4
    EXHAUSTIVE = 5
    EXPERT = 6


ALWAYS = math.inf
EXPERT_BELOW = 0.85
_FIRST = {Round.CHEAP: ALWAYS, Round.READING: ALWAYS, Round.EXPERT: EXPERT_BELOW}
# A question enters a round while its fused confidence is below the round's threshold.
EFFORTS: dict[str, dict[Round, float]] = {
    "fast": _FIRST | {Round.CHECK: ALWAYS},
    "default": _FIRST | {Round.CHECK: ALWAYS, Round.DOUBTFUL: 0.8, Round.STILL_DOUBTFUL: 0.7},
    "best": dict.fromkeys(Round, ALWAYS) | _FIRST,
}


def thresholds(effort: str) -> dict[Round, float]:
    if effort not in EFFORTS:
        raise UserError(f"there is no effort {effort!r}; choose from {', '.join(EFFORTS)}.")
    return EFFORTS[effort]


def enters(effort: str, round_: Round, confidence: float) -> bool:
    """A question with no answer yet has confidence 0, and enters every round at any effort."""
    return confidence == 0 or confidence < thresholds(effort).get(round_, 0)
