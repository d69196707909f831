"""What the graph benchmarks share: the question sets, and tables of accuracy."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.core.statistics import accuracy, paired_interval, points
from pipeline.engine.pipeline import Pipeline
from pipeline.engine.resources import RunResources
from pipeline.questions import Question, read_questions
from reasoned_plumbing.manifest import Knowledge

ARC_TRAIN = "arc/*-Train.jsonl"
Column = Sequence[Sequence[float] | np.ndarray | None]
"""For each question, a score per option or an abstention."""


def arguments_for(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--knowledge", type=Path, default=Path("build/knowledge"))
    return parser


def questions_of(data: Path, pattern: str) -> list[Question]:
    files = sorted((data / "questions").glob(pattern))
    return [q for path in files for q in read_questions(path, skip_invalid=True) if q.key is not None]


def resources_of(knowledge: Path) -> RunResources:
    return RunResources(Knowledge.open(knowledge))


def retrieval_scores(knowledge: Path, questions: Sequence[Question]) -> Column:
    return [votes.scores["retrieval"] for votes in Pipeline.load(knowledge, solvers=["retrieval"]).score(questions)]


def credits(column: Column, questions: Sequence[Question]) -> np.ndarray:
    """A tie of k options earns 1/k, and an abstention is a tie of all."""
    earned = []
    for own, question in zip(column, questions, strict=True):
        scores = np.zeros(len(question.options)) if own is None else np.asarray(own)
        best = scores == scores.max()
        earned.append(best[question.labels.index(question.key)] / best.sum())
    return np.array(earned)


def right_answers(records: Iterable[Mapping[str, Any]]) -> np.ndarray:
    """An abstention is wrong."""
    return np.array([record["answer"] == record["key"] for record in records], float)


def figure(earned: np.ndarray) -> str:
    found = accuracy(float(earned.sum()), len(earned))
    return f"{100 * found['accuracy']:.1f} ± {50 * (found['interval'][1] - found['interval'][0]):.1f}"


def gain(earned: np.ndarray, baseline: np.ndarray) -> str:
    change = earned - baseline
    interval = paired_interval(change.clip(min=0).sum(), -change.clip(max=0).sum(), len(change))
    return points(change.mean(), interval)


def print_table(corner: str, rows: Mapping[str, Mapping[str, str]]) -> None:
    columns = list(next(iter(rows.values())))
    lines = [[corner, *columns], ["---"] * (len(columns) + 1), *([name, *row.values()] for name, row in rows.items())]
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)
