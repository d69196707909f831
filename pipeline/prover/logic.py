"""The logic that sentences are read into: function-free clauses with negation."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

SLOT = "_"
# The subject of "it is raining", and of any predicate that has no slot.
NOBODY = "it"

# What `Clause.sentence` holds where no sentence states the clause. Neither is a node of a proof.
IMPLIED = -1  # the wording implies it: the cat is a cat
DEFINED = -2  # it spells out a compound statement


class Certainty(IntEnum):
    """How surely the text means a clause. Answers use the likely ones; verified answers hold with or without both."""

    CERTAIN = 0
    LIKELY = 1
    POSSIBLE = 2


class Literal(NamedTuple):
    """`Literal("_ chases _", ("?X", "the cat"))`. Negation is failure in a condition, and explicit in a head."""

    predicate: str
    terms: tuple[str, ...]
    negated: bool = False

    @property
    def positive(self) -> "Literal":
        return Literal(self.predicate, self.terms) if self.negated else self

    @property
    def opposite(self) -> "Literal":
        return Literal(self.predicate, self.terms, not self.negated)

    @property
    def is_ground(self) -> bool:
        return not any(map(is_variable, self.terms))

    def substitute(self, binding: Mapping[str, str]) -> "Literal":
        return Literal(self.predicate, tuple([binding.get(term, term) for term in self.terms]), self.negated)

    def match(self, ground: "Literal") -> dict[str, str] | None:
        """The binding under which this literal's terms are those of `ground`."""
        binding: dict[str, str] = {}
        for term, value in zip(self.terms, ground.terms, strict=True):
            if (binding.setdefault(term, value) if is_variable(term) else term) != value:
                return None
        return binding


class Clause(NamedTuple):
    """A rule, or with no body a fact. `sentence` is the position of the sentence that states it."""

    head: Literal
    body: tuple[Literal, ...] = ()
    sentence: int = IMPLIED
    certainty: Certainty = Certainty.CERTAIN
    is_elaboration: bool = False  # it repeats another clause of its sentence in more detail

    @property
    def literals(self) -> tuple[Literal, ...]:
        return (self.head, *self.body)

    def substitute(self, binding: Mapping[str, str]) -> "Clause":
        body = tuple([condition.substitute(binding) for condition in self.body])
        return Clause(self.head.substitute(binding), body, *self[2:])


def is_variable(term: str) -> bool:
    return term[0] == "?"


def variables(literals: Iterable[Literal]) -> list[str]:
    return list({term: None for literal in literals for term in literal.terms if term[0] == "?"})


def constants(literals: Iterable[Literal]) -> list[str]:
    return list({term: None for literal in literals for term in literal.terms if term[0] != "?"})
