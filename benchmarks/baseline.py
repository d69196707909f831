"""Questions per second beside a baseline, as a ratio of whole-process times in one run."""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Run, run_python
from pipeline.analysis.metrics import is_right
from pipeline.core.rounds import EFFORTS
from pipeline.questions import Question, read_questions
from reasoned_plumbing.files import write_whole

INDEXES = Path("build/baseline")


def in_ai2_layout(question: Question) -> str:
    choices = [{"label": label, "text": text} for label, text in zip(question.labels, question.options, strict=True)]
    asked = {"stem": question.stem, "choices": choices}
    return json.dumps({"id": question.id, "question": asked, "answerKey": question.key}) + "\n"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    parser.add_argument("--dtypes", nargs="+", default=["bfloat16", "float32"], help="plain_rag.py's precisions")
    parser.add_argument("--efforts", nargs="+", default=["default", "fast"], choices=list(EFFORTS))
    parser.add_argument(
        "--text", type=Path, help="a course's folder, for chunk_rag.py (default: plain_rag.py on the corpus)"
    )
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--knowledge", type=Path, default=Path("build/knowledge"))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a folder for the answers, a file for each run")
    arguments = parser.parse_args()
    if arguments.text:
        baseline, index = arguments.shared / "baselines" / "chunk_rag.py", INDEXES / arguments.text.parent.name
        sources, settings = (
            [arguments.text],
            {"bfloat16": ["-o", str(arguments.keep / "baseline.jsonl")] if arguments.keep else []},
        )
    else:
        baseline, index = arguments.shared / "baselines" / "plain_rag.py", INDEXES / "corpus"
        sources = sorted(arguments.shared.glob("data/corpus/en/*"))
        settings = {dtype: ["--dtype", dtype] for dtype in arguments.dtypes}
    if not any(index.glob("*.json")):
        run_python([baseline, "index", index, *sources])
    questions = [question for path in arguments.questions for question in read_questions(path)][:: arguments.every]
    runs: dict[str, tuple[Run, float]] = {}
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        write_whole(sample := Path(folder) / "sample.jsonl", map(in_ai2_layout, questions))
        for dtype, options in settings.items():
            run = run_python([baseline, "answer", sample, "--index", index, *options])
            runs[f"baseline, {dtype}"] = run, json.loads(run.output.splitlines()[-1])["accuracy"]
        fastest = min(run.seconds for run, _ in runs.values())
        for effort in arguments.efforts:
            run = run_python(["-m", "pipeline.answer", sample, "--knowledge", arguments.knowledge, "--effort", effort])
            if arguments.keep:
                write_whole(arguments.keep / f"{effort}.jsonl", [run.output])
            runs[f"ours, {effort}"] = (
                run,
                sum(is_right(json.loads(line)) for line in run.output.split("\n")[:-1]) / len(questions),
            )
    print(f"| {len(questions)} questions | Seconds | Questions/s | Times the faster baseline | GB | Accuracy |")
    for name, (run, accuracy) in runs.items():
        rates = f"{len(questions) / run.seconds:.2f} | {fastest / run.seconds:.2f}"
        print(f"| {name} | {run.seconds:.0f} | {rates} | {run.gigabytes:.1f} | {accuracy:.1%} |")


if __name__ == "__main__":
    main()
