"""The mined formulas of a graph as a tab-separated table that a person can read and sort."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from kb.formulas import Formula, Settings, arcs_of, mine
from kb.graph import Graph
from reasoned_plumbing.cells import as_text

FILE = "formulas.tsv"
MINED_RELATIONS = 250
ATOM = re.compile(r"(.+?)\(([xabcy]), ([xabcy])\)(?: & | => |$)", re.DOTALL)
VARIABLES = "xabcy"


class Row(NamedTuple):
    relation: str
    formula: str
    length: int
    support: int
    pairs: int
    confidence: float


def formula_text(body: Sequence[int], relations: Sequence[str], conclusion: str) -> str:
    """`IsA(x, a) & HasA(a, y) => HasA(x, y)`, from directed relations."""
    variables = ["x", *"abc"[: len(body) - 1], "y"]
    atoms = []
    for position, directed in enumerate(body):
        start, end = variables[position : position + 2][:: -1 if directed & 1 else 1]
        atoms.append(f"{relations[directed >> 1]}({start}, {end})")
    return f"{' & '.join(atoms)} => {conclusion}"


def mine_table(graph: Graph, seed: int = 0) -> list[Row]:
    """The formulas that imply the graph's commonest relations, most confident first."""
    affirmed = ~graph.negated[graph.edges["relation"]]
    triples = np.stack([graph.edges[field][affirmed] for field in ("head", "relation", "tail")], axis=1)
    # Relations are numbered from the commonest.
    heads = 2 * np.flatnonzero(~graph.negated)[:MINED_RELATIONS]
    settings = Settings(walks=10_000, candidates=60, seed=seed)
    rows = []
    for formula in mine(arcs_of(triples, graph.about.nodes), heads.tolist(), settings):
        name = graph.relations[formula.head >> 1]
        text = formula_text(formula.body, graph.relations, f"{name}(x, y)")
        rows.append(Row(name, text, len(formula.body), formula.support, formula.pairs, round(formula.confidence, 4)))
    return sorted(rows, key=lambda row: -row.confidence)


def write_table(stream: IO[str], rows: Iterable[Row]) -> None:
    csv.writer(stream, "excel-tab", lineterminator="\n").writerows([Row._fields, *(map(as_text, row) for row in rows)])


def save_table(folder: Path, graph: Graph, seed: int = 0) -> None:
    with (folder / FILE).open("w", encoding="utf-8", newline="") as stream:
        write_table(stream, mine_table(graph, seed))


def load_table(folder: Path) -> list[Row]:
    with (folder / FILE).open(encoding="utf-8", newline="") as stream:
        _, *rows = csv.reader(stream, "excel-tab")
    return [Row(name, text, int(n), int(hits), int(pairs), float(share)) for name, text, n, hits, pairs, share in rows]


def load_formulas(folder: Path, graph: Graph) -> list[Formula]:
    numbers = {name: n for n, relation in enumerate(graph.relations) for name in (as_text(relation), relation)}
    formulas = []
    for row in load_table(folder):
        atoms = ATOM.findall(row.formula)
        if all(name in numbers for name, _, _ in atoms):
            *body, head = (2 * numbers[name] + (VARIABLES.index(a) > VARIABLES.index(b)) for name, a, b in atoms)
            formulas.append(Formula(head, tuple(body), row.support, row.pairs))
    return formulas
