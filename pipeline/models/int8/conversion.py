"""Converts a model's weights once, and keeps the result in the user's cache."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import torch
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from safetensors.torch import load_file

from pipeline.models.int8.layers import Weights
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import replacing
from reasoned_plumbing.folders import cache_folder
from reasoned_plumbing.int8.product import FLOATS, fastest_product

# Raise this when a conversion changes what it writes.
LAYOUT_VERSION = 1
WEIGHTS_FILE = "model.safetensors"
# In a file of trained layers, the names of those that replace the model's own begin with this.
OVERLAY_PREFIX = "encoder."


def can_convert(folder: Path, device: torch.device) -> bool:
    files = (WEIGHTS_FILE, "tokenizer.json")
    return device.type == "cpu" and fastest_product() is not FLOATS and all((folder / name).exists() for name in files)


def converted(folder: Path, convert: Callable[[Weights], Weights], overlay: Path | None = None) -> Weights:
    """The converted weights, memory-mapped."""
    source = (folder / WEIGHTS_FILE).resolve()
    files = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in (source, overlay) if path]
    identity = f"{LAYOUT_VERSION} {fastest_product().name} {files}"
    target = cache_folder() / "int8" / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.safetensors"
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                weights, layers = _read(source), _read(overlay) if overlay else {}
                weights |= {name: layers.get(OVERLAY_PREFIX + name, own) for name, own in weights.items()}
                with replacing(target) as scratch:
                    save_file(convert(weights), scratch)
    return {name: tensor.numpy() for name, tensor in load_file(target).items()}


def _read(source: Path) -> Weights:
    try:
        with safe_open(source, "pt") as stored:
            return {name: stored.get_tensor(name).float().numpy() for name in stored.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise UserError(f"{source} is damaged ({error}); delete it and fetch the model again.") from error
