"""The fitted classifier: a weighted sum of normalised scores under a softmax.

A column's weight depends on which other columns scored, abstained or were not run, so that one model serves any
subset of solvers and every round.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.core.contract import solver_of
from pipeline.evidence.overlap import states_an_answer

Scores = Mapping[str, Sequence[float] | None]
"""By column: a score per option, or None where it abstained. A column that was not run is absent."""

BASE, STATED = "base", "an answer is stated"
# A mean of three hits cannot see a fact that is stated once, so these yield to a sentence that states the answer.
MEANS_OF_HITS = ("retrieval", "dense")
# Per standard deviation of a column's scores. A column never counts against the option that it prefers.
LEAST_WEIGHT = 0.01
UNFITTED_WEIGHT = 0.5


@dataclass(frozen=True)
class Fusion:
    reader: str
    weights: dict[str, dict[str, list[float]]]
    """By column and then by condition: the weights of the centred and of the standardised scores."""

    def covers(self, columns: Sequence[str], reader: str) -> bool:
        """Whether it was fitted for these columns, so that its probabilities are calibrated."""
        return all(name in self.weights and (solver_of(name) != "reader" or reader == self.reader) for name in columns)

    def contributions(self, scores: Scores) -> dict[str, np.ndarray]:
        """What each column that scored adds to each option's logit."""
        normalised = normalise(scores)
        slopes = {name: self._slope(name, scores, spread) for name, (_, spread) in normalised.items()}
        if len(set(map(solver_of, normalised))) == 1:
            # A single solver keeps its own best option, which is that of its columns' mean.
            slopes = dict.fromkeys(slopes, sum(slopes.values()) / len(slopes))
        return {name: slopes[name] * centred for name, (centred, _) in normalised.items()}

    def probabilities(self, scores: Scores) -> np.ndarray | None:
        """None if no column scored."""
        if not (parts := list(self.contributions(scores).values())):
            return None
        logits = np.sum(parts, axis=0)
        return np.exp(logits - np.logaddexp.reduce(logits))

    def confidence(self, scores: Scores) -> float:
        probabilities = self.probabilities(scores)
        return 0.0 if probabilities is None else float(probabilities.max())

    def _slope(self, column: str, scores: Scores, spread: float) -> float:
        if column not in self.weights:
            return UNFITTED_WEIGHT / spread
        terms = [self.weights[column].get(name, (0, 0)) for name in conditions(column, scores)]
        return max(sum(plain + standard / spread for plain, standard in terms), LEAST_WEIGHT / spread)


def normalise(scores: Scores) -> dict[str, tuple[np.ndarray, float]]:
    """For each column that scored: its scores less their mean, and their standard deviation.

    A solver's columns share one vote, so the centred scores are divided by their number.
    """
    unheard = MEANS_OF_HITS if states_an_answer(scores.get("match")) else ()
    scored = {n: np.array(values, float) for n, values in scores.items() if values is not None and n not in unheard}
    siblings = Counter(map(solver_of, scored))
    normalised = {}
    for name, values in scored.items():
        # A plain mean leaves rounding noise on equal scores, which standardising would blow up.
        centred = values - values[0]
        centred -= centred.sum() / len(centred)
        normalised[name] = centred / siblings[solver_of(name)], float(centred @ centred / len(centred)) ** 0.5 or 1.0
    return normalised


def conditions(column: str, scores: Scores) -> list[str]:
    states = (
        f"{name} {'abstained' if values is None else 'scored'}" for name, values in scores.items() if name != column
    )
    return [BASE, *states, *[STATED] * states_an_answer(scores.get("match"))]
