"""Converts a model's weights once, and keeps the result in the user's cache."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from safetensors.torch import load_file

from pipeline.models import hub
from pipeline.models.int8.layers import Weights
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import replacing
from reasoned_plumbing.folders import cache_folder
from reasoned_plumbing.int8.product import FLOATS, fastest_product

# Raise this when a conversion changes what it writes.
LAYOUT_VERSION = 1
# In a file of trained layers, the names of those that replace the model's own begin with this.
OVERLAY_PREFIX = "encoder."


def runs_int8(device: torch.device) -> bool:
    return device.type == "cpu" and fastest_product() is not FLOATS


def can_convert(folder: Path, device: torch.device) -> bool:
    return runs_int8(device) and bool(hub.safetensors_files(folder)) and (folder / "tokenizer.json").exists()


def converted(folder: Path, convert: Callable[[Weights], Weights], overlay: Path | None = None) -> Weights:
    """The converted weights, memory-mapped. `convert` is given arrays that are read only when NumPy needs them."""
    sources = [path.resolve() for path in hub.safetensors_files(folder)]
    files = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in (*sources, overlay) if path]
    identity = f"{LAYOUT_VERSION} {fastest_product().name} {files}"
    target = cache_folder() / "int8" / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.safetensors"
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                weights, layers = _unread(sources), _unread([overlay] if overlay else [])
                weights |= {name: layers.get(OVERLAY_PREFIX + name, own) for name, own in weights.items()}
                with replacing(target) as scratch:
                    save_file({name: np.asarray(array) for name, array in convert(weights).items()}, scratch)
    return {name: tensor.numpy() for name, tensor in load_file(target).items()}


@dataclass(frozen=True)
class _Unread:
    """A stored tensor. Its file is mapped anew for each, so only one layer's floats are in memory at a time."""

    source: Path
    name: str

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        with safe_open(self.source, "pt") as stored:
            return np.asarray(stored.get_tensor(self.name).float().numpy(), dtype)


def _unread(sources: list[Path]) -> dict[str, Any]:
    tensors: dict[str, Any] = {}
    for source in sources:
        try:
            with safe_open(source, "pt") as stored:
                tensors |= {name: _Unread(source, name) for name in stored.keys()}  # noqa: SIM118
        except SafetensorError as error:
            raise UserError(f"{source} is damaged ({error}); delete it and fetch the model again.") from error
    return tensors
