"""Gold answers and proofs, from RuleTaker's, ParaRules' and ProofWriter's files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.prover.inputs import Problem, problem_from
from pipeline.prover.proofs import NAF, Graph, Node
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import json_lines, numbered_lines


class Gold(NamedTuple):
    answer: bool | str
    depth: int
    proofs: list[Graph]  # any of them is right; none where the file gives none


class Example(NamedTuple):
    problem: Problem
    gold: list[Gold]


class Paraphrase(NamedTuple):
    """A row of a ParaRules map: what someone wrote, the facts or the rule that it stands for, and their logic."""

    text: str
    parts: list[str]
    logic: str


def read_examples(path: Path) -> Iterator[Example]:
    """`path` is a split such as `dev.jsonl`. Its `meta-` file, and for ParaRules its map, must lie beside it."""
    metas: dict[str, dict[str, Any]] = {}
    maps: dict[str, list[Paraphrase]] = {}
    for line, row in json_lines(path):
        try:
            if "triples" not in row and not metas:
                metas = {meta["id"]: meta for _, meta in json_lines(_beside(path, "meta-{}.jsonl"))}
            meta = row if "triples" in row else metas[row["id"]]
            if "mappings" in meta:
                position = {part: int(sentence[4:]) - 1 for part, sentence in meta["mappings"].items()}
            elif "NatLang" in row["id"]:
                maps = maps or read_paraphrase_map(_beside(path, "turk-questions-{}-mappings.tsv"))
                groups = maps[row["id"].rsplit("-", 1)[1]]
                row = {**row, "sentences": [group.text for group in groups]}
                position = {part: n for n, group in enumerate(groups) for part in group.parts}
            else:
                parts = [*meta["triples"], *meta["rules"]]
                order = row["meta"]["sentenceScramble"] if row is not meta else range(1, len(parts) + 1)
                position = {parts[number - 1]: n for n, number in enumerate(order)}
            gold = [
                Gold(question["answer"], int(question["QDep"]), proof_graphs(question["proofs"] or "", position))
                for question in meta["questions"].values()
            ]
            yield Example(problem_from(row, str(line)), gold)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
            raise UserError.at(
                path, line, f"it does not match its gold proofs ({error!r}); use a RuleTaker split."
            ) from error


def read_paraphrase_map(path: Path) -> dict[str, list[Paraphrase]]:
    """The paraphrases of each theory, by the theory's number."""
    theories = defaultdict(list)
    for line, text in numbered_lines(path):
        cells = [cell.strip() for cell in text.split("\t")]
        if len(cells) < 8:
            raise UserError.at(path, line, f"it has {len(cells)} columns, not 8; use a ParaRules mappings file.")
        if number := re.search(r"\d+", cells[0]):
            theories[number[0]].append(Paraphrase(cells[4], cells[6].split(), cells[7]))
    return dict(theories)


def proof_graphs(text: str, position: Mapping[str, int]) -> list[Graph]:
    """The graph of each alternative in a RuleTaker proof string."""
    if "deepest failure" in text:
        chain = [position[rule] for rule in re.findall(r"rule\d+", text.split("deepest failure")[1])]
        return [Graph.of(chain, zip(chain[1:], chain, strict=False))]
    return [_derivation_graph(alternative, position) for alternative in text.split(" OR ") if alternative]


def _derivation_graph(text: str, position: Mapping[str, int]) -> Graph:
    nodes: set[Node] = set()
    edges: set[tuple[Node, Node]] = set()
    # The roots found so far inside each open bracket.
    stack: list[list[Node]] = [[], []]
    for token in re.findall(r"[()]|triple\d+|rule\d+|NAF", text):
        if token == "(":
            stack.append([])
        elif token == ")":
            stack[-2:] = [stack[-2] + stack[-1]]
        else:
            nodes.add(node := NAF if token == NAF else position[token])
            if token.startswith("rule"):
                edges.update((premise, node) for premise in stack[-1])
                stack[-1].clear()
            stack[-1].append(node)
    return Graph(frozenset(nodes), frozenset(edges))


def _beside(path: Path, pattern: str) -> Path:
    name = pattern.format(path.name.split(".")[0])
    found = sorted(path.parent.glob(f"{name}*"))
    if not found:
        raise UserError(f"{path.with_name(name)} does not exist; the gold proofs for {path} must lie there.")
    return found[0]
