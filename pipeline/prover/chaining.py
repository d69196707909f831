"""Forward chaining, a set of entities at a time.

An entity is a bit. A column, such as "chases the cat", holds the mask of the subjects that it is true of, so a rule
with one variable is applied to every entity by a few ANDs. Only variables in object position are enumerated.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pipeline.prover.logic import IMPLIED, Clause, Literal

# A relation is a predicate, or its explicit negation. A column is a relation and its objects.
Relation = tuple[str, bool]
Column = tuple[Relation, tuple[str, ...]]
# For each variable, the entities that it can still stand for. The variables are independent of each other.
Masks = dict[str, int]

MAX_STEPS = 3_000_000


class TooLarge(Exception):
    """Reasoning would take more steps than it is allowed."""


class Pattern(NamedTuple):
    column: Column
    subject: str
    bit: int  # of the subject; 0 for a variable


class Rule(NamedTuple):
    clause: Clause
    head: Pattern
    lookups: list[Pattern]  # conditions whose objects are constants
    joins: list[Pattern]  # conditions with a variable among their objects
    absences: list[Pattern]  # conditions that hold by failure
    start: Masks
    unjoined: list[str]  # variables in object position that no join binds


class Cause(NamedTuple):
    """A rule's application, with its column's mask just after it."""

    mask: int
    rule: Rule
    binding: Masks


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest
        mask ^= lowest


class Table:
    """A set of ground atoms, indexed for the relations that rules join."""

    __slots__ = ("joined", "masks", "objects", "rows")

    def __init__(self, joined: Mapping[Relation, bool]) -> None:
        """`joined` says of each such relation whether it is also looked up by subject."""
        self.masks: dict[Column, int] = {}
        self.objects: dict[Relation, list[tuple[str, ...]]] = {}
        self.rows: dict[tuple[Relation, int], list[tuple[str, ...]]] = {}
        self.joined = joined

    def add(self, column: Column, fresh: int) -> int:
        old = self.masks.get(column, 0)
        if self.joined and (relation := column[0]) in self.joined:
            if not old:
                self.objects.setdefault(relation, []).append(column[1])
            for bit in bits(fresh) if self.joined[relation] else ():
                self.rows.setdefault((relation, bit.bit_length()), []).append(column[1])
        self.masks[column] = mask = old | fresh
        return mask

    def copy(self) -> "Table":
        twin = Table(self.joined)
        for column, mask in self.masks.items():
            twin.add(column, mask)
        return twin


class Program:
    """Rules, indexed by what can wake them."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        stated = [rule for rule in rules if rule.clause.sentence != IMPLIED]
        self.facts = [rule for rule in stated if not rule.clause.body]
        self.conditionals = [rule for rule in stated if rule.clause.body]
        self.implied = {number for number, rule in enumerate(rules) if rule.clause.sentence == IMPLIED}
        self.watchers: dict[Column | Relation | tuple[Column, int], list[int]] = defaultdict(list)
        self.watched_subjects: dict[Column, int] = defaultdict(int)
        for number, rule in enumerate(rules):
            for column, _, bit in rule.lookups:
                self.watchers[(column, bit.bit_length()) if bit else column].append(number)
                self.watched_subjects[column] |= bit
            for join in rule.joins:
                self.watchers[join.column[0]].append(number)

    def woken(self, news: Table) -> set[int]:
        woken: set[int] = set()
        for relation in news.objects:
            woken.update(self.watchers.get(relation, ()))
        for column, fresh in news.masks.items():
            woken.update(self.watchers.get(column, ()))
            if watched := fresh & self.watched_subjects.get(column, 0):
                for bit in bits(watched):
                    woken.update(self.watchers[column, bit.bit_length()])
        return woken


