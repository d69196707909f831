"""A sentence's clauses.

An indefinite phrase that nothing else refers to is folded into its predicate: "has a key" is one property, which a
condition can deny as a whole. An implied clause derives it from "has Y" and "Y is a key", and a sentence that asserts
it also asserts both of a stand-in key.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.literals import Interpreter, all_of, none_of
from pipeline.prover.english.referents import Options, Referent
from pipeline.prover.english.syntax import Claim, Group, Phrase, Sentence, Unreadable, negate
from pipeline.prover.logic import DEFINED, IMPLIED, NOBODY, SLOT, Certainty, Clause, Literal, is_variable, variables

STATED = 0  # stands for the sentence's position, which a reading does not know


class StandIn(NamedTuple):
    """The key that "Bob has a key" speaks of. If shared, it stands for the key of everyone that a rule applies to."""

    term: str
    noun: str
    predicate: str
    is_shared: bool


class Interpretation(NamedTuple):
    """One reading of a sentence: its clauses, and what is needed to join them with those of other sentences."""

    clauses: tuple[Clause, ...]
    doubts: tuple[str, ...] = ()
    kinds: tuple[Clause, ...] = ()  # the classes that constants belong to by name
    owned: tuple[str, ...] = ()  # nouns after "its" or "their"
    stand_ins: tuple[StandIn, ...] = ()
    folded: tuple[str, ...] = ()  # predicates with a phrase folded in
    sortals: tuple[str, ...] = ()  # classes named as in "if an animal ..."
    if_asked: tuple[Clause, ...] = ()  # "prices rise" as an event, in case some condition asks for one
    is_hedged: bool = False
    # Of a statement only: what to prove, and of a general one the typical member that it is proved of.
    goal: Literal | None = None
    member: str = ""
    assumptions: tuple[Literal, ...] = ()


def merged(first: Interpretation, second: Interpretation) -> Interpretation:
    """Two sentences as one."""
    later = second._asdict()
    joined: dict[str, Any] = {
        name: own + later[name] for name, own in first._asdict().items() if isinstance(own, tuple)
    }
    return first._replace(**joined, is_hedged=first.is_hedged or second.is_hedged)


def sentence_reading(sentence: Sentence) -> Interpretation:
    meaning = _Meaning(has_conditions=len(sentence.parts) > 1)
    heads: Options = []
    conditions: list[Options] = []
    for role, claims in sentence.parts:
        meaning.in_head, meaning.denied = role == "head", role == "unless"
        options = meaning.claims(claims)
        if role == "head":
            heads = options
        else:
            conditions.append(options if role == "if" else none_of(options))
    if len(heads) > 1:
        raise Unreadable('it concludes one thing "or" another, and does not say which')
    meaning.state(heads[0], all_of(conditions))
    return meaning.reading()


def statement_readings(sentence: Sentence) -> Iterator[tuple[float, Interpretation]]:
    """Each with a cost. There are two for "a bell rings", which can be about some bell or about bells in general."""
    if len(sentence.parts) > 1:
        raise Unreadable("a statement to prove cannot have conditions of its own")
    claims = sentence.parts[0][1]
    subject = claims.subject if isinstance(claims, Claim) and isinstance(claims.subject, Phrase) else None
    is_bare = subject is not None and subject.words[0] in v.QUANTIFIERS and subject.restriction is None
    if (
        subject is None
        or subject.kind not in ("a", "any", "plural", "every", "no")
        or (is_bare and subject.kind != "every")
    ):
        yield 0, _particular(claims)
        return
    assert isinstance(claims, Claim)
    general = _general(subject, claims)
    yield 0, general
    if subject.kind == "a" and general.goal is not None and not _is_state(general.goal):
        yield -0.5 if _is_event(general.goal) else 0.5, _particular(claims)


def _particular(claims: Claim | Group) -> Interpretation:
    meaning = _Meaning(has_conditions=False)
    return meaning.ask(meaning.claims(claims))


def _general(subject: Phrase, claim: Claim) -> Interpretation:
    meaning = _Meaning(has_conditions=False)
    meaning.in_head = True
    variable = meaning.term(subject, None)
    meaning.in_head = False
    meaning.referents[variable].is_pinned = True
    asked = meaning.predicates(negate(claim.predicate) if subject.kind == "no" else claim.predicate, variable)
    return meaning.ask(asked, variable)


class _Meaning(Interpreter):
    def __init__(self, has_conditions: bool) -> None:
        super().__init__(has_conditions)
        self.clauses: list[Clause] = []
        self.stand_ins: list[StandIn] = []
        self.if_asked: list[Clause] = []
        self.folded: list[str] = []
        self.foldable: set[str] = set()
        self.uses: Counter[str] = Counter()

    def reading(self) -> Interpretation:
        sortals = [
            literal.predicate
            for referent in self.referents.values()
            if referent.is_subject and referent.phrase.kind == "a" and self.has_conditions
            for literal in referent.requirement[0][:1]
        ]
        parts = self.clauses, self.doubts, self.kinds, self.owned, self.stand_ins, self.folded, sortals, self.if_asked
        return Interpretation(*(tuple(dict.fromkeys(part)) for part in parts))  # type: ignore[arg-type]

    def state(self, heads: list[Literal], conditions: Options) -> None:
        conditioned = set(variables(chain(*conditions)))
        self._find_foldable(heads, conditions)
        for head in heads:
            open_ended = [self.referents[term] for term in variables([head]) if term not in conditioned]
            subject = next((referent for referent in open_ended if referent.is_subject), None)
            for referent in open_ended:
                self._check_head(referent, head)
            some = [referent for referent in open_ended if not referent.is_subject and self._is_some(referent, head)]
            if subject is None or subject.term not in self.foldable or subject.phrase.kind not in ("a", "plural"):
                self._conclude(head, some, conditions)
            elif (
                subject.phrase.plural or head.negated or _is_state(head) or not (self.has_conditions or _is_event(head))
            ):
                self._conclude(head, some, conditions)
                if not head.negated:
                    event = _folded(head, [subject, *some])
                    self.if_asked += [
                        Clause(event, body, STATED, Certainty.LIKELY) for body in self._bodies([event], conditions)
                    ]
            else:
                self._conclude(head, [subject, *some], conditions)
                self._conclude(head, some, conditions, Certainty.POSSIBLE if self.has_conditions else Certainty.LIKELY)

    def ask(self, asked: Options, member: str = "") -> Interpretation:
        self._find_foldable([], asked)
        assumptions: list[Literal] = []
        name = ""
        if member:
            referent = self.referents[member]
            if len(referent.requirement) > 1:
                raise Unreadable('its subject has an "or" in it')
            name = "any " + (" ".join(referent.phrase.words[:-1]) + " " + referent.phrase.noun).strip().lower()
            assumptions, referent.requirement = [self._condition(c) for c in referent.requirement[0]], [[]]
        bodies = [[c.substitute({member: name}) for c in body] for body in self._bodies([], asked)]
        assumptions = [assumption.substitute({member: name}) for assumption in assumptions]
        if variables(assumptions):
            raise Unreadable("its subject is too involved to assume")
        goal = bodies[0][0]
        if len(bodies) > 1 or len(bodies[0]) > 1 or not goal.is_ground:
            goal = Literal(f"statement {bodies}", (NOBODY,))
            self.clauses += [Clause(goal, tuple(body), DEFINED) for body in bodies]
            self.folded.append(goal.predicate)
        return self.reading()._replace(goal=goal, member=name, assumptions=tuple(assumptions))

    def _find_foldable(self, heads: list[Literal], conditions: Options) -> None:
        """A phrase can be folded if it is indefinite, plain, and in one literal only."""
        tested = set(chain(*conditions))
        uses = [term for literal in (*set(heads), *tested) for term in literal.terms]
        for referent in self.referents.values():
            required = set(chain(*referent.requirement))
            uses += [term for literal in required for term in literal.terms if term != referent.term]
            tested |= required
        self.uses = Counter(uses)
        for term, referent in self.referents.items():
            phrase = referent.phrase
            is_plain = not referent.is_pinned and phrase.restriction is None and self.uses[term] == 1
            if referent.in_head:
                is_plain &= phrase.kind != "every" and not any(term in literal.terms for literal in chain(*conditions))
            elif phrase.noun in v.EMPTY_NOUNS:
                is_plain &= referent.is_denied
            if is_plain and not referent.in_head and referent.is_subject and not referent.is_denied:
                # "If a door is not locked" is about some door, not about there being no locked one.
                is_plain = not any(literal.negated and term in literal.terms for literal in tested)
            if is_plain:
                self.foldable.add(term)
            elif referent.is_denied and not referent.in_head and not (referent.is_subject and term in variables(heads)):
                raise Unreadable(f'it says more of the "{" ".join(phrase.words)}" that it denies')

    def _check_head(self, referent: Referent, head: Literal) -> None:
        phrase = referent.phrase
        if phrase.kind == "letter" and phrase.words != ("you",) and self.uses[referent.term] == 1:
            raise Unreadable(f"no condition says what {phrase.words[0]} is")
        is_bare = phrase.kind == "a" and phrase.words[0] in v.QUANTIFIERS and phrase.restriction is None
        if referent.is_subject and referent.in_head and (phrase.kind == "some" or is_bare):
            raise Unreadable("it is about some thing, and does not say which")
        if not referent.is_subject and phrase.kind == "plural" and phrase.restriction and not head.negated:
            self.doubts.append(f'"{" ".join(phrase.words)}" can mean all of them or some')

    def _is_some(self, referent: Referent, head: Literal) -> bool:
        """Whether an object in a conclusion is one unnamed thing, rather than each member of its class."""
        kind = referent.phrase.kind
        if not referent.in_head or kind in ("every", "owned") or (kind == "any" and not head.negated):
            return False
        if referent.term in self.foldable:
            return True
        if head.negated or kind == "plural":
            return False
        is_described = len(referent.requirement) == 1 and set(variables(referent.requirement[0])) <= self.foldable | {
            referent.term
        }
        if self.uses[referent.term] > 1 or referent.is_pinned or not is_described:
            raise Unreadable(f'it says more of an unnamed "{referent.phrase.noun}" than a rule can')
        return True

    def _conclude(
        self, head: Literal, some: list[Referent], conditions: Options, certainty: Certainty = Certainty.CERTAIN
    ) -> None:
        folded = self._fold(head, some)
        facts = []
        if some and not head.negated:
            binding = {referent.term: self._stand_in(referent, head, folded) for referent in some}
            described = [self._condition(literal) for referent in some for literal in referent.requirement[0]]
            facts += [literal.substitute(binding) for literal in (head, *described)]
        detail = max(certainty, Certainty.LIKELY) if head.predicate.split()[1] in v.WANTING_VERBS else certainty
        for body in self._bodies([folded], conditions):
            self.clauses.append(Clause(folded, body, STATED, certainty))
            self.clauses += [Clause(fact, body, STATED, detail, is_elaboration=True) for fact in facts]
        if (
            len(some) == 1
            and some[0].phrase.plural
            and not head.negated
            and head.predicate.split()[1] not in v.HAVING_VERBS
        ):
            # "Cats chase mice" may mean every mouse.
            self.clauses.append(Clause(head, (folded, *some[0].requirement[0]), IMPLIED, Certainty.POSSIBLE))

    def _stand_in(self, referent: Referent, head: Literal, folded: Literal) -> str:
        noun = " ".join(referent.phrase.words).lower()
        if not folded.is_ground:
            term = (
                f"some {noun} that one {head.predicate.replace(SLOT, '').strip()}"
                if referent.phrase.restriction
                else f"some {noun}"
            )
        elif head.predicate == f"{SLOT} has {SLOT}" and not referent.is_subject:
            term = f"{head.terms[0]}'s {noun}"
        else:
            term = f"some {noun} ({head.predicate.replace(SLOT, '').strip()}: {', '.join(folded.terms)})"
        self.stand_ins.append(StandIn(term, noun, head.predicate, not folded.is_ground))
        return term

    def _bodies(self, heads: list[Literal], conditions: Options) -> Iterator[tuple[Literal, ...]]:
        """Each alternative of the conditions, with what its variables and the heads' must satisfy."""
        for option in conditions:
            for body in self._with_requirements([self._condition(c) for c in option], variables(heads), set()):
                yield tuple(dict.fromkeys(body))

    def _with_requirements(self, body: list[Literal], wanted: list[str], done: set[str]) -> Iterator[list[Literal]]:
        term = next((term for term in (*wanted, *variables(body)) if term not in done), None)
        if term is None:
            yield body
            return
        for option in self.referents[term].requirement:
            yield from self._with_requirements([*map(self._condition, option), *body], wanted, done | {term})

    def _condition(self, literal: Literal) -> Literal:
        if not self.foldable:
            return literal
        some = [
            self.referents[term] for term in literal.terms if term in self.foldable and not self.referents[term].in_head
        ]
        return self._fold(literal, some)

    def _fold(self, literal: Literal, some: Iterable[Referent]) -> Literal:
        by_term = {referent.term: referent for referent in some}
        if not by_term:
            return literal
        folded = _folded(literal, by_term.values())
        self.folded.append(folded.predicate)
        general = tuple(term if term in by_term else f"?t{position}" for position, term in enumerate(literal.terms))
        classes = [c for referent in by_term.values() for c in referent.requirement[0][: _class_count(referent)]]
        head = Literal(folded.predicate, tuple(term for term in general if term not in by_term) or (NOBODY,))
        self.clauses.append(Clause(head, (Literal(literal.predicate, general), *classes)))
        if literal.predicate.startswith("there ") and classes:
            self.clauses.append(Clause(head, tuple(classes), IMPLIED, Certainty.LIKELY))
        return folded


