"""Generates theories with gold proofs, trains the paraphrase model, and measures proofs."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.prover import options
from support import command
from support.files import check_output
from support.messages import log


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m pipeline.prover", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    generating = commands.add_parser("generate", help="write theories and gold proofs in RuleTaker's format")
    generating.add_argument(
        "-o", "--output", type=Path, required=True, metavar="NAME.jsonl", help="and meta-NAME.jsonl"
    )
    generating.add_argument("--theories", type=int, default=1000, metavar="N", help="default: %(default)s")
    generating.add_argument("--depth", type=int, default=5, metavar="D", help="of the deepest proof (default: 5)")
    generating.add_argument("--seed", type=int, default=0)
    generating.set_defaults(run=generate)

    training = commands.add_parser("train", help="fit the paraphrase model")
    training.add_argument(
        "maps", type=Path, nargs="+", metavar="MAPPINGS.tsv", help="ParaRules' sentence-to-logic maps"
    )
    training.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.safetensors")
    training.add_argument("--seed", type=int, default=0)
    training.set_defaults(run=train)

    evaluating = commands.add_parser("evaluate", help="PRover's five metrics, by depth")
    evaluating.add_argument("split", type=Path, metavar="SPLIT.jsonl", help="with meta-SPLIT.jsonl beside it")
    evaluating.add_argument("proofs", type=Path, nargs="?", metavar="PROOFS.jsonl", help="default: prove the split now")
    evaluating.add_argument("--text-only", action="store_true", help="ignore the order of the rules before shuffling")
    evaluating.add_argument("--json", action="store_true", help="print one JSON object")
    options.add_model(evaluating)
    evaluating.set_defaults(run=evaluate)
    return parser.parse_args()


def generate(arguments: Namespace) -> None:
    from pipeline.prover.generator import write_theories

    meta = write_theories(arguments.output, arguments.theories, arguments.depth, arguments.seed)
    log.info("Wrote %s theories to %s, and their proofs to %s.", f"{arguments.theories:,}", arguments.output, meta)


def train(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.maps)

    from pipeline.prover.paraphrase.training import train

    counts = train(arguments.maps, arguments.output, arguments.seed)
    log.info("Wrote %s, fitted to %s examples.", arguments.output, f"{sum(counts.values()):,}")


def evaluate(arguments: Namespace) -> None:
    from pipeline.prover.metrics import evaluate_proofs, metrics_table

    figures = evaluate_proofs(arguments.split, arguments.proofs, model=arguments.model, text_only=arguments.text_only)
    print(json.dumps(figures) if arguments.json else metrics_table(figures))


def main() -> None:
    arguments = parse_arguments()
    arguments.run(arguments)


if __name__ == "__main__":
    command.run(main)
