"""Passages taken apart into sentences, each with its terms and its vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from indexes.sentences import sentences_of
from pipeline.core.contract import Passage
from pipeline.core.resources import Resources
from pipeline.evidence.terms import analyzer_of, terms_of, word_pairs, words

# About 12 kB each. The questions of one course keep coming back to the same passages.
REMEMBERED_PASSAGES = 8192


@dataclass(frozen=True)
class Analysed:
    passage: Passage
    kind: str
    heading_terms: set[str]
    sentences: list[str]
    terms: list[set[str]]
    pairs: list[set[tuple[str, str]]]
    lengths: list[int]
    """In words."""
    vectors: np.ndarray


def stored_passage(resources: Resources, row: int, option: int | None = None) -> Passage:
    stored = resources.sentences.passage(row)
    return Passage(stored.text, resources.sentences.source(row), option, stored.file, stored.headings, stored.page)


def analyse(resources: Resources, kinds: dict[Passage, str]) -> dict[Passage, Analysed]:
    """Each of the passages, which are given with their kinds."""
    remembered = resources.shared(_memory)
    found = {passage: remembered.pop(passage) for passage in kinds if passage in remembered}
    if new := [passage for passage in kinds if passage not in found]:
        found |= zip(new, _analysed(resources, new, kinds), strict=True)
    remembered |= found
    for oldest in list(islice(remembered, max(len(remembered) - REMEMBERED_PASSAGES, 0))):
        del remembered[oldest]
    return found


def _memory(_: Resources) -> dict[Passage, Analysed]:
    return {}


def _analysed(resources: Resources, passages: Sequence[Passage], kinds: dict[Passage, str]) -> list[Analysed]:
    analyzer = analyzer_of(resources)
    split = [sentences_of(passage.text) or [passage.text] for passage in passages]
    flat = [sentence for sentences in split for sentence in sentences]
    terms = iter(terms_of(analyzer, flat))
    headings = terms_of(analyzer, [" ".join(passage.headings) for passage in passages])
    vectors = np.split(resources.encoder(flat).astype(np.float16), np.cumsum(list(map(len, split)))[:-1])
    return [
        Analysed(
            passage,
            kinds[passage],
            heading_terms,
            sentences,
            list(islice(terms, len(sentences))),
            list(map(word_pairs, sentences)),
            [len(words(sentence)) for sentence in sentences],
            own_vectors.copy(),
        )
        for passage, heading_terms, sentences, own_vectors in zip(passages, headings, split, vectors, strict=True)
    ]
