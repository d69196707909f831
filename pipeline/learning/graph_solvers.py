"""Trains the graph's solvers, and scores their training questions with models that have not seen them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.core.resources import Resources
from pipeline.engine.records import DIGITS
from pipeline.engine.resources import RunResources
from pipeline.knowledge.folder import Revision, fingerprint
from pipeline.questions import Question
from pipeline.solvers.graph.evidence import relations_of, world_of
from pipeline.solvers.graph.solver import GRAPH_PARTS, JOINT, TRAINED_PARTS
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import progress

if TYPE_CHECKING:
    import numpy as np

    from pipeline.solvers.graph.hypothesis import Hypothesis, World
    from pipeline.solvers.graph.matching import Lexicon
    from pipeline.solvers.graph.model import Model
    from pipeline.solvers.graph.query import Query

FOLDS = 5
# Raise this when the networks change, so that training on the same questions does not reuse the old weights.
NETWORKS_VERSION = 2


def identity(question: Question) -> tuple[str, ...]:
    """What a question shares with its copies, whatever their case, spacing and order of options."""
    return tuple(
        " ".join(text.casefold().split()) for text in (question.stem, *sorted(question.options, key=str.lower))
    )


@dataclass
class TrainingSet:
    """Questions with one key each, and what the graph has on them."""

    resources: Resources
    questions: Sequence[Question]

    @property
    def world(self) -> "World":
        return self.resources.shared(world_of)

    @cached_property
    def keys(self) -> list[int]:
        return [question.labels.index(question.keys[0]) for question in self.questions]

    @cached_property
    def hypotheses(self) -> "list[Hypothesis | None]":
        from pipeline.solvers.graph.hypothesis import hypothesise

        return [hypothesise(self.world, question) for question in progress("Walking", "questions", self.questions)]

    @cached_property
    def queries(self) -> "list[Query | None]":
        from pipeline.solvers.graph.query import make_queries

        return make_queries(self.resources.shared(relations_of), self.questions)

    def train(self, names: Sequence[str], left_out: Sequence[int] = ()) -> "Model":
        """Starts from the shipped weights, so that a few questions adjust them and do not replace them."""
        from pipeline.learning.graph_networks import fit
        from pipeline.solvers.graph.model import Model

        hypotheses, keys = self.usable(left_out)
        return fit(Model(self.world, names, hypotheses).with_defaults(), hypotheses, keys)

    def learn_words(self, left_out: Sequence[int] = ()) -> "Lexicon":
        from pipeline.learning.graph_lexicon import fit_lexicon

        skipped = set(left_out)
        examples = [(query, self.keys[p]) for p, query in enumerate(self.queries) if query and p not in skipped]
        return fit_lexicon(self.resources.shared(relations_of), examples)

    def save(self, names: Sequence[str], folder: Path) -> None:
        self.train(names).save(folder)
        if "logic" in names:
            self.learn_words().save(folder)

    def usable(self, left_out: Sequence[int] = ()) -> "tuple[list[Hypothesis], list[int]]":
        skipped = set(left_out)
        kept = {position: one for position, one in enumerate(self.hypotheses) if one and position not in skipped}
        return list(kept.values()), [self.keys[position] for position in kept]

    def out_of_fold(self, names: Sequence[str], asked: Sequence[Question]) -> dict[int, dict[str, list[float] | None]]:
        """By position, the scores of those of `asked` in the training set, from models trained without them."""
        taught = list(map(identity, self.questions))
        fold_of = {known: number % FOLDS for number, known in enumerate(dict.fromkeys(taught))}
        scores: dict[int, dict[str, list[float] | None]] = {}
        for fold in range(FOLDS):
            if positions := [p for p, question in enumerate(asked) if fold_of.get(identity(question)) == fold]:
                left_out = [p for p, known in enumerate(taught) if fold_of[known] == fold]
                for name, column in self.scores(names, [asked[p] for p in positions], left_out).items():
                    for position, own in zip(positions, column, strict=True):
                        rounded = None if own is None else [round(score, DIGITS) for score in own.tolist()]
                        scores.setdefault(position, {})[name] = rounded
        return scores

    def scores(
        self, names: Sequence[str], asked: Sequence[Question], left_out: Sequence[int] = ()
    ) -> "dict[str, list[np.ndarray | None]]":
        """Trains the named solvers, and gives each one's scores for the questions asked."""
        from pipeline.solvers.graph.inference import infer
        from pipeline.solvers.graph.matching import match

        model, unseen = self.train(names, left_out), TrainingSet(self.resources, asked)
        columns = {name: model.scores(name, unseen.hypotheses) for name in names if name != "logic"}
        if "logic" in names:
            relations, lexicon = self.resources.shared(relations_of), self.learn_words(left_out)
            matches = [match(query, relations, lexicon) if query else None for query in unseen.queries]
            columns["logic"] = [one.scores for one in infer(model, asked, unseen.hypotheses, matches)]
        return columns


def train_graph_parts(
    revision: Revision, questions: Sequence[Question], solvers: Sequence[str] | None
) -> tuple[TrainingSet | None, list[Sequence[str]]]:
    """Trains the named solvers that learn, or else the default ones. Gives the groups that were trained together."""
    wanted = {part: names for part, names in TRAINED_PARTS.items() if set(names) & set(solvers or JOINT)}
    questions = [question for question in questions if len(question.keys) == 1]
    if not wanted or "graph" not in revision.after:
        return None, []
    training_set = TrainingSet(RunResources(revision.after), questions)
    if not any(one and len(one.path_cells) for one in training_set.hypotheses):
        if solvers:
            raise UserError("the graph joins none of these questions to its options; use knowledge that covers them.")
        return None, []
    taught = fingerprint([[q.stem, q.options, key] for q, key in zip(questions, training_set.keys, strict=True)])
    settings = {"version": NETWORKS_VERSION, "questions": taught}
    for part, names in wanted.items():
        revision.make(part, settings, partial(training_set.save, names), needs=GRAPH_PARTS, trained=True)
    return training_set, list(wanted.values())
