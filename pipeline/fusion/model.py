"""The fitted classifier: a weighted sum of normalised scores under a softmax.

A column's weight follows its own grounds, those of the other columns that scored, and the question's form. So one
model serves any knowledge, any subset of solvers and every round.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from pipeline.core.contract import solver_of
from pipeline.core.forms import Compound, Form

Scores = Mapping[str, Sequence[float] | None]
"""By column: a score per option, or None where it abstained. A column that was not run is absent."""

# Per standard deviation of a column's scores.
LEAST_WEIGHT = 0.01
UNFITTED_WEIGHT = 0.5
# The contribution that an option such as "all of the above" gets for being one.
FORM = "form"
# This column is not weighed with the others. It takes as much of the probability as it has grounds.
FALLBACK = "reader:uncovered"


class Votes(NamedTuple):
    """All that fusion knows of a question."""

    scores: Scores
    grounds: Mapping[str, float]
    """By column. One that is not here has full grounds."""
    form: Form

    def only(self, columns: Sequence[str]) -> "Votes":
        return self._replace(scores={name: values for name, values in self.scores.items() if name in columns})

    def scored(self) -> dict[str, np.ndarray]:
        """The columns that are weighed."""
        return {name: np.array(own, float) for name, own in self.scores.items() if own is not None and name != FALLBACK}


class Term(NamedTuple):
    """What one weight is for."""

    column: str
    condition: Literal["always", "negated", "scored", "abstained", "grounds", "all", "none"]
    of: str = ""
    """The column that scored, abstained or has the grounds. Under "all" and "none", which measure of the scores."""
    standardised: bool = False


@dataclass(frozen=True)
class Fusion:
    reader: str
    weights: dict[Term, float]
    checked_with: Sequence[str] | None = None
    """The solvers that a run must have for its calibration to have been checked. None if it never was."""
    columns: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", frozenset(term.column for term in self.weights))

    def covers(self, columns: Sequence[str], reader: str) -> bool:
        """Whether it was fitted for these columns."""
        weighed = set(columns) - {FALLBACK}
        return weighed <= self.columns and (reader == self.reader or "reader" not in map(solver_of, weighed))

    def is_calibrated(self, votes: Votes, reader: str) -> bool:
        if self.checked_with is None or not self.covers(list(votes.scored()), reader):
            return False
        # A reader that was run and could not read leaves the question to solvers that were not checked alone.
        ran = {solver_of(name) for name, own in votes.scores.items() if own is not None or solver_of(name) != "reader"}
        return ran.issuperset(self.checked_with)

    def contributions(self, votes: Votes) -> dict[str, np.ndarray]:
        """What each column that scored adds to each option's logit."""
        scored = votes.scored()
        fitted = {name: self._plain(name, scores, votes) for name, scores in scored.items() if name in self.columns}
        if fitted and votes.form.compounds:
            fitted = self._with_compounds(fitted, votes)
        for name in scored.keys() - self.columns:
            centred, spread = normalise(scored[name], range(len(scored[name])))
            fitted[name] = UNFITTED_WEIGHT * votes.grounds.get(name, 1) * centred / spread
        return {name: fitted[name] for name in (*scored, FORM) if name in fitted}

    def probabilities(self, votes: Votes) -> np.ndarray | None:
        """None if no column scored."""
        if not (parts := list(self.contributions(votes).values())):
            return None
        weighed = _softmax(np.sum(parts, axis=0))
        if not (fallback := votes.scores.get(FALLBACK)):
            return weighed
        share = votes.grounds.get(FALLBACK, 1)
        return (1 - share) * weighed + share * _softmax(np.array(fallback))

    def confidence(self, votes: Votes) -> float:
        probabilities = self.probabilities(votes)
        return 0.0 if probabilities is None else float(probabilities.max())

    def _plain(self, column: str, scores: np.ndarray, votes: Votes) -> np.ndarray:
        centred, spread = normalise(scores, votes.form.plain)
        slope = sum(self.weights.get(term, 0) * value for term, value in slope_terms(column, spread, votes))
        # What the text speaks of is the wrong answer to a NOT question. Otherwise no column counts against its choice.
        may_oppose = votes.form.negated and len(set(map(solver_of, votes.scored()))) > 1
        return centred * (slope if may_oppose else max(slope, LEAST_WEIGHT / spread))

    def _with_compounds(self, plain: dict[str, np.ndarray], votes: Votes) -> dict[str, np.ndarray]:
        """A compound option starts from the best plain option's logit, and has terms of its own."""
        best = best_plain(sum(plain.values(), np.zeros(1)), votes.form)
        parts = {**plain, FORM: np.zeros(len(next(iter(plain.values()))))}
        for position, compound in votes.form.compounds.items():
            for part in parts.values():
                part[position] = part[best]
            for term, value in compound_terms(position, compound, votes):
                if term.column in parts:
                    parts[term.column][position] += self.weights.get(term, 0) * value
        return parts


def _softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(logits - np.logaddexp.reduce(logits))


def best_plain(logits: np.ndarray, form: Form) -> int:
    return max(form.plain, key=logits.__getitem__)


def normalise(scores: np.ndarray, among: Sequence[int]) -> tuple[np.ndarray, float]:
    """The scores less their mean among these options, and their standard deviation there."""
    # A plain mean leaves rounding noise on equal scores, which standardising would blow up.
    centred = scores - scores[among[0]]
    centred -= centred[list(among)].mean()
    return centred, float(np.sqrt(np.square(centred[list(among)]).mean())) or 1.0


def slope_terms(column: str, spread: float, votes: Votes) -> Iterator[tuple[Term, float]]:
    """The terms of the factor on a column's centred scores, each with its value."""
    conditions = [(Term(column, "always"), 1.0), (Term(column, "negated"), float(votes.form.negated))]
    for name, scores in votes.scores.items():
        if name == FALLBACK:
            continue
        if name != column:
            conditions.append((Term(column, "abstained" if scores is None else "scored", name), 1.0))
        if scores is not None and name in votes.grounds:
            conditions.append((Term(column, "grounds", name), votes.grounds[name]))
    for term, value in conditions:
        yield term, value
        yield term._replace(standardised=True), value / spread


def compound_terms(position: int, compound: Compound, votes: Votes) -> Iterator[tuple[Term, float]]:
    """ "All" is likely where its weakest member is nearly as good as the best option, and "none" where that is weak."""
    yield Term(FORM, compound.kind), 1.0
    for name, scores in votes.scored().items():
        members, best = scores[list(compound.members)], scores[list(votes.form.plain)].max()
        yield Term(name, compound.kind, "own"), scores[position] - best
        if compound.kind == "all":
            yield Term(name, "all", "weakest"), members.min() - best
        yield Term(name, compound.kind, "best"), best
