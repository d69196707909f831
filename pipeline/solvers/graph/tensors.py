"""Hypotheses joined into flat tensors, and the few operations on groups of rows that the networks share."""

from collections.abc import Sequence, Sized

import numpy as np
import torch
from torch import Tensor

from kb.walks import KINDS
from pipeline.solvers.graph.hypothesis import Hypothesis


class Hypotheses:
    """Rows of heads, tails, pairs, paths, words and options. `head_questions` is each head's question, and so on."""

    def __init__(self, each: Sequence[Hypothesis]) -> None:
        def joined(field: str) -> Tensor:
            return torch.from_numpy(np.concatenate([getattr(one, field) for one in each]))

        def owners(field: str) -> Tensor:
            return _owners([getattr(one, field) for one in each])

        self.size = len(each)
        self.heads, self.head_features, self.head_questions = joined("heads"), joined("head_features"), owners("heads")
        self.tails, self.tail_features, self.tail_questions = joined("tails"), joined("tail_features"), owners("tails")
        self.option_questions = owners("option_words")
        self.options = len(self.option_questions)
        self.first_options = _firsts(self.option_questions, self.size)
        self.tail_options = joined("tail_options") + self.first_options[self.tail_questions]
        self.polarities = torch.tensor([one.polarity for one in each])[self.option_questions]

        self.totals, self.counts, pair_questions = joined("totals"), joined("counts"), owners("totals")
        first_pairs = _firsts(pair_questions, self.size)
        within = torch.arange(len(pair_questions)) - first_pairs[pair_questions]
        widths = torch.bincount(self.tail_questions, minlength=self.size)[pair_questions]
        self.pair_heads = _firsts(self.head_questions, self.size)[pair_questions] + within // widths
        self.pair_tails = _firsts(self.tail_questions, self.size)[pair_questions] + within % widths

        self.path_questions, self.path_shares = owners("path_cells"), joined("path_shares")
        self.path_cells = joined("path_cells") + KINDS * first_pairs[self.path_questions]
        self.path_formulas = joined("path_formulas")

        self.remainder, self.remainder_questions = joined("remainder"), owners("remainder")
        self.stem_words, self.stem_word_questions = joined("stem_words"), owners("stem_words")
        option_words = [words for one in each for words in one.option_words]
        self.option_words, self.word_options = torch.from_numpy(np.concatenate(option_words)), _owners(option_words)

    @property
    def path_options(self) -> Tensor:
        return self.tail_options[self.pair_tails[self.path_cells // KINDS]]

    def by_question(self, per_option: Tensor) -> list[np.ndarray]:
        return np.split(per_option.detach().numpy(), self.first_options[1:].numpy())


def _owners(groups: Sequence[Sized]) -> Tensor:
    return torch.from_numpy(np.repeat(np.arange(len(groups)), [len(group) for group in groups]))


def _firsts(owners: Tensor, size: int) -> Tensor:
    return torch.searchsorted(owners, torch.arange(size))


def sums(values: Tensor, groups: Tensor, size: int) -> Tensor:
    return values.new_zeros((size, *values.shape[1:])).index_add(0, groups, values)


def shares(logits: Tensor, groups: Tensor, size: int) -> Tensor:
    """A softmax within each group."""
    weights = logits.clamp(-20, 20).exp()
    return weights / sums(weights, groups, size)[groups]


def unit(vectors: Tensor) -> Tensor:
    """A zero vector stays zero."""
    return torch.nn.functional.normalize(vectors, dim=-1, eps=1e-4)
