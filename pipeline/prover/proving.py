"""Answers statements by exact reasoning, with proofs, and says which answers are verified."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from pipeline.prover import checker, proofs
from pipeline.prover.caution import Caution
from pipeline.prover.chaining import MAX_STEPS, TooLarge
from pipeline.prover.english.meaning import Interpretation
from pipeline.prover.english.sentences import split_sentences
from pipeline.prover.english.wording import worded, worded_clause
from pipeline.prover.inputs import Prediction, Problem, read_predictions, read_problems
from pipeline.prover.logic import DEFINED, Certainty, Clause, Literal
from pipeline.prover.proofs import Graph
from pipeline.prover.reasoner import Model
from pipeline.prover.theory import Theory
from pipeline.prover.verdicts import (
    CONTRADICTED,
    DISPROVED,
    NOT_DERIVABLE,
    PROVED,
    UNANSWERED,
    UNDEFINED,
    UNKNOWN,
    Verdict,
)
from reasoned_plumbing.files import require_file

MAX_NAMED = 10


def prove_exactly(problem: Problem, open_world: bool, model: Path | None) -> list[Verdict]:
    if model:
        require_file(Path(model))
    theory = Theory(problem.sentences, [text for _, text in problem.statements], model)
    # Where a sentence has no sure reading, no answer is verified in any case.
    judge = _Judge(theory, open_world, None if theory.troubles else Caution(theory))
    return [judge.verdict(position, name, text) for position, (name, text) in enumerate(problem.statements)]


def check(
    rules: str | Sequence[str], statement: str, proof: Mapping[str, Any], *, open_world: bool = False
) -> str | None:
    """Why `proof`, with its `nodes` and `edges`, does not show how the statement stands; None if it does."""
    judge = _Judge(Theory(sentences_of(rules), [statement], model=None), open_world)
    return judge.fault(0, Prediction(None, Graph.of(proof["nodes"], proof["edges"])))


def check_file(
    theories: str | Path, proofs: str | Path, *, open_world: bool = False
) -> Iterator[tuple[str, str | None]]:
    """The id of each record in `proofs`, with what is wrong with its proof or its answer, if anything."""
    pending = read_predictions(Path(proofs))
    typed = defaultdict(list)
    for name, prediction in pending.items():
        if isinstance(prediction.statement, str):
            typed[name.rpartition("-")[0]].append((name, prediction.statement))
    for problem in read_problems(Path(theories), must_ask=False):
        asked = dict([*problem.statements, *typed[problem.id]])
        judge = _Judge(Theory(problem.sentences, list(asked.values()), model=None), open_world)
        yield from ((name, judge.fault(n, pending.pop(name))) for n, name in enumerate(asked) if name in pending)
    yield from ((name, f"{theories} has no statement with this id") for name in pending)


class _World:
    """The model of the likely reading, and one in which whatever the text leaves open is undefined."""

    def __init__(self, clauses: list[Clause], domain: list[str], open_world: bool) -> None:
        likely = [clause for clause in clauses if clause.certainty != Certainty.POSSIBLE]
        self.model = self.cautious = Model(likely, domain, open_world=open_world)
        self.clauses = clauses
        self.unsure = [clause for clause in clauses if clause.certainty != Certainty.CERTAIN]
        self.is_too_open = False
        if self.unsure:
            sure = [clause for clause in clauses if clause.certainty == Certainty.CERTAIN]
            try:
                self.cautious = Model(sure, domain, unsure=self.unsure, open_world=open_world)
            except TooLarge:
                self.is_too_open = True
        self.contradictions = list(islice(self.model.contradictions(), MAX_NAMED))

    def open_question(self, atom: Literal) -> str:
        """The unsure clause nearest to an atom that the cautious model leaves undefined."""
        frontier, seen = [atom.predicate], {atom.predicate}
        for predicate in frontier:
            for clause in self._undecided.get(predicate, ()):
                if clause.certainty != Certainty.CERTAIN:
                    return worded_clause(clause)
                fresh = [condition.predicate for condition in clause.body if condition.predicate not in seen]
                seen.update(fresh)
                frontier += fresh
        return worded(atom)

    @cached_property
    def _undecided(self) -> dict[str, list[Clause]]:
        undefined = self.cautious.undefined_predicates()
        by_head = defaultdict(list)
        for clause in self.clauses:
            if clause.head.predicate in undefined:
                by_head[clause.head.predicate].append(clause)
        return by_head


class _Judge:
    """Without `caution` it asks only what follows from the sentences as they were read, as checking a proof does."""

    def __init__(self, theory: Theory, open_world: bool, caution: Caution | None = None) -> None:
        self.theory = theory
        self.open_world = open_world
        self.caution = caution
        self.clauses = caution.clauses() if caution else theory.clauses
        self.worlds: dict[tuple[str, tuple[Literal, ...]], _World | None] = {}
        self.notes = [str(trouble) for trouble in theory.troubles[:MAX_NAMED]]
        if rest := theory.troubles[MAX_NAMED:]:
            self.notes.append(f"the same goes for sentences {', '.join(str(trouble.sentence) for trouble in rest)}")
        if not theory.sentences:
            self.notes.append("the theory has no sentences")

    def world(self, reading: Interpretation) -> _World:
        """A general statement is proved of a typical member, which exists for that statement alone."""
        key = reading.member, reading.assumptions
        if key not in self.worlds:
            self.worlds[key] = None
            assumed = [Clause(literal, (), DEFINED) for literal in reading.assumptions]
            domain = [*self.theory.domain, reading.member] if reading.member else self.theory.domain
            self.worlds[key] = _World(self.clauses + assumed, domain, self.open_world)
        if (world := self.worlds[key]) is None:
            raise TooLarge
        return world

    def verdict(self, position: int, name: str, text: str) -> Verdict:
        reading = self.theory.statements[position]
        if reading is None:
            note = f"the statement could not be read: {self.theory.unread_statements[position]}"
            return Verdict(text, None, UNANSWERED, notes=[note, *self.notes], theory=self.theory, id=name)
        try:
            verdict = self._decide(text, reading)
        except TooLarge:
            note = f"reasoning passed its limit of {MAX_STEPS:,} steps; split the theory into smaller ones"
            verdict = Verdict(text, None, UNANSWERED, notes=[note])
        verdict.notes += self.notes
        verdict.verified = not verdict.notes
        verdict.theory, verdict.id = self.theory, name
        return verdict

    def fault(self, position: int, prediction: Prediction) -> str | None:
        verdict, reading = self.verdict(position, "", ""), self.theory.statements[position]
        if not verdict.verified or reading is None or reading.goal is None:
            return f"it cannot be checked: {verdict.notes[0]}"
        if prediction.answer not in (None, verdict.answer):
            return f"the answer is {verdict.answer}, not {prediction.answer}"
        return checker.fault(self.world(reading).model, reading.goal.positive, prediction.graph)

    def _decide(self, text: str, reading: Interpretation) -> Verdict:
        assert reading.goal is not None
        world, goal = self.world(reading), reading.goal
        model, atom = world.model, goal.positive
        notes = [f"the statement is ambiguous: {doubt}" for doubt in reading.doubts]
        if world.contradictions:
            both = "; ".join(f'"{worded(literal)}"' for literal in world.contradictions)
            notes.append(f"the theory contradicts itself: it derives and denies {both}")
        if world.is_too_open:
            notes.append(f"checking what the text leaves open passed the limit of {MAX_STEPS:,} steps")

        truth, denial = model.truth(atom), model.truth(atom.opposite)
        if truth is None:
            notes.append("the statement is undefined: it depends on its own negation, or on something that does")
        if any(world.cautious.truth(literal) != model.truth(literal) for literal in self._deciding(model, atom)):
            notes.append(f'the answer turns on something that the text leaves open: "{world.open_question(atom)}"')
        if reading.member and (exception := self._exception(world, reading)):
            notes.append(f"it is answered for a typical member, and the answer differs for {exception}")

        answer: bool | str = bool(truth) != goal.negated
        if truth or denial:
            status = PROVED if answer else DISPROVED
            if truth and denial:
                status = CONTRADICTED
            steps = proofs.derivation(model, atom if truth else atom.opposite)
            defaults = [s.literal for s in steps if s.clause is None and reading.member in s.literal.terms]
            if defaults := [literal for literal in defaults if literal not in reading.assumptions]:
                notes.append(f"it holds of a typical member, by assuming that {worded(defaults[0])}")
        else:
            status, steps = NOT_DERIVABLE, proofs.failure(model, atom)
            answer = UNKNOWN if self.open_world else answer
        if self.caution and (objection := self.caution.objection(text, steps, world.cautious)):
            notes.append(objection)
        return Verdict(text, answer, UNDEFINED if truth is None else status, notes=notes, steps=steps)

    def _deciding(self, model: Model, atom: Literal) -> list[Literal]:
        """The literals on whose truth the answer rests."""
        derived = [literal for literal in (atom, atom.opposite) if model.truth(literal)]
        return derived or ([atom, atom.opposite] if self.open_world else [atom])

    def _exception(self, world: _World, reading: Interpretation) -> str | None:
        """Named members that differ from the typical one: a penguin among birds, or all dogs happening to be brown."""
        assert reading.goal is not None
        model, member = world.model, reading.member
        options = [clause.body for clause in reading.clauses if clause.head == reading.goal] or [(reading.goal,)]

        def holds(entity: str) -> bool:
            return any(all(model.holds(c.substitute({member: entity})) for c in option) for option in options)

        named = [
            e for e in self.theory.domain if all(model.holds(a.substitute({member: e})) for a in reading.assumptions)
        ]
        differing = [entity for entity in named if holds(entity) != holds(member)]
        # One member that lacks the property is enough to make a general statement false.
        return differing[0] if differing and (holds(member) or len(differing) == len(named)) else None


def sentences_of(rules: str | Sequence[str]) -> list[str]:
    return split_sentences(rules) if isinstance(rules, str) else list(rules)
