"""Finds a model's files: in a folder, in the Hugging Face cache, or else on the hub."""

import hashlib
import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.models.names import DEFAULT_READER, LIGHT_READER
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import log

if TYPE_CHECKING:
    from tokenizers import Tokenizer

SMALL_FILES = ["*.json", "*.model", "*.txt", "*.jinja"]
# In order of preference. Repositories often hold several formats, each of gigabytes.
WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]


def locate(model: str) -> Path:
    """The local folder of `model`. A model that is already here causes no network traffic."""
    from huggingface_hub import try_to_load_from_cache

    if Path(model).is_dir():
        if not _is_whole(Path(model)):
            raise UserError(f"{model} lacks config.json or weights; name a folder written by save_pretrained.")
        return Path(model)
    try:
        config = try_to_load_from_cache(model, "config.json")
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        return _download(model)
    except Exception as error:  # The hub's client raises the exceptions of several libraries.
        remedy = f"try the lighter --reader {LIGHT_READER}" if model == DEFAULT_READER else "check the name"
        raise UserError(
            f"the model {model} is not a folder here and could not be downloaded ({type(error).__name__}); "
            f"check the connection, or {remedy}."
        ) from error


def identity(model: str) -> str:
    """What records and fusions call the model. A folder goes by its name and contents, since its path may change."""
    if not Path(model).is_dir():
        return model
    digest = hashlib.sha256()
    for path in sorted(path for pattern in WEIGHT_FILES for path in Path(model).glob(pattern)):
        with path.open("rb") as weights:
            for sixteenth in range(16):
                weights.seek(path.stat().st_size * sixteenth // 16)
                digest.update(weights.read(1 << 16))
    return f"{Path(model).resolve().name}@{digest.hexdigest()[:12]}"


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


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars, enable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()
    folder = Path(snapshot_download(model, allow_patterns=SMALL_FILES, ignore_patterns=["*/*"]))
    log.info("Downloading %s, once.", model)
    if log.isEnabledFor(logging.INFO):
        enable_progress_bars()
    for weights in WEIGHT_FILES:
        snapshot_download(model, allow_patterns=[weights])
        if _is_whole(folder):
            return folder
    raise FileNotFoundError(model)


def _is_whole(folder: Path) -> bool:
    """A download that was cut leaves some files out, so each shard that an index lists must be there."""
    if not (folder / "config.json").exists():
        return False
    if (folder / "model.safetensors").exists() or (folder / "pytorch_model.bin").exists():
        return True
    return any(
        all((folder / shard).exists() for shard in json.loads(index.read_bytes())["weight_map"].values())
        for index in folder.glob("*.index.json")
    )
