"""Finds a model's files: in a folder, in the Hugging Face cache, or else on the hub."""

import hashlib
import json
import logging
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.models.names import DEFAULT_READER, LIGHT_READER, REVISIONS
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import log

if TYPE_CHECKING:
    from tokenizers import Tokenizer

SMALL_FILES = ["*.json", "*.model", "*.txt", "*.jinja"]
# In order of preference. Repositories often hold several formats, each of gigabytes.
WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]


def locate(model: str, weights: bool = True) -> Path:
    """The local folder of `model`, if need be without its `weights`. One that is here causes no network traffic."""
    from huggingface_hub import try_to_load_from_cache

    if Path(model).is_dir():
        if not _is_whole(Path(model)):
            raise UserError(f"{model} lacks config.json or weights; name a folder written by save_pretrained.")
        return Path(model)
    try:
        config = try_to_load_from_cache(model, "config.json", revision=REVISIONS.get(model))
        if isinstance(config, str) and (not weights or _is_whole(Path(config).parent)):
            return Path(config).parent
        return _download(model, weights)
    except Exception as error:  # The hub's client raises the exceptions of several libraries.
        raise UserError(_advice(model, error)) from error


def identity(model: str) -> str:
    """What records and fusions call the model. A folder goes by its name and contents, since its path may change."""
    return f"{Path(model).resolve().name}@{revision(model)}" if Path(model).is_dir() else model


def revision(model: str) -> str:
    """The commit on the hub, or for a folder a hash of samples of its weights."""
    if not Path(model).is_dir():
        return REVISIONS.get(model) or locate(model, weights=False).name
    digest = hashlib.sha256()
    for path in sorted(path for pattern in WEIGHT_FILES for path in Path(model).glob(pattern)):
        with path.open("rb") as weights:
            for sixteenth in range(16):
                weights.seek(path.stat().st_size * sixteenth // 16)
                digest.update(weights.read(1 << 16))
    return digest.hexdigest()[:12]


def safetensors_files(folder: Path) -> list[Path]:
    """The one file of weights, or all its shards. There are none if the weights are in another format."""
    if (folder / "model.safetensors").exists():
        return [folder / "model.safetensors"]
    return _shards(folder / "model.safetensors.index.json")


def read_config(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "config.json").read_bytes())
    except ValueError as error:
        raise UserError(f"{folder / 'config.json'} is not valid JSON; save or download the model again.") from error


def read_tokenizer(folder: Path) -> "Tokenizer":
    """The tokenizer without transformers, which takes seconds to import."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _download(model: str, weights: bool) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars, enable_progress_bars

    fetch = partial(snapshot_download, model, revision=REVISIONS.get(model), ignore_patterns=["*/*"])
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()
    folder = Path(fetch(allow_patterns=SMALL_FILES))
    if not (folder / "config.json").exists():
        raise FileNotFoundError(model)
    if not weights:
        return folder
    log.info("Downloading %s, once.", model)
    if log.isEnabledFor(logging.INFO):
        enable_progress_bars()
    for pattern in WEIGHT_FILES:
        fetch(allow_patterns=[pattern])
        if _is_whole(folder):
            return folder
    raise FileNotFoundError(model)


def _advice(model: str, error: Exception) -> str:
    from huggingface_hub.errors import GatedRepoError

    if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
        return (
            f"the model {model} is gated; accept its terms at https://huggingface.co/{model}, "
            "then run `hf auth login` or set HF_TOKEN."
        )
    if re.search(r":\w", model) or "gguf" in model.lower():
        return f"{model} looks like a model for Ollama or llama.cpp; start it there, and add --reader-url."
    remedy = f"try the lighter --reader {LIGHT_READER}" if model == DEFAULT_READER else "check the name"
    return (
        f"the model {model} is not a folder here and could not be downloaded ({type(error).__name__}); "
        f"check the connection, or {remedy}."
    )


def _is_whole(folder: Path) -> bool:
    if not (folder / "config.json").exists():
        return False
    others = (folder / "pytorch_model.bin").exists() or _shards(folder / "pytorch_model.bin.index.json")
    return bool(safetensors_files(folder) or others)


def _shards(index: Path) -> list[Path]:
    """All the files that an index lists, or none: a download that was cut leaves some out."""
    names = set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else set()
    shards = sorted(index.with_name(name) for name in names)
    return shards if all(shard.exists() for shard in shards) else []
