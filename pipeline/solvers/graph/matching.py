"""Scores each option by the chains that best explain the question, and says how much of the question they explain."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.solvers.graph.alignment import Aligned, align, cover
from pipeline.solvers.graph.query import NAME_GAIN, OWNED_BONUS, Query, gains_of
from pipeline.solvers.graph.relations import Relations
from pipeline.solvers.graph.terms import Role, Term
from reasoned_plumbing.errors import UserError

LEXICON = "lexicon.json"
DENIAL_FIRST = 0.01  # between an edge and its denial, the denial is chosen
# Under a "not", mere nearness is no fault: only a chain that costs less than this counts against, by this multiple.
MOST_VIOLATING_COST, VIOLATION = 4.0, 2.0

# Grounds are a product. A term that no chain explains multiplies them by this, and one that fits in full by 1.
UNEXPLAINED = {Role.NAME: 0.1, Role.OWNED: 0.2, Role.VERB: 0.55, Role.ASKED: 0.9, Role.OTHER: 0.6}
UNKNOWN_WORD, UNJOINED_WORD = 0.15, 0.45
UNNAMED_STEP = 0.55  # "E's x" has a step, but nothing shows that its relation is x
FULL_FIT = 1.2
ANOTHER_RELATION = 1.5  # a noun that would gain this much more by another relation names that one
WORDING_IN_A_JOIN = 0.25  # the power to which the other words' factors are raised
LOOSELY_JOINED = 0.3
IDLE_EDGE, IDLE_STEP = 0.85, 0.45  # for an edge that no term asks for: alone, and in a longer chain


@dataclass
class Lexicon:
    """What training has learned: for a word and its direction, a change to its fit with each column."""

    changes: dict[str, np.ndarray] = field(default_factory=dict)

    def fits(self, query: Query) -> np.ndarray:
        fits = query.fits.copy()
        for anchor, senses in enumerate(query.senses if self.changes else ()):
            for term, sense in enumerate(senses):
                if sense in self.changes:
                    fits[anchor, term] += self.changes[sense]
        return fits

    def save(self, folder: Path) -> None:
        sparse = {
            sense: {int(column): round(float(changes[column]), 4) for column in np.flatnonzero(changes)}
            for sense, changes in self.changes.items()
        }
        (folder / LEXICON).write_text(json.dumps(sparse, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, relations: Relations) -> "Lexicon":
        """Empty for a part that was trained before there were lexicons."""
        lexicon, path = cls(), folder / LEXICON
        try:
            for sense, sparse in json.loads(path.read_bytes()).items() if path.exists() else ():
                lexicon.changes[sense] = np.zeros(len(relations.forms))
                lexicon.changes[sense][list(map(int, sparse))] = list(sparse.values())
        except (OSError, ValueError, IndexError, AttributeError) as error:
            raise UserError(f"{path} is damaged; delete its folder, then build and train again.") from error
        return lexicon


class Explanation(NamedTuple):
    """The chains that join one option to the question's entities."""

    chains: list[int]
    signs: list[int]  # -1 for a chain that tells against the option
    score: float
    grounds: float


@dataclass(frozen=True)
class Match:
    query: Query
    aligned: Aligned
    explanations: list[Explanation]  # by option

    @property
    def scores(self) -> np.ndarray:
        """Log-odds, up to a constant. An option that no chain reaches has 0."""
        return np.array([one.score for one in self.explanations])

    @property
    def grounds(self) -> float:
        """Those of the explanation that weighs most."""
        return max(self.explanations, key=lambda one: abs(one.score)).grounds

    def matched(self, option: int) -> Iterator[tuple[str, int, int]]:
        """The senses that count for an option, each with its column and its chain's sign."""
        chains, signs, *_ = self.explanations[option]
        for term, best in enumerate(self.aligned.gains[chains].argmax(0) if chains else ()):
            chain = chains[best]
            sense, column = self.query.senses[self.query.chain_anchors[chain]][term], self.aligned.columns[chain, term]
            if sense and column >= 0:
                yield sense, int(column), signs[best]


