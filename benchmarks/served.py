"""How often a served model chooses as the same model does when it runs here, closed book and by letters."""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import torch

from pipeline.core.reader import ReadingTask
from pipeline.core.statistics import accuracy, percent
from pipeline.models import hub, stock
from pipeline.questions import read_questions
from pipeline.readers.likelihood import UNSAVED, LikelihoodModel, LikelihoodReader
from pipeline.readers.served import ServedReader

CPU = torch.device("cpu")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--reader", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--questions", type=Path, default=Path("../shared/data/questions/arc/ARC-Easy-Dev.jsonl"))
    parser.add_argument("--every", type=int, default=14, help="take every Nth question")
    arguments = parser.parse_args()
    questions = list(read_questions(arguments.questions))[:: arguments.every]
    tasks, count = [ReadingTask(question.stem, question.options) for question in questions], len(questions)
    served = ServedReader(arguments.reader, arguments.url, UNSAVED)
    model = LikelihoodModel(hub.locate(arguments.reader), False, CPU, stock.choose_dtype(CPU))
    scores = {"served": served.score(tasks), "local": LikelihoodReader(model).score_letters(tasks)}
    for name, rows in scores.items():
        right = sum(q.labels[int(np.argmax(row))] == q.key for row, q in zip(rows, questions, strict=True) if row)
        print(f"{name}: {percent(accuracy(right, count))} right, {rows.count(None)} abstentions")
    pairs = [np.exp([one, other]) for one, other in zip(*scores.values(), strict=True) if one and other]
    alike = sum(one.argmax() == other.argmax() for one, other in pairs)
    gap = np.median([np.abs(one - other).max() for one, other in pairs])
    print(
        f"alike on {alike} of {count}: {percent(accuracy(alike, count))}; median largest gap in probability {gap:.3f}"
    )
    served.finish()


if __name__ == "__main__":
    main()
