"""Answer and proof accuracy on the model-written rule-bases in benchmarks/rulebases."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pipeline.core.statistics import percent
from pipeline.prover import prove
from pipeline.prover.gold import Gold
from pipeline.prover.inputs import Prediction
from pipeline.prover.metrics import summarise
from pipeline.prover.proofs import NAF, Graph, Node

FOLDER = Path(__file__).with_name("rulebases")


class RuleBase(NamedTuple):
    name: str
    sentences: list[str]
    statements: list[str]
    gold: list[Gold]

    def predictions(self) -> list[Prediction]:
        return [Prediction(v.answer, v.graph, v.verified) for v in prove(self.sentences, self.statements)]


def read_rulebases(path: Path) -> Iterator[RuleBase]:
    for block in path.read_text(encoding="utf-8").split("\n== ")[1:]:
        name, *lines = filter(None, block.splitlines())
        asked = [line.split(" | ") for line in lines if not line[0].isdigit()]
        sentences = [line.split(" ", 1)[1] for line in lines if line[0].isdigit()]
        yield RuleBase(
            name, sentences, [text for _, text in asked], [_gold(*notation.split()) for notation, _ in asked]
        )


def _gold(answer: str, *paths: str) -> Gold:
    chains: list[list[Node]] = [[NAF if n == "N" else int(n) for n in path.split(">")] for path in paths if path != "-"]
    graph = Graph.of(
        (node for chain in chains for node in chain), (edge for chain in chains for edge in pairwise(chain))
    )
    return Gold(answer == "true", 0, [graph])


def main() -> None:
    for path in sorted(FOLDER.glob("*.txt")):
        bases = list(read_rulebases(path))
        figures = summarise(pair for base in bases for pair in zip(base.predictions(), base.gold, strict=True))
        total, verified = figures["all"], figures["verified"]
        print(f"{path.stem}: {len(bases)} rule-bases, {total['count']} statements")
        for name, figure in (("QA", total["QA"]), ("PA", total["PA"]), (f"of {verified['count']} verified", verified)):
            print(f"  {name}: {figure['right']} right, {percent(figure)}")


if __name__ == "__main__":
    main()
