"""Time and memory as the input grows: generated corpora with random vectors, and long files of questions."""

import json
import random
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import run_python
from support.files import write_whole

WORDS = [f"w{number}x" for number in range(200_000)]
ZIPF = list(accumulate(1 / (rank + 30) for rank in range(len(WORDS))))
BUILD_WITH_RANDOM_VECTORS = """
import sys
import numpy as np
from pipeline import building

def random_vectors(_, rows):
    vectors = np.random.default_rng(rows[0]).standard_normal((len(rows), 384), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

building._RowEncoder.__call__ = random_vectors
building.build_knowledge(sys.argv[1], [sys.argv[2]], extract=False)
"""


def phrases(count: int, length: int, seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    return (" ".join(rng.choices(WORDS, cum_weights=ZIPF, k=length)) for _ in range(count))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, nargs="+", default=[2_000_000, 8_000_000])
    parser.add_argument("--questions", type=int, nargs="+", default=[10_000, 100_000], help="on the last corpus")
    parser.add_argument("--solvers", default="retrieval,dense,match")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        corpus, questions, knowledge = (Path(scratch) / name for name in ("corpus.txt", "questions.jsonl", "knowledge"))
        for count in arguments.sentences:
            write_whole(corpus, (f"The {phrase}.\n" for phrase in phrases(count, 10, count)))
            run = run_python(["-c", BUILD_WITH_RANDOM_VECTORS, knowledge := knowledge.with_name(f"k{count}"), corpus])
            print(f"build, {count:,} sentences: {run.seconds:.0f} s, {run.gigabytes:.2f} GB", flush=True)
        for count in arguments.questions:
            rows = ({"question": p.rsplit(" ", 4)[0], "choices": p.split()[-4:]} for p in phrases(count, 10, 0))
            write_whole(questions, (json.dumps(row) + "\n" for row in rows if len(set(row["choices"])) == 4))
            options = ["--knowledge", str(knowledge), "--solvers", arguments.solvers, "-o", f"{scratch}/{count}.jsonl"]
            run = run_python(["-m", "pipeline.answer", questions, *options])
            print(f"answer, {count:,} questions: {run.seconds:.0f} s, {run.gigabytes:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
