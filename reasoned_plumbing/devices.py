"""Where the heavy arithmetic runs. Importing this loads no library."""

import math
import warnings
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import say_once

if TYPE_CHECKING:
    import torch

DEVICES = ("auto", "cpu", "cuda")
# Of the GPU's memory. The rest is for CUDA itself, the other models and the batches.
SHARE_FOR_WEIGHTS = 0.7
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
    if name == "cuda" and (fault := _gpu_fault()):
        raise UserError(f"torch cannot run on this GPU ({fault}); use --device cpu, or install a torch that can.")
    if torch.cuda.is_available() and (fault := _gpu_fault()):
        say_once(f"torch cannot run on this GPU ({fault}), so the CPU is used.")
        return None
    return torch.device("cuda") if torch.cuda.is_available() else None


def device_for_model(name: str, weights: Callable[[], Iterable[Path]]) -> str:
    """`name`, or "cpu" where that is "auto" and the GPU has no room for the model with these safetensors files."""
    if name != "auto" or (gpu := gpu_for(name)) is None:
        return name
    import torch

    bytes_each = 2 if torch.cuda.is_bf16_supported(including_emulation=False) else 4
    if sum(map(_parameters, weights())) * bytes_each <= SHARE_FOR_WEIGHTS * gpu_bytes(gpu):
        return name
    say_once("The GPU has no room for the model, so it runs on the CPU.")
    return "cpu"


def _parameters(weights: Path) -> int:
    from safetensors import safe_open

    with safe_open(weights, "pt") as stored:
        names = stored.keys()
        return sum(math.prod(stored.get_slice(name).get_shape()) for name in names)


@cache
def _gpu_fault() -> str:
    """torch calls a GPU available even if it has no kernels for it, so one is tried."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        return str(error).partition("\n")[0] or type(error).__name__
    return ""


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
