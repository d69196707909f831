"""The sentences that the indexes and its own passage have for a question, measured against stem and options."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from indexes.lucene import LuceneIndex
from indexes.store import PassageStore
from pipeline.core.contract import Batch, Passage
from pipeline.evidence import own_passage
from pipeline.evidence.search import dense_hits, lexical_hits, query_vectors

Excerpt = tuple[Passage, ...]
"""A sentence, after the one that its opening "It" or "This" leans on."""

OWN_SENTENCES = 20
LEANING = re.compile(r"(?:It|Its|This|These|They|Their|That|Those|He|She|His|Her|Such)\b")
FARTHEST_ANTECEDENT = 2
# They ask the question and say nothing of its subject, yet they are rare enough in statements to look important.
ASKING_WORDS = (
    "what which who whom whose where when why how do does did would could should can will following best most likely "
    "statement describes explains example one"
)


@dataclass(frozen=True)
class Candidates:
    excerpts: list[Excerpt]
    terms: list[set[str]]
    stem_share: np.ndarray
    """By excerpt: how much of the stem it has, counting rare terms for more."""
    option_share: np.ndarray
    """By option and excerpt: the same for the terms that set the option apart."""
    cosine: np.ndarray
    """By option and excerpt: the nearness to the stem with the option. Zero without a dense index."""
    familiarity: float
    """Below 1 where the stem names something that a large corpus has never heard of."""

    @property
    def overlaps(self) -> np.ndarray:
        """By option and excerpt, from 0 to 1: how fully it speaks of both the stem and the option."""
        return np.minimum(self.familiarity * self.stem_share, 1) * self.option_share

    def for_option(self, option: int, position: int) -> Excerpt:
        return tuple(passage._replace(option=int(option)) for passage in self.excerpts[position])


def candidates(batch: Batch) -> list[Candidates]:
    store, lucene = batch.resources.sentences, batch.resources.lucene
    has_dense = "dense" in batch.resources.knowledge
    searches = [batch.evidence(search) for search in ([lexical_hits, dense_hits] if has_dense else [lexical_hits])]
    [asking] = lucene.terms([ASKING_WORDS])
    result = []
    for position, question in enumerate(batch.questions):
        rows = sorted({hit.row for search in searches for hits in search[position] for hit in hits})
        own = [text for _, text in own_passage.ranked_sentences(question, OWN_SENTENCES)]
        excerpts = [_excerpt(store, row) for row in rows] + [(Passage(t, own_passage.SOURCE, None),) for t in own]
        stem, *rest = lucene.terms([question.stem, *question.options, *map(text_of, excerpts)])
        options, terms = rest[: len(question.options)], rest[len(question.options) :]
        common = set.intersection(*options)
        telling = [option - common - stem or option - common or option for option in options]
        shares = _shares([stem - asking, *telling], terms, lucene.idf)
        cosine = _cosines(batch.subset([position]), rows, own) if has_dense else np.zeros_like(shares[1:])
        familiarity = 1.0 if own else _familiarity(stem - asking, lucene, len(store))
        result.append(Candidates(excerpts, terms, shares[0], shares[1:], cosine, familiarity))
    return result


def text_of(excerpt: Excerpt) -> str:
    return " ".join(passage.text for passage in excerpt)


def _excerpt(store: PassageStore, row: int) -> Excerpt:
    source = store.source(row)
    for first in range(row, max(row - FARTHEST_ANTECEDENT, 0) - 1, -1):
        if store.source(first) == source and not LEANING.match(store.text(first)):
            return tuple(Passage(store.text(each), source, None) for each in sorted({first, row}))
    return (Passage(store.text(row), source, None),)


def _cosines(single: Batch, rows: Sequence[int], own: Sequence[str]) -> np.ndarray:
    [queries] = single.evidence(query_vectors)
    stored = single.resources.dense.cosines(queries, rows)
    return np.hstack([stored, queries @ single.resources.encoder(own).T]) if own else stored


def _shares(wanted: Sequence[set[str]], texts: Sequence[set[str]], idf: Callable[[str], float]) -> np.ndarray:
    # fsum, because the order of a set, and so a plain sum's last digit, changes from run to run.
    found = np.array([[math.fsum(map(idf, terms & text)) for text in texts] for terms in wanted])
    return found / np.array([[math.fsum(map(idf, terms)) or 1] for terms in wanted])


def _familiarity(stem: set[str], lucene: LuceneIndex, sentences: int) -> float:
    """A word that a page of notes lacks is probably a paraphrase. One that a library lacks is probably the subject."""
    absent_weight = max(0.5, math.log10(sentences) - 2)
    weighted = math.fsum(lucene.idf(term) * (1 if lucene.uses(term) else absent_weight) for term in stem)
    return math.fsum(map(lucene.idf, stem)) / weighted if stem else 1.0
