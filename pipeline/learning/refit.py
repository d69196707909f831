"""Fits the trained parts of a knowledge folder to labelled questions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pipeline.core.contract import solver_of
from pipeline.core.reader import Reader
from pipeline.core.rounds import Round
from pipeline.core.statistics import Accuracy, accuracy, percent
from pipeline.engine.pipeline import Pipeline
from pipeline.fusion import stored
from pipeline.fusion.model import FORM, Fusion
from pipeline.knowledge.folder import Revision, fingerprint, revise
from pipeline.learning.fusion import FOLDS, SEED, Example, cross_validate, fit_fusion, votes_at_stop
from pipeline.learning.graph_solvers import TrainingSet, train_graph_parts
from pipeline.models.names import DEFAULT_READER
from pipeline.questions import Question, Questions, as_questions
from pipeline.solvers.graph.solver import BASELINES
from pipeline.solvers.registry import Solvers, choose_columns, split_solvers
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge
from reasoned_plumbing.messages import log, progress

FEWEST_QUESTIONS = 20


@dataclass(frozen=True)
class Trial:
    figure: Accuracy
    log_loss: float


@dataclass(frozen=True)
class TrainingReport:
    questions: int
    default: Trial
    refit: Trial
    """Cross-validated."""

    @property
    def refit_wins(self) -> bool:
        """Accuracy on few questions can rise by luck, so the probabilities must be better too."""
        default, refit = self.default, self.refit
        return refit.figure["accuracy"] >= default.figure["accuracy"] and refit.log_loss < default.log_loss

    def __str__(self) -> str:
        return (
            f"On {self.questions:,} questions, with 95% intervals:\n"
            f"  default fusion: accuracy {percent(self.default.figure)}, log loss {self.default.log_loss:.3f}\n"
            f"  refit, {FOLDS}-fold cross-validated: accuracy {percent(self.refit.figure)}, "
            f"log loss {self.refit.log_loss:.3f}\n"
            + (
                "The refit is better, and is saved."
                if self.refit_wins
                else "The refit is no better; the default stays."
            )
        )


def train_knowledge(
    questions: Questions,
    knowledge: str | Path,
    *,
    fusion_on: Questions | None = None,
    solvers: Solvers | None = None,
    reader: str | Path | Reader = DEFAULT_READER,
    reader_url: str | None = None,
    precision: str = "auto",
    device: str = "auto",
) -> TrainingReport:
    """Trains the graph's solvers on `questions`, and refits fusion on `fusion_on`, or else on `questions`.

    The refit is saved if it beats the default. It never sees a score that a solver gave to a question it learned from.
    """
    labelled = _labelled(questions)
    held_out = labelled if fusion_on is None else _labelled(fusion_on)
    Knowledge.open(knowledge)
    with revise(knowledge) as revision:
        training_set, groups = _train_solvers(revision, labelled, solvers)
        pipeline = Pipeline.load(
            revision.after, solvers=solvers, reader=reader, reader_url=reader_url, precision=precision, device=device
        )
        examples = score_examples(pipeline, held_out)
        for names in groups:
            for position, unseen in training_set.out_of_fold(names, held_out).items() if training_set else ():
                votes = examples[position].votes
                scores = {name: unseen.get(name, own) for name, own in votes.scores.items()}
                examples[position] = replace(examples[position], votes=votes._replace(scores=scores))
        report = TrainingReport(
            len(examples),
            default=_trial([stored.default_fusion(pipeline.reader)] * len(examples), examples),
            refit=_trial(cross_validate(examples, pipeline.reader), examples),
        )
        if report.refit_wins:
            checked_with = sorted(
                {solver_of(name) for name, column in pipeline.columns.items() if column.round <= Round.READING}
            )
            _save(revision, fit_fusion(examples, pipeline.reader, checked_with))
    return report


def train_solvers(questions: Questions, knowledge: str | Path, *, solvers: Solvers | None = None) -> list[str]:
    """Trains the graph's solvers and names them. Fusion is not refitted, so no other solver has to run."""
    labelled = _labelled(questions)
    Knowledge.open(knowledge)
    with revise(knowledge) as revision:
        _, groups = _train_solvers(revision, labelled, solvers)
    if not groups:
        raise UserError(f"no solver can learn from these questions and {knowledge}; it takes a graph that covers them.")
    return [name for names in groups for name in names]


def _train_solvers(
    revision: Revision, questions: Sequence[Question], solvers: Solvers | None
) -> tuple[TrainingSet | None, list[Sequence[str]]]:
    names, objects = split_solvers(solvers)
    if objects and not names:
        return None, []
    if names:
        # A misspelt name should be told before the training, not after it. A baseline needs what logic needs.
        choose_columns(["logic" if name in BASELINES else name for name in names], revision.after)
    return train_graph_parts(revision, questions, names)


def score_examples(pipeline: Pipeline, questions: Sequence[Question]) -> list[Example]:
    scores = progress("Scoring", "questions", pipeline.score(questions), len(questions))
    examples = [Example(own, q.labels.index(q.key)) for own, q in zip(scores, questions, strict=True)]
    if sum(bool(example.votes.scored()) for example in examples) < FEWEST_QUESTIONS:
        raise UserError("the solvers abstain on nearly all these questions; use knowledge that covers them.")
    return examples


def _labelled(questions: Questions) -> list[Question]:
    """Each once, since a copy in another fold would flatter the cross-validation."""
    given = list(as_questions(questions))
    distinct = {(q.stem, q.context, *sorted(q.options)): q for q in given if q.key is not None and not q.multiple}
    if len(distinct) < FEWEST_QUESTIONS:
        raise UserError(f"only {len(distinct)} distinct question(s) have a key; train on at least {FEWEST_QUESTIONS}.")
    if len(distinct) < len(given):
        log.warning(
            "Left out %d question(s) that have no single key, or that repeat another.", len(given) - len(distinct)
        )
    return list(distinct.values())


def _trial(fusions: Sequence[Fusion], examples: Sequence[Example]) -> Trial:
    right, loss = 0, 0.0
    for fusion, example in zip(fusions, examples, strict=True):
        if (probabilities := fusion.probabilities(votes_at_stop(fusion, example.votes))) is not None:
            right += int(np.argmax(probabilities)) == example.key
            loss -= math.log(max(float(probabilities[example.key]), 1e-12))
    return Trial(accuracy(right, len(examples)), loss / len(examples))


def _save(revision: Revision, fusion: Fusion) -> None:
    """Keeps the earlier fusions that serve another reader or other solvers."""
    after = revision.after
    # A fusion that was fitted before the solvers were trained again no longer describes them.
    current = stored.PART in after and after.has_current(after.parts[stored.PART].needs)
    earlier = stored.trained_fusions(after) if current else []
    fusions = [fusion, *(other for other in earlier if not fusion.covers(list(other.columns - {FORM}), other.reader))]
    revision.make(
        stored.PART,
        {"seed": SEED, "weights": fingerprint([stored.as_json(each) for each in fusions])},
        lambda folder: stored.write_fusions(folder / stored.FILE, fusions),
        needs=[name for name in revision.after.parts if name != stored.PART],
        trained=True,
    )
