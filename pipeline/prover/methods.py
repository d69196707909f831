"""Chooses between the exact reasoner and PRover."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.prover.inputs import Problem, read_problems
from pipeline.prover.neural.recipe import CHECKPOINT, DECODER_NAMES
from pipeline.prover.paraphrase.reader import WEIGHTS
from pipeline.prover.proving import prove_exactly, sentences_of
from pipeline.prover.verdicts import NOT_DERIVABLE, PREDICTED, UNANSWERED, Verdict
from reasoned_plumbing.errors import UserError

METHODS = ("auto", "exact", "prover")
# Each is left out in turn, and the whole theory is read again.
MOST_SENTENCES_FOR_CRITICAL = 500


@dataclass(frozen=True)
class Method:
    method: str = "auto"
    open_world: bool = False
    model: Path | None = WEIGHTS
    """The paraphrase model. With None, only the grammar reads for the reasoner."""
    checkpoint: Path = CHECKPOINT
    decoder: str = "spanning"
    device: str = "auto"
    critical: bool = False

    def __post_init__(self) -> None:
        for kind, name, names in ("method", self.method, METHODS), ("decoder", self.decoder, DECODER_NAMES):
            if name not in names:
                raise UserError(f"there is no {kind} {name!r}; choose from {', '.join(names)}.")
        if self.method == "prover" and self.open_world:
            raise UserError("PRover knows only the closed world; leave out --open-world, or use --method exact.")

    def prove(self, problem: Problem) -> list[Verdict]:
        if self.critical:
            return self._with_critical_sentences(problem)
        if self.method == "prover":
            return self._predict(problem)
        verdicts = prove_exactly(problem, self.open_world, self.model)
        return verdicts if self.method == "exact" or self.open_world else self._fill_gaps(problem, verdicts)

    def _fill_gaps(self, problem: Problem, verdicts: list[Verdict]) -> list[Verdict]:
        """PRover answers an unread statement if it finds a proof, and a failed one if that uses an unread sentence."""
        if not verdicts or (theory := verdicts[0].theory) is None:
            return verdicts
        unread = {position for position, reader in enumerate(theory.read_by) if reader is None}
        gaps = [
            position
            for position, verdict in enumerate(verdicts)
            if position in theory.unread_statements or (unread and verdict.status == NOT_DERIVABLE)
        ]
        guesses = self._predict(problem._replace(statements=[problem.statements[n] for n in gaps])) if gaps else []
        for position, guess in zip(gaps, guesses, strict=True):
            exact = verdicts[position]
            if guess.status == UNANSWERED:
                exact.notes += guess.notes
                continue
            needed = range(len(problem.sentences)) if exact.status == UNANSWERED else unread
            if not guess.graph.nodes.isdisjoint(needed):
                verdicts[position] = replace(guess, notes=guess.notes + exact.notes)
        return verdicts

    def _predict(self, problem: Problem) -> list[Verdict]:
        from pipeline.prover.neural.network import load_prover
        from pipeline.prover.neural.tasks import Task

        prover, verdicts = load_prover(Path(self.checkpoint), self.device), []
        tasks = [Task(problem.sentences, text) for _, text in problem.statements]
        for (name, text), task, scored in zip(problem.statements, tasks, prover.score(tasks), strict=True):
            if scored is None:
                note = f"it takes {prover.length(task):,} tokens with the theory, and PRover reads {prover.window}"
                verdicts.append(Verdict(text, None, UNANSWERED, notes=[note], id=name))
            else:
                verdict = Verdict(text, scored.log_odds > 0, PREDICTED, notes=["PRover predicted it"], id=name)
                verdicts.append(replace(verdict, predicted=scored.graph(self.decoder), sentences=problem.sentences))
        return verdicts

    def _with_critical_sentences(self, problem: Problem) -> list[Verdict]:
        sentences, plain = problem.sentences, replace(self, critical=False)
        if len(sentences) > MOST_SENTENCES_FOR_CRITICAL:
            raise UserError(
                f"--critical takes at most {MOST_SENTENCES_FOR_CRITICAL} sentences, and {problem.id or 'the theory'} "
                f"has {len(sentences):,}; leave it out."
            )
        verdicts = plain.prove(problem)
        others = [
            plain.prove(problem._replace(sentences=[*sentences[:n], *sentences[n + 1 :]]))
            for n in range(len(sentences))
        ]
        for position, verdict in enumerate(verdicts):
            verdict.critical = [n for n, without in enumerate(others) if without[position].answer != verdict.answer]
        return verdicts


def prove(rules: str | Sequence[str], statements: Sequence[str], **settings: Any) -> list[Verdict]:
    """One verdict for each statement. `rules` is a text, or its sentences. The settings are `Method`'s fields."""
    asked = [(str(n), text) for n, text in enumerate([statements] if isinstance(statements, str) else statements, 1)]
    return Method(**settings).prove(Problem("", sentences_of(rules), asked))


def prove_file(path: str | Path, statements: Sequence[str] = (), **settings: Any) -> Iterator[Verdict]:
    """The verdicts for a text file of facts and rules, or for RuleTaker JSON Lines, as they are reached."""
    method = Method(**settings)
    for problem in read_problems(Path(path), statements):
        yield from method.prove(problem)
