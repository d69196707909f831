"""Every command, and the Python call behind it, on a small and a large input.

A command's time is the whole process. A call's is taken in this process, where the libraries are already loaded.
"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pipeline
from benchmarks.graph_data import arguments_for, print_table
from benchmarks.timing import run_python
from kb.graph import Graph
from kb.walks import paths_between
from pipeline.prover import prove_file
from pipeline.prover.generator import write_theories
from reasoned_plumbing.manifest import Knowledge

CHEAP = ["retrieval", "dense", "match", "logic", "embedding"]
Case = tuple[list[Any], Callable[[], object]]


def cases(data: Path, knowledge: Path, answers: Path, scratch: Path, is_large: bool) -> dict[str, Case]:
    corpus = (
        data / "corpus/en/openstax_concepts_biology.jsonl.xz" if is_large else Path("benchmarks/subjects/invented.md")
    )
    questions = data / "questions/openbookqa/dev.jsonl" if is_large else Path("examples/questions.jsonl")
    own, copy, saved = scratch / "own", scratch / "copy", answers if is_large else scratch / "answers.jsonl"
    training_set = data / "questions/arc" / ("ARC-Easy-Train.jsonl" if is_large else "ARC-Challenge-Dev.jsonl")
    theories, count = scratch / "theories.jsonl", 1000 if is_large else 2
    searched = knowledge if is_large else own
    terms = ["bee", "flower"] if is_large else ["zorbit", "summer"]
    return {
        "build": (
            ["pipeline.build", "--out", own, "--corpus", corpus],
            lambda: pipeline.build_knowledge(copy, [corpus]),
        ),
        "train --no-fusion": (
            ["pipeline.train", training_set, "--knowledge", own, "--no-fusion"],
            lambda: pipeline.train_solvers(training_set, copy),
        ),
        "answer, with no reader": (
            ["pipeline.answer", questions, "--knowledge", knowledge, "--solvers", ",".join(CHEAP)]
            + ["-o", scratch / "answers.jsonl"] * (not is_large),
            lambda: pipeline.Pipeline.load(knowledge, solvers=CHEAP).answer(questions),
        ),
        "filter": (
            ["pipeline.filter", questions, "--knowledge", knowledge],
            lambda: pipeline.filter_questions(questions, knowledge),
        ),
        "evaluate": (["pipeline.evaluate", saved], lambda: pipeline.evaluate_answers(pipeline.read_answers(saved))),
        "report": (["pipeline.report", saved], lambda: pipeline.report_html(list(pipeline.read_answers(saved)))),
        "prover generate": (
            ["pipeline.prover", "generate", "-o", theories, "--theories", count],
            lambda: write_theories(theories, count, 5),
        ),
        "prove": (["pipeline.prove", theories], lambda: list(prove_file(theories))),
        "kb paths": (
            ["kb", "paths", *terms, "--knowledge", searched],
            lambda: paths_between(Graph(Knowledge.open(searched).path("graph")), terms[0], terms[1]),
        ),
    }


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("answers", type=Path, help="a large answers file")
    arguments = parser.parse_args()
    rows: dict[str, dict[str, str]] = {}
    for size in "small", "large":
        with TemporaryDirectory() as scratch:
            timed = cases(arguments.data, arguments.knowledge, arguments.answers, Path(scratch), size == "large")
            for name, (command, call) in timed.items():
                seconds, started = run_python(["-m", *command]).seconds, time.perf_counter()
                call()
                figures = {f"Command, {size}": seconds, f"Call, {size}": time.perf_counter() - started}
                rows.setdefault(f"`{name}`", {}).update({key: f"{value:.2f}" for key, value in figures.items()})
    print_table("Seconds", rows)


if __name__ == "__main__":
    main()
