"""The sentences that either index or its own passage has for a question, measured against stem and options."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.solvers import own_passage
from pipeline.solvers.contract import Batch, Passage
from pipeline.solvers.search import dense_hits, lexical_hits, query_vectors

OWN_SENTENCES = 20
# They ask the question and say nothing of its subject, yet they are rare enough in statements to look important.
ASKING_WORDS = (
    "what which who whom whose where when why how do does did would could should can will following best most likely "
    "statement describes explains example one"
)


@dataclass(frozen=True)
class Candidates:
    passages: list[Passage]
    terms: list[set[str]]
    stem_share: np.ndarray
    """By sentence: how much of the stem it has, counting rare terms for more."""
    option_share: np.ndarray
    """By option and sentence: the same for the terms that set the option apart."""
    cosine: np.ndarray
    """By option and sentence: the nearness to the stem with the option. Zero without a dense index."""


def candidates(batch: Batch) -> list[Candidates]:
    resources, store = batch.resources, batch.resources.sentences
    has_dense = "dense" in resources.knowledge
    searches = [batch.evidence(search) for search in ([lexical_hits, dense_hits] if has_dense else [lexical_hits])]
    [asking] = resources.lucene.terms([ASKING_WORDS])
    result = []
    for position, question in enumerate(batch.questions):
        rows = sorted({hit.row for search in searches for hits in search[position] for hit in hits})
        own = [text for _, text in own_passage.ranked_sentences(question, OWN_SENTENCES)]
        passages = [Passage(store.text(row), store.source(row), None) for row in rows]
        passages += [Passage(text, own_passage.SOURCE, None) for text in own]
        stem, *rest = resources.lucene.terms([question.stem, *question.options, *(p.text for p in passages)])
        options, sentences = rest[: len(question.options)], rest[len(question.options) :]
        common = set.intersection(*options)
        telling = [option - common - stem or option - common or option for option in options]
        shares = _shares([stem - asking, *telling], sentences, resources.lucene.rarity)
        cosine = _cosines(batch.subset([position]), rows, own) if has_dense else np.zeros_like(shares[1:])
        result.append(Candidates(passages, sentences, shares[0], shares[1:], cosine))
    return result


def _cosines(single: Batch, rows: Sequence[int], own: Sequence[str]) -> np.ndarray:
    [queries] = single.evidence(query_vectors)
    stored = single.resources.dense.cosines(queries, rows)
    return np.hstack([stored, queries @ single.resources.encoder(own).T]) if own else stored


def _shares(wanted: Sequence[set[str]], sentences: Sequence[set[str]], rarity: Callable[[str], float]) -> np.ndarray:
    # fsum, because the order of a set, and so a plain sum's last digit, changes from run to run.
    found = np.array([[math.fsum(map(rarity, terms & sentence)) for sentence in sentences] for terms in wanted])
    return found / np.array([[math.fsum(map(rarity, terms)) or 1] for terms in wanted])
