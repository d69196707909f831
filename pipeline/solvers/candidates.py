"""The sentences that either index found for a question, each measured against the stem and every option."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pipeline.solvers.contract import Batch, Passage
from pipeline.solvers.search import dense_hits, lexical_hits, query_vectors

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
    resources = batch.resources
    has_dense = "dense" in resources.knowledge
    searches = [batch.evidence(search) for search in ([lexical_hits, dense_hits] if has_dense else [lexical_hits])]
    rows = [sorted({hit.row for found in own for hits in found for hit in hits}) for own in zip(*searches, strict=True)]
    passages = [
        [Passage(resources.sentences.text(r), resources.sentences.source(r), None) for r in own] for own in rows
    ]
    texts = [[q.stem, *q.options, *(p.text for p in own)] for q, own in zip(batch.questions, passages, strict=True)]
    analysed = iter(resources.lucene.terms([ASKING_WORDS, *(text for own in texts for text in own)]))
    asking = next(analysed)
    vectors = batch.evidence(query_vectors) if has_dense else None
    result = []
    for position, question in enumerate(batch.questions):
        stem, options = next(analysed), list(islice(analysed, len(question.options)))
        sentences = list(islice(analysed, len(rows[position])))
        common = set.intersection(*options)
        telling = [option - common - stem or option - common or option for option in options]
        shares = _shares([stem - asking, *telling], sentences, resources.lucene.rarity)
        cosine = resources.dense.cosines(vectors[position], rows[position]) if vectors else np.zeros_like(shares[1:])
        result.append(Candidates(passages[position], sentences, shares[0], shares[1:], cosine))
    return result


def _shares(wanted: Sequence[set[str]], sentences: Sequence[set[str]], rarity: Callable[[str], float]) -> np.ndarray:
    # fsum, because the order of a set, and so a plain sum's last digit, changes from run to run.
    found = np.array([[math.fsum(map(rarity, terms & sentence)) for sentence in sentences] for terms in wanted])
    return found / np.array([[math.fsum(map(rarity, terms)) or 1] for terms in wanted])
