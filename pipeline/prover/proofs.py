"""Derivations and failure chains as lists of steps, and the proof graphs that PRover's metrics compare."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.prover.logic import IMPLIED, Clause, Literal
from pipeline.prover.reasoner import Model

NAF = "NAF"
# The node at which the proof of an exam answer ends.
HYPOTHESIS = "hypothesis"
Node = int | str

# The deepest failure is a longest path, so finding it can take exponential time. Past these, any chain will do.
SEARCH_STEPS, SEARCH_DEPTH = 5_000, 100


class Graph(NamedTuple):
    """Nodes are sentence positions, or NAF. An edge runs from a premise to the rule that uses it."""

    nodes: frozenset[Node] = frozenset()
    edges: frozenset[tuple[Node, Node]] = frozenset()

    @classmethod
    def of(cls, nodes: Iterable[Node], edges: Iterable[Sequence[Node]]) -> "Graph":
        return cls(frozenset(nodes), frozenset((source, target) for source, target in edges))


class Step(NamedTuple):
    """A literal, the ground clause that gives it (or fails to), and the positions of its premises among the steps.

    With no clause, a step that holds is negation as failure, and one that does not is where a failure chain ends.
    """

    literal: Literal
    holds: bool
    clause: Clause | None = None
    premises: tuple[int, ...] = ()


def derivation(model: Model, goal: Literal) -> list[Step]:
    """A shallowest derivation. Premises come before their use, each once, and the goal is last."""
    steps: list[Step] = []
    position: dict[Literal, int] = {}
    stack = [model.cause(goal, goal.terms[0])]
    while stack:
        clause = stack[-1]
        if (missing := next((c for c in clause.body if c not in position), None)) is None:
            steps.append(Step(stack.pop().head, True, clause, tuple([position[c] for c in clause.body])))
            position[clause.head] = len(steps) - 1
        elif model.is_absence(missing):
            position[missing] = len(steps)
            steps.append(Step(missing, True))
        else:
            stack.append(model.cause(missing, goal.terms[0]))
    return steps


def failure(model: Model, goal: Literal) -> list[Step]:
    """The chain of rules that leads to the deepest failure of an underivable goal, which is the last step."""
    try:
        chain = _DeepestFailure(model).chain(goal, frozenset())
    except _SearchTooLong:
        chain = _first_failure(model, goal)
    steps = [Step(chain[-1][1] if chain else goal, False)]
    for clause, _ in reversed(chain):
        steps.append(Step(clause.head, False, clause, (len(steps) - 1,)))
    return steps


def graph(steps: Sequence[Step]) -> Graph:
    """Steps that cite no sentence are passed through."""
    nodes: set[Node] = set()
    edges: set[tuple[Node, Node]] = set()
    roots: list[list[Node]] = []
    for step in steps:
        sources = [root for premise in step.premises for root in roots[premise]]
        if step.clause is None:
            sources = [NAF] if step.holds else []
        elif step.clause.sentence >= 0:
            edges.update([(source, step.clause.sentence) for source in sources])
            sources = [step.clause.sentence]
        nodes.update(sources)
        roots.append(list(dict.fromkeys(sources)))
    return Graph(frozenset(nodes), frozenset(edges))


def failing(model: Model, clause: Clause) -> list[Literal]:
    return [condition for condition in clause.body if not model.holds(condition)]


def ends_chain(model: Model, literal: Literal) -> bool:
    return literal.negated or model.truth(literal.opposite) is True


# Each link is a ground rule and the condition of it that fails.
_Chain = tuple[tuple[Clause, Literal], ...]


class _SearchTooLong(Exception):
    pass


class _DeepestFailure:
    """RuleTaker's choice: a rule fails at its shallowest failing condition, and an atom at its deepest rule."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.steps = 0
        self.failed_rules: dict[Literal, list[tuple[Clause, list[Literal]]]] = {}

    def chain(self, atom: Literal, used: frozenset[int]) -> _Chain:
        if atom not in self.failed_rules:
            self.failed_rules[atom] = list(self._failed_rules(atom))
        deepest: _Chain = ()
        for clause, conditions in self.failed_rules[atom]:
            if clause.sentence in used:
                continue
            self._spend(len(used))
            shallowest: _Chain = ()
            for condition in conditions:
                chain = ((clause, condition), *self.chain(condition, used | {clause.sentence}))
                if not shallowest or len(chain) < len(shallowest):
                    shallowest = chain
                if len(shallowest) <= max(len(deepest), 1):
                    break
            if len(shallowest) > len(deepest):
                deepest = shallowest
        return deepest

    def _failed_rules(self, atom: Literal) -> Iterator[tuple[Clause, list[Literal]]]:
        if not ends_chain(self.model, atom):
            for clause in self.model.attempts(atom):
                self._spend(0)
                yield clause, failing(self.model, clause)

    def _spend(self, depth: int) -> None:
        self.steps += 1
        if self.steps > SEARCH_STEPS or depth > SEARCH_DEPTH:
            raise _SearchTooLong


def _first_failure(model: Model, atom: Literal) -> _Chain:
    chain, used, seen = [], {IMPLIED}, set()
    while atom not in seen and not ends_chain(model, atom):
        seen.add(atom)
        clause = next(model.attempts(atom, skipping=used), None)
        if clause is None or not (conditions := failing(model, clause)):
            break
        used.add(clause.sentence)
        atom = conditions[0]
        chain.append((clause, atom))
    return tuple(chain)
