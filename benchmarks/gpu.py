"""Runs the CUDA tests, and times answering on the GPU against the CPU. It stops after ten minutes."""

import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path

from pipeline.models.names import DEFAULT_READER
from reasoned_plumbing import command
from reasoned_plumbing.devices import gpu_for
from reasoned_plumbing.errors import UserError

LIMIT_SECONDS = 600
GPU_QUESTIONS, CPU_QUESTIONS = 512, 32


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--knowledge", type=Path, help="default: the starter facts")
    parser.add_argument("--reader", default=DEFAULT_READER)
    parser.add_argument("--time", metavar="DEVICE", help="only time this device against the CPU, with no limit")
    return parser.parse_args()


def compare(arguments: Namespace) -> None:
    from pipeline import Pipeline, read_questions

    first, *questions = islice(read_questions(arguments.questions), GPU_QUESTIONS + 1)
    answers = []
    for device, asked in (arguments.time, questions), ("cpu", questions[:CPU_QUESTIONS]):
        pipeline = Pipeline.load(arguments.knowledge, reader=arguments.reader, device=device)
        pipeline.answer([first])
        started = time.perf_counter()
        answers.append([record["answer"] for record in pipeline.answer(asked)])
        rate = len(asked) / (time.perf_counter() - started)
        print(f"{device}: {rate:.1f} questions a second on {len(asked)}, once loaded", flush=True)
    same = sum(one == other for one, other in zip(*answers, strict=False))
    print(f"The same answer on {same} of {len(answers[1])} questions.")


def main() -> None:
    arguments, deadline = parse_arguments(), time.monotonic() + LIMIT_SECONDS
    if arguments.time:
        compare(arguments)
        return
    import torch

    # Without a GPU the tests would skip, and seem to pass.
    print(f"{torch.cuda.get_device_name(gpu_for('cuda'))}, torch {torch.__version__}", flush=True)
    failed = False
    for step in ["pytest", "-q", "-k", "cuda"], ["benchmarks.gpu", *sys.argv[1:], "--time", "cuda"]:
        try:
            failed |= subprocess.run([sys.executable, "-m", *step], timeout=deadline - time.monotonic()).returncode != 0
        except subprocess.TimeoutExpired:
            raise UserError("the ten minutes are up; run it again, now that the models are downloaded.") from None
    sys.exit(failed)


if __name__ == "__main__":
    command.run(main)
