"""Sentences to unit vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from pipeline.models import hub, stock
from pipeline.models.int8 import bert
from pipeline.models.int8.conversion import can_convert
from reasoned_plumbing.devices import choose_device

# The length that the sentence-transformers models were published with.
MOST_TOKENS = 256


class SentenceEncoder:
    """A mean-pooling sentence-transformers model."""

    def __init__(self, model: str, device: str = "auto") -> None:
        where, folder = choose_device(device), hub.locate(model)
        config = hub.read_config(folder)
        self._tokenizer = hub.read_tokenizer(folder)
        # A query is a stem and then an option, and it is the option that must survive.
        self._tokenizer.enable_truncation(MOST_TOKENS, direction="left")
        fast = can_convert(folder, where) and bert.supports(config)
        self._network = bert.Int8Bert(folder, config) if fast else StockEncoder(folder, where)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        sequences = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        vectors = self._network.summed_states(sequences)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class StockEncoder:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._model, self._device = stock.load_model("AutoModel", folder, device), device

    def summed_states(self, sequences: Sequence[list[int]]) -> np.ndarray:
        return np.stack(stock.run_batches(self._model, self._run, sequences))

    def _run(self, sequences: list[list[int]]) -> list[np.ndarray]:
        inputs = stock.padded(sequences, self._device)
        states = self._model(**inputs).last_hidden_state.float()
        return list((states * inputs["attention_mask"][..., None]).sum(dim=1).cpu().numpy())
