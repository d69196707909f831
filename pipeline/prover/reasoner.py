"""The well-founded model of a set of clauses (Van Gelder's alternating fixpoint), and the reasons for what it holds."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import count, product

from pipeline.prover.chaining import MAX_STEPS, Cause, Chainer, Column, Program, Rule, Table, TooLarge, bits
from pipeline.prover.logic import IMPLIED, Clause, Literal, constants

# A theory that needs more has long chains, of negations or of rules, and is solved a component at a time.
WHOLE_THEORY_ALTERNATIONS, WHOLE_THEORY_APPLICATIONS = 8, 100_000
LARGE_THEORY = 2_000  # clauses, from which on one alternation is tried


class Model:
    """What follows from `clauses`.

    `domain` is what a variable ranges over where no condition binds it; by default, every constant. `unsure` clauses
    may or may not hold: whatever depends on them is undefined. In an open world, a negated condition needs an explicit
    negation.
    """

    def __init__(
        self,
        clauses: Sequence[Clause],
        domain: Iterable[str] | None = None,
        *,
        unsure: Sequence[Clause] = (),
        open_world: bool = False,
    ) -> None:
        named = constants(literal for clause in (*clauses, *unsure) for literal in clause.literals)
        domain = named if domain is None else list(domain)
        self.entities = list(dict.fromkeys([*domain, *named]))
        self.open_world = open_world
        self._chainer = Chainer(self.entities, domain, open_world)
        self._sure = Program([self._chainer.compile(clause) for clause in clauses])
        self._all = Program([*self._sure.rules, *map(self._chainer.compile, unsure)]) if unsure else self._sure
        self._causes: dict[Column, list[Cause]] = {}
        self._chainer.applications_left = WHOLE_THEORY_APPLICATIONS
        try:
            self._true, self._possible = self._solve()
        except TooLarge:
            self._chainer.applications_left = MAX_STEPS
            self._true, self._possible = self._solve_by_components()

    def truth(self, atom: Literal) -> bool | None:
        """Whether the atom, or if negated its explicit negation, is derivable. None where that is undefined."""
        column, bit = ((atom.predicate, atom.negated), atom.terms[1:]), self._chainer.bit.get(atom.terms[0], 0)
        if self._true.masks.get(column, 0) & bit:
            return True
        return None if self._possible.masks.get(column, 0) & bit else False

    def is_absence(self, condition: Literal) -> bool:
        return condition.negated and not self.open_world

    def holds(self, condition: Literal) -> bool:
        return self.truth(condition.positive) is False if self.is_absence(condition) else self.truth(condition) is True

    def atoms(self) -> Iterator[Literal]:
        """All that is derivable."""
        for column, mask in self._true.masks.items():
            yield from self._atoms(column, mask)

    def contradictions(self) -> Iterator[Literal]:
        """The atoms that are derivable together with their negation."""
        for ((predicate, negated), objects), mask in self._true.masks.items():
            if negated:
                positive = (predicate, False), objects
                yield from self._atoms(positive, mask & self._true.masks.get(positive, 0))

    def undefined_predicates(self) -> set[str]:
        return {column[0][0] for column, mask in self._possible.masks.items() if mask != self._true.masks.get(column)}

    def cause(self, atom: Literal, about: str) -> Clause:
        """The ground clause that first derived an atom. Where any of several entities would do, `about` is taken."""
        column, subject, bit = self._chainer.pattern(atom)
        causes = self._causes[column]
        _, rule, masks = causes[bisect_left(causes, True, key=lambda cause: bool(cause.mask & bit))]
        if not masks:
            return rule.clause
        preferred = self._chainer.bit[about]
        binding = {variable: self._chainer.entity(mask & preferred or mask) for variable, mask in masks.items()}
        return rule.clause.substitute({**binding, rule.head.subject: subject})

    def supports(self, atom: Literal) -> Iterator[Clause]:
        """Every ground clause that concludes the atom and whose conditions hold."""
        self._chainer.steps_left = MAX_STEPS
        for rule, binding in self._concluding(atom):
            start = {
                v: mask & self._chainer.bit.get(binding[v], 0) if v in binding else mask
                for v, mask in rule.start.items()
            }
            if all(start.values()):
                for masks in self._chainer.solutions(rule, start, self._true, self._possible):
                    for values in product(*(map(self._chainer.entity, bits(mask)) for mask in masks.values())):
                        yield rule.clause.substitute(dict(zip(masks, values, strict=True)))

    def attempts(self, atom: Literal, skipping: Container[int] = (IMPLIED,)) -> Iterator[Clause]:
        """The ground clauses that conclude the atom, whether or not they hold, apart from those of some sentences."""
        for rule, binding in self._concluding(atom):
            if rule.clause.sentence in skipping:
                continue
            free = [variable for variable in rule.start if variable not in binding]
            for values in product(self.entities, repeat=len(free)):
                yield rule.clause.substitute({**binding, **dict(zip(free, values, strict=True))})

    def _concluding(self, atom: Literal) -> Iterator[tuple[Rule, dict[str, str]]]:
        general = self._by_head.get((atom.predicate, atom.negated), [])
        for number in sorted(general + self._by_head.get(atom, [])):
            rule = self._sure.rules[number]
            if (binding := rule.clause.head.match(atom)) is not None:
                yield rule, binding

    @cached_property
    def _by_head(self) -> dict[Hashable, list[int]]:
        index: dict[Hashable, list[int]] = defaultdict(list)
        for number, rule in enumerate(self._sure.rules):
            head = rule.clause.head
            index[head if head.is_ground else (head.predicate, head.negated)].append(number)
        return index

    def _atoms(self, column: Column, mask: int) -> Iterator[Literal]:
        (predicate, negated), objects = column
        return (Literal(predicate, (self._chainer.entity(bit), *objects), negated) for bit in bits(mask))

    def _solve(self) -> tuple[Table, Table]:
        """What is surely true, and what is not surely false. Each follows from denying what the other lacks."""
        denied = {absence.column[0] for rule in self._all.rules for absence in rule.absences}

        def denials(table: Table) -> dict[Column, int]:
            return {column: mask for column, mask in table.masks.items() if column[0] in denied} if denied else {}

        def derive(program: Program, blocked: Table) -> Table:
            self._causes = {}
            return self._chainer.saturate(program, self._table(), blocked, self._causes)

        true, exact = self._table(), self._all is self._sure
        for _ in range(WHOLE_THEORY_ALTERNATIONS if len(self._all.rules) < LARGE_THEORY else 1):
            before, possible = denials(true), derive(self._all, true)
            if exact and denials(possible) == before:
                return possible, possible
            true = derive(self._sure, possible)
            if exact and denials(true) == denials(possible):
                return true, true
            if denials(true) == before:
                return true, possible
        raise TooLarge

    def _solve_by_components(self) -> tuple[Table, Table]:
        """Visits each rule once if no cycle runs through it, but does not find the shallowest derivations."""
        self._causes = {}
        rules, saturate = self._all.rules, self._chainer.saturate
        is_definite = self._all is self._sure and not any(rule.absences for rule in rules)
        true = self._table()
        possible = true if is_definite else self._table()
        for numbers, denies_itself in _components([rule.clause for rule in rules]):
            every = Program([rules[number] for number in numbers])
            certain = [rules[number] for number in numbers if number < len(self._sure.rules)]
            sure = every if len(certain) == len(numbers) else Program(certain)
            while denies_itself:
                before = dict(true.masks)
                self._chainer.spend(len(before))
                if saturate(sure, true, saturate(every, possible.copy(), true), self._causes).masks == before:
                    break
            saturate(sure, true, possible if is_definite else saturate(every, possible, true), self._causes)
        return true, possible

    def _table(self) -> Table:
        return Table(self._chainer.joined)


def _components(clauses: Sequence[Clause]) -> Iterator[tuple[list[int], bool]]:
    """Groups of mutually dependent clauses, dependencies first, and whether each may depend on its own failure."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Clauses are the first nodes. The rest stand between them, so that edges are few.
    hubs: dict[Hashable, int] = defaultdict(count(len(clauses)).__next__)
    edges = []
    for number, (head, body, *_) in enumerate(clauses):
        edges.append((number, hubs["any", head.predicate]))
        edges.append((number, hubs[head.positive if head.is_ground else ("general", head.predicate)]))
        for condition in body:
            sources = (
                [condition.positive, ("general", condition.predicate)]
                if condition.is_ground
                else [("any", condition.predicate)]
            )
            edges += [(hubs[source], number) for source in sources]
    size = len(clauses) + len(hubs)
    graph = coo_array(([True] * len(edges), tuple(zip(*edges, strict=True))), shape=(size, size))
    labels = connected_components(graph, connection="strong")[1].tolist()

    order: TopologicalSorter[int] = TopologicalSorter()
    for source, target in edges:
        if labels[source] != labels[target]:
            order.add(labels[target], labels[source])
    members, sizes = defaultdict(list), Counter(labels)
    for number in range(len(clauses)):
        members[labels[number]].append(number)
        order.add(labels[number])
    for label in order.static_order():
        if numbers := members.get(label):
            yield numbers, sizes[label] > 1 and any(c.negated for number in numbers for c in clauses[number].body)
