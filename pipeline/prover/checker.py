"""Checks a proof graph from any source against a theory's model."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from pipeline.prover.chaining import MAX_STEPS
from pipeline.prover.logic import DEFINED, Literal
from pipeline.prover.proofs import NAF, Graph, Node, ends_chain, failing
from pipeline.prover.reasoner import Model

# A literal that a node needs. The goal is needed by None.
_Need = tuple[Literal, Node | None]


class _Way(NamedTuple):
    """One way to meet a need: from which node, if any, and what that needs in turn."""

    source: Node | None
    needs: list[_Need]


def fault(model: Model, atom: Literal, proof: Graph) -> str | None:
    """Why the graph is no proof of how the atom stands, or None if it is one.

    A derivation must reach the atom, or its explicit negation, along its own edges, and have no idle node or edge.
    A failure chain must lead from the atom through conditions that fail; it need not be the deepest one.
    """
    if stray := {node for edge in proof.edges for node in edge} - proof.nodes:
        return f"an edge touches {_listed(stray)}, which the nodes do not include"
    for goal in (atom, atom.opposite):
        if model.truth(goal):
            return _derivation_fault(model, goal, proof)
    if model.truth(atom) is None:
        return "the statement is undefined, so it has no proof"
    return _chain_fault(model, atom, proof)


def _derivation_fault(model: Model, goal: Literal, proof: Graph) -> str | None:
    ways: dict[_Need, list[_Way]] = {}
    stack: list[_Need] = [(goal, None)]
    while stack:
        if (need := stack.pop()) not in ways:
            ways[need] = _ways(model, need, proof, is_goal=not ways)
            stack += [further for way in ways[need] for further in way.needs]
    met = _met(ways)
    if (goal, None) not in met:
        return "its sentences, joined as its edges join them, do not derive the statement"

    nodes, edges, seen = set(), set(), set()
    stack = [(goal, None)]
    while stack:
        if (need := stack.pop()) not in seen:
            seen.add(need)
            for source, needs in ways[need]:
                if met.issuperset(needs):
                    nodes.add(source)
                    edges.add((source, need[1]))
                    stack += needs
    if idle := (proof.nodes - nodes or proof.edges - edges):
        return f"the derivation makes no use of {_listed(idle)}"
    return None


def _ways(model: Model, need: _Need, proof: Graph, is_goal: bool) -> list[_Way]:
    literal, user = need

    def offered(source: Node) -> bool:
        return source in proof.nodes if user is None else (source, user) in proof.edges

    if model.is_absence(literal) and not is_goal:
        return [_Way(NAF, [])] if offered(NAF) else []
    ways = []
    for clause in model.supports(literal):
        if clause.sentence < 0:
            ways.append(_Way(None, [(condition, user) for condition in clause.body]))
        elif offered(clause.sentence):
            ways.append(_Way(clause.sentence, [(condition, clause.sentence) for condition in clause.body]))
    return ways


def _met(ways: dict[_Need, list[_Way]]) -> set[_Need]:
    """The least fixpoint, so that nothing supports itself."""
    users = defaultdict(list)
    for need, options in ways.items():
        for way in options:
            for further in way.needs:
                users[further].append(need)
    met: set[_Need] = set()
    stack = list(ways)
    while stack:
        if (need := stack.pop()) not in met and any(met.issuperset(way.needs) for way in ways[need]):
            met.add(need)
            stack += users[need]
    return met


def _chain_fault(model: Model, atom: Literal, proof: Graph) -> str | None:
    below = {target: source for source, target in proof.edges}
    chain = list(proof.nodes - set(below.values()))[:1]
    while chain and chain[-1] in below and len(chain) <= len(proof.nodes):
        chain.append(below[chain[-1]])
    if len(chain) != len(proof.nodes) or len(proof.edges) != max(len(chain) - 1, 0):
        return "the statement is not derivable, and the graph is not a chain of rules"

    atoms = {
        atom,
        *(
            condition
            for sentence, conditions in _failures(model, [atom])
            if sentence == DEFINED
            for condition in conditions
        ),
    }
    if not chain and all(_failures(model, [goal]) for goal in atoms):
        return "a rule concludes the statement, so the failure chain cannot be empty"
    for node in chain:
        atoms = {c for sentence, conditions in _failures(model, list(atoms)) if sentence == node for c in conditions}
        if not atoms:
            return f"node {node} is no rule that concludes what fails at that point of the chain"
    return None


def _failures(model: Model, atoms: Sequence[Literal]) -> list[tuple[int, list[Literal]]]:
    clauses = (clause for atom in atoms if not ends_chain(model, atom) for clause in model.attempts(atom))
    return [(clause.sentence, failing(model, clause)) for clause in islice(clauses, MAX_STEPS)]


def _listed(parts: frozenset | set) -> str:
    return ", ".join(sorted(map(str, parts)))
