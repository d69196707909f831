"""A causal reader on ARC-Easy dev, closed book, beside lm-evaluation-harness (`pip install lm-eval accelerate`)."""

import json
import os
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pipeline.core.question import Question
from pipeline.core.reader import ReadingTask
from pipeline.core.statistics import accuracy, paired_interval, percent, points
from pipeline.models import hub
from pipeline.questions import read_questions
from pipeline.readers.opening import open_reader

# The datasets library reports each load to its makers unless this is set.
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"

# The prompt and the metrics are those of the harness's own task, arc_easy.
TASK = {
    "task": "local_arc",
    "dataset_path": "json",
    "output_type": "multiple_choice",
    "test_split": "train",
    "doc_to_text": "Question: {{stem}}\nAnswer:",
    "doc_to_choice": "options",
    "doc_to_target": "key",
    "metric_list": [{"metric": name, "aggregation": "mean", "higher_is_better": True} for name in ("acc", "acc_norm")],
}


def harness_marks(model: str, questions: list[Question], keys: list[int]) -> dict[str, np.ndarray]:
    from lm_eval import simple_evaluate
    from lm_eval.tasks import TaskManager

    with TemporaryDirectory() as scratch:
        rows = [{"stem": q.stem, "options": q.options, "key": key} for q, key in zip(questions, keys, strict=True)]
        (data := Path(scratch, "questions.jsonl")).write_text("\n".join(map(json.dumps, rows)))
        task = TASK | {"dataset_kwargs": {"data_files": str(data), "cache_dir": scratch}}
        Path(scratch, "task.yaml").write_text(json.dumps(task))
        results = simple_evaluate(
            "hf",
            {"pretrained": str(hub.locate(model))},
            [TASK["task"]],
            batch_size=16,
            device="cpu",
            task_manager=TaskManager(include_path=scratch, include_defaults=False),
        )
    samples = sorted(results["samples"][TASK["task"]], key=lambda sample: sample["doc_id"])
    return {name: np.array([sample[name] for sample in samples], bool) for name in ("acc", "acc_norm")}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=Path, default=Path("../shared/data/questions/arc/ARC-Easy-Dev.jsonl"))
    parser.add_argument("--reader", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    arguments = parser.parse_args()
    questions = list(read_questions(arguments.questions))[:: arguments.every]
    keys, count = [question.labels.index(question.keys[0]) for question in questions], len(questions)
    theirs = harness_marks(arguments.reader, questions, keys)
    rows = open_reader(arguments.reader, device="cpu").score([ReadingTask(q.stem, q.options) for q in questions])
    ours = np.array([row is not None and np.argmax(row) == key for row, key in zip(rows, keys, strict=True)])
    print(f"ours, on {count} questions: {percent(accuracy(ours.sum(), count))}")
    for name, marks in theirs.items():
        lead = points(ours.mean() - marks.mean(), paired_interval((ours > marks).sum(), (ours < marks).sum(), count))
        print(f"the harness's {name}: {percent(accuracy(marks.sum(), count))}; ours is ahead by {lead}")


if __name__ == "__main__":
    main()
