"""A language model reads the question with selected evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import logsumexp

from pipeline.core.contract import Batch, Opinion, Passage
from pipeline.core.forms import form_of, refers_to_places
from pipeline.core.question import Question
from pipeline.core.reader import Reader, ReadingTask
from pipeline.evidence import own_passage
from pipeline.evidence.candidates import Candidates, candidates
from pipeline.evidence.excerpts import Excerpt, best_excerpts, whole_passages, with_fewer_headings, worth
from pipeline.evidence.terms import words
from pipeline.solvers.paths import path_excerpts

Order = Literal["rising", "falling", "rotated"]
"""Options by length: shortest first, longest first, or from the middle on."""

OWN_PASSAGE_WORDS = 550
# In nats. A reader may give an option a probability of zero.
WIDEST_GAP = 30
# A reading's words are for a window of this many tokens, and grow with a larger one.
USUAL_WINDOW, MOST_GROWTH = 2048, 4


@dataclass(frozen=True)
class Reading:
    """Scores each option by its log-probability. Readings of different evidence err differently."""

    words: int
    """Of evidence from the knowledge. With none, it is a reading from memory."""
    evenness: float
    order: Order
    select: Callable[[Candidates, np.ndarray, int], list[Excerpt]] = best_excerpts
    affirmative: bool = False
    """Whether a NOT question is asked the other way round, so that the least likely option wins."""
    expert: bool = False

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return batch.evidence(self)

    def __call__(self, batch: Batch) -> list[Opinion | None]:
        reader = batch.resources.expert if self.expert else batch.resources.reader
        evidence = self._evidence(batch, reader)
        orders = [option_order(question, self.order) for question in batch.questions]
        forms = [form_of(question.stem, question.options) for question in batch.questions]
        inverted = [self.affirmative and form.negated and not form.compounds for form in forms]
        tasks = [
            ReadingTask(form.stem if invert else q.stem, [q.options[p] for p in order], [e.shown for e in excerpts])
            for q, form, invert, order, excerpts in zip(batch.questions, forms, inverted, orders, evidence, strict=True)
        ]
        return [
            None if scores is None else _opinion(np.array(scores)[np.argsort(order)], invert, excerpts)
            for scores, invert, order, excerpts in zip(reader.score(tasks), inverted, orders, evidence, strict=True)
        ]

    def _evidence(self, batch: Batch, reader: Reader) -> list[list[Excerpt]]:
        growth = min(max(getattr(reader, "window", USUAL_WINDOW) / USUAL_WINDOW, 1), MOST_GROWTH)
        paths = batch.evidence(path_excerpts) if self.words else [[] for _ in batch.questions]
        return [
            [*own_paths, *(self._excerpts(question, found, growth) if found else [])]
            for question, found, own_paths in zip(batch.questions, batch.evidence(candidates), paths, strict=True)
        ]

    def _excerpts(self, question: Question, found: Candidates, growth: float) -> list[Excerpt]:
        form = form_of(question.stem, question.options)
        # Such questions turn on every option, and not on the likeliest.
        evenness = 1 if form.negated or form.compounds or question.multiple else self.evenness
        values, is_own = worth(found, form.plain, evenness), found.is_own
        own = _own_excerpts(question, found, values * is_own, int(OWN_PASSAGE_WORDS * growth)) if is_own.any() else []
        if not self.words or is_own[values.argmax()]:
            return own
        selected = self.select(found, values * ~is_own, int(self.words * growth))
        return [*own, *with_fewer_headings(selected, question.stem)]


READINGS = {
    "topical": Reading(125, 0.3, "rotated"),
    "memory": Reading(0, 0.3, "falling"),
    "strongest": Reading(185, 0.3, "rising", whole_passages, affirmative=True),
}
EXPERT_READING = Reading(185, 0.5, "rotated", whole_passages, expert=True)


def option_order(question: Question, order: Order) -> list[int]:
    """An order that depends on the options' texts alone, so that shuffling a question does not change its answer."""
    positions = list(range(len(question.options)))
    if refers_to_places(question.stem, question.options):
        return positions
    positions.sort(key=lambda p: (len(question.options[p]), question.options[p]), reverse=order == "falling")
    cut = len(positions) // 2 if order == "rotated" else 0
    return positions[cut:] + positions[:cut]


def _own_excerpts(question: Question, found: Candidates, values: np.ndarray, room: int) -> list[Excerpt]:
    """The whole passage if it fits; else the sentences that have most to do with the question, in their order."""
    if len(words(question.context)) <= room:
        owner, position = found.places[int(values.argmax())]
        whole = Passage(question.context, own_passage.SOURCE, None)
        return [Excerpt(whole, (question.context,), found.passages[owner].sentences[position])]
    pieces = [analysed.passage for analysed in found.passages]
    excerpts = sorted(best_excerpts(found, np.sqrt(values), room), key=lambda excerpt: pieces.index(excerpt.passage))
    text = " ".join(excerpt.shown for excerpt in excerpts)
    return [Excerpt(Passage(text, own_passage.SOURCE, None), (text,), excerpts[0].sentence)]


def _opinion(log_probabilities: np.ndarray, invert: bool, excerpts: Sequence[Excerpt]) -> Opinion:
    finite = log_probabilities.clip(min=log_probabilities.max() - WIDEST_GAP)
    scores = -finite if invert else finite
    return Opinion((scores - logsumexp(scores)).tolist(), [excerpt.passage for excerpt in excerpts])
