"""Refits the fusions that ship in the package, on the dev splits of ARC and OpenBookQA.

Each column's scores are saved under build/scores, so only a new column is scored. Delete a column's file after
changing its solver.
"""

import json
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from pipeline.core.contract import solver_of
from pipeline.engine.pipeline import Pipeline
from pipeline.fusion.stored import DEFAULTS, write_fusions
from pipeline.learning.fusion import Example, fit_fusion
from pipeline.models.names import DEFAULT_READER, LIGHT_READER
from pipeline.questions import Question, read_questions
from reasoned_plumbing import command
from reasoned_plumbing.messages import progress

DEV_SETS = ["arc/ARC-Easy-Dev.jsonl", "arc/ARC-Challenge-Dev.jsonl", "openbookqa/dev.jsonl"]
SCORES = Path("build/scores")


def dev_questions(data: Path) -> list[Question]:
    return [question for name in DEV_SETS for question in read_questions(data / "questions" / name)]


def saved_examples(knowledge: Path, reader: str, questions: Sequence[Question]) -> list[Example]:
    pipeline = Pipeline.load(knowledge, reader=reader)
    paths = {name: _path(name, reader) for name in pipeline.columns}
    pipeline.columns = {name: column for name, column in pipeline.columns.items() if not paths[name].exists()}
    scored = list(progress(reader, "questions", pipeline.score(questions), len(questions)))
    SCORES.mkdir(parents=True, exist_ok=True)
    for name in pipeline.columns:
        paths[name].write_text(json.dumps([scores[name] for scores in scored]))
    columns = {name: json.loads(path.read_text()) for name, path in paths.items()}
    return [
        Example({name: values[position] for name, values in columns.items()}, question.labels.index(question.key))
        for position, question in enumerate(questions)
    ]


def _path(column: str, reader: str) -> Path:
    name = column.replace("reader:", f"{Path(reader).name}-") if solver_of(column) == "reader" else column
    return SCORES / f"{name}.json"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--knowledge", type=Path, default=Path("build/knowledge"))
    arguments = parser.parse_args()
    questions = dev_questions(arguments.data)
    readers = DEFAULT_READER, LIGHT_READER
    write_fusions(DEFAULTS, [fit_fusion(saved_examples(arguments.knowledge, r, questions), r) for r in readers])


if __name__ == "__main__":
    command.run(main)
