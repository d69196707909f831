"""The virtual-hypothesis paper's own VHLogic, and the methods that it compares with: MLN, cluster MLN, SUM and GRU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from pipeline.solvers.graph.embedding import SCALE
from pipeline.solvers.graph.hypothesis import Hypothesis
from pipeline.solvers.graph.tensors import Hypotheses, sums, unit
from pipeline.solvers.graph.vectors import Vectors, learned, often_used

CLUSTERS = 8
GRU_WORDS = 60
# A question has hundreds of paths, so a weight must move less than the other networks' do.
COUNT_SCALE = 0.02


def formula_keys(formulas: np.ndarray) -> np.ndarray:
    """One number for each row of four directed relations; exact for up to 16,383 relations."""
    return ((formulas.astype(np.int64) + 1) & 0x7FFF) @ (1 << 15 * np.arange(4))


class Mln(nn.Module):
    """The sum over formulas of w(f) x count(f), with one set of weights for each cluster of stems."""

    formulas: Tensor
    centres: Tensor

    def __init__(self, vectors: Vectors, training: Sequence[Hypothesis], clusters: int = 1) -> None:
        super().__init__()
        self.register_buffer("formulas", often_used([formula_keys(one.path_formulas) for one in training]))
        self.register_buffer("centres", torch.zeros(1, vectors.dimension))
        if clusters > 1 and training:
            from sklearn.cluster import KMeans

            stems = np.stack([vectors.words.fixed[one.stem_words].sum(0, np.float32) for one in training])
            clusters = min(clusters, len(np.unique(stems, axis=0)))
            found = KMeans(clusters, n_init=2, random_state=0).fit(unit(torch.from_numpy(stems)).numpy())
            self.centres = torch.from_numpy(found.cluster_centers_).float()
        self.formula_weights = nn.Parameter(torch.zeros(len(self.formulas), len(self.centres)))

    def forward(self, batch: Hypotheses, vectors: Vectors) -> Tensor:
        stems = unit(sums(vectors.words(batch.stem_words), batch.stem_word_questions, batch.size)).detach()
        clusters = torch.cdist(stems, self.centres).argmin(1)
        keys = torch.from_numpy(formula_keys(batch.path_formulas.numpy()))
        weights = learned(self.formula_weights, self.formulas, keys).gather(1, clusters[batch.path_questions, None])
        return COUNT_SCALE * sums(weights[:, 0], batch.path_options, batch.options)


class VhLogic(nn.Module):
    """The sum over the formulas between H and T of w(f) x cos(E(f), E(Rq)). A formula's weight starts at 1."""

    formulas: Tensor

    def __init__(self, vectors: Vectors, training: Sequence[Hypothesis]) -> None:
        super().__init__()
        self.register_buffer("formulas", often_used([formula_keys(one.path_formulas) for one in training]))
        self.formula_weights = nn.Parameter(torch.zeros(len(self.formulas)))

    def forward(self, batch: Hypotheses, vectors: Vectors) -> Tensor:
        found = np.unique(np.column_stack([batch.path_options, batch.path_formulas]), axis=0)
        options, formulas = torch.from_numpy(found[:, 0]), torch.from_numpy(found[:, 1:])
        used, rows = formulas.unique(return_inverse=True)
        meanings = embedding_bag(rows, vectors.relations(used.clamp(min=0)) * (used >= 0)[:, None], mode="sum")
        cosines = (unit(meanings) * vectors.virtual_relation(batch)[batch.option_questions[options]]).sum(1)
        weights = 1 + learned(self.formula_weights, self.formulas, torch.from_numpy(formula_keys(found[:, 1:])))
        return sums(weights * cosines, options, batch.options)


class Sum(nn.Module):
    """The cosine between the sums of the stem's and of the option's word vectors."""

    def forward(self, batch: Hypotheses, vectors: Vectors) -> Tensor:
        stems = self.encode(vectors.words(batch.stem_words), batch.stem_word_questions, batch.size)
        options = self.encode(vectors.words(batch.option_words), batch.word_options, batch.options)
        return SCALE * (unit(stems)[batch.option_questions] * unit(options)).sum(1)

    def encode(self, words: Tensor, texts: Tensor, size: int) -> Tensor:
        return sums(words, texts, size)


class Gru(Sum):
    """The same with a GRU's last state as the encoding."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__()
        self.gru = nn.GRU(vectors.dimension, vectors.dimension)

    def encode(self, words: Tensor, texts: Tensor, size: int) -> Tensor:
        lengths = torch.bincount(texts, minlength=size)
        start = words.new_zeros(1, words.shape[1])
        padded = pad_sequence([torch.cat([start, text[-GRU_WORDS:]]) for text in words.split(lengths.tolist())])
        _, last = self.gru(pack_padded_sequence(padded, lengths.clamp(max=GRU_WORDS) + 1, enforce_sorted=False))
        return last[0]
