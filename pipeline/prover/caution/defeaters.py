"""Finds a sentence that may take back what a proof shows: an event, an exception or a conflicting rule."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from pipeline.prover.caution.fragment import is_denial, opposites, roots, sense
from pipeline.prover.caution.gaps import DESCRIBED
from pipeline.prover.caution.survey import Survey, is_fact
from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.links import class_name
from pipeline.prover.english.wording import worded
from pipeline.prover.english.words import is_quality, word
from pipeline.prover.logic import Clause, Literal, is_variable
from pipeline.prover.proofs import Step
from pipeline.prover.reasoner import Model

TIME = "speaks of a time, and the logic has none"
EVENT = "may tell of a change, and the logic has no time"
EXCEPTION = "may make an exception, and no rule says what follows from it"
COMMENT = "may be about the other sentences"

# A sentence's position, and what is to be feared from it.
Defeater = tuple[int, str]


class _Proof:
    """What a proof's steps are about."""

    def __init__(self, steps: Sequence[Step], model: Model) -> None:
        self.model = model
        self.goal, self.is_derivation = steps[-1].literal, steps[-1].holds
        self.atoms = {step.literal for step in steps}
        self.predicates = {atom.predicate for atom in self.atoms}
        self.sentences = {step.clause.sentence for step in steps if step.clause}
        rules = [step.clause for step in steps if step.clause and step.clause.body and step.clause.sentence >= 0]
        self.last_rule = rules[-1] if rules else None
        self.entities = {term for atom in self.atoms for term in atom.terms}
        self.roots = {root for atom in self.atoms for root in _all_roots(atom)}

    def is_touched_by(self, literal: Literal) -> bool:
        return not (self.entities.isdisjoint(literal.terms) and self.roots.isdisjoint(_all_roots(literal)))

    def gets(self, head: Literal) -> bool:
        """Whether a clause's conclusion holds of something in the proof, and is not itself a step of it."""
        if is_variable(head.terms[0]):
            instances = [head.substitute({head.terms[0]: entity}) for entity in self.entities]
        else:
            # "The pen" may be the one in "has a pen".
            is_named = head.terms[0].startswith("the ") and roots(head.terms[0]) <= self.roots
            instances = [head] if is_named or not self.entities.isdisjoint(head.terms) else []
        return any(not atom.is_ground or self._may_hold(atom) for atom in instances)

    def _may_hold(self, atom: Literal) -> bool:
        truth = self.model.truth(atom)
        if truth is None:
            # "Tim is eight" may make Tim a child. With nothing such said of him, a rule on children does not apply.
            return bool(self.model.truth(Literal(DESCRIBED, atom.terms[:1])))
        return truth and atom not in self.atoms


