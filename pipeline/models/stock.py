"""Loads models through transformers, on the chosen device and in the fastest precision that is safe there."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch

from pipeline.models.batching import Item, Result, map_batches
from reasoned_plumbing.devices import FULL_GPU, gpu_bytes, needing_room
from reasoned_plumbing.errors import UserError

CPU_BATCH_TOKENS = 2048
# Enough for a token's attention scores in a long prompt, or for its logits in a large vocabulary.
GPU_BYTES_PER_TOKEN = 1 << 20
DTYPES = {"bf16": torch.bfloat16, "fp32": torch.float32}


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
    with needing_room():
        return model.to(device).eval()


def run_batches(model: Any, run: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item]) -> list[Result]:
    """One result per item. A batch that a GPU has no room for after all, as when it is shared, is run in halves."""

    def run_or_halve(batch: list[Item]) -> list[Result]:
        # The halves wait until the error is gone, because its traceback holds the tensors.
        with suppress(torch.OutOfMemoryError):
            return list(run(batch))
        if len(batch) == 1:
            raise UserError(FULL_GPU)
        return run_or_halve(batch[: len(batch) // 2]) + run_or_halve(batch[len(batch) // 2 :])

    return map_batches(run_or_halve, items, _batch_tokens(model), threaded=False)


def _batch_tokens(model: Any) -> int:
    if model.device.type == "cpu":
        return CPU_BATCH_TOKENS
    return (gpu_bytes(model.device) - model.get_memory_footprint()) // GPU_BYTES_PER_TOKEN


def load_tokenizer(folder: Path) -> Any:
    with _loading(folder) as transformers:
        wrapper = transformers.AutoTokenizer.from_pretrained(folder)
    if not hasattr(wrapper, "backend_tokenizer"):
        raise UserError(f"the model in {folder} has no tokenizer for the tokenizers library; name another model.")
    wrapper.backend_tokenizer.no_padding()
    wrapper.backend_tokenizer.no_truncation()
    return wrapper


def padded(sequences: Sequence[Sequence[int]], device: torch.device, side: str = "right") -> dict[str, torch.Tensor]:
    """Model inputs. The mask hides the padding, so its token does not matter."""
    rows = [torch.tensor(sequence) for sequence in sequences]
    pad = partial(torch.nn.utils.rnn.pad_sequence, batch_first=True, padding_side=side)
    return {"input_ids": pad(rows).to(device), "attention_mask": pad([torch.ones_like(row) for row in rows]).to(device)}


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
