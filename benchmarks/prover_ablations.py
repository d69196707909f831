"""The ablations of Saha et al. (2020), table 5, in short runs on shallow theories."""

from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.graph_data import print_table
from pipeline.core.statistics import percent
from pipeline.prover.gold import read_examples
from pipeline.prover.inputs import Prediction
from pipeline.prover.methods import Method
from pipeline.prover.metrics import summarise
from pipeline.prover.neural.recipe import Recipe
from pipeline.prover.neural.training import train_prover

# By what is left out of training: the decoders that are tried, and the metrics that mean something.
RUNS: dict[str, tuple[list[str], list[str]]] = {
    "": (["spanning", "disconnected"], ["QA", "NA", "PA"]),
    "no-hints": (["spanning"], ["QA", "NA", "PA"]),
    "no-naf": (["spanning"], ["QA", "NA", "PA"]),
    "unconstrained": (["spanning", "unconstrained"], ["QA", "NA", "PA"]),
    "no-edges": (["spanning"], ["QA", "NA"]),
    "no-proof": (["spanning"], ["QA"]),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("split", type=Path)
    parser.add_argument("--theories", type=int, default=50)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--depth", type=int, default=1)
    arguments = parser.parse_args()
    examples, rows = list(islice(read_examples(arguments.split), arguments.theories)), {}
    with TemporaryDirectory() as folder:
        for ablation, (decoders, metrics) in RUNS.items():
            recipe = Recipe(steps=arguments.steps, depth=arguments.depth, ablations=ablation.split())
            train_prover(checkpoint := Path(folder) / "prover", recipe)
            for decoder in decoders:
                method = Method("prover", checkpoint=checkpoint, decoder=decoder)
                figures = summarise(
                    (Prediction(verdict.answer, verdict.graph), gold)
                    for problem, golds in examples
                    for verdict, gold in zip(method.prove(problem), golds, strict=True)
                )["all"]
                rows[f"{ablation or 'whole'}, {decoder}"] = {
                    name: percent(figures[name]) if name in metrics else "" for name in ("QA", "NA", "PA")
                }
    print_table(f"{figures['count']:,} statements", rows)


if __name__ == "__main__":
    main()
