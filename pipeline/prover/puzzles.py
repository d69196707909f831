"""Theories in logic, drawn at random, and the statements that are worth asking of a theory."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.prover import proofs
from pipeline.prover.logic import Clause, Literal
from pipeline.prover.phrasing import Vocabulary
from pipeline.prover.reasoner import Model

SOMEONE = "?0"


class Asked(NamedTuple):
    statement: Literal
    answer: bool
    atom: Literal
    """What the proof derives, or fails to."""
    depth: int | None
    """None where the atom is not derivable."""


class Puzzle:
    def __init__(self, clauses: Sequence[Clause], atoms: Sequence[Literal]) -> None:
        """`atoms` are those that a failing statement may be about."""
        self.clauses, self.model = clauses, Model(clauses)
        self.by_depth: dict[int, list[Literal]] = {}
        for atom in self.model.atoms():
            self.by_depth.setdefault(_height(proofs.derivation(self.model, atom)), []).append(atom)
        self.failing = [atom for atom in atoms if not self.model.truth(atom) and not self.model.truth(atom.opposite)]

    def is_fit(self, depth: int) -> bool:
        is_sound = not (next(self.model.contradictions(), None) or self.model.undefined_predicates())
        return is_sound and depth in self.by_depth and len(self.failing) >= 2 * (depth + 1)

    def ask(self, rng: random.Random, depth: int) -> list[Asked]:
        """Two proved statements at each depth, and as many that fail. As many are true as false."""
        asked = []
        for level in sorted(self.by_depth.keys() & range(depth + 1)):
            for is_true in True, False:
                atom = rng.choice(self.by_depth[level])
                asked.append(Asked(atom if is_true else atom.opposite, is_true, atom, level))
        # Up to half of the failures are of what some rule concludes, as in RuleTaker.
        failing = rng.sample(self.failing, len(self.failing))
        concluded = [atom for atom in failing if next(self.model.attempts(atom), None)]
        half = len(asked) // 2
        chosen = [*concluded[:half], *(atom for atom in failing if atom not in concluded), *concluded[half:]]
        chosen = chosen[: len(asked)]
        for number, atom in enumerate(rng.sample(chosen, len(chosen))):
            asked.append(Asked(atom.opposite if number % 2 else atom, bool(number % 2), atom, None))
        return asked

    def graph(self, asked: Asked) -> proofs.Graph:
        return proofs.graph((proofs.failure if asked.depth is None else proofs.derivation)(self.model, asked.atom))


def draw_puzzle(rng: random.Random, vocabulary: Vocabulary, depth: int, has_negation: bool) -> Puzzle:
    """A consistent theory with a proof of the given depth. Its facts come first."""
    while True:
        drawing = _Drawing(rng, vocabulary, 0.15 * has_negation)
        clauses = [clause._replace(sentence=n) for n, clause in enumerate(drawing.clauses(depth))]
        if (puzzle := Puzzle(clauses, drawing.atoms)).is_fit(depth):
            return puzzle


class _Drawing:
    def __init__(self, rng: random.Random, vocabulary: Vocabulary, negation: float) -> None:
        self.rng, self.entities, self.negation = rng, vocabulary.entities, negation
        self.patterns = [Literal(predicate, (SOMEONE,)) for predicate in vocabulary.properties]
        self.patterns += [Literal(verb, (SOMEONE, entity)) for verb in vocabulary.relations for entity in self.entities]
        self.atoms = [_of(pattern, entity) for pattern in self.patterns for entity in self.entities]

    def clauses(self, depth: int) -> list[Clause]:
        """A planted chain makes a deep proof likely; the rest is noise, which may still cut the chain short."""
        rng = self.rng
        facts = [self._literal(rng.choice(self.entities)) for _ in range(rng.randint(depth + 2, 2 * depth + 5))]
        facts = [fact._replace(negated=rng.random() < self.negation / 2) for fact in facts]
        known, rules = [self._literal(rng.choice(self.entities))], []
        for _ in range(depth):
            rules.append(self._next_link(known, facts))
        facts = [known[0], *(fact for fact in facts if fact.positive not in known)]
        rules += [self._rule() for _ in range(rng.randint(depth == 0, 4))]
        rng.shuffle(rules)
        return [*map(Clause, {fact.positive: fact for fact in facts}.values()), *dict.fromkeys(rules)]

    def _next_link(self, known: list[Literal], facts: Sequence[Literal]) -> Clause:
        """A rule from the last of the `known` atoms to a new one, which joins them."""
        rng, last = self.rng, known[-1]
        subject, other = last.terms[0], last.terms[-1]
        hops = subject != other and rng.random() < 0.35
        fresh = [atom for atom in self.atoms if atom not in known]
        head = rng.choice([atom for atom in fresh if atom.terms[0] == (other if hops else subject)] or fresh)
        given = [a for a in (*known[:-1], *facts) if a.terms[0] in last.terms and a.positive not in (last, head)]
        body, absent = [last], self._literal(subject)
        if rng.random() < self.negation and absent not in (*known, head):
            body.append(absent.opposite)
        elif given and rng.random() < 0.45:
            body.append(rng.choice(given))
        known.append(head)
        literals = [head, *rng.sample(body, len(body))]
        if rng.random() < 0.9:
            literals = [a._replace(terms=(SOMEONE, *a.terms[1:])) if a.terms[0] == subject else a for a in literals]
        return Clause(literals[0], tuple(literals[1:]))

    def _literal(self, subject: str, negation: float = 0) -> Literal:
        return _of(self.rng.choice(self.patterns), subject)._replace(negated=self.rng.random() < negation)

    def _rule(self) -> Clause:
        rng = self.rng
        subject = SOMEONE if rng.random() < 0.8 else rng.choice(self.entities)
        while True:
            body = [self._literal(subject, self.negation)]
            for _ in range(rng.choices([0, 1, 2], [10, 10, 1])[0]):
                body.append(self._literal(self._subject_after(body[0]), self.negation))
            head = self._literal(self._subject_after(body[0]), self.negation)
            if len({literal.positive for literal in (head, *body)}) == len(body) + 1:
                return Clause(head, tuple(body))

    def _subject_after(self, first: Literal) -> str:
        roll = self.rng.random()
        return self.rng.choice(self.entities) if roll < 0.03 else first.terms[-1 if roll < 0.4 else 0]


def _of(pattern: Literal, subject: str) -> Literal:
    return pattern.substitute({SOMEONE: subject})


def _height(steps: Sequence[proofs.Step]) -> int:
    heights: list[int] = []
    for step in steps:
        heights.append(max((heights[premise] + 1 for premise in step.premises), default=0))
    return heights[-1]
