"""TransE on the virtual hypothesis: the score is -||E(H) + E(Rq) - E(T)||."""

import torch
from torch import Tensor, nn

from pipeline.solvers.graph.hypothesis import FEATURES
from pipeline.solvers.graph.logic import small_network
from pipeline.solvers.graph.tensors import Hypotheses, shares, sums, unit
from pipeline.solvers.graph.vectors import Vectors

SCALE = 5.0


class Embedding(nn.Module):
    """E(H) and E(T) are weighted sums cut to unit length, or the distance would mostly measure an option's length."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__()
        self.head_gate, self.tail_gate = small_network(FEATURES), small_network(FEATURES)
        self.translation = nn.Parameter(torch.tensor(0.1))
        self.log_scale = nn.Parameter(torch.tensor(0.0))

    def forward(self, batch: Hypotheses, vectors: Vectors) -> Tensor:
        heads = shares(self.head_gate(batch.head_features), batch.head_questions, batch.size)
        tails = shares(self.tail_gate(batch.tail_features), batch.tail_options, batch.options)
        start = unit(sums(heads * vectors.nodes(batch.heads), batch.head_questions, batch.size))
        end = unit(sums(tails * vectors.nodes(batch.tails), batch.tail_options, batch.options))
        predicted = start + self.translation * vectors.virtual_relation(batch)
        scores = -SCALE * self.log_scale.exp() * (predicted[batch.option_questions] - end).norm(dim=1)

        # Nothing is known for or against an option without entities, so it gets the others' mean.
        linked = (torch.bincount(batch.tail_options, minlength=batch.options) > 0).float()
        total, count = (sums(values, batch.option_questions, batch.size) for values in (scores * linked, linked))
        means = (total / count.clamp(min=1))[batch.option_questions]
        return torch.where(linked > 0, scores, means) * batch.polarities
