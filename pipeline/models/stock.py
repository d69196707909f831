"""Loads models through transformers, on the chosen device and in the fastest precision that is safe there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from pipeline.models.names import DEVICES
from support.errors import UserError


def choose_device(name: str) -> torch.device:
    if name not in DEVICES:
        raise UserError(f"there is no device {name!r}; choose from {', '.join(DEVICES)}.")
    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("torch finds no CUDA device; use --device cpu, or install a CUDA build of torch.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def choose_dtype(device: torch.device) -> torch.dtype:
    """bf16 only where the hardware has it, since emulation is slower than fp32. Never fp16: T5 overflows in it."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def load_model(auto_class: str, folder: Path, device: torch.device, dtype: torch.dtype | None = None) -> Any:
    with _loading(folder) as transformers:
        model = getattr(transformers, auto_class).from_pretrained(folder, dtype=dtype or choose_dtype(device))
    return model.to(device).eval()


def load_tokenizer(folder: Path) -> Any:
    with _loading(folder) as transformers:
        return transformers.AutoTokenizer.from_pretrained(folder)


def padded(sequences: Sequence[Sequence[int]], device: torch.device) -> dict[str, torch.Tensor]:
    """Model inputs, padded on the right. The mask hides the padding, so its token does not matter."""
    tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(sequence) for sequence in sequences], batch_first=True)
    mask = torch.arange(tokens.shape[1]) < torch.tensor([len(sequence) for sequence in sequences])[:, None]
    return {"input_ids": tokens.to(device), "attention_mask": mask.long().to(device)}


@contextmanager
def _loading(folder: Path) -> Iterator[Any]:
    import transformers
    from safetensors import SafetensorError

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).partition("\n")[0][:160]
        raise UserError(f"the model in {folder} does not load ({cause}); name another model.") from error
