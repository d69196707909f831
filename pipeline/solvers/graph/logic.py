"""The walks' part of `logic`: an option is supported by the formulas that join the stem's entities to its own.

A formula's weight is w(f) x exp(k cos(E(f), E(Rq))), which unlike a bare cosine never turns a path into evidence
against. A pair's support grows with the logarithm of its weighted paths, so that no one pair decides, and the pairs
are averaged with learned weights for their entities, which is how meaningless pairs are put aside.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, softplus

from kb.walks import DENIED, KINDS
from pipeline.solvers.graph.hypothesis import FEATURES
from pipeline.solvers.graph.tensors import Hypotheses, shares, sums
from pipeline.solvers.graph.vectors import Vectors

HIDDEN = 16
# Training has seen one graph. These bounds keep a shorter path worth more in a graph of any other density.
GATE_RANGE, LONGER_PATH_SHARE = 0.7, 0.5


def small_network(inputs: int, outputs: int = 1) -> nn.Module:
    """Starts by giving zero for every input."""
    last = nn.Linear(HIDDEN, outputs, bias=False)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.Tanh(), last)


class Logic(nn.Module):
    def __init__(self, vectors: Vectors) -> None:
        super().__init__()
        self.relation_weights = nn.Parameter(torch.zeros(len(vectors.relations.fixed)))
        self.closeness = nn.Parameter(torch.tensor(1.0))
        # By kind of path: the logarithm of the strength that counts as 1, and the weight of its support.
        self.log_units = nn.Parameter(torch.tensor([-7.0, -7.0, -9.0, -11.0, -7.0]))
        self.kind_weights = nn.Parameter(torch.tensor([1.0, 0.0, 0.0, 0.0, -2.0]))
        self.head_gate, self.tail_gate = small_network(FEATURES), small_network(FEATURES)
        self.pair_gate = small_network(2 * FEATURES + 2 * KINDS + 4)

    def forward(self, batch: Hypotheses, vectors: Vectors) -> Tensor:
        return self._scores(batch, self._support(batch, vectors)[0])

    def explained(self, batch: Hypotheses, vectors: Vectors) -> tuple[Tensor, Tensor]:
        """The scores, and what each path adds to its option's. A path stands for the weaker ones of its cell too."""
        cells, weighted = self._support(batch, vectors)
        within = weighted / sums(weighted, batch.path_cells, cells.numel())[batch.path_cells]
        paths = cells.flatten()[batch.path_cells] * within * batch.polarities[batch.path_options]
        return self._scores(batch, cells), paths

    def _scores(self, batch: Hypotheses, cells: Tensor) -> Tensor:
        return sums(cells.sum(1), batch.tail_options[batch.pair_tails], batch.options) * batch.polarities

    def _support(self, batch: Hypotheses, vectors: Vectors) -> tuple[Tensor, Tensor]:
        weighted = batch.path_shares * self._formula_weights(batch, vectors)
        mean_weights = sums(weighted, batch.path_cells, batch.totals.numel()).view_as(batch.totals)
        support = torch.log1p(batch.totals * mean_weights / self.log_units.exp())

        head_of, tail_of = batch.pair_heads, batch.pair_tails
        near = support[:, :2].detach()
        # A head that is as close to every option tells none apart.
        usual = [
            (sums(near, owner, count) / torch.bincount(owner, minlength=count).clamp(min=1)[:, None])[owner]
            for owner, count in ((head_of, len(batch.heads)), (tail_of, len(batch.tails)))
        ]
        evidence = torch.cat([support.detach(), torch.log1p(batch.counts), *usual], 1) / 3
        about = torch.cat([batch.head_features[head_of], batch.tail_features[tail_of], evidence], 1)
        signs = torch.where(torch.arange(KINDS) == DENIED, -1, 1)
        support = support * signs * self._kind_weights() * (GATE_RANGE * self.pair_gate(about).tanh()).exp()

        heads = shares(self.head_gate(batch.head_features)[:, 0], batch.head_questions, batch.size)
        tails = shares(self.tail_gate(batch.tail_features)[:, 0], batch.tail_options, batch.options)
        return support * (heads[head_of] * tails[tail_of])[:, None], weighted

    def _kind_weights(self) -> Tensor:
        direct, denied = softplus(self.kind_weights[:1]), softplus(self.kind_weights[DENIED:])
        longer = (LONGER_PATH_SHARE * self.kind_weights[1:DENIED].sigmoid()).cumprod(0)
        return torch.cat([direct, direct * longer, denied])

    def _formula_weights(self, batch: Hypotheses, vectors: Vectors) -> Tensor:
        # Row 0 stands for the padding of short formulas.
        present = torch.bincount(batch.path_formulas.flatten() + 1, minlength=1) > 0
        present[0] = True
        formulas = (present.cumsum(0) - 1)[batch.path_formulas + 1]
        used = present.nonzero()[1:, 0] - 1
        relations = torch.cat([torch.zeros(1, vectors.dimension), vectors.relations(used)])
        with torch.no_grad():
            lengths = embedding_bag(formulas, relations, mode="sum").norm(dim=1).clamp(min=1e-3)
        # E(f) is a sum, so its product with E(Rq) is a sum of products that are each computed once.
        products = vectors.virtual_relation(batch) @ relations.T
        at = formulas + len(relations) * batch.path_questions[:, None]
        cosines = products.flatten().index_select(0, at.flatten()).view_as(at).sum(1) / lengths
        own = torch.cat([torch.zeros(1), self.relation_weights[used]]).index_select(0, formulas.flatten())
        return (own.view_as(formulas).sum(1) + self.closeness * cosines).clamp(-8, 8).exp()
