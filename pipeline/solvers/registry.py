"""The solvers by name. Each entry is a column of scores; `reader:memory` is one column of the solver `reader`."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.core.contract import Solver, solver_of
from pipeline.core.rounds import Round
from pipeline.fusion.model import FALLBACK
from pipeline.solvers.graph.solver import BASELINES, GRAPH_PARTS, JOINT, GraphSolver
from pipeline.solvers.hits import DenseSolver, RetrievalSolver
from pipeline.solvers.judging import Judging
from pipeline.solvers.match import MatchSolver
from pipeline.solvers.proof import ProofSolver
from pipeline.solvers.reader import EXPERT_READING, READINGS
from pipeline.solvers.rules import RulesSolver
from pipeline.solvers.uncovered import Uncovered
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge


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
    "proof": Column(ProofSolver(), Round.EXHAUSTIVE),
    "reader:topical": Column(READINGS["topical"], Round.READING),
    "reader:check": Column(Judging(leader_only=True), Round.CHECK),
    FALLBACK: Column(Uncovered(), Round.CHECK, needs=["lucene"]),
    "reader:options": Column(Judging(leader_only=False), Round.DOUBTFUL),
    "reader:memory": Column(READINGS["memory"], Round.DOUBTFUL),
    "reader:strongest": Column(READINGS["strongest"], Round.STILL_DOUBTFUL, needs=["lucene"]),
    "expert": Column(EXPERT_READING, Round.EXPERT, default=False),
}
BUILT_IN = frozenset(map(solver_of, COLUMNS))

Solvers = str | Solver | Sequence[str | Solver]
"""Names, perhaps in one string with commas, or objects with a `solve` method."""


def register_solver(name: str, solver: Solver, *, doubtful_only: bool = False, default: bool = True) -> None:
    """Adds a solver for the pipelines that are loaded from now on. It replaces an earlier one of your own."""
    _check_name(name)
    COLUMNS[name] = Column(solver, Round.DOUBTFUL if doubtful_only else Round.CHEAP, default=default)


def round_of(column: str) -> Round:
    """A solver that was given as an object is in no table, and runs first."""
    return COLUMNS[column].round if column in COLUMNS else Round.CHEAP


def solver_names() -> list[str]:
    return list(dict.fromkeys(map(solver_of, COLUMNS)))


def split_solvers(solvers: Solvers | None) -> tuple[list[str] | None, dict[str, Column]]:
    """The names, and a column for each object. An object goes by its `name`, or else by that of its class."""
    if solvers is None:
        return None, {}
    if isinstance(solvers, str):
        return [name.strip() for name in solvers.split(",")], {}
    names, objects = [], {}
    for solver in [solvers] if isinstance(solvers, Solver) else solvers:
        if isinstance(solver, str):
            names.append(solver)
            continue
        if isinstance(solver, type) or not isinstance(solver, Solver):
            raise UserError(f"{solver!r} is no solver; give a name, or an object with a solve method.")
        name = getattr(solver, "name", type(solver).__name__)
        _check_name(name)
        if name in objects:
            raise UserError(f"two solvers are called {name}; give each a name attribute of its own.")
        objects[name] = Column(solver)
    return names, objects


def _check_name(name: str) -> None:
    if not name.replace("-", "_").isidentifier() or name in BUILT_IN:
        raise UserError(f"the solver name {name!r} is taken or is not one word; choose another.")


def choose_columns(solvers: Solvers | None, knowledge: Knowledge) -> dict[str, Column]:
    names, objects = split_solvers(solvers)
    return objects if objects and not names else _named_columns(names, knowledge) | objects


def _named_columns(solvers: Sequence[str] | None, knowledge: Knowledge) -> dict[str, Column]:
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
