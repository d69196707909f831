"""Falls back on the reader's memory where the knowledge has never heard of what a question asks about."""

import numpy as np

from pipeline.core.contract import Batch, Opinion
from pipeline.core.forms import form_of
from pipeline.core.question import Question
from pipeline.evidence.candidates import Candidates, candidates
from pipeline.evidence.verdicts import Judged, stance_on
from pipeline.solvers.judging import judged_so_far
from pipeline.solvers.reader import READINGS

# From the first share of the stem that the knowledge never uses, memory starts to take over; at the second it has.
UNKNOWN_SHARES = (0.25, 0.5)
# The reader is surer of its memory than it should be.
MEMORY_SCALE = 0.6


class Uncovered:
    """Its grounds are the chance that the evidence is on another subject, and it gets that share of the vote."""

    def solve(self, batch: Batch) -> list[Opinion | None]:
        chances = list(map(_chance, batch.questions, batch.evidence(candidates), judged_so_far(batch)))
        asked = [position for position, chance in enumerate(chances) if chance]
        opinions: list[Opinion | None] = [None] * len(chances)
        for position, memory in zip(asked, READINGS["memory"].solve(batch.subset(asked)), strict=True):
            if memory:
                opinions[position] = Opinion(
                    [MEMORY_SCALE * score for score in memory.scores], grounds=chances[position]
                )
        return opinions


def _chance(question: Question, found: Candidates | None, judged: dict[int, Judged]) -> float:
    """Zero if a passage bears an option out, since the unknown words are then a paraphrase."""
    form = form_of(question.stem, question.options)
    if not found or not judged or question.context or form.negated or form.compounds:
        return 0.0
    borne_out = max(stance.pro for option in judged if (stance := stance_on(form, option, judged)))
    unknown = float(np.interp(found.measured.unknown_share, UNKNOWN_SHARES, (0, 1)))
    return unknown * max(0.0, 1 - 2 * borne_out)
