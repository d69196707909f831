"""How often the int8 reader chooses as transformers does in fp32, and how fast each runs, on the same prompts."""

import time
from argparse import ArgumentParser
from pathlib import Path
from unittest.mock import patch

import torch

from pipeline.analysis.metrics import sole_best
from pipeline.core.statistics import accuracy, percent
from pipeline.engine import options
from pipeline.engine.pipeline import Pipeline
from pipeline.questions import read_questions


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    parser.add_argument("--knowledge", type=Path, default=Path("build/knowledge"))
    options.add_reader(parser)
    arguments = parser.parse_args()
    questions = list(read_questions(arguments.questions))[:: arguments.every]

    def choices(name: str) -> list[str | None]:
        pipeline = Pipeline.load(
            arguments.knowledge, solvers=["reader"], effort="fast", reader=arguments.reader, device="cpu"
        )
        pipeline.columns = {"reader:topical": pipeline.columns["reader:topical"]}
        pipeline.answer(questions[:1])
        started = time.process_time()
        records = pipeline.answer(questions)
        print(f"{name}: {time.process_time() - started:.0f} s of processor time")
        return [sole_best(record["solvers"]["reader"]) for record in records]

    quantised = choices("int8")
    with (
        patch("pipeline.readers.language.can_convert", return_value=False),
        patch("pipeline.models.stock.choose_dtype", return_value=torch.float32),
    ):
        alike = sum(one == other for one, other in zip(quantised, choices("fp32"), strict=True))
    print(f"alike on {alike} of {len(questions)}: {percent(accuracy(alike, len(questions)))}")


if __name__ == "__main__":
    main()
