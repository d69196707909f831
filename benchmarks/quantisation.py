"""How often the int8 reader chooses as transformers does in fp32, and how fast each runs, on the same prompts."""

import time
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.core.question import Question
from pipeline.core.reader import ReadingTask
from pipeline.core.statistics import accuracy, percent
from pipeline.engine.pipeline import Pipeline
from pipeline.models.names import DEFAULT_READER
from pipeline.questions import read_questions
from pipeline.readers.opening import open_reader

SURE_MARGIN = 50.0


def first_readings(knowledge: Path, questions: Sequence[Question]) -> list[ReadingTask]:
    """What the pipeline asks a reader that is so sure that it is not asked again."""
    asked: list[ReadingTask] = []

    class Listener:
        def score(self, tasks: Sequence[ReadingTask]) -> list[list[float]]:
            asked.extend(tasks)
            return [[0.0] + [-SURE_MARGIN] * (len(task.options) - 1) for task in tasks]

    Pipeline.load(knowledge, solvers=["reader"], effort="fast", reader=Listener(), device="cpu").answer(questions)
    return asked


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    parser.add_argument("--knowledge", type=Path, default=Path("build/knowledge"))
    parser.add_argument("--reader", default=DEFAULT_READER)
    arguments = parser.parse_args()
    tasks = first_readings(arguments.knowledge, list(read_questions(arguments.questions))[:: arguments.every])

    def choices(precision: str) -> list[int | None]:
        reader = open_reader(arguments.reader, device="cpu", precision=precision)
        reader.score(tasks[:1])
        started = time.process_time()
        rows = reader.score(tasks)
        print(f"{precision}: {time.process_time() - started:.0f} s of processor time")
        return [None if row is None else int(np.argmax(row)) for row in rows]

    alike = sum(one == other for one, other in zip(choices("int8"), choices("fp32"), strict=True))
    print(f"alike on {alike} of {len(tasks)}: {percent(accuracy(alike, len(tasks)))}")


if __name__ == "__main__":
    main()
