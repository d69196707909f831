"""The curated relations of a graph, and how well each fits a question's words.

A *column* is a curated relation with a direction: twice its position among them, plus one if it is followed backwards.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from kb.formulas import Formula
from kb.graph import Graph
from kb.triples import is_contrast, relation_words
from kb.wording import PREDICATES, Form, wording
from pipeline.core.resources import Encoder
from pipeline.solvers.graph.alignment import Implications, body_key

# A word is encoded alone and in a question, which settles its sense: alone, "son" is as near to "parent" as to "child".
CONTEXTS = {"en": ("{}", "what is their {}?"), "zh": ("{}", "他的{}是什么？")}
MOST_CACHED_TERMS = 20_000
# The similarity of a term that has the words of a relation's name, or of the rest of a name such as /film/actor/film.
IN_THE_NAME, IN_THE_PREFIX = 0.85, 0.65
LEAST_CONFIDENCE = 0.3
# What is true of a kind is true of its members, so such a step needs little asking for.
INHERITING, INHERITANCE = ("is a", "instance of", "hypernym", "synonym"), 0.8


class Relations:
    def __init__(self, graph: Graph, encoder: Callable[[], Encoder], formulas: Callable[[], Iterable[Formula]]) -> None:
        """The encoder and the mined formulas are loaded when a question first needs them."""
        self.graph, self._encoder, self._formulas = graph, encoder, formulas
        self.numbers = graph.curated_relations
        self.names = [graph.relations[number] for number in self.numbers]
        self.columns = np.full(2 * len(graph.relations) + 1, -1, np.int32)
        self.columns[(2 * self.numbers[:, None] + [0, 1]).ravel()] = np.arange(2 * len(self.names))
        self._wordings = [wording(name) for name in self.names]
        self.words = frozenset(one.words for one in self._wordings)
        self.forms = np.repeat([one.form for one in self._wordings], 2)
        self.start_leads = np.array([(one.head_leads, not one.head_leads) for one in self._wordings], bool).ravel()
        self.contrasts = np.array([is_contrast(name) for name in self.names], bool)
        inherits = [relation_words(name) in INHERITING for name in self.names]
        self.free = np.outer(inherits, [INHERITANCE, 0.0]).ravel()
        self._similarities: dict[str, np.ndarray] = {}
        self._against: dict[tuple[tuple[Form, ...], bool], np.ndarray] = {}

    def prepare(self, texts: Iterable[str]) -> None:
        """Encodes the new terms of many questions at once."""
        if len(self._similarities) > MOST_CACHED_TERMS:
            self._similarities.clear()
        if new := sorted(set(texts) - self._similarities.keys()):
            for text, cosines in zip(new, self._encoded(new) @ self._vectors.T, strict=True):
                keys = self.graph.tokenizer.content_keys(text)
                for similarity, holders in self._holders:
                    sharing = list(set.intersection(*(holders.get(key, set()) for key in keys or {""})))
                    cosines[sharing] = np.maximum(cosines[sharing], similarity)
                self._similarities[text] = cosines

    def similarities(self, text: str) -> np.ndarray:
        """Of a prepared term with each relation."""
        return self._similarities[text]

    def against(self, forms: tuple[Form, ...], start_leads: bool) -> np.ndarray:
        """The columns of these forms that run the other way."""
        if (forms, start_leads) not in self._against:
            self._against[forms, start_leads] = np.isin(self.forms, forms) & (self.start_leads != start_leads)
        return self._against[forms, start_leads]

    @cached_property
    def implications(self) -> Implications:
        rules = []
        for formula in self._formulas():
            head, body = self.columns[formula.head], self.columns[list(formula.body)]
            if formula.confidence >= LEAST_CONFIDENCE and min(head, body.min()) >= 0:
                for columns, implied in ((body, head), (body[::-1] ^ 1, head ^ 1)):
                    rules.append((body_key.py_func(columns, 0, len(body)), implied, -np.log(formula.confidence)))
        bodies, heads, costs = zip(*sorted(rules), strict=True) if rules else ((), (), ())
        return Implications(np.array(bodies, np.int64), np.array(heads, np.int64), np.array(costs, float))

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self._encoded([one.words for one in self._wordings])

    @cached_property
    def _holders(self) -> list[tuple[float, dict[str, set[int]]]]:
        """For each word key, the relations that have it in their name, and those that have it anywhere."""
        in_name: dict[str, set[int]] = {}
        anywhere: dict[str, set[int]] = {}
        for position, (name, one) in enumerate(zip(self.names, self._wordings, strict=True)):
            for holders, text in ((in_name, f"{one.words} {PREDICATES.get(one.words, '')}"), (anywhere, name)):
                for key in self.graph.tokenizer.content_keys(text):
                    holders.setdefault(key, set()).add(position)
        return [(IN_THE_NAME, in_name), (IN_THE_PREFIX, anywhere)]

    def _encoded(self, texts: Sequence[str]) -> np.ndarray:
        """The product of two rows is the mean of the texts' cosines over the contexts."""
        contexts = CONTEXTS[self.graph.about.language]
        vectors = self._encoder()([context.format(text) for text in texts for context in contexts])
        return vectors.reshape(len(texts), -1) / np.float32(np.sqrt(len(contexts)))
