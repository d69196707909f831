"""Clauses as answer-set programs for clingo, the independent solver."""

import json
from collections.abc import Iterable, Sequence

import clingo

from pipeline.prover.logic import Clause, Literal, is_variable, variables


class Encoding:
    """Each predicate and explicit negation gets a name of its own, so that clingo can stratify and index them."""

    def __init__(self) -> None:
        self.names: dict[tuple[str, bool], str] = {}

    def name(self, literal: Literal) -> str:
        return self.names.setdefault((literal.predicate, literal.negated), f"p{len(self.names)}")

    def atom(self, literal: Literal, *extra: str) -> str:
        return f"{self.name(literal)}({','.join([*map(_term, literal.terms), *extra])})"

    def symbol(self, literal: Literal, *extra: int) -> clingo.Symbol:
        return clingo.Function(self.name(literal), [*map(clingo.String, literal.terms), *map(clingo.Number, extra)])

    def program(self, clauses: Iterable[Clause], domain: Iterable[str], stages: int = 0) -> str:
        """With `stages`, stage k negates against stage k - 1: the alternating fixpoint, unrolled."""
        now, before = (["K"], ["K-1"]) if stages else ([], [])
        lines = [f"entity({_term(entity)})." for entity in domain]
        for head, body, *_ in clauses:
            bound = variables(condition for condition in body if not condition.negated)
            conditions = [f"not {self.atom(c.positive, *before)}" if c.negated else self.atom(c, *now) for c in body]
            conditions += [f"entity({_term(free)})" for free in variables([head, *body]) if free not in bound]
            conditions += [f"K=1..{stages}"] * bool(stages)
            lines.append(self.atom(head, *now) + (f" :- {', '.join(conditions)}." if conditions else "."))
        return "\n".join(lines)


def answer_sets(program: str, asked: Sequence[clingo.Symbol], limit: int = 1) -> list[list[bool]]:
    """For each answer set, which of the atoms it holds. A limit of 0 finds them all."""
    control = clingo.Control([str(limit), "--warn=none"])
    control.add(program)
    control.ground()
    with control.solve(yield_=True) as models:
        return [[model.contains(symbol) for symbol in asked] for model in models]


def _term(term: str) -> str:
    return "V" + term[1:].encode().hex() if is_variable(term) else json.dumps(term, ensure_ascii=False)
