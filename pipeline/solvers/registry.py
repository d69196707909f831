"""The solvers by name. Each entry is a column of scores; `reader:memory` is one column of the solver `reader`."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.knowledge import Knowledge
from pipeline.rounds import Round
from pipeline.solvers.contract import Solver
from pipeline.solvers.dense import DenseSolver
from pipeline.solvers.graph import BASELINES, GRAPH_PARTS, JOINT, GraphSolver
from pipeline.solvers.match import MatchSolver
from pipeline.solvers.proof import ProofSolver
from pipeline.solvers.reader import READINGS
from pipeline.solvers.retrieval import RetrievalSolver
from pipeline.solvers.rules import RulesSolver
from support.errors import UserError


@dataclass(frozen=True)
class Column:
    solver: Solver
    round: Round = Round.CHEAP
    needs: Sequence[str] = ()
    """The parts of the knowledge without which it cannot run."""
    default: bool = True


COLUMNS: dict[str, Column] = {
    "retrieval": Column(RetrievalSolver(), needs=["lucene"]),
    "dense": Column(DenseSolver(), needs=["dense"]),
    "match": Column(MatchSolver(), needs=["lucene"]),
    **{name: Column(GraphSolver(name), needs=GRAPH_PARTS) for name in JOINT},
    **{name: Column(GraphSolver(name), needs=[*GRAPH_PARTS, name], default=False) for name in BASELINES},
    "rules": Column(RulesSolver()),
    "proof": Column(ProofSolver(), Round.STILL_DOUBTFUL, needs=["lucene"]),
    **{f"reader:{name}": Column(reading, reading.round, reading.needs) for name, reading in READINGS.items()},
}


def register_solver(name: str, solver: Solver, *, doubtful_only: bool = False, default: bool = True) -> None:
    """Adds a solver for the pipelines that are loaded from now on."""
    if not name.replace("-", "_").isidentifier() or name in solver_names():
        raise UserError(f"the solver name {name!r} is taken or is not one word; choose another.")
    COLUMNS[name] = Column(solver, Round.DOUBTFUL if doubtful_only else Round.CHEAP, default=default)


def solver_of(column: str) -> str:
    return column.partition(":")[0]


def solver_names() -> list[str]:
    return list(dict.fromkeys(map(solver_of, COLUMNS)))


def choose_columns(solvers: Sequence[str] | None, knowledge: Knowledge) -> dict[str, Column]:
    """The named solvers' columns; with no names, those of each default solver that the knowledge allows."""
    usable = {name: column for name, column in COLUMNS.items() if all(part in knowledge for part in column.needs)}
    if solvers is None:
        return {name: column for name, column in usable.items() if column.default}
    for solver in solvers or [""]:
        if solver not in solver_names():
            raise UserError(f"there is no solver {solver!r}; choose from {', '.join(solver_names())}.")
        if solver not in map(solver_of, usable):
            lacking = next(part for part in COLUMNS[solver].needs if part not in knowledge)
            if lacking == solver and solver in BASELINES:
                raise UserError(f"the solver {solver} is not trained; run pipeline.train with --solvers {solver}.")
            raise UserError(f"the solver {solver} needs the {lacking} part, which {knowledge.folder} lacks; build it.")
    return {name: column for name, column in usable.items() if solver_of(name) in solvers}
