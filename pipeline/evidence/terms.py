"""Texts as sets of terms, with the weight of each term."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from indexes.sentences import CJK
from pipeline.core.resources import Resources

WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
# Lucene drops these, though they may be all that tells two options apart.
SIGN = re.compile(r"[<>≤≥≠±×÷+#^]")


class Analyzer(Protocol):
    def terms(self, texts: Sequence[str]) -> list[set[str]]: ...

    def idf(self, term: str) -> float: ...

    def uses(self, term: str) -> int: ...


class PlainWords:
    """For knowledge that has no text index. A longer word is taken for a rarer one."""

    def terms(self, texts: Sequence[str]) -> list[set[str]]:
        return [set(words(text)) for text in texts]

    def idf(self, term: str) -> float:
        return min(len(term), 6)

    def uses(self, term: str) -> int:
        return 1


def analyzer_of(resources: Resources) -> Analyzer:
    return resources.lucene if "lucene" in resources.knowledge else PlainWords()


def terms_of(analyzer: Analyzer, texts: Sequence[str]) -> list[set[str]]:
    return [terms.union(SIGN.findall(text)) for text, terms in zip(texts, analyzer.terms(texts), strict=True)]


def words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(words(text)))
