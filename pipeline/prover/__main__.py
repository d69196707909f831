"""Generates theories with gold proofs, trains PRover and the paraphrase model, and measures proofs."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from pipeline.prover import options
from pipeline.prover.neural.recipe import ABLATIONS, Recipe
from reasoned_plumbing import command
from reasoned_plumbing.devices import add_device
from reasoned_plumbing.files import check_output
from reasoned_plumbing.messages import log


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

    add_training(commands.add_parser("train", help="train PRover; the same command goes on after an interruption"))

    fitting = commands.add_parser("train-paraphrase", help="fit the paraphrase model")
    fitting.add_argument("maps", type=Path, nargs="+", metavar="MAPPINGS.tsv", help="ParaRules' sentence-to-logic maps")
    fitting.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.safetensors")
    fitting.add_argument("--seed", type=int, default=0)
    fitting.set_defaults(run=train_paraphrase)

    leaves = commands.add_parser("evaluate-leaves", help="F1 of the predicted proofs' leaves on EntailmentBank")
    leaves.add_argument("split", type=Path, metavar="SPLIT.jsonl")
    options.add_checkpoint(leaves)
    leaves.set_defaults(run=evaluate_leaves)

    evaluating = commands.add_parser("evaluate", help="PRover's five metrics, by depth")
    evaluating.add_argument("split", type=Path, metavar="SPLIT.jsonl", help="with meta-SPLIT.jsonl beside it")
    evaluating.add_argument("proofs", type=Path, nargs="?", metavar="PROOFS.jsonl", help="default: prove the split now")
    evaluating.add_argument(
        "--text-only", action="store_true", help="no effect: proofs always come from the text alone"
    )
    evaluating.add_argument("--json", action="store_true", help="print one JSON object")
    options.add_method(evaluating)
    evaluating.set_defaults(run=evaluate)
    return parser.parse_args()


def add_training(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PROVER.safetensors")
    parser.add_argument("--pararules", metavar="MAPPINGS.tsv", help="ParaRules' training map")
    parser.add_argument("--entailments", metavar="TRAIN.jsonl", help="EntailmentBank's task 2 training split")
    parser.add_argument("--questions", nargs="+", default=[], help="the entailments' questions, for wrong options")
    parser.add_argument("--encoder", default=Recipe.encoder, metavar="MODEL", help="default: %(default)s")
    for name, text in {"steps": "", "batch": "statements in a step; ", "depth": "of the deepest proof; "}.items():
        parser.add_argument(f"--{name}", type=int, default=getattr(Recipe, name), help=text + "default: %(default)s")
    parser.add_argument("--theories", type=int, metavar="N", help="distinct ones to generate (default: no limit)")
    parser.add_argument("--rate", type=float, default=Recipe.rate, help="the peak learning rate (default: %(default)s)")
    explained = "; ".join(f"{name}: {text}" for name, text in ABLATIONS.items())
    parser.add_argument("--ablate", dest="ablations", nargs="+", choices=list(ABLATIONS), default=[], help=explained)
    parser.add_argument("--minutes", type=float, help="stop and save after this long")
    parser.add_argument("--seed", type=int, default=0)
    add_device(parser)
    parser.set_defaults(run=train)


def generate(arguments: Namespace) -> None:
    from pipeline.prover.generator import write_theories

    meta = write_theories(arguments.output, arguments.theories, arguments.depth, arguments.seed)
    log.info("Wrote %s theories to %s, and their proofs to %s.", f"{arguments.theories:,}", arguments.output, meta)


def train(arguments: Namespace) -> None:
    from pipeline.prover.neural.training import train_prover

    settings = {field.name: getattr(arguments, field.name) for field in fields(Recipe)}
    recipe = Recipe(**settings)
    done = train_prover(arguments.output, recipe, minutes=arguments.minutes, device=arguments.device)
    rest = "" if done == recipe.steps else " Run the same command to go on."
    log.info("Wrote %s after %s of %s steps.%s", arguments.output, f"{done:,}", f"{recipe.steps:,}", rest)


def evaluate_leaves(arguments: Namespace) -> None:
    from pipeline.prover.neural.leaves import evaluate_leaves

    print(evaluate_leaves(arguments.split, checkpoint=arguments.checkpoint, device=arguments.device))


def train_paraphrase(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.maps)

    from pipeline.prover.paraphrase.training import train

    counts = train(arguments.maps, arguments.output, arguments.seed)
    log.info("Wrote %s, fitted to %s examples.", arguments.output, f"{sum(counts.values()):,}")


def evaluate(arguments: Namespace) -> None:
    from pipeline.prover.metrics import evaluate_proofs, metrics_table

    settings = options.method_settings(arguments)
    figures = evaluate_proofs(arguments.split, arguments.proofs, **settings)
    print(json.dumps(figures) if arguments.json else metrics_table(figures))


def main() -> None:
    arguments = parse_arguments()
    arguments.run(arguments)


if __name__ == "__main__":
    command.run(main)
