"""What each solver adds, from saved scores; and runs on a sample with the questions or the knowledge changed."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.graph_data import arguments_for, print_table
from pipeline.analysis.ablation import fuse_again
from pipeline.analysis.metrics import compare_answers, evaluate_answers
from pipeline.analysis.saved import read_answers
from pipeline.core.record import Record
from pipeline.core.statistics import percent, points
from pipeline.engine.pipeline import Pipeline
from pipeline.knowledge.building import build_knowledge
from pipeline.knowledge.starter import FACTS
from pipeline.questions import Question

TEXT_SOLVERS = ["retrieval", "dense", "match", "reader"]


def difference(records: Sequence[Record], reference: Sequence[Record]) -> str:
    paired = compare_answers(records, reference)
    return points(paired["difference"], paired["interval"])


def solver_table(records: Sequence[Record]) -> None:
    figures, rows = evaluate_answers(records)["solvers"], {}
    for solver, own in figures.items():
        without = list(fuse_again(records, [other for other in figures if other != solver]))
        alone = f"{percent(own)} of {own['questions']:,}"
        rows[f"`{solver}`"] = {"Alone": alone, "Points lost without it": difference(records, without)}
    print_table("Solver", rows)


def question_of(record: Record) -> Question:
    asked = record["question"]
    labels, options = zip(*asked["options"].items(), strict=True)
    return Question(asked["stem"], options, labels=labels, key=record["key"], id=record["id"])


def shuffled(question: Question, rng: random.Random) -> Question:
    pairs = rng.sample(list(zip(question.labels, question.options, strict=True)), len(question.labels))
    labels, options = zip(*pairs, strict=True)
    return replace(question, labels=labels, options=options)


def sample_table(records: Sequence[Record], knowledge: Path, data: Path) -> None:
    questions, pipeline, rng = list(map(question_of, records)), Pipeline.load(knowledge), random.Random(0)
    runs = {"as it is": list(records), "options shuffled": pipeline.answer([shuffled(q, rng) for q in questions])}
    runs["options without the stem"] = [
        own | {"question": record["question"]}
        for own, record in zip(pipeline.answer([replace(q, stem="Which?") for q in questions]), records, strict=True)
    ]
    runs["the starter facts alone"] = Pipeline.load().answer(questions)
    with TemporaryDirectory() as folder:
        # From a copy, so that only the new sentences are embedded.
        shutil.copytree(knowledge, folder, dirs_exist_ok=True)
        added = build_knowledge(folder, [data / "corpus/en", FACTS], extract=False)
        runs["the starter facts added, text solvers only"] = Pipeline.load(added, solvers=TEXT_SOLVERS).answer(
            questions
        )
    rows = {
        name: {
            "Accuracy": percent(evaluate_answers(run)),
            "Difference": difference(run, records),
            "Answers changed": str(sum(a["answer"] != b["answer"] for a, b in zip(run, records, strict=True))),
        }
        for name, run in runs.items()
    }
    print_table(f"{len(records):,} questions", rows)


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("answers", type=Path, help="a run at default effort on the benchmark knowledge")
    parser.add_argument("--every", type=int, help="also answer every Nth question again, in changed conditions")
    arguments = parser.parse_args()
    records = list(read_answers(arguments.answers))
    solver_table(records)
    if arguments.every:
        sample_table(records[:: arguments.every], arguments.knowledge, arguments.data)


if __name__ == "__main__":
    main()
