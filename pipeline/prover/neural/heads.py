"""PRover's classifiers over an encoder's states, after Saha et al. (2020), section 3.3."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.prover.neural.checkpoint import Architecture


class Logits(NamedTuple):
    """The nodes are the sentences and then one more: NAF, or the hypothesis where there is one."""

    answers: Tensor
    """Whether what the statement speaks of holds, and whether the statement denies it.

    Learnt as one class, their exclusive-or gives a small network no gradient to start from.
    """
    nodes: Tensor
    rules: Tensor
    """Whether each node is a rule. The paper takes this from the gold files, which a user's text has not."""
    vectors: Tensor


class Heads(nn.Module):
    def __init__(self, width: int, architecture: Architecture) -> None:
        super().__init__()
        self.answer = _classifier(width, width, 2)
        self.node, self.rule, self.edge = (_classifier(inputs * width, width, 1) for inputs in (1, 1, 3))
        self.naf, self.matching = nn.Linear(width, width), nn.Linear(width, width)
        self.architecture = architecture

    def forward(self, states: Tensor, sentences: Tensor, counts: Tensor) -> Logits:
        """`sentences` gives each token's sentence, of which each input has `counts`. Inputs are padded alike."""
        places = torch.arange(int(counts.max()) + 1, device=states.device)
        members = (sentences[:, None, :] == places[:, None]).to(states.dtype)
        means = members @ states / members.sum(-1, keepdim=True).clamp(min=1)
        first = states[:, 0]
        naf = self.naf(first) if self.architecture.learns_naf else torch.randn_like(first)
        vectors = torch.where((places == counts[:, None])[..., None], naf[:, None], means)
        return Logits(self.answer(first), self.node(vectors)[..., 0], self.rule(vectors)[..., 0], vectors)

    def edges(self, sources: Tensor, targets: Tensor) -> Tensor:
        logits = self.edge(torch.cat([sources, targets, targets - sources], dim=-1))[..., 0]
        if not self.architecture.hints:
            return logits
        # The paper's head has no product of the two ends, and is slow to learn whether they match.
        return logits + (self.matching(sources) * targets).sum(-1) / sources.shape[-1] ** 0.5


def answer_log_odds(holds: float, denies: float) -> float:
    """That exactly one of the two is so."""
    return float(np.logaddexp(holds, denies) - np.logaddexp(0, holds + denies))


def _classifier(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.Tanh(), nn.Linear(width, outputs))
