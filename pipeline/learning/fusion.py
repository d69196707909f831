"""Fits a fusion to labelled votes, with solvers masked and under the real stopping rule."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from pipeline.core.contract import solver_of
from pipeline.core.rounds import enters
from pipeline.fusion.model import (
    FALLBACK,
    FORM,
    UNFITTED_WEIGHT,
    Fusion,
    Term,
    Votes,
    best_plain,
    compound_terms,
    normalise,
    slope_terms,
)
from pipeline.solvers.registry import round_of

SEED = 0
FOLDS = 5
MASKS_PER_QUESTION = 2
# How much a state counts that default effort never reaches.
UNREACHED_WEIGHT = 0.3
# The standard deviation of the prior on each kind of weight, for features of unit size.
PRIOR_WIDTHS = {
    "always": 0.6,
    "own grounds": 0.6,
    "negated": 0.4,
    "all": 0.4,
    "none": 0.2,
    "grounds": 0.12,
    "scored": 0.08,
    "abstained": 0.05,
}
FORM_PRIOR_WIDTH = 2.0
# Standardised scores lose how sure a solver is, so their weights are held nearer to zero.
STANDARDISED_SHARE = 0.15


@dataclass(frozen=True)
class Example:
    votes: Votes
    """From every round, whether or not the question would have reached it."""
    key: int | None
    """None for a question that the knowledge cannot answer, on which every option should be as likely."""
    weight: float = 1.0


class _Choice(NamedTuple):
    """Options, of which a softmax should give `target`."""

    terms: list[Term]
    features: np.ndarray
    offsets: np.ndarray
    target: np.ndarray


def fit_fusion(examples: Sequence[Example], reader: str, checked_with: Sequence[str] | None = None) -> Fusion:
    """The stopping rule needs a fusion's confidence, so a first fit takes every state and a second weighs them."""
    runs = list(_masked_runs(examples))
    states = [state for run in runs for state in run]
    design = _Design([_plain_choice(state) for state in states])
    # A question's rounds are not independent of one another, so each counts for less.
    weights = np.array([state.weight / len(run) ** 0.5 for run in runs for state in run])
    first = Fusion(reader, design.fit(weights))
    counts = [len(_reached(first, [state.votes for state in run], "default")) for run in runs]
    reached = [position < count for run, count in zip(runs, counts, strict=True) for position in range(len(run))]
    weights *= np.where(reached, 1, UNREACHED_WEIGHT)
    plain = Fusion(reader, design.fit(weights))
    compounds = _Design([_compound_choice(state, plain) for state in states]).fit(weights)
    silent = {name for example in examples for name in example.votes.scores} - plain.columns - {FALLBACK}
    unfitted = {Term(name, "always", standardised=True): UNFITTED_WEIGHT for name in sorted(silent)}
    return Fusion(reader, plain.weights | compounds | unfitted, checked_with)


def votes_at_stop(fusion: Fusion, votes: Votes, effort: str = "default") -> Votes:
    """The votes with which a run at this effort would have ended."""
    return _reached(fusion, _rounds(votes), effort)[-1]


def cross_validate(examples: Sequence[Example], reader: str) -> list[Fusion]:
    """For each example, a fusion that was fitted without it."""
    folds = np.random.default_rng(SEED).permutation(len(examples)) % FOLDS
    fusions = [
        fit_fusion([examples[n] for n in np.flatnonzero(folds != fold).tolist()], reader) for fold in range(FOLDS)
    ]
    return [fusions[fold] for fold in folds]


def _rounds(votes: Votes) -> list[Votes]:
    """The votes that are known after each round."""
    rounds = sorted(set(map(round_of, votes.scores)))
    return [votes.only([name for name in votes.scores if round_of(name) <= last]) for last in rounds]


def _reached(fusion: Fusion, rounds: list[Votes], effort: str) -> list[Votes]:
    for count, (known, following) in enumerate(pairwise(rounds), 1):
        if not enters(effort, max(map(round_of, following.scores)), fusion.confidence(known)):
            return rounds[:count]
    return rounds


