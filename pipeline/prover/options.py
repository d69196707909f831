"""Arguments that the proving commands share."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from pipeline.prover.methods import METHODS, Method
from pipeline.prover.neural.recipe import CHECKPOINT, DECODER_NAMES
from pipeline.prover.paraphrase.reader import WEIGHTS
from reasoned_plumbing.devices import add_device


def add_checkpoint(parser: ArgumentParser) -> None:
    parser.add_argument("--checkpoint", type=Path, default=CHECKPOINT, metavar="FILE", help="your own PRover")
    add_device(parser)


def add_method(parser: ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, default="auto", help="auto: exact where it can, else PRover")
    parser.add_argument("--decoder", choices=DECODER_NAMES, default="spanning", help="of PRover's edges")
    add_checkpoint(parser)
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--model", type=Path, default=WEIGHTS, metavar="FILE", help="your own paraphrase model")
    group.add_argument("--grammar-only", dest="model", action="store_const", const=None, help="use no paraphrase model")


def method_settings(arguments: Namespace) -> dict[str, Any]:
    return {field.name: getattr(arguments, field.name) for field in fields(Method) if field.name in arguments}