class Defeaters:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.unused = set(survey.unused)
        self.events = [clause for clause in survey.unused if is_fact(clause) and self._is_event(clause.head)]
        self.timed = [clause for clause in survey.stated if clause.sentence in survey.timed]
        self.cancelling = [clause for clause in survey.stated if _cancels(clause.head)]
        self.comments = [c for c in survey.unused if is_fact(c) and not v.TEXT_NOUNS.isdisjoint(roots(c.head.terms[0]))]
        self.leftovers = [] if survey.is_plain else [c for c in survey.unused if not _is_harmless(c.head)]
        words = {root for clause in survey.stated for root in sense(clause.head).roots}
        self.can_conflict = not survey.is_plain or any(opposites(root) & words for root in words)

    def find(self, steps: Sequence[Step], model: Model) -> Defeater | None:
        if not (self.events or self.timed or self.cancelling or self.comments or self.can_conflict):
            return None
        proof = _Proof(steps, model)
        return next(self._bystanders(proof), None) or next(self._conflicts(steps, proof), None)

    def _is_event(self, head: Literal) -> bool:
        """A verb that a rule uses is taken for a lasting relation."""
        if head.negated or not sense(head).is_action or head.predicate in self.survey.rule_predicates:
            return False
        return not (sense(head).verb in v.HABIT_VERBS and sense(head).is_plain and self.survey.rules)

    def _bystanders(self, proof: _Proof) -> Iterator[Defeater]:
        for clause in self.timed:
            if clause.sentence in proof.sentences or (is_fact(clause) and proof.is_touched_by(clause.head)):
                yield clause.sentence, TIME
        for clause in self.comments:
            if clause.sentence not in proof.sentences:
                yield clause.sentence, COMMENT
        for clause in self.cancelling:
            if self._may_cancel(clause, proof):
                yield clause.sentence, EXCEPTION
        for clause in self.events:
            is_near = proof.is_touched_by(clause.head) or not self.survey.rules
            if is_near and clause.head not in proof.atoms:
                yield clause.sentence, EVENT
        for clause in self.leftovers:
            is_apart = clause.sentence not in proof.sentences and not _has_same_conditions(clause, proof.last_rule)
            if is_apart and _may_limit(clause.head, proof) and proof.gets(clause.head):
                yield clause.sentence, EXCEPTION

    def _may_cancel(self, clause: Clause, proof: _Proof) -> bool:
        meaning = sense(clause.head)
        if clause not in self.unused:
            return clause.head.predicate not in proof.predicates and proof.gets(clause.head)
        # "Fires are prohibited" may bear on any answer, since it does not say for whom.
        return meaning.is_bare or proof.gets(clause.head) or not meaning.roots.isdisjoint(proof.roots)

    def _conflicts(self, steps: Sequence[Step], proof: _Proof) -> Iterator[Defeater]:
        for step in steps:
            if step.holds and step.clause and step.clause.sentence >= 0:
                for rival in self._rivals(step.literal, step.clause):
                    head = rival.head
                    if head.predicate == step.literal.predicate and (binding := head.match(step.literal)):
                        head = head.substitute(binding)
                    if (is_variable(head.terms[0]) or head.terms[0] in proof.entities) and proof.gets(head):
                        yield rival.sentence, f'may conflict with "{worded(step.literal)}"'

    def _rivals(self, literal: Literal, source: Clause) -> Iterator[Clause]:
        """The clauses that speak of the same matter as a step, which `source` derived, and say something else."""
        meaning = sense(literal)
        for root in sorted(meaning.roots):
            for other in self._by_root.get(root, ()):
                if other.sentence != source.sentence and self._differs(literal, source, other, root):
                    yield other
        if meaning.attribute and not literal.negated:
            yield from self._contraries(literal)
        if meaning.is_place and not source.body:
            yield from self._moves.get(literal.terms[0], ())

    def _contraries(self, literal: Literal) -> Iterator[Clause]:
        """In the plain fragment, as in logic puzzles, a thing can have several colours."""
        root = min(roots(sense(literal).attribute), default="")
        contrary = opposites(root)
        if root in v.COLOURS and not self.survey.is_plain:
            contrary |= v.COLOURS - {root}
        for text in sorted(contrary):
            for other in self._by_root.get(text, ()):
                if sense(other.head).attribute and _shares_subject(literal, other.head):
                    yield other

    def _differs(self, literal: Literal, source: Clause, other: Clause, root: str) -> bool:
        head = other.head
        is_opposed = is_denial(head) != is_denial(literal)
        if head.predicate == literal.predicate and is_opposed:
            return head.match(literal) is not None
        if sense(literal).is_plain and sense(head).is_plain:
            return False
        if class_name(head.predicate) or class_name(literal.predicate):
            return is_opposed and sense(head).roots == sense(literal).roots
        if is_opposed:
            return True
        if root in v.LIGHT_VERBS:
            return False
        if is_fact(other) and sense(head).is_action and not source.body:
            return head.predicate != literal.predicate
        return other in self.unused and not _has_same_conditions(other, source)

    @cached_property
    def _by_root(self) -> dict[str, list[Clause]]:
        index = defaultdict(list)
        for clause in self.survey.stated:
            for root in sense(clause.head).roots:
                index[root].append(clause)
        return index

    @cached_property
    def _moves(self) -> dict[str, list[Clause]]:
        """For each entity, the facts that may put it somewhere."""
        index = defaultdict(list)
        for clause in filter(is_fact, self.survey.stated):
            if not clause.head.negated and (sense(clause.head).is_place or sense(clause.head).is_action):
                index[clause.head.terms[0]].append(clause)
        return index


def _all_roots(literal: Literal) -> frozenset[str]:
    return sense(literal).roots | roots(literal.terms[0])


def _shares_subject(literal: Literal, head: Literal) -> bool:
    return not head.negated and (is_variable(head.terms[0]) or head.terms[0] == literal.terms[0])


def _cancels(head: Literal) -> bool:
    """True of "is exempt" and "is not allowed", but not of "is not exempt"."""
    meaning = sense(head)
    if is_denial(head) and not v.PERMITTING.isdisjoint(meaning.roots):
        return True
    return meaning.is_cancelling and not head.negated


def _has_same_conditions(clause: Clause, rule: Clause | None) -> bool:
    """Two such rules add to each other. Neither is an exception to the other."""
    if rule is None or not rule.body:
        return False
    return {condition.predicate for condition in clause.body} == {condition.predicate for condition in rule.body}


def _is_harmless(head: Literal) -> bool:
    """Said or denied of a thing, a class, an everyday quality or an invented word takes nothing away from it."""
    meaning = sense(head)
    if meaning.is_negative or meaning.is_outcome:
        return False
    is_invented = meaning.attribute and not word(meaning.attribute).is_known
    return bool(class_name(head.predicate) or is_quality(meaning.attribute) or is_invented)


def _may_limit(head: Literal, proof: _Proof) -> bool:
    """Whether a claim that no rule uses could undo the proof's goal. A right or a duty is the easiest to undo."""
    meaning, goal = sense(head), sense(proof.goal)
    is_state = bool(meaning.attribute) and meaning.is_bare
    if is_state and not head.negated and (meaning.is_outcome or meaning.is_negative):
        return True  # "is suspended", "is unfit"
    if not proof.is_derivation:
        return False
    if goal.verb == "be":
        return meaning.is_action and not head.negated and not proof.last_rule  # "is solid", and then "melts"
    if is_denial(head):
        # "Does not qualify" and "cannot use the pool" may, where "does not eat mice" is just another fact.
        return not is_denial(proof.goal) and (meaning.is_bare or meaning.verb in v.MODALS)
    if goal.verb in v.MODALS:
        return is_state or meaning.is_place or (meaning.verb == "must" and goal.verb != "must")
    return False