def match(query: Query, relations: Relations, lexicon: Lexicon) -> Match:
    terms, anchors = query.terms, query.chain_anchors
    gains = gains_of(lexicon.fits(query), terms)
    aligned, best_gains = align(query.readings, anchors, gains, query.hops, relations.free), gains.max((0, 2))
    own_terms = np.array(query.anchors)[anchors]
    aligned.gains[np.arange(len(anchors)), own_terms] = query.worths[anchors]
    costs = aligned.costs + query.costs - DENIAL_FIRST * query.denied

    # The chains from entities under a "not" are chosen apart, and count against.
    negated = np.array([term.negated for term in terms])[own_terms]
    shape = (2 * len(query.goal_options), len(query.anchors))
    chosen, totals = cover(aligned.gains, costs, query.steps, anchors, 2 * query.chain_goals + negated, shape)
    explanations = [Explanation([], [], 0.0, 0.0)] * query.options
    for goal, option in enumerate(query.goal_options.tolist()):
        chains: list[int] = []
        signs: list[int] = []
        score = 0.0
        for group, sign in ((2 * goal, 1), (2 * goal + 1, -1)):
            own = [chain for chain in chosen[group].tolist() if chain >= 0]
            total = float(totals[group])
            if sign < 0:
                total = VIOLATION * max(0.0, total - query.worths[anchors[own]].sum() + MOST_VIOLATING_COST * len(own))
            if total > 0:
                # One denied condition rules an option out, however well the others hold.
                sign = -sign if query.denied[own].any() else sign
                chains, signs, score = chains + own, signs + [sign] * len(own), score + sign * total
        if chains and abs(score) > abs(explanations[option].score):
            grounds = _grounds(query, aligned, chains, best_gains) * float(query.goal_shares[goal])
            explanations[option] = Explanation(chains, signs, score, grounds)
    return Match(query, aligned, explanations)


def _grounds(query: Query, aligned: Aligned, chains: list[int], best_gains: np.ndarray) -> float:
    joined = {query.anchors[anchor] for anchor in query.chain_anchors[chains].tolist()}
    names = words = 1.0
    for at, (term, gain) in enumerate(zip(query.terms, aligned.gains[chains].max(0).tolist(), strict=True)):
        if at in joined or (term.negated and not any(query.terms[other].negated for other in joined)):
            continue  # what an option is not to have needs no chain
        if term.role == Role.OWNED and best_gains[at] >= max(OWNED_BONUS + FULL_FIT, gain + ANOTHER_RELATION):
            names *= UNEXPLAINED[Role.OWNED]
        elif term.proper or term.role == Role.OWNED:
            names *= _explained(term, gain)
        else:
            words *= _explained(term, gain)
    for chain in chains:
        words *= (IDLE_EDGE if query.readings[chain, 1] < 0 else IDLE_STEP) ** float(aligned.idle[chain])
    anchors, is_direct = query.chain_anchors[chains], query.steps[chains, 1] < 0
    is_named = query.worths[anchors] == NAME_GAIN
    # An option with an edge to each of several names is no accident, whatever the wording...
    if (is_direct & is_named).sum() > 1:
        words **= WORDING_IN_A_JOIN
    # ...whereas a common word is within two edges of almost anything.
    if len(chains) > 1:
        words *= LOOSELY_JOINED ** int((~is_direct & ~is_named).sum())
    return names * words


def _explained(term: Term, gain: float) -> float:
    least = UNEXPLAINED[term.role]
    if term.role == Role.OWNED:
        fit = gain - OWNED_BONUS
        if fit < 0:
            return least + (UNNAMED_STEP - least) * gain / OWNED_BONUS
        least = UNNAMED_STEP
    else:
        fit = gain
        if term.role == Role.OTHER and (term.proper or term.node >= 0):
            least = UNKNOWN_WORD if term.proper else UNJOINED_WORD
    return least + (1 - least) * min(fit / FULL_FIT, 1.0)
