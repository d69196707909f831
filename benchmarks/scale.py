"""Time and memory as the input grows: generated corpora with random vectors, and long files of questions."""

import json
import random
import shutil
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Run, run_python
from reasoned_plumbing.files import write_whole

WORDS = [f"w{number}x" for number in range(200_000)]
ZIPF = list(accumulate(1 / (rank + 30) for rank in range(len(WORDS))))
EDGES, RELATIONS = 500_000, 40
BUILD_WITH_RANDOM_VECTORS = """
import sys
import numpy as np
from pipeline.knowledge import building, text

def random_vectors(_, rows):
    vectors = np.random.default_rng(rows[0]).standard_normal((len(rows), 384), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

text.RowEncoder.__call__ = random_vectors
building.build_knowledge(sys.argv[1], [sys.argv[2]], graphs=[sys.argv[3]], extract=False)
"""


def phrases(count: int, length: int, seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    return (" ".join(rng.choices(WORDS, cum_weights=ZIPF, k=length)) for _ in range(count))


def report(work: str, run: Run) -> None:
    print(f"| {work} | {run.seconds:.0f} | {run.own_gigabytes:.2f} | {run.gigabytes:.2f} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, nargs="+", default=[2_000_000, 8_000_000])
    parser.add_argument("--questions", type=int, nargs="+", default=[10_000, 100_000], help="on the last corpus")
    parser.add_argument("--solvers", default="retrieval,dense,match,logic,embedding")
    arguments = parser.parse_args()
    print("| Work | Seconds | GB | GB with mapped files |")
    with TemporaryDirectory() as scratch:
        corpus, graph, questions, answers, knowledge = (
            Path(scratch) / name
            for name in ("corpus.txt", "graph.tsv", "questions.jsonl", "answers.jsonl", "knowledge")
        )
        pairs = enumerate(map(str.split, phrases(EDGES, 2, 1)))
        write_whole(graph, (f"{head}\tr{number % RELATIONS}\t{tail}\n" for number, (head, tail) in pairs))
        for count in arguments.sentences:
            shutil.rmtree(knowledge, ignore_errors=True)
            write_whole(corpus, (f"The {phrase}.\n" for phrase in phrases(count, 10, count)))
            run = run_python(["-c", BUILD_WITH_RANDOM_VECTORS, knowledge, corpus, graph])
            report(f"`build`, {count:,} sentences", run)
        for count in arguments.questions:
            drawn = (words for words in map(str.split, phrases(2 * count, 10, 0)) if len(set(words[-4:])) == 4)
            rows = ({"question": " ".join(words[:-4]), "choices": words[-4:]} for words in islice(drawn, count))
            write_whole(questions, (json.dumps(row) + "\n" for row in rows))
            options = ["--knowledge", str(knowledge), "--solvers", arguments.solvers, "-o", str(answers), "--overwrite"]
            report(f"`answer`, {count:,} questions", run_python(["-m", "pipeline.answer", questions, *options]))


if __name__ == "__main__":
    main()
