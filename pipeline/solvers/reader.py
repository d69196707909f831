"""A language model reads the question with selected evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.core.contract import Batch, Opinion
from pipeline.core.rounds import Round
from pipeline.evidence import own_passage, selection
from pipeline.evidence.candidates import Candidates, Excerpt, candidates
from pipeline.evidence.overlap import states_an_answer
from pipeline.questions import Question
from pipeline.readers.prompt import Order, Prompt, make_prompt, option_order

# Past this share of characters without a token, the question is in a script that the model cannot read.
MOST_UNKNOWN = 0.3


@dataclass(frozen=True)
class Reading:
    """Scores each option by the log-probability of its letter. Readings of different evidence err differently."""

    select: Callable[[Candidates], list[Excerpt]] | None
    """None for a reading from memory."""
    evidence_tokens: int
    order: Order
    round: Round
    needs: Sequence[str] = ()

    def solve(self, batch: Batch) -> list[Opinion | None]:
        has_text = "lucene" in batch.resources.knowledge
        found = batch.evidence(candidates) if has_text else [None] * len(batch.questions)
        prompts = [self._prompt(batch, *pair) for pair in zip(batch.questions, found, strict=True)]
        texts = [prompt.text for prompt in prompts if prompt]
        logits = iter(batch.resources.language_model.letter_logits(texts) if texts else [])
        return [_opinion(prompt, next(logits)) if prompt else None for prompt in prompts]

    def _prompt(self, batch: Batch, question: Question, found: Candidates | None) -> Prompt | None:
        model = batch.resources.language_model
        if model.unknown_share(" ".join([question.stem, *question.options])) > MOST_UNKNOWN:
            return None
        # What the model believes gets no vote against what the user's knowledge says.
        if self.select is None and found and states_an_answer(found.overlaps.max(axis=1, initial=0).tolist()):
            return None
        excerpts = self.select(found) if self.select and found and not _own_passage_answers(found) else []
        order = option_order(question, self.order)
        return make_prompt(
            question, order, excerpts, self.evidence_tokens, model.count_tokens, model.window, model.layout
        )


READINGS = {
    "topical": Reading(selection.topical, 65, "rotated", Round.READING),
    "memory": Reading(None, 0, "falling", Round.DOUBTFUL),
    "strongest": Reading(selection.strongest, 90, "rising", Round.STILL_DOUBTFUL, needs=["lucene"]),
}


def _own_passage_answers(found: Candidates) -> bool:
    """The corpus could then only distract from it, or contradict it."""
    is_own = np.array([excerpt[0].source == own_passage.SOURCE for excerpt in found.excerpts], bool)
    return states_an_answer(found.overlaps[:, is_own].max(axis=1, initial=0).tolist())


def _opinion(prompt: Prompt, letter_logits: np.ndarray) -> Opinion:
    logits = letter_logits[np.argsort(prompt.order)]
    return Opinion((logits - np.logaddexp.reduce(logits)).tolist(), prompt.passages)
