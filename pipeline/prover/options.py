"""Arguments that the proving commands share."""

from argparse import ArgumentParser
from pathlib import Path

from pipeline.prover.paraphrase.reader import WEIGHTS


def add_model(parser: ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--model", type=Path, default=WEIGHTS, metavar="FILE", help="from pipeline.prover train")
    group.add_argument("--grammar-only", dest="model", action="store_const", const=None, help="use no trained model")
