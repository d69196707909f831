"""Looks into a graph: the paths between two terms, its formulas, and link prediction."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from reasoned_plumbing import command
from reasoned_plumbing.devices import add_device


def positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def main() -> None:
    parser = ArgumentParser(prog="python -m kb", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    paths = commands.add_parser("paths", help="show the strongest paths between two terms")
    paths.add_argument("terms", nargs=2, metavar="TERM")
    paths.add_argument("--limit", type=positive, default=10, help="default: 10")
    formulas = commands.add_parser("formulas", help="list mined formulas, as a tab-separated table")
    formulas.add_argument("--relation", help="only those that imply this relation")
    formulas.add_argument("--sort", choices=["confidence", "support"], default="confidence")
    formulas.add_argument("--limit", type=positive, help="default: all")
    for each in (paths, formulas):
        source = each.add_mutually_exclusive_group(required=True)
        source.add_argument("--knowledge", type=Path, metavar="DIR", help="from pipeline.build")
        source.add_argument("--graph", type=Path, nargs="+", metavar="PATH", help="graph files, read on the spot")
        each.add_argument("--language", choices=["en", "zh"], default="en", help="of --graph (default: en)")
    evaluate = commands.add_parser("evaluate", help="filtered link prediction with TransE and with formulas")
    evaluate.add_argument("folder", type=Path, metavar="DIR", help="holds the triple tables train, valid and test")
    evaluate.add_argument("--method", choices=["transe", "formulas", "both"], default="both")
    evaluate.add_argument("--split", choices=["valid", "test"], default="test")
    for name, default in (("dimension", 256), ("negatives", 32), ("epochs", 100)):
        evaluate.add_argument(f"--{name}", type=positive, default=default, help=f"of TransE (default: {default})")
    add_device(evaluate)
    for each in (paths, evaluate):
        each.add_argument("--json", action="store_true", help="write JSON Lines")
    arguments = parser.parse_args()

    from kb import commands as implemented

    getattr(implemented, arguments.command)(arguments)


if __name__ == "__main__":
    command.run(main)
