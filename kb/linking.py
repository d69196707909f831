"""Finds the graph's entities in a text by maximal matching, on keys, so that inflection does not matter."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb.graph import Graph
from kb.words import WORD


class Mention(NamedTuple):
    node: int
    start: int  # in words
    end: int
    nested: bool  # inside a longer match, as "acid" is in "lactic acid"


class Linked(NamedTuple):
    words: list[str]
    keys: list[str]
    mentions: list[Mention]  # the maximal matches from left to right, then what is nested in them

    @property
    def remainder(self) -> list[str]:
        """The keys of the words outside every entity: the paper's Rq."""
        covered = {position for mention in self.mentions for position in range(mention.start, mention.end)}
        return [key for position, key in enumerate(self.keys) if position not in covered]


def link(graph: Graph, text: str) -> Linked:
    tokenizer = graph.tokenizer
    words = tokenizer.words(text)
    keys = [tokenizer.key(word) for word in words]
    # Crowd-written graphs hold phrases such as "of the" and "in water", which are no entities.
    content = [position for position, word in enumerate(words) if word not in tokenizer.function_words]
    spans = [
        (start, last + 1)
        for index, start in enumerate(content)
        for last in reversed(content[index : index + graph.about.longest_name])
        if last - start < graph.about.longest_name
    ]
    spans = sorted([*spans, *_edged_spans(graph, text, words, content)], key=lambda span: (span[0], -span[1]))
    # A name may always begin or end with a function word if it is all of the text: "vitamin a", "The Who".
    nodes = graph.lookup.rows([tokenizer.phrase_key(text), *(tokenizer.joiner.join(keys[s:e]) for s, e in spans)])
    if len(words) > 1 or (words and not content):
        spans.insert(0, (0, len(words)))
    else:
        nodes = nodes[1:]
    return Linked(words, keys, _maximal_first(spans, nodes.tolist()))


def capitalised(text: str, words: Sequence[str]) -> list[bool]:
    """Whether each word but the first begins with a capital, in a text where that means something."""
    written = WORD.findall(unicodedata.normalize("NFKC", text))
    if len(written) != len(words) or not any(word.islower() for word in written):
        return [False] * len(words)
    return [position > 0 and word[0].isupper() for position, word in enumerate(written)]


def _edged_spans(graph: Graph, text: str, words: list[str], content: list[int]) -> Iterator[tuple[int, int]]:
    """Names that begin or end with a function word: "Will Smith". Only a graph of names can do without the capital."""
    is_of_names = graph.has_curated_edges and not graph.is_lexical
    plain, capitals = set(content), capitalised(text, words)
    bounds = [at for at in range(len(words)) if is_of_names or capitals[at] or at in plain]
    if len(bounds) == len(plain):
        return
    for index, start in enumerate(bounds):
        for last in bounds[index + 1 : index + graph.about.longest_name]:
            inside = range(start, last + 1)
            if len(inside) <= graph.about.longest_name and not plain >= {start, last} and not plain.isdisjoint(inside):
                yield start, last + 1


def _maximal_first(spans: Sequence[tuple[int, int]], nodes: Sequence[int]) -> list[Mention]:
    maximal, nested, reached = [], [], 0
    for (start, end), node in zip(spans, nodes, strict=True):
        if node >= 0 and start >= reached:
            maximal.append(Mention(node, start, end, False))
            reached = end
        elif node >= 0 and not (maximal and maximal[-1][:3] == (node, start, end)):
            nested.append(Mention(node, start, end, True))
    return maximal + nested
