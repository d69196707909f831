"""The InfQAD recipe: keep the questions that retrieval alone cannot answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.engine.pipeline import Pipeline
from pipeline.questions import Question, Questions, as_questions
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import progress


@dataclass(frozen=True)
class Filtered:
    questions: list[Question]
    """Those kept, in their first order."""
    given: int
    accuracy_before: float
    accuracy_after: float
    chance: float

    def __str__(self) -> str:
        kept = f"Kept {len(self.questions):,} of {self.given:,} questions. Retrieval scores {self.accuracy_before:.1%}"
        if not self.questions:
            return f"{kept} on them, and is above chance even on the hardest."
        return f"{kept} on all and {self.accuracy_after:.1%} on those kept, where chance is {self.chance:.1%}."


def filter_questions(questions: Questions, knowledge: str | Path | None = None) -> Filtered:
    given = list(as_questions(questions))
    if not given:
        raise UserError("there are no questions to filter; give some, each with its key.")
    if unlabelled := next((question for question in given if question.key is None), None):
        raise UserError(f"question {unlabelled.id} has no key; filtering needs the key of every question.")
    if several := next((question for question in given if len(question.keys) > 1), None):
        raise UserError(f"question {several.id} has several right answers; filter only questions with one.")
    scored = progress("Scoring", "questions", Pipeline.load(knowledge, solvers=["retrieval"]).score(given), len(given))
    return filter_by_scores(given, [votes.scores["retrieval"] for votes in scored])


def filter_by_scores(questions: Sequence[Question], scores: Sequence[Sequence[float] | None]) -> Filtered:
    """Drops questions, from the widest margin for the right answer down, until retrieval is at chance."""
    margins, credits = np.zeros(len(questions)), np.zeros(len(questions))
    for position, (question, own) in enumerate(zip(questions, scores, strict=True)):
        values, key = np.array(own or [0.0] * len(question.options)), question.labels.index(question.keys[0])
        margins[position] = values[key] - np.delete(values, key).max()
        credits[position] = (margins[position] >= 0) / np.count_nonzero(values == values.max())
    chances = 1 / np.array([len(question.options) for question in questions])
    hardest_first = np.lexsort((credits, margins))
    at_chance = np.flatnonzero(np.cumsum((credits - chances)[hardest_first]) <= 1e-9)
    kept = np.sort(hardest_first[: at_chance.max(initial=-1) + 1])
    after, chance = (float(values[kept].sum() / max(len(kept), 1)) for values in (credits, chances))
    return Filtered([questions[position] for position in kept], len(questions), float(credits.mean()), after, chance)


def as_row(question: Question) -> dict[str, Any]:
    """In AI2's layout, which every command reads."""
    choices = [{"text": text, "label": label} for label, text in zip(question.labels, question.options, strict=True)]
    row = {"id": question.id, "question": {"stem": question.stem, "choices": choices}, "answerKey": question.key}
    row |= {"context": question.context} if question.context else {}
    return row | {name: value for name, value in question.metadata.items() if name not in row}
