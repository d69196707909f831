"""The paper's comparison of inference methods, on questions filtered until retrieval is at chance.

English: each ARC split is filtered; the methods learn from train and are measured on test.
Chinese: the sets have no train split, so they are pooled, filtered and cross-validated.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.graph_data import (
    ARC_TRAIN,
    arguments_for,
    credits,
    figure,
    print_table,
    questions_of,
    resources_of,
    retrieval_scores,
)
from pipeline.learning.graph_networks import fit, joint
from pipeline.learning.graph_solvers import FOLDS, TrainingSet, identity
from pipeline.learning.infqad import filter_by_scores
from pipeline.questions import Question
from pipeline.solvers.graph.model import Model
from reasoned_plumbing import command
from reasoned_plumbing.manifest import Knowledge

METHODS = {
    "MLN": ["mln"],
    "Cluster MLN": ["cluster-mln"],
    "VHLogic": ["vhlogic"],
    "Our walks": ["logic"],
    "SUM": ["sum"],
    "GRU": ["gru"],
    "VHLogic + SUM": ["vhlogic", "sum"],
    "VHLogic + GRU": ["vhlogic", "gru"],
}


def filtered(knowledge: Path, questions: Sequence[Question]) -> list[Question]:
    scores = [None if own is None else list(own) for own in retrieval_scores(knowledge, questions)]
    result = filter_by_scores(questions, scores)
    print(result)
    return result.questions


def held_out_credits(training_set: TrainingSet, names: Sequence[str], held_out: Sequence[int]) -> np.ndarray:
    """Every method starts from nothing: the shipped weights would give our walks a lead that the others lack."""
    hypotheses, keys = training_set.usable(held_out)
    model = fit(Model(training_set.world, names, hypotheses), hypotheses, keys)
    columns = [model.scores(name, [training_set.hypotheses[position] for position in held_out]) for name in names]
    given = [[scores for scores in each if scores is not None] for each in zip(*columns, strict=True)]
    return credits([joint(each) if each else None for each in given], [training_set.questions[p] for p in held_out])


def main() -> None:
    arguments = arguments_for(__doc__).parse_args()
    knowledge, data = arguments.knowledge, arguments.data
    if Knowledge.open(knowledge).language == "zh":
        questions = filtered(knowledge, list({identity(q): q for q in questions_of(data, "zh/*")}.values()))
        folds = [range(fold, len(questions), FOLDS) for fold in range(FOLDS)]
    else:
        questions = filtered(knowledge, questions_of(data, ARC_TRAIN))
        first_test = len(questions)
        questions += filtered(knowledge, questions_of(data, "arc/*-Test.jsonl"))
        folds = [range(first_test, len(questions))]
    training_set, measured = (
        TrainingSet(resources_of(knowledge), questions),
        [questions[p] for fold in folds for p in fold],
    )
    earned = {
        "Random": credits([None] * len(measured), measured),
        "Retrieval": credits(retrieval_scores(knowledge, measured), measured),
    }
    for method, names in METHODS.items():
        earned[method] = np.concatenate([held_out_credits(training_set, names, fold) for fold in folds])
    print_table("Method", {name: {f"{len(measured):,} questions": figure(each)} for name, each in earned.items()})


if __name__ == "__main__":
    command.run(main)
