"""How likely a model, run by transformers, finds each of several ways to go on from a prompt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pipeline.models import stock


@dataclass(frozen=True)
class Choice:
    prompt: list[int]
    endings: list[list[int]]

    def __len__(self) -> int:
        """The tokens that it takes in a batch: each ending of several tokens gets a copy of the prompt's state."""
        longest = max(map(len, self.endings))
        return len(self.prompt) if longest == 1 else (len(self.prompt) + longest) * len(self.endings)


class Network:
    def __init__(self, model: Any) -> None:
        self.model = model

    def log_likelihoods(self, choices: Sequence[Choice], opening: list[int]) -> list[np.ndarray]:
        """For each choice, the log-probability of each ending after the prompt and `opening`."""

        def run(batch: list[Choice]) -> list[np.ndarray]:
            endings = [ending for choice in batch for ending in choice.endings]
            counts = [len(choice.endings) for choice in batch]
            owners = torch.arange(len(batch)).repeat_interleave(torch.tensor(counts)).to(self.model.device)
            targets = stock.padded(endings, self.model.device)
            tokens, mask = targets["input_ids"], targets["attention_mask"]
            with _exact_logits(self.model, tokens.unique()):
                logits = self._logits([choice.prompt for choice in batch], opening, owners, tokens[:, :-1])
            steps = logits.gather(2, tokens[..., None])[..., 0] - logits.logsumexp(dim=2)
            return [part.numpy() for part in (steps * mask).sum(dim=1).double().cpu().split(counts)]

        return stock.run_batches(self.model, run, choices)

    def _logits(
        self, prompts: list[list[int]], opening: list[int], owners: torch.Tensor, fed: torch.Tensor
    ) -> torch.Tensor:
        """For each row of `fed`, the logits after its owner's prompt and the opening, and after each of its tokens."""
        raise NotImplementedError


class CausalNetwork(Network):
    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__(stock.load_model("AutoModelForCausalLM", folder, device, dtype))

    def _logits(
        self, prompts: list[list[int]], opening: list[int], owners: torch.Tensor, fed: torch.Tensor
    ) -> torch.Tensor:
        inputs = stock.padded([prompt + opening for prompt in prompts], self.model.device, "left")
        tokens, mask = inputs["input_ids"], inputs["attention_mask"]
        steps = fed.shape[1]
        first = self._forward(tokens, mask, 1, use_cache=steps > 0)
        if not steps:
            return first.logits[owners, -1:]
        longer_mask = torch.cat([mask[owners], torch.ones_like(fed)], dim=1)
        # transformers renamed the cache in the course of version 5.
        name = next((name for name in ("cache", "past_key_values") if name in first), None)
        if name is None or not hasattr(self.model.config.get_text_config(), "num_attention_heads"):
            # A model without attention, such as Mamba, goes on from its state by only one token at a time.
            whole = torch.cat([tokens[owners], fed], dim=1)
            return self._forward(whole, longer_mask, steps + 1, use_cache=False).logits[:, -steps - 1 :]
        first[name].reorder_cache(owners)
        rest = self._forward(fed, longer_mask, steps, **{name: first[name]})
        return torch.cat([first.logits[owners, -1:], rest.logits], dim=1)

    def _forward(self, tokens: torch.Tensor, mask: torch.Tensor, kept: int, **caching: Any) -> Any:
        positions = (mask.cumsum(dim=1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        return self.model(tokens, attention_mask=mask, position_ids=positions, logits_to_keep=kept, **caching)


class EncoderDecoderNetwork(Network):
    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__(stock.load_model("AutoModelForSeq2SeqLM", folder, device, dtype))

    def next_logits(self, prompts: Sequence[list[int]], opening: list[int], candidates: list[int]) -> np.ndarray:
        endings = [[token] for token in candidates]
        return np.stack(self.log_likelihoods([Choice(prompt, endings) for prompt in prompts], opening))

    def _logits(
        self, prompts: list[list[int]], opening: list[int], owners: torch.Tensor, fed: torch.Tensor
    ) -> torch.Tensor:
        inputs = stock.padded(prompts, self.model.device)
        openings = torch.tensor([opening] * len(prompts), device=self.model.device)
        if not fed.shape[1]:
            return self.model(**inputs, decoder_input_ids=openings, use_cache=False).logits[owners, -1:]
        states = self.model.get_encoder()(**inputs).last_hidden_state
        return self.model(
            encoder_outputs=(states[owners],),
            attention_mask=inputs["attention_mask"][owners],
            decoder_input_ids=torch.cat([openings[owners], fed], dim=1),
            use_cache=False,
        ).logits[:, len(opening) - 1 :]


@contextmanager
def _exact_logits(model: Any, tokens: torch.Tensor) -> Iterator[None]:
    """Computes these tokens' logits in fp32. In bf16, logits near 20 lie 0.125 apart, so options would often tie."""

    def recompute(head: torch.nn.Linear, inputs: tuple[torch.Tensor], logits: torch.Tensor) -> torch.Tensor:
        bias = None if head.bias is None else head.bias[tokens].float()
        logits = logits.float()
        logits[..., tokens] = torch.nn.functional.linear(inputs[0].float(), head.weight[tokens].float(), bias)
        return logits

    with model.get_output_embeddings().register_forward_hook(recompute):
        yield
