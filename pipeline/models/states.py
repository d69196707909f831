"""An encoder's state for each token of hinted inputs, optionally with trained layers laid over it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from pipeline.models import hub, stock
from pipeline.models.batching import map_batches
from pipeline.models.hinted import HIDDEN, Hinted, attention_hints
from pipeline.models.int8 import bert
from pipeline.models.int8.conversion import OVERLAY_PREFIX, can_convert


def window_of(config: dict[str, Any]) -> int:
    """RoBERTa and its kin number positions from after the padding token's."""
    unused = config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0
    return config.get("max_position_embeddings", 512) - unused


def padded_rows(rows: Sequence[np.ndarray], filler: int) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, rows)), batch_first=True, padding_value=filler)


def load_states(folder: Path, overlay: Path, hints: bool, device: torch.device) -> "Int8States | StockStates":
    config = hub.read_config(folder)
    if can_convert(folder, device) and bert.supports(config):
        return Int8States(bert.Int8Bert(folder, config, overlay), hints)
    states = StockStates(folder, device, hints)
    layers = {name.removeprefix(OVERLAY_PREFIX): tensor for name, tensor in load_file(overlay).items()}
    states.model.load_state_dict(layers, strict=False)
    return states


class Int8States:
    def __init__(self, network: bert.Int8Bert, hints: bool) -> None:
        self._network, self._hints = network, hints

    def __call__(self, inputs: Sequence[Hinted]) -> list[torch.Tensor]:
        return map_batches(self._run, inputs, bert.BATCH_TOKENS)

    def _run(self, inputs: list[Hinted]) -> list[torch.Tensor]:
        hints = list(map(attention_hints, inputs)) if self._hints else None
        types = np.concatenate([one.types for one in inputs])
        return list(map(torch.from_numpy, self._network.states([one.tokens for one in inputs], types, hints)))


class StockStates:
    def __init__(self, folder: Path, device: torch.device, hints: bool, dtype: torch.dtype | None = None) -> None:
        self.model, self._device, self._hints = stock.load_model("AutoModel", folder, device, dtype), device, hints

    def __call__(self, inputs: Sequence[Hinted]) -> list[torch.Tensor]:
        def run(batch: list[Hinted]) -> list[torch.Tensor]:
            return [states[: len(one)] for states, one in zip(self.padded(batch).float().cpu(), batch, strict=True)]

        return stock.run_batches(self.model, run, inputs)

    def padded(self, inputs: Sequence[Hinted]) -> torch.Tensor:
        config, length = self.model.config, max(map(len, inputs))
        heads = config.num_attention_heads if self._hints else 1
        mask = torch.zeros(
            len(inputs), heads, length, length, dtype=stock.choose_dtype(self._device), device=self._device
        )
        for scores, one in zip(mask, inputs, strict=True):
            scores[:, :, len(one) :] = HIDDEN
            if self._hints:
                kinds = torch.from_numpy(attention_hints(one)).to(scores)
                scores[:, : len(one), : len(one)] = kinds[torch.arange(heads) % len(kinds)]
        given = {"input_ids": padded_rows([one.tokens for one in inputs], config.pad_token_id)}
        if getattr(config, "type_vocab_size", 0) > 1:
            given["token_type_ids"] = padded_rows([one.types for one in inputs], 0)
        given = {name: tensor.to(self._device) for name, tensor in given.items()}
        return self.model(**given, attention_mask=mask).last_hidden_state
