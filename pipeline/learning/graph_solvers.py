"""Trains the graph's solvers, and scores their training questions with models that have not seen them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pipeline.engine.records import DIGITS
from pipeline.engine.resources import RunResources
from pipeline.knowledge.folder import Revision, fingerprint
from pipeline.questions import Question
from pipeline.solvers.graph.solver import GRAPH_PARTS, JOINT, TRAINED_PARTS, world_of
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import progress

if TYPE_CHECKING:
    from pipeline.solvers.graph.hypothesis import Hypothesis, World
    from pipeline.solvers.graph.model import Model

FOLDS = 5
# Raise this when the networks change, so that training on the same questions does not reuse the old weights.
NETWORKS_VERSION = 1


def identity(question: Question) -> tuple[str, ...]:
    """What a question shares with its copies, whatever their case, spacing and order of options."""
    return tuple(
        " ".join(text.casefold().split()) for text in (question.stem, *sorted(question.options, key=str.lower))
    )


@dataclass
class TrainingSet:
    """Labelled questions, and their hypotheses over one graph."""

    world: "World"
    questions: Sequence[Question]

    @cached_property
    def hypotheses(self) -> "list[Hypothesis | None]":
        from pipeline.solvers.graph.hypothesis import hypothesise

        return [hypothesise(self.world, question) for question in progress("Walking", "questions", self.questions)]

    def train(self, names: Sequence[str], left_out: Sequence[int] = ()) -> "Model":
        """Starts from the shipped weights, so that a few questions adjust them and do not replace them."""
        from pipeline.learning.graph_networks import fit
        from pipeline.solvers.graph.model import Model

        hypotheses, keys = self.usable(left_out)
        return fit(Model(self.world, names, hypotheses).with_defaults(), hypotheses, keys)

    def usable(self, left_out: Sequence[int] = ()) -> "tuple[list[Hypothesis], list[int]]":
        skipped = set(left_out)
        kept = {position: one for position, one in enumerate(self.hypotheses) if one and position not in skipped}
        return list(kept.values()), [self.questions[p].labels.index(self.questions[p].key) for p in kept]

    def out_of_fold(self, names: Sequence[str], asked: Sequence[Question]) -> dict[int, dict[str, list[float] | None]]:
        """By position, the scores of those of `asked` in the training set, from models trained without them."""
        from pipeline.solvers.graph.hypothesis import hypothesise

        taught = list(map(identity, self.questions))
        fold_of = {known: number % FOLDS for number, known in enumerate(dict.fromkeys(taught))}
        scores: dict[int, dict[str, list[float] | None]] = {}
        for fold in range(FOLDS):
            if positions := [p for p, question in enumerate(asked) if fold_of.get(identity(question)) == fold]:
                model = self.train(names, [p for p, known in enumerate(taught) if fold_of[known] == fold])
                hypotheses = [hypothesise(self.world, asked[position]) for position in positions]
                for name in names:
                    for position, own in zip(positions, model.scores(name, hypotheses), strict=True):
                        rounded = None if own is None else [round(score, DIGITS) for score in own.tolist()]
                        scores.setdefault(position, {})[name] = rounded
        return scores


def train_graph_parts(
    revision: Revision, questions: Sequence[Question], solvers: Sequence[str] | None
) -> tuple[TrainingSet | None, list[Sequence[str]]]:
    """Trains the named solvers that learn, or else the default ones. Gives the groups that were trained together."""
    wanted = {part: names for part, names in TRAINED_PARTS.items() if set(names) & set(solvers or JOINT)}
    if not wanted or "graph" not in revision.after:
        return None, []
    training_set = TrainingSet(world_of(RunResources(revision.after, "", "cpu")), questions)
    if not any(one and len(one.path_cells) for one in training_set.hypotheses):
        if solvers:
            raise UserError("the graph joins none of these questions to its options; use knowledge that covers them.")
        return None, []
    taught = fingerprint([[q.stem, q.options, q.labels.index(q.key)] for q in questions])
    settings = {"version": NETWORKS_VERSION, "questions": taught}
    for part, names in wanted.items():
        write = lambda folder, names=names: training_set.train(names).save(folder)  # noqa: E731
        revision.make(part, settings, write, needs=GRAPH_PARTS, trained=True)
    return training_set, list(wanted.values())
