"""Fusions as JSON: those that ship in the package, and those that `train` put in a knowledge folder."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pipeline.core.contract import solver_of
from pipeline.fusion.model import FORM, Fusion, Term
from pipeline.models.names import DEFAULT_READER
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge
from reasoned_plumbing.messages import say_once

DEFAULTS = Path(__file__).with_name("defaults.json")
PART, FILE = "fusion", "fusions.json"
VERSION = 2
# These score on another scale than when fusions were of version 1.
RESCALED = {"match", "logic", "embedding", "proof", "reader"}

# What a reader that was never measured is given, for each nat of its log-probabilities or log-odds.
TRUST = {
    "reader:topical": 0.8,
    "reader:strongest": 0.4,
    "reader:memory": 0.1,
    "reader:check": 0.05,
    "reader:options": 0.05,
}
EXPERT_TRUST = {"expert": 2.0}
# The other solvers' weights beside such a reader, as a share of what they have beside the default one.
BESIDE_UNKNOWN_READER = 0.25


def choose_fusion(knowledge: Knowledge | None, columns: Sequence[str], reader: str) -> Fusion:
    """The latest trained fusion that was fitted for these columns and this reader, or else the default."""
    fitted = [name for name in columns if name not in EXPERT_TRUST]
    fitting = (fusion for fusion in trained_fusions(knowledge) if fusion.covers(fitted, reader))
    fusion = next(fitting, None) or default_fusion(reader if "reader" in map(solver_of, columns) else DEFAULT_READER)
    if "expert" not in columns:
        return fusion
    return Fusion(fusion.reader, fusion.weights | _trusting(EXPERT_TRUST))


@cache
def default_fusion(reader: str) -> Fusion:
    """A reader for which none ships is trusted, and its probabilities are not called calibrated."""
    by_reader = {fusion.reader: fusion for fusion in read_fusions(DEFAULTS)}
    if reader in by_reader:
        return by_reader[reader]
    others = {
        term: weight * BESIDE_UNKNOWN_READER
        for term, weight in by_reader[DEFAULT_READER].weights.items()
        if solver_of(term.column) not in ("reader", FORM) and term.condition not in ("all", "none")
    }
    return Fusion(reader, others | _trusting(TRUST))


def _trusting(weights: dict[str, float]) -> dict[Term, float]:
    conditions: list[Any] = [("always", ""), ("all", "own"), ("none", "own")]
    return {Term(column, *condition): weight for column, weight in weights.items() for condition in conditions}


def trained_fusions(knowledge: Knowledge | None) -> list[Fusion]:
    return read_fusions(knowledge.path(PART) / FILE) if knowledge and PART in knowledge else []


def read_fusions(path: Path) -> list[Fusion]:
    try:
        stored = json.loads(path.read_bytes())
        fusions = [_fusion(fields) if "version" in fields else _from_version_1(fields) for fields in stored]
    except (ValueError, TypeError, KeyError) as error:
        raise UserError(f"{path} is damaged; delete its folder, then run pipeline.build and train again.") from error
    if None in fusions:
        say_once(
            f"The fusion in {path.parent.parent} was fitted for earlier solvers and is not used; run pipeline.train."
        )
    return [fusion for fusion in fusions if fusion]


def _fusion(fields: dict[str, Any]) -> Fusion:
    return Fusion(
        fields["reader"], {Term(*term): weight for *term, weight in fields["weights"]}, fields["checked_with"]
    )


def _from_version_1(fields: dict[str, Any]) -> Fusion | None:
    """None if it weighs a solver whose scores have since changed."""
    if RESCALED.intersection(map(solver_of, fields["weights"])):
        return None

    def terms() -> Iterator[tuple[Term, float]]:
        for column, conditions in fields["weights"].items():
            for name, (plain, standardised) in conditions.items():
                other, _, state = name.rpartition(" ")
                term = Term(column, "always") if name == "base" else Term(column, state, other)
                yield from ((term, plain), (term._replace(standardised=True), standardised))

    return Fusion(fields["reader"], dict(terms()), list(fields["weights"]))


def as_json(fusion: Fusion) -> dict[str, Any]:
    weights = [[*term, weight] for term, weight in fusion.weights.items()]
    return {"version": VERSION, "reader": fusion.reader, "checked_with": fusion.checked_with, "weights": weights}


def write_fusions(path: Path, fusions: Sequence[Fusion]) -> None:
    lines = (json.dumps(as_json(fusion), separators=(",", ":")) for fusion in fusions)
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")
