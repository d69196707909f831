"""The word, node and relation vectors as the networks see them: the built ones, plus what training has added."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from kb.space import Space
from pipeline.solvers.graph.hypothesis import Hypothesis
from pipeline.solvers.graph.tensors import Hypotheses, sums, unit

# A row that few questions use would only help to learn those questions by heart.
MIN_USES = 3


class Table(nn.Module):
    """A memory-mapped table, with a learned change for some of its rows."""

    rows: Tensor

    def __init__(self, fixed: np.ndarray, rows: Tensor) -> None:
        super().__init__()
        self.fixed = fixed
        self.register_buffer("rows", rows)
        self.changes = nn.Parameter(torch.zeros(len(rows), fixed.shape[1]))

    def forward(self, wanted: Tensor) -> Tensor:
        return torch.from_numpy(self.fixed[wanted.numpy()]).float() + learned(self.changes, self.rows, wanted)


def learned(values: Tensor, keys: Tensor, wanted: Tensor) -> Tensor:
    """The values of the wanted keys, and zero for those that are not among the sorted `keys`."""
    if not len(keys):
        return values.new_zeros((len(wanted), *values.shape[1:]))
    at = torch.searchsorted(keys, wanted.long()).clamp(max=len(keys) - 1)
    return values.index_select(0, at) * (keys[at] == wanted).view(-1, *[1] * (values.dim() - 1))


def often_used(per_question: Sequence[np.ndarray]) -> Tensor:
    keys, uses = np.unique(np.concatenate([np.empty(0, int), *map(np.unique, per_question)]), return_counts=True)
    return torch.from_numpy(keys[(uses >= MIN_USES) & (keys >= 0)])


class Vectors(nn.Module):
    def __init__(self, space: Space, training: Sequence[Hypothesis] = ()) -> None:
        super().__init__()
        words = [np.concatenate([one.stem_words, *one.option_words]) for one in training]
        self.words = Table(space.words.table, often_used(words))
        self.nodes = Table(space.nodes, often_used([np.concatenate([one.heads, one.tails]) for one in training]))
        self.relations = Table(space.relations, often_used([one.path_formulas for one in training]))
        self.dimension = space.relations.shape[1]

    def virtual_relation(self, batch: Hypotheses) -> Tensor:
        """E(Rq). With no word left it is zero: it moves nothing, and is as close to one formula as to another."""
        return unit(sums(self.words(batch.remainder), batch.remainder_questions, batch.size))
