"""How long a user waits for one answer: from a cold command, and from a loaded pipeline."""

import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from benchmarks.timing import run_python
from pipeline.engine.pipeline import Pipeline
from pipeline.questions import read_questions

REPEATS = 3


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=Path, default=Path("examples/questions.jsonl"))
    parser.add_argument("--knowledge", type=Path, default=Path("build/knowledge"))
    arguments = parser.parse_args()
    first, *others = list(read_questions(arguments.questions))[:20]
    ask = ["--knowledge", arguments.knowledge, "--ask", first.stem, *first.options]
    for name, options in {"--help": ["--help"], "retrieval": [*ask, "--solvers", "retrieval"], "default": ask}.items():
        seconds = median(run_python(["-m", "pipeline.answer", *options]).seconds for _ in range(REPEATS))
        print(f"cold command, {name}: {seconds:.2f} s")
    pipeline = Pipeline.load(arguments.knowledge)
    pipeline.answer([first])
    waits = []
    for question in others:
        started = time.perf_counter()
        pipeline.answer([question])
        waits.append(time.perf_counter() - started)
    print(f"loaded pipeline, {len(waits)} questions: median {median(waits):.2f} s, longest {max(waits):.2f} s")


if __name__ == "__main__":
    main()
