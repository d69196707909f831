"""Effort levels: which rounds a question goes through. Importing this loads no library."""

import math
from enum import IntEnum

from reasoned_plumbing.errors import UserError


class Round(IntEnum):
    CHEAP = 0
    READING = 1
    DOUBTFUL = 2
    STILL_DOUBTFUL = 3


ALWAYS = math.inf
# A question enters a round while its fused confidence is below the round's threshold.
EFFORTS: dict[str, dict[Round, float]] = {
    "fast": {Round.CHEAP: ALWAYS, Round.READING: ALWAYS, Round.DOUBTFUL: 0.5},
    "default": {Round.CHEAP: ALWAYS, Round.READING: ALWAYS, Round.DOUBTFUL: 0.8, Round.STILL_DOUBTFUL: 0.6},
    "best": {Round.CHEAP: ALWAYS, Round.READING: ALWAYS, Round.DOUBTFUL: ALWAYS, Round.STILL_DOUBTFUL: ALWAYS},
}


def thresholds(effort: str) -> dict[Round, float]:
    if effort not in EFFORTS:
        raise UserError(f"there is no effort {effort!r}; choose from {', '.join(EFFORTS)}.")
    return EFFORTS[effort]


def enters(effort: str, round_: Round, confidence: float) -> bool:
    """A question with no answer yet has confidence 0, and enters every round at any effort."""
    return confidence == 0 or confidence < thresholds(effort).get(round_, 0)
