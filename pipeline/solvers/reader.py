"""A language model reads the question with selected evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.questions import Question
from pipeline.rounds import Round
from pipeline.solvers import selection
from pipeline.solvers.contract import Batch, Opinion, Passage
from pipeline.solvers.prompt import Prompt, make_prompt, option_order

# Past this share of characters without a token, the question is in a script that the model cannot read.
MOST_UNKNOWN = 0.3


@dataclass(frozen=True)
class Reading:
    """Scores each option by the log-probability of its letter. Readings of different evidence err differently."""

    select: Callable[[Batch], list[list[Passage]]]
    evidence_tokens: int
    round: Round
    reverse_options: bool = False
    needs: Sequence[str] = ()

    def solve(self, batch: Batch) -> list[Opinion | None]:
        found = batch.evidence(self.select)
        prompts = [self._prompt(batch, *pair) for pair in zip(batch.questions, found, strict=True)]
        texts = [prompt.text for prompt in prompts if prompt]
        logits = iter(batch.resources.language_model.letter_logits(texts) if texts else [])
        return [_opinion(prompt, next(logits)) if prompt else None for prompt in prompts]

    def _prompt(self, batch: Batch, question: Question, found: Sequence[Passage]) -> Prompt | None:
        model = batch.resources.language_model
        if model.unknown_share(" ".join([question.stem, *question.options])) > MOST_UNKNOWN:
            return None
        order = option_order(question, self.reverse_options)
        return make_prompt(question, order, found, self.evidence_tokens, model.count_tokens, model.window)


READINGS = {
    "dense": Reading(selection.by_meaning, 110, Round.READING),
    "lexical": Reading(selection.by_words, 140, Round.DOUBTFUL, reverse_options=True, needs=["lucene"]),
    "memory": Reading(selection.nothing, 0, Round.STILL_DOUBTFUL),
}


def _opinion(prompt: Prompt, letter_logits: np.ndarray) -> Opinion:
    logits = letter_logits[np.argsort(prompt.order)]
    return Opinion((logits - np.logaddexp.reduce(logits)).tolist(), prompt.passages)
