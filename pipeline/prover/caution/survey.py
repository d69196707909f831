"""Which of a theory's claims its rules make use of, and which are left over."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from pipeline.prover.caution.fragment import sense
from pipeline.prover.logic import Certainty, Clause, Literal, is_variable
from pipeline.prover.theory import Theory

# The grammar drops these words, or reads them as part of a name. With a capital, "Will" is a name.
FUTURE = r"\b(?:will|won['’]t)\b|['’]ll\b"
_TIME = re.compile(rf"{FUTURE}|(?i:\b(?:now|no longer|already|today|tomorrow|yesterday|later|soon|again)\b)")


class Claims:
    """A set of literals, whoever they are said of. An object that is a variable matches any object."""

    def __init__(self, literals: Iterable[Literal]) -> None:
        self.objects: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        self.general: set[str] = set()
        for literal in literals:
            self.objects[literal.predicate].add(literal.terms[1:])
            if any(map(is_variable, literal.terms[1:])):
                self.general.add(literal.predicate)

    def __contains__(self, literal: Literal) -> bool:
        if literal.predicate not in self.objects:
            return False
        objects = literal.terms[1:]
        is_general = literal.predicate in self.general or any(map(is_variable, objects))
        return is_general or objects in self.objects[literal.predicate]


class Survey:
    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        stated = [c for c in theory.clauses if c.sentence >= 0 and c.certainty != Certainty.POSSIBLE]
        self.stated = [clause for clause in stated if not clause.is_elaboration]
        self.elaborations = [clause for clause in stated if clause.is_elaboration]
        self.rules = [clause for clause in self.stated if not is_fact(clause)]
        self.conditions = list(dict.fromkeys(condition for rule in self.rules for condition in rule.body))
        self.rule_predicates = {literal.predicate for rule in self.rules for literal in rule.literals}
        self.is_plain = all(sense(literal).is_plain for clause in self.stated for literal in clause.literals)
        self.timed = {position for position, text in enumerate(theory.sentences) if _TIME.search(text)}

    @cached_property
    def unused(self) -> list[Clause]:
        """The clauses whose conclusion no rule has as a condition."""
        tested = Claims(self._tested())
        # "Has a red key" is used through its elaboration: there is something that one has, and it is a key.
        is_used: dict[int, bool] = {}
        for clause in self.elaborations:
            is_used[clause.sentence] = is_used.get(clause.sentence, True) and clause.head in tested
        return [clause for clause in self.stated if clause.head not in tested and not is_used.get(clause.sentence)]

    def _tested(self) -> list[Literal]:
        """The rules' conditions, and all that surely implies one by its wording."""
        implying: dict[str, list[Literal]] = defaultdict(list)
        for clause in self.theory.clauses:
            if clause.sentence < 0 and clause.certainty == Certainty.CERTAIN:
                implying[clause.head.predicate] += clause.body
        tested = list(self.conditions)
        for literal in tested:
            tested += implying.pop(literal.predicate, [])
        return tested


def is_fact(clause: Clause) -> bool:
    return not clause.body and clause.head.is_ground
