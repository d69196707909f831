"""Where the heavy arithmetic runs. Importing this loads no library."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from support.errors import UserError

if TYPE_CHECKING:
    import torch

DEVICES = ("auto", "cpu", "cuda")
FULL_CARD = "the card has run out of memory; free it, name a smaller model, or use --device cpu."


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="the CPU or a CUDA card (default: auto)")


def choose_device(name: str) -> "torch.device":
    import torch

    return card_for(name) or torch.device("cpu")


def card_for(name: str) -> "torch.device | None":
    """The CUDA card that `--device` asks for, or None for the CPU."""
    if name not in DEVICES:
        raise UserError(f"there is no device {name!r}; choose from {', '.join(DEVICES)}.")
    if name == "cpu":
        return None
    import torch

    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("torch finds no CUDA device; use --device cpu, or install a CUDA build of torch.")
    return torch.device("cuda") if torch.cuda.is_available() else None


def card_bytes(card: "torch.device") -> int:
    """Work is sized by this and not by what is free, so that every run on one card forms the same batches."""
    import torch

    return torch.cuda.get_device_properties(card).total_memory


@contextmanager
def needing_room() -> Iterator[None]:
    import torch

    try:
        yield
    except torch.OutOfMemoryError as error:
        raise UserError(FULL_CARD) from error
