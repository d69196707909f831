"""Intervals and tests for proportions."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any, TypedDict

import numpy as np

Z = NormalDist().inv_cdf(0.975)
CALIBRATION_BINS = 10


class Accuracy(TypedDict):
    accuracy: float
    interval: list[float]


def accuracy(credit: float, count: int) -> Accuracy:
    """With Wilson's 95% score interval."""
    share, widening = credit / count, Z * Z / count
    centre = (share + widening / 2) / (1 + widening)
    half = math.sqrt(widening * share * (1 - share) + widening**2 / 4) / (1 + widening)
    return {"accuracy": share, "interval": [max(0.0, centre - half), min(1.0, centre + half)]}


def paired_interval(gained: int, lost: int, count: int) -> list[float]:
    """A 95% interval for the difference of two accuracies on the same questions (Agresti and Min 2005)."""
    difference, disagreement = (gained - lost) / (count + 2), (gained + lost + 1) / (count + 2)
    half = Z * math.sqrt((disagreement - difference**2) / (count + 2))
    return [max(-1.0, difference - half), min(1.0, difference + half)]


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value that gains and losses are equally likely."""
    trials = gained + lost
    whole = math.lgamma(trials + 1) - trials * math.log(2)
    tail = (math.exp(whole - math.lgamma(k + 1) - math.lgamma(trials - k + 1)) for k in range(min(gained, lost) + 1))
    return min(1.0, 2 * math.fsum(tail))


def confidence_bin(confidence: float) -> int:
    return min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The gap between confidence and accuracy, averaged over ten bins of equal width by their counts."""
    bins = list(map(confidence_bin, confidences))
    return float(np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(bins))


def percent(figure: Mapping[str, Any]) -> str:
    low, high = figure["interval"]
    return f"{figure['accuracy']:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def points(difference: float, interval: Sequence[float]) -> str:
    """A difference of two accuracies, with its interval."""
    low, high = interval
    return f"{100 * difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
