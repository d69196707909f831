"""Where the heavy arithmetic runs. Importing this loads no library."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from reasoned_plumbing.errors import UserError

if TYPE_CHECKING:
    import torch

DEVICES = ("auto", "cpu", "cuda")
FULL_GPU = "the GPU has run out of memory; free it, name a smaller model, or use --device cpu."


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="the CPU or a CUDA GPU (default: auto)")


def choose_device(name: str) -> "torch.device":
    import torch

    return gpu_for(name) or torch.device("cpu")


def gpu_for(name: str) -> "torch.device | None":
    """The CUDA GPU that `--device` asks for, or None for the CPU."""
    if name not in DEVICES:
        raise UserError(f"there is no device {name!r}; choose from {', '.join(DEVICES)}.")
    if name == "cpu":
        return None
    import torch

    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("torch finds no CUDA device; use --device cpu, or install a CUDA build of torch.")
    return torch.device("cuda") if torch.cuda.is_available() else None


def gpu_bytes(gpu: "torch.device") -> int:
    """Work is sized by this and not by what is free, so that every run on one GPU forms the same batches."""
    import torch

    return torch.cuda.get_device_properties(gpu).total_memory


@contextmanager
def needing_room() -> Iterator[None]:
    import torch

    try:
        yield
    except torch.OutOfMemoryError as error:
        raise UserError(FULL_GPU) from error
