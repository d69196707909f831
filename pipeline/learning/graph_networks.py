"""Trains a model under the paper's joint objective: G = alpha x logic + beta x embedding, with a margin and L2."""

import random
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from pipeline.solvers.graph.hypothesis import Hypothesis
from pipeline.solvers.graph.model import SEED, Model
from pipeline.solvers.graph.tensors import Hypotheses
from reasoned_plumbing.messages import progress

Scores = TypeVar("Scores", Tensor, np.ndarray)

ALPHA, MARGIN = 0.6, 1.0
EPOCHS, BATCH = 4, 48
RATE, VECTOR_RATE, VECTOR_L2 = 1e-2, 3e-3, 1e-3


def joint(scores: Sequence[Scores]) -> Scores:
    return scores[0] if len(scores) == 1 else ALPHA * scores[0] + (1 - ALPHA) * scores[1]


def margin_loss(scores: Tensor, batch: Hypotheses, keys: Tensor) -> Tensor:
    """max(0, margin - G(right) + G(wrong)), summed over each question's wrong options."""
    right = (batch.first_options + keys)[batch.option_questions]
    wrong = right != torch.arange(batch.options)
    return (MARGIN - scores[right] + scores).clamp(min=0)[wrong].sum() / batch.size


def fit(model: Model, hypotheses: Sequence[Hypothesis], keys: Sequence[int], learn_vectors: bool = True) -> Model:
    generator = random.Random(SEED)
    order = generator.sample(range(len(hypotheses)), len(hypotheses))
    batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    model.vectors.requires_grad_(learn_vectors)
    groups = [
        {"params": model.vectors.parameters(), "lr": VECTOR_RATE, "weight_decay": VECTOR_L2},
        {"params": model.networks.parameters(), "lr": RATE, "weight_decay": 1e-4},
    ]
    optimiser = torch.optim.Adam(groups, fused=True)
    steps = [batch for _ in range(EPOCHS) for batch in generator.sample(batches, len(batches))]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(steps))
    for positions in progress(f"Training {' and '.join(model.networks)}", "batches", steps):
        batch = Hypotheses([hypotheses[position] for position in positions])
        right = torch.tensor([keys[position] for position in positions])
        scores = model(batch)
        loss = _loss(scores, batch, right)
        if loss.requires_grad:
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return model


def _loss(scores: dict[str, Tensor], batch: Hypotheses, keys: Tensor) -> Tensor:
    columns = list(scores.values())
    if "mln" in scores or "cluster-mln" in scores:
        # A Markov logic network is a softmax over the options, fitted by likelihood.
        by_question = columns[0].split(torch.bincount(batch.option_questions).tolist())
        padded = torch.nn.utils.rnn.pad_sequence(list(by_question), batch_first=True, padding_value=-1e9)
        return torch.nn.functional.cross_entropy(padded, keys)
    # Each network also answers alone, so each must keep the margin alone too.
    return torch.stack([margin_loss(column, batch, keys) for column in (joint(columns), *columns)]).sum()
