"""The reader judges options one at a time, each against the passage or path that speaks most for it."""

from collections.abc import Iterable, Sequence

import numpy as np

from pipeline.core.contract import Batch, Opinion
from pipeline.core.forms import form_of
from pipeline.core.question import Question
from pipeline.core.reader import Claim, Judge, Judgement
from pipeline.evidence.candidates import Candidates, candidates
from pipeline.evidence.excerpts import Excerpt, option_excerpt
from pipeline.evidence.verdicts import Judged, is_inverted, log_odds
from pipeline.solvers.paths import path_excerpts
from pipeline.solvers.reader import READINGS

PREMISE_WORDS = 55
# A sentence that has this much of both the stem and the option is judged in place of a graph path.
LEAST_TEXT_OVERLAP = 0.5
# Below this probability in the first reading, an option is not worth a judgement of its own.
LEAST_CONTENDER = 0.03


def claim_of(question: Question, option: int, passage: str) -> Claim:
    """Always in the affirmative, which a small reader judges far better than a denial."""
    form = form_of(question.stem, question.options)
    return Claim(form.stem, "" if form.truth else question.options[option], passage)


def judge_claims(batch: Batch, claims: Sequence[Sequence[Claim]]) -> list[list[Judgement | None]]:
    """Each question's claims. None is judged twice."""
    known, reader = batch.evidence(_earlier_judgements), batch.resources.reader
    new = [
        (own, claim)
        for own, wanted in zip(known, claims, strict=True)
        for claim in dict.fromkeys(wanted)
        if claim not in own
    ]
    if new and isinstance(reader, Judge):
        for (own, claim), judgement in zip(new, reader.judge([claim for _, claim in new]), strict=True):
            own[claim] = judgement
    return [list(map(own.get, wanted)) for own, wanted in zip(known, claims, strict=True)]


def _earlier_judgements(batch: Batch) -> list[dict[Claim, Judgement | None]]:
    return [{} for _ in batch.questions]


def judge_options(batch: Batch, wanted: Sequence[Iterable[int]]) -> list[dict[int, Judged]]:
    """Those of the wanted options for which there is something to judge by."""
    premises = premises_of(batch, wanted)
    claims = [
        [claim_of(question, option, premise.shown) for option, premise in own.items()]
        for question, own in zip(batch.questions, premises, strict=True)
    ]
    judged = [
        {option: Judged(own[option], judgement) for option, judgement in zip(own, judgements, strict=True) if judgement}
        for own, judgements in zip(premises, judge_claims(batch, claims), strict=True)
    ]
    for earlier, new in zip(judged_so_far(batch), judged, strict=True):
        earlier |= new
    return judged


def judged_so_far(batch: Batch) -> list[dict[int, Judged]]:
    return batch.evidence(_no_options)


def _no_options(batch: Batch) -> list[dict[int, Judged]]:
    return [{} for _ in batch.questions]


def premises_of(batch: Batch, wanted: Sequence[Iterable[int]]) -> list[dict[int, Excerpt]]:
    return [
        {option: premise for option in options if (premise := _premise(question, found, paths, option))}
        for question, options, found, paths in zip(
            batch.questions, wanted, batch.evidence(candidates), batch.evidence(path_excerpts), strict=True
        )
    ]


def _premise(question: Question, found: Candidates | None, paths: Sequence[Excerpt], option: int) -> Excerpt | None:
    own_path = next((path for path in paths if path.passage.option == option), None)
    text_overlap = (found.measured.stem_share * found.measured.option_share[option]).max() if found else 0
    if not found or (own_path and text_overlap < LEAST_TEXT_OVERLAP):
        return own_path or next((path._replace(passage=path.passage._replace(option=option)) for path in paths), None)
    is_statement = bool(form_of(question.stem, question.options).truth)
    excerpt = option_excerpt(found, 0 if is_statement else option, PREMISE_WORDS)
    return excerpt._replace(passage=excerpt.passage._replace(option=option))


class Judging:
    """Scores an option by the log-odds that its passage bears it out.

    With `leader_only` it checks the first reading's choice alone, so that a sure reading of the wrong passage does not
    end the question.
    """

    def __init__(self, leader_only: bool) -> None:
        self._leader_only = leader_only

    def solve(self, batch: Batch) -> list[Opinion | None]:
        readings = batch.evidence(READINGS["topical"])
        wanted = [
            self._wanted(q, reading) if reading else [] for q, reading in zip(batch.questions, readings, strict=True)
        ]
        return [self._opinion(*pair) for pair in zip(batch.questions, judge_options(batch, wanted), strict=True)]

    def _wanted(self, question: Question, reading: Opinion) -> list[int]:
        form = form_of(question.stem, question.options)
        ranked = sorted(form.plain, key=lambda option: -reading.scores[option])
        if self._leader_only:
            return ranked[:1]
        if form.negated or form.compounds or question.multiple:
            return ranked
        return [*ranked[:2], *(option for option in ranked[2:] if reading.scores[option] >= np.log(LEAST_CONTENDER))]

    def _opinion(self, question: Question, judged: dict[int, Judged]) -> Opinion | None:
        if not judged:
            return None
        form = form_of(question.stem, question.options)
        odds = {
            option: log_odds(one.judgement.supported) * (-1 if is_inverted(form, option) else 1)
            for option, one in judged.items()
        }
        unjudged = 0.0 if self._leader_only else min(odds.values())
        scores = [odds.get(option, unjudged) for option in range(len(question.options))]
        return Opinion(scores, grounds=max(one.judgement.supported for one in judged.values()))
