"""A language model as a judge of multiple choice: how likely each option's letter is as its answer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from tokenizers import Tokenizer

from pipeline.models import hub, stock
from pipeline.models.int8 import t5
from pipeline.models.int8.conversion import can_convert
from pipeline.readers.layouts import LABELLED, TERSE
from reasoned_plumbing.devices import choose_device
from reasoned_plumbing.errors import UserError

# FLAN-T5 was tuned on inputs of this length, and attention's cost grows with its square.
MOST_TOKENS = 2048
FLAN_VOCABULARY, LARGE_WIDTH = 32128, 1024
CHAT_ANSWER_OPENING = "The correct answer is "


class Network(Protocol):
    def next_logits(self, prompts: Sequence[list[int]], opening: list[int], candidates: list[int]) -> np.ndarray:
        """For each prompt, the candidates' logits as the token after `opening`."""


class LanguageModel:
    """Any Hugging Face encoder-decoder or causal model, by name or folder."""

    def __init__(self, model: str, device: str = "auto") -> None:
        where, folder = choose_device(device), hub.locate(model)
        config = hub.read_config(folder)
        self._network: Network
        self._before: list[int]
        self.layout = TERSE if _reads_tersely(config) else LABELLED
        if can_convert(folder, where) and t5.supports(config):
            self._tokenizer = hub.read_tokenizer(folder)
            self._network = t5.Int8T5(folder, config)
            self._before, self._after = [], [config["eos_token_id"]]
            self._opening = [config["decoder_start_token_id"], *self._encode(self.layout.opening)]
            positions = None
        else:
            network = self._network = StockNetwork(folder, where, bool(config.get("is_encoder_decoder")))
            self._load_stock_framing(folder, network)
            positions = getattr(network.config, "max_position_embeddings", None)
        # A question that mentions "</s>" must not end the prompt.
        self._tokenizer.encode_special_tokens = True
        self._letters = [token for token in map(self._tokenizer.token_to_id, self.layout.tokens) if token is not None]
        if len(self._letters) < len(self.layout.marks):
            raise UserError(f"the model {model} has no tokens for the letters A to Z; name another model.")
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("<unk>", "[UNK]")}
        framing = len(self._before) + len(self._after) + len(self._opening)
        self.window = min(positions or MOST_TOKENS, MOST_TOKENS) - framing

    def _load_stock_framing(self, folder: Path, network: "StockNetwork") -> None:
        """Finds the tokens that go around a prompt, and those with which the answer opens."""
        wrapper = stock.load_tokenizer(folder)
        self._tokenizer = _bare(wrapper, folder)
        marker = "\ue000"
        if wrapper.chat_template and not network.has_encoder:
            turn = [{"role": "user", "content": marker}]
            before, after = wrapper.apply_chat_template(turn, tokenize=False, add_generation_prompt=True).split(marker)
            self._before, self._after = self._encode(before), self._encode(after)
            self._opening = self._encode(CHAT_ANSWER_OPENING + self.layout.opening)
            return
        sample = self._tokenizer.encode("word")
        inner = [position for position, special in enumerate(sample.special_tokens_mask) if not special]
        self._before, self._after = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        if network.has_encoder:
            self._opening = [network.decoder_start, *self._before, *self._encode(self.layout.opening)]
        else:
            self._after, self._opening = [], self._encode(f" {self.layout.opening}")

    def count_tokens(self, text: str) -> int:
        return len(self._encode(text))

    def unknown_share(self, text: str) -> float:
        """The share of the text's characters for which the model has no token."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        spans = zip(encoding.ids, encoding.offsets, strict=True)
        return sum(end - start for token, (start, end) in spans if token in self._unknown) / max(len(text), 1)

    def letter_logits(self, prompts: Sequence[str]) -> np.ndarray:
        """A row for each prompt, and a column for each of the layout's marks."""
        sequences = [[*self._before, *self._encode(prompt), *self._after] for prompt in prompts]
        return self._network.next_logits(sequences, self._opening, self._letters)

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids


def _reads_tersely(config: dict[str, Any]) -> bool:
    """FLAN-T5 from the large size up, or a model with its shape. The base size loses two points by that layout."""
    return t5.supports(config) and config["vocab_size"] == FLAN_VOCABULARY and config["d_model"] >= LARGE_WIDTH


def _bare(wrapper: Any, folder: Path) -> Tokenizer:
    if not hasattr(wrapper, "backend_tokenizer"):
        raise UserError(f"the model in {folder} has no tokenizer for the tokenizers library; name another model.")
    wrapper.backend_tokenizer.no_padding()
    wrapper.backend_tokenizer.no_truncation()
    return wrapper.backend_tokenizer


class StockNetwork:
    def __init__(self, folder: Path, device: torch.device, has_encoder: bool) -> None:
        self._model = stock.load_model(
            "AutoModelForSeq2SeqLM" if has_encoder else "AutoModelForCausalLM", folder, device
        )
        self._device, self.has_encoder = device, has_encoder
        self.config = self._model.config
        self.decoder_start: int = self._model.generation_config.decoder_start_token_id

    def next_logits(self, prompts: Sequence[list[int]], opening: list[int], candidates: list[int]) -> np.ndarray:
        def run(batch: list[list[int]]) -> list[np.ndarray]:
            logits = self._decode(batch, opening) if self.has_encoder else self._continue(batch, opening)
            return list(logits[:, candidates].float().cpu().numpy())

        return np.stack(stock.run_batches(self._model, run, prompts))

    def _decode(self, prompts: list[list[int]], opening: list[int]) -> torch.Tensor:
        openings = torch.tensor([opening] * len(prompts), device=self._device)
        inputs = stock.padded(prompts, self._device)
        return self._model(**inputs, decoder_input_ids=openings, use_cache=False).logits[:, -1]

    def _continue(self, prompts: list[list[int]], opening: list[int]) -> torch.Tensor:
        inputs = stock.padded([prompt + opening for prompt in prompts], self._device)
        # Counted from the end, so that it holds whether or not the model drops the other positions' logits.
        last = inputs["attention_mask"].sum(dim=1) - 1 - inputs["input_ids"].shape[1]
        logits = self._model(**inputs, logits_to_keep=-int(last.min()), use_cache=False).logits
        return logits[torch.arange(len(prompts)), last]
