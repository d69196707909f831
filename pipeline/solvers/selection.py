"""Chooses the corpus sentences that a reading shows to the reader. Each function gives them best first."""

from collections.abc import Iterable

from pipeline.solvers.contract import Batch, Passage
from pipeline.solvers.own_passage import words
from pipeline.solvers.search import OptionHits, dense_hits, lexical_hits

HITS_PER_OPTION = 2
NEAR_DUPLICATE_OVERLAP = 0.7


def by_words(batch: Batch) -> list[list[Passage]]:
    if "lucene" not in batch.resources.knowledge:
        return nothing(batch)
    return [_best_of_each_option(batch, option_hits) for option_hits in batch.evidence(lexical_hits)]


def by_meaning(batch: Batch) -> list[list[Passage]]:
    if "dense" not in batch.resources.knowledge:
        return by_words(batch)
    return [_best_of_each_option(batch, option_hits) for option_hits in batch.evidence(dense_hits)]


def nothing(batch: Batch) -> list[list[Passage]]:
    return [[] for _ in batch.questions]


def _best_of_each_option(batch: Batch, option_hits: OptionHits) -> list[Passage]:
    store = batch.resources.sentences
    ranked = sorted(
        (rank, -hit.score, hit.row, option)
        for option, hits in enumerate(option_hits)
        for rank, hit in enumerate(hits[:HITS_PER_OPTION])
    )
    return _distinct(Passage(store.text(row), store.source(row), option) for _, _, row, option in ranked)


def _distinct(passages: Iterable[Passage]) -> list[Passage]:
    kept: list[tuple[Passage, set[str]]] = []
    for passage in passages:
        own = words(passage.text)
        if all(len(own & other) < NEAR_DUPLICATE_OVERLAP * len(own | other) for _, other in kept):
            kept.append((passage, own))
    return [passage for passage, _ in kept]
