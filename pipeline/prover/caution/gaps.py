"""What the reasoner cannot derive, but a person might take the text to say.

Each gap is a possible clause. It changes no answer, but an answer that would differ with it is not verified.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from pipeline.prover.caution.fragment import sense
from pipeline.prover.caution.survey import Claims, Survey, is_fact
from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.assembly import VAGUE_CLASSES
from pipeline.prover.english.links import class_name
from pipeline.prover.logic import DEFINED, IMPLIED, SLOT, Certainty, Clause, Literal

ANYONE = "?anyone"
# With more, a literal is left open for everyone, which keeps the number of clauses linear.
MAX_REWORDINGS = 20
# Every pair of rare words is a gap, and in a large theory the pairs are too many.
MAX_CLAUSES_FOR_SYNONYMS = 100
# These predicates hold of the entities that the text says more about than its rules take up.
DESCRIBED = f"{SLOT} is described in words that no rule uses"
CLASSIFIED = f"{SLOT} is of a kind that no rule names"
DENIED = "(denied)"


def gap_clauses(survey: Survey) -> list[Clause]:
    asked = _asked(survey)
    if survey.is_plain:
        return [*(_possible(literal) for literal in asked if not sense(literal).is_plain), *_synonyms(survey)]
    gaps = _Gaps(survey)
    for literal in dict.fromkeys(_of_anyone(condition) for condition in survey.conditions):
        gaps.add_condition(literal)
    for literal in asked:
        gaps.add_statement(literal)
    return list(dict.fromkeys(gaps.clauses))


class _Gaps:
    def __init__(self, survey: Survey) -> None:
        told = [*survey.stated, *survey.elaborations]
        by_wording = [c for c in survey.theory.clauses if not c.body and c.certainty == Certainty.CERTAIN]
        heads = [clause.head for clause in (*told, *by_wording) if not clause.head.negated]
        self.asserted = Claims(heads)
        self.nouns_with_members = {name.split()[-1] for head in heads if (name := class_name(head.predicate))}
        self.denials = defaultdict(list)
        for clause in survey.stated:
            if clause.head.negated:
                self.denials[clause.head.predicate].append(clause)
        self.unused_by_root: dict[str, dict[Literal, None]] = defaultdict(dict)
        for clause in survey.unused:
            if not clause.head.negated:
                for root in sorted(sense(clause.head).roots - v.LIGHT_VERBS):
                    self.unused_by_root[root][_of_anyone(clause.head)] = None
        self.clauses = list(_leftovers(survey))
        self.leftovers = {clause.head.predicate for clause in self.clauses}

    def add_condition(self, literal: Literal) -> None:
        if literal.predicate in VAGUE_CLASSES:
            return
        meaning = sense(literal)
        if meaning.has_number or (meaning.is_negative and literal not in self.asserted):
            self._add(literal)
        elif name := class_name(literal.predicate):
            noun = name.split()[-1]
            if noun in v.WIDE_NOUNS or noun not in self.nouns_with_members:
                self._add(literal)
            elif CLASSIFIED in self.leftovers:
                self._add(literal, Literal(CLASSIFIED, literal.terms[:1]))
        if literal not in self.asserted and DESCRIBED in self.leftovers:
            self._add(literal, Literal(DESCRIBED, literal.terms[:1]))
        self._add_rewordings(literal)

    def add_statement(self, literal: Literal) -> None:
        """Where the text never says such a thing of anyone, its silence is not a denial."""
        if literal not in self.asserted:
            self._add(literal)
            return
        if class_name(literal.predicate) and CLASSIFIED in self.leftovers:
            self._add(literal, Literal(CLASSIFIED, literal.terms[:1]))
        self._add_rewordings(literal)

    def _add_rewordings(self, literal: Literal) -> None:
        """One who "holds a card" may be one who "has a card"."""
        for root in sorted(sense(literal).roots):
            others = [head for head in self.unused_by_root.get(root, ()) if not _is_contrast(head, literal)]
            if len(others) > MAX_REWORDINGS:
                self._add(literal)
                return
            for other in others:
                self._add(literal, other._replace(terms=(literal.terms[0], *other.terms[1:])))

    def _add(self, literal: Literal, *reasons: Literal) -> None:
        """The literal may hold where the reasons do, unless the text denies it."""
        body = list(reasons)
        if (denials := self.denials.get(literal.predicate)) is not None:
            denied = f"{literal.predicate} {DENIED}"
            self.clauses += [Clause(Literal(denied, clause.head.terms), clause.body) for clause in denials]
            denials.clear()  # they need copying only once
            body.append(Literal(denied, literal.terms, negated=True))
        self.clauses.append(_possible(literal, *body))


def _synonyms(survey: Survey) -> Iterator[Clause]:
    """With "large things are heavy" and "the box is big", two words that each occur once may mean the same."""
    if len(survey.stated) > MAX_CLAUSES_FOR_SYNONYMS:
        return
    uses = Counter(literal.predicate for clause in survey.stated for literal in clause.literals)
    wanted = [_of_anyone(c) for c in survey.conditions if uses[c.predicate] == 1]
    given = [c.head for c in survey.stated if is_fact(c) and uses[c.head.predicate] == 1 and not c.head.negated]
    for condition, fact in product(wanted, given):
        if condition.terms[1:] == fact.terms[1:]:
            yield _possible(condition, _of_anyone(fact))


def _leftovers(survey: Survey) -> Iterator[Clause]:
    """Marks the entities with a fact that no rule uses, and those whose name is their only class, like "the heron"."""
    for clause in filter(is_fact, survey.unused):
        if not clause.head.negated:
            yield from (Clause(Literal(DESCRIBED, (term,))) for term in clause.head.terms)
            if class_name(clause.head.predicate):
                yield Clause(Literal(CLASSIFIED, clause.head.terms))
    facts = filter(is_fact, survey.theory.clauses)
    classified = {c.head.terms[0] for c in facts if class_name(c.head.predicate) and c.certainty == Certainty.CERTAIN}
    for entity in survey.theory.domain:
        if entity.lower().startswith("the ") and entity not in classified:
            yield Clause(Literal(CLASSIFIED, (entity,)))


def _asked(survey: Survey) -> list[Literal]:
    """What the statements ask, with each compound statement in its parts."""
    asked = []
    for statement in filter(None, survey.theory.statements):
        parts = [part for clause in statement.clauses if clause.sentence == DEFINED for part in clause.body]
        asked += parts or ([statement.goal] if statement.goal else [])
    return list(dict.fromkeys(literal.positive for literal in asked))


def _is_contrast(one: Literal, other: Literal) -> bool:
    """Whether the two are told apart on purpose, like "likes Ann" and "likes Bo", or "likes Ann" and "sees Ann"."""
    is_same = one.predicate == other.predicate and one.terms[1:] == other.terms[1:]
    return is_same or (sense(one).is_plain and sense(other).is_plain)


def _of_anyone(literal: Literal) -> Literal:
    return Literal(literal.predicate, (ANYONE, *literal.terms[1:]))


def _possible(head: Literal, *body: Literal) -> Clause:
    return Clause(head, body, IMPLIED, Certainty.POSSIBLE)
