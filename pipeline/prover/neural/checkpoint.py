"""A trained PRover as one safetensors file: the layers that training changed, and how to lay them over the encoder."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import replacing, require_file

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Architecture:
    encoder: str
    hints: bool = True
    learns_naf: bool = True


def save_checkpoint(path: Path, architecture: Architecture, weights: Mapping[str, Tensor]) -> None:
    about = {"prover": json.dumps({"version": FORMAT_VERSION, **asdict(architecture)})}
    with replacing(path) as scratch:
        save_file({name: tensor.detach().cpu().half() for name, tensor in weights.items()}, scratch, about)


def read_architecture(path: Path) -> Architecture:
    require_file(path)
    try:
        with safe_open(path, "pt") as stored:
            about = json.loads(stored.metadata()["prover"])
        if about.pop("version") > FORMAT_VERSION:
            raise UserError(f"{path} was trained by a newer release; upgrade to open it.")
        return Architecture(**about)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not a PRover checkpoint; name one from pipeline.prover train.") from error