class Chainer:
    """Compiles and runs clauses over fixed entities. A variable that no condition binds ranges over `domain`."""

    def __init__(self, entities: Sequence[str], domain: Iterable[str], open_world: bool) -> None:
        self.entities = entities
        self.bit = {entity: 1 << number for number, entity in enumerate(entities)}
        self.domain = sum(self.bit[entity] for entity in set(domain))
        self.everything = (1 << len(entities)) - 1
        self.open_world = open_world
        self.joined: dict[Relation, bool] = {}
        self.steps_left = MAX_STEPS
        self.applications_left = MAX_STEPS

    def entity(self, mask: int) -> str:
        """The first entity in the mask."""
        return self.entities[(mask & -mask).bit_length() - 1]

    def pattern(self, literal: Literal) -> Pattern:
        predicate, terms, negated = literal
        return Pattern(((predicate, negated), terms[1:]), terms[0], self.bit.get(terms[0], 0))

    def compile(self, clause: Clause) -> Rule:
        head, known = self.pattern(clause.head), self.bit
        start = {term: self.domain for term in clause.head.terms if term not in known}
        rule = Rule(clause, head, [], [], [], start, [])
        if not (start or clause.body):
            return rule
        bound = []
        for condition in clause.body:
            free = [term for term in condition.terms if term not in known]
            if condition.negated and not self.open_world:
                rule.absences.append(self.pattern(condition.positive))
                rule.start.update(dict.fromkeys(free, self.domain))
            else:
                is_join = bool(free) and (len(free) > 1 or free[0] != condition.terms[0])
                (rule.joins if is_join else rule.lookups).append(self.pattern(condition))
                bound += free
        rule.start.update(dict.fromkeys(bound, self.everything))
        if rule.start:
            rule.unjoined.extend({term for p in (head, *rule.absences) for term in p.column[1] if term not in known})
        for (relation, _), *_ in rule.joins:
            self.joined[relation] = self.joined.get(relation) or len(rule.joins) > 1
        return rule

    def saturate(
        self, program: Program, table: Table, blocked: Table, causes: dict[Column, list[Cause]] | None = None
    ) -> Table:
        """Adds all that follows to `table`; an absence holds unless `blocked` has it.

        Round n finds the atoms whose shallowest proof has height n. Implied clauses wait until the stated ones are
        spent, so that a proof cites sentences wherever it can.
        """
        rules, waiting = program.rules, set(program.implied)
        if program.facts:
            self._apply(program.facts, table, None, blocked, causes)
        news = self._apply(program.conditionals, table, None, blocked, causes)
        while news.masks or waiting:
            woken = program.woken(news)
            waiting |= woken & program.implied
            if ready := woken - waiting:
                news = self._apply([rules[number] for number in sorted(ready)], table, news, blocked, causes)
            else:
                news = self._apply([rules[number] for number in sorted(waiting)], table, None, blocked, causes)
                waiting = set()
        return table

    def _apply(
        self,
        rules: Sequence[Rule],
        table: Table,
        news: Table | None,
        blocked: Table,
        causes: dict[Column, list[Cause]] | None,
    ) -> Table:
        self.applications_left -= len(rules)
        self.spend(len(rules))
        found = [(rule, masks) for rule in rules for masks in self.solutions(rule, rule.start, table, blocked, news)]
        added = Table(self.joined)
        for rule, masks in found:
            column, subject, bit = rule.head
            if rule.unjoined:
                column = self._ground(column, masks)
            if fresh := (bit or masks[subject]) & ~table.masks.get(column, 0):
                mask = table.add(column, fresh)
                added.add(column, fresh)
                if causes is not None:
                    causes.setdefault(column, []).append(Cause(mask, rule, masks))
        return added

    def solutions(
        self, rule: Rule, start: Masks, table: Table, blocked: Table, news: Table | None = None
    ) -> list[Masks]:
        """The ways in which the rule's conditions hold. With `news`, those that use nothing new may be left out."""
        if not (start or rule.clause.body):
            return [start]
        masks = start.copy()
        for column, subject, bit in rule.lookups:
            if not (left := (bit or masks[subject]) & table.masks.get(column, 0)):
                return []
            if not bit:
                masks[subject] = left
        if not rule.joins:
            if self.domain and not (rule.absences or rule.unjoined):
                return [masks]
            found = [masks]
        elif news is None or any(lookup.column in news.masks for lookup in rule.lookups):
            found = self._join_all(rule.joins, [masks], table)
        else:
            found = [
                solution
                for join in rule.joins
                if join.column[0] in news.objects
                for solution in self._join_all(
                    [other for other in rule.joins if other is not join], self._join(join, masks, news), table
                )
            ]
        for variable in rule.unjoined:
            self.spend(sum(masks[variable].bit_count() for masks in found))
            found = [{**masks, variable: bit} for masks in found for bit in bits(masks[variable])]
        if rule.absences:
            return [masks for masks in found if self._narrow_by_absences(rule, masks, blocked)]
        return found if self.domain else [masks for masks in found if all(masks.values())]

    def _narrow_by_absences(self, rule: Rule, masks: Masks, blocked: Table) -> bool:
        for column, subject, bit in rule.absences:
            present = blocked.masks.get(self._ground(column, masks) if rule.unjoined else column, 0)
            if bit & present:
                return False
            if not bit:
                masks[subject] &= ~present
        return all(masks.values())

    def _join_all(self, joins: Sequence[Pattern], found: list[Masks], table: Table) -> list[Masks]:
        joins = list(joins)
        while joins and found:
            join = min(joins, key=lambda join: self._freedom(join, found[0]))
            joins.remove(join)
            found = [solution for masks in found for solution in self._join(join, masks, table)]
        return found

    @staticmethod
    def _freedom(join: Pattern, masks: Mapping[str, int]) -> int:
        return min(masks.get(term, 1).bit_count() for term in (join.subject, *join.column[1]))

    def _join(self, join: Pattern, masks: Masks, table: Table) -> list[Masks]:
        (relation, terms), subject, bit = join
        subjects = bit or masks[subject]
        candidates: Sequence[tuple[str, ...]] = table.objects.get(relation, ())
        if self.joined[relation] and subjects.bit_count() == 1:
            candidates = table.rows.get((relation, subjects.bit_length()), ())
        if len(terms) == 1 and masks[terms[0]].bit_count() < len(candidates):
            candidates = [(self.entity(one),) for one in bits(masks[terms[0]])]
        self.spend(len(candidates))
        found = []
        for objects in candidates:
            if not (holders := subjects & table.masks.get((relation, objects), 0)):
                continue
            narrowed = {**masks} if bit else {**masks, subject: holders}
            for term, value in zip(terms, objects, strict=True):
                if not (narrowed.get(term) or self.bit[term]) & self.bit[value]:
                    break
                if term in narrowed:
                    narrowed[term] = self.bit[value]
            else:
                found.append(narrowed)
        return found

    def _ground(self, column: Column, masks: Masks) -> Column:
        relation, terms = column
        return relation, tuple([self.entity(masks[term]) if term in masks else term for term in terms])

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0 or self.applications_left < 0:
            raise TooLarge
