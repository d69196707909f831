"""Fits a fusion to labelled scores, with solvers masked and under the real stopping rule."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from pipeline.core.contract import solver_of
from pipeline.core.rounds import enters
from pipeline.fusion.model import BASE, UNFITTED_WEIGHT, Fusion, Scores, conditions, normalise
from pipeline.solvers.registry import COLUMNS

SEED = 0
FOLDS = 5
MASKS_PER_QUESTION = 6
# How much a state counts that default effort never reaches, and how freely a condition may move a weight.
UNREACHED_WEIGHT = 0.3
CONDITION_SCALE = 0.1
INVERSE_PENALTY = 0.3


@dataclass(frozen=True)
class Example:
    scores: Scores
    """From every round, whether or not the question would have reached it."""
    key: int


def fit_fusion(examples: Sequence[Example], reader: str) -> Fusion:
    """The stopping rule needs a fusion's confidence, so a first fit takes every state and a second weighs them."""
    scoring = {name for example in examples for name, values in example.scores.items() if values}
    silent = {name: {BASE: [0, UNFITTED_WEIGHT]} for name in examples[0].scores if name not in scoring}
    runs = list(_masked_runs([Example({n: v for n, v in e.scores.items() if n in scoring}, e.key) for e in examples]))
    states = [(state, key, weight) for rounds, key, weight in runs for state in rounds]
    design = _Design([(state, key) for state, key, _ in states])
    weights = np.array([weight for _, _, weight in states])
    first = design.fit(weights, reader)
    reached = [
        position < len(_reached(first, rounds, "default")) for rounds, _, _ in runs for position in range(len(rounds))
    ]
    return Fusion(reader, design.fit(weights * np.where(reached, 1, UNREACHED_WEIGHT), reader).weights | silent)


def replay(fusion: Fusion, example: Example, effort: str = "default") -> np.ndarray | None:
    """The probabilities with which a run at this effort would have ended."""
    return fusion.probabilities(scores_at_stop(fusion, example.scores, effort))


def scores_at_stop(fusion: Fusion, scores: Scores, effort: str) -> Scores:
    return _reached(fusion, _rounds(scores), effort)[-1]


def cross_validate(examples: Sequence[Example], reader: str) -> list[Fusion]:
    """For each example, a fusion that was fitted without it."""
    fusions: dict[int, Fusion] = {}
    for fitted_on, held_out in KFold(FOLDS, shuffle=True, random_state=SEED).split(examples):
        fusions |= dict.fromkeys(held_out, fit_fusion([examples[i] for i in fitted_on], reader))
    return [fusions[position] for position in range(len(examples))]


def _rounds(scores: Scores) -> list[Scores]:
    """The scores that are known after each round."""
    rounds = sorted({COLUMNS[name].round for name in scores})
    return [{name: values for name, values in scores.items() if COLUMNS[name].round <= last} for last in rounds]


def _reached(fusion: Fusion, rounds: list[Scores], effort: str) -> list[Scores]:
    for count, (known, following) in enumerate(pairwise(rounds), 1):
        if not enters(effort, max(COLUMNS[name].round for name in following), fusion.confidence(known)):
            return rounds[:count]
    return rounds


def _masked_runs(examples: Sequence[Example]) -> Iterator[tuple[list[Scores], int, float]]:
    """Each question with all its solvers, and with random subsets that together weigh as much."""
    generator = random.Random(SEED)
    for example in examples:
        solvers = sorted(set(map(solver_of, example.scores)))
        yield _rounds(example.scores), example.key, 1.0
        for _ in range(MASKS_PER_QUESTION):
            kept = generator.sample(solvers, generator.randint(1, max(1, len(solvers) - 1)))
            subset = {name: values for name, values in example.scores.items() if solver_of(name) in kept}
            yield _rounds(subset), example.key, 1 / MASKS_PER_QUESTION


class _Design:
    """A row for each wrong option: the right option's features less its own.

    Logistic regression on these differences estimates the weights of the softmax over all options.
    """

    def __init__(self, states: Sequence[tuple[Scores, int]]) -> None:
        rows: list[dict[tuple[str, str, int], float]] = []
        self._states: list[int] = []
        for number, (scores, key) in enumerate(states):
            differences = _differences(scores, key)
            rows += differences
            self._states += [number] * len(differences)
        self._vectorizer = DictVectorizer()
        self._matrix = self._vectorizer.fit_transform(rows)

    def fit(self, state_weights: np.ndarray, reader: str) -> Fusion:
        # The classifier needs both classes. With no intercept, a row with its sign and class flipped says the same.
        signs = np.resize([1, -1], len(self._states))
        classifier = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, solver="newton-cholesky")
        classifier.fit(self._matrix.multiply(signs[:, None]).tocsr(), signs, state_weights[self._states])
        weights: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(lambda: [0.0, 0.0]))
        for (column, condition, kind), value in zip(self._vectorizer.feature_names_, classifier.coef_[0], strict=True):
            weights[column][condition][kind] = round(float(value) * _scale(condition), 4)
        return Fusion(reader, {column: dict(terms) for column, terms in weights.items()})


def _differences(scores: Scores, key: int) -> list[dict[tuple[str, str, int], float]]:
    rows: dict[int, dict[tuple[str, str, int], float]] = defaultdict(dict)
    for column, (centred, spread) in normalise(scores).items():
        names = conditions(column, scores)
        for wrong, margin in enumerate((centred[key] - centred).tolist()):
            for name in names if wrong != key else []:
                rows[wrong][column, name, 0] = margin * _scale(name)
                rows[wrong][column, name, 1] = margin * _scale(name) / spread
    return list(rows.values())


def _scale(condition: str) -> float:
    return 1.0 if condition == BASE else CONDITION_SCALE