def _masked_runs(examples: Sequence[Example]) -> Iterator[list[Example]]:
    """Each question's rounds with all its solvers, and with random subsets that together weigh half as much."""
    generator = random.Random(SEED)
    for example in examples:
        yield [replace(example, votes=votes) for votes in _rounds(example.votes)]
        solvers = sorted(set(map(solver_of, example.votes.scores)))
        for _ in range(MASKS_PER_QUESTION):
            kept = generator.sample(solvers, generator.randint(1, max(1, len(solvers) - 1)))
            subset = example.votes.only([name for name in example.votes.scores if solver_of(name) in kept])
            yield [Example(votes, example.key, example.weight / MASKS_PER_QUESTION / 2) for votes in _rounds(subset)]


def _plain_choice(state: Example) -> _Choice | None:
    votes, plain = state.votes, list(state.votes.form.plain)
    if state.key in votes.form.compounds or not votes.scored():
        return None
    terms: list[Term] = []
    features = []
    for column, scores in votes.scored().items():
        centred, spread = normalise(scores, plain)
        own, values = zip(*slope_terms(column, spread, votes), strict=True)
        terms += own
        features.append(np.outer(centred[plain], values))
    target = np.full(len(plain), 1 / len(plain)) if state.key is None else np.equal(plain, state.key)
    return _Choice(terms, np.hstack(features), np.zeros(len(plain)), target)


def _compound_choice(state: Example, plain: Fusion) -> _Choice | None:
    votes = state.votes
    if not votes.form.compounds or state.key is None or (probabilities := plain.probabilities(votes)) is None:
        return None
    offsets = np.log(probabilities.clip(1e-12))
    offsets[list(votes.form.compounds)] = offsets[best_plain(offsets, votes.form)]
    cells = [(p, *pair) for p, compound in votes.form.compounds.items() for pair in compound_terms(p, compound, votes)]
    features = np.zeros((len(offsets), len(cells)))
    for column, (position, _, value) in enumerate(cells):
        features[position, column] = value
    return _Choice([term for _, term, _ in cells], features, offsets, np.arange(len(offsets)) == state.key)


class _Design:
    """Conditional logistic regression (McFadden 1974), with a Gaussian prior."""

    def __init__(self, choices: Sequence[_Choice | None]) -> None:
        self._kept = [number for number, choice in enumerate(choices) if choice]
        self._choices = [choice for choice in choices if choice]
        self._terms = sorted({term for choice in self._choices for term in choice.terms})

    def fit(self, state_weights: np.ndarray) -> dict[Term, float]:
        if not self._choices:
            return {}
        matrix, scales = self._matrix()
        sizes = np.array([len(choice.target) for choice in self._choices])
        starts = np.cumsum(sizes) - sizes
        offsets, target = (np.concatenate([getattr(c, part) for c in self._choices]) for part in ("offsets", "target"))
        row_weights = np.repeat(state_weights[self._kept], sizes)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logits = matrix @ weights + offsets
            logs = logits - np.repeat(np.logaddexp.reduceat(logits, starts), sizes)
            gradient = matrix.T @ (row_weights * (np.exp(logs) - target))
            return weights @ weights / 2 - (row_weights * target) @ logs, gradient + weights

        found = optimize.minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
        return {term: round(float(weight), 4) for term, weight in zip(self._terms, found.x * scales, strict=True)}

    def _matrix(self) -> tuple[sparse.csr_array, np.ndarray]:
        """Scaled so that every weight's prior is a standard normal."""
        index = {term: number for number, term in enumerate(self._terms)}
        columns = [np.tile([index[term] for term in c.terms], len(c.target)) for c in self._choices]
        widths = np.concatenate([[0], *([len(c.terms)] * len(c.target) for c in self._choices)])
        values, indices = np.concatenate([c.features.ravel() for c in self._choices]), np.concatenate(columns)
        used = np.bincount(indices, values != 0).clip(1)
        scales = list(map(_prior_width, self._terms)) / np.sqrt(np.bincount(indices, values**2) / used).clip(1e-3)
        matrix = sparse.csr_array((values * scales[indices], indices, np.cumsum(widths)))
        matrix.eliminate_zeros()
        return matrix, scales


def _prior_width(term: Term) -> float:
    if term.column == FORM:
        return FORM_PRIOR_WIDTH
    kind = "own grounds" if term.condition == "grounds" and term.of == term.column else term.condition
    return PRIOR_WIDTHS[kind] * (STANDARDISED_SHARE if term.standardised else 1)