def _folded(literal: Literal, some: Iterable[Referent]) -> Literal:
    descriptions = {referent.term: referent.description for referent in some}
    terms = iter(literal.terms)
    words = [descriptions.get(next(terms), SLOT) if word == SLOT else word for word in literal.predicate.split()]
    left = tuple(term for term in literal.terms if term not in descriptions)
    return Literal(" ".join(words), left or (NOBODY,), literal.negated)


def _class_count(referent: Referent) -> int:
    """How many of its requirements come from its noun and adjectives, and not from a relative clause."""
    phrase = referent.phrase
    if phrase.noun in v.EMPTY_NOUNS or phrase.noun in v.VAGUE_NOUNS:
        return len(phrase.words) - (phrase.noun in v.EMPTY_NOUNS)
    return 1


def _is_state(literal: Literal) -> bool:
    """Said of any one, like "a whale is large", "a bird can fly" and "a car has wheels"."""
    verb = literal.predicate.split()[1]
    return verb in v.MODALS or verb in v.HAVING_VERBS or (verb in ("is", "was") and not _is_event(literal))


def _is_event(literal: Literal) -> bool:
    """Said of a particular one, like "a dog is barking" and "a river runs through the town"."""
    verb, following, *_ = [*literal.predicate.split()[1:], ""]
    if verb == "is":
        return following in v.PREPOSITIONS or following.endswith("ing")
    return verb == "did" or any(
        (not is_variable(term) and not term.islower()) or term.startswith("the ") for term in literal.terms[1:]
    )
