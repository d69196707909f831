"""Times pipeline.prove, and its reasoner beside clingo.

Both solvers get the same clauses, clingo as program text, and both find the whole model and look up the statements.
"""

import time
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.asp import Encoding, answer_sets
from benchmarks.large_rulebases import SHAPES
from benchmarks.timing import run_python
from pipeline.prover.inputs import read_problems
from pipeline.prover.logic import Certainty
from pipeline.prover.reasoner import Model
from pipeline.prover.theory import Theory


def solver_seconds(theories: Sequence[Theory]) -> tuple[float, float]:
    """Ours and clingo's. They must agree on every statement that the well-founded model defines."""
    ours = theirs = 0.0
    for theory in theories:
        clauses = [clause for clause in theory.clauses if clause.certainty != Certainty.POSSIBLE]
        goals = [reading.goal.positive for reading in theory.statements if reading and reading.goal]
        encoding = Encoding()
        program, symbols = encoding.program(clauses, theory.domain), [encoding.symbol(goal) for goal in goals]
        started = time.perf_counter()
        model = Model(clauses, theory.domain)
        truths = [model.truth(goal) for goal in goals]
        between = time.perf_counter()
        found = answer_sets(program, symbols)
        ours, theirs = ours + between - started, theirs + time.perf_counter() - between
        if any(truth not in (None, held) for answers in found for truth, held in zip(truths, answers, strict=True)):
            raise RuntimeError(f"clingo disagrees on the theory that begins {theory.sentences[0]!r}")
    return ours, theirs


def report(name: str, path: Path, statements: Sequence[str] = ()) -> None:
    run = run_python(["-m", "pipeline.prove", path, *statements])
    problems = read_problems(path, statements)
    ours, theirs = solver_seconds([Theory(p.sentences, [text for _, text in p.statements]) for p in problems])
    count = run.output.count("\n")
    command = f"{count:>11,}{run.seconds:>10.2f}{count / run.seconds:>8,.0f}"
    print(f"{name:<14}{command}{ours:>10.3f}{theirs:>9.3f}{theirs / ours:>7.1f}")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.proof_speed", description=__doc__)
    parser.add_argument("splits", type=Path, nargs="*", metavar="SPLIT.jsonl", help="RuleTaker files")
    parser.add_argument("--sentences", type=int, default=10_000, help="in each large rule-base; 0 for none")
    arguments = parser.parse_args()
    print(f"{'':<14}{'statements':>11}{'command s':>10}{'per s':>8}{'reasoner':>10}{'clingo':>9}{'ratio':>7}")
    for split in arguments.splits:
        report(split.name, split)
    with TemporaryDirectory() as folder:
        for name, shape in SHAPES.items() if arguments.sentences else ():
            sentences, statements = shape(arguments.sentences)
            (path := Path(folder, f"{name}.txt")).write_text("\n".join(sentences), encoding="utf-8")
            report(name, path, statements)


if __name__ == "__main__":
    main()
