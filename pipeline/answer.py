"""Answers multiple-choice questions from a knowledge folder, with the evidence for each answer."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline import options
from pipeline.rounds import EFFORTS
from support import command
from support.messages import log, progress


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m pipeline.answer", description=__doc__)
    parser.add_argument("questions", type=Path, metavar="QUESTIONS", help="JSON Lines, as from AI2 or Hugging Face")
    parser.add_argument("-o", "--output", type=Path, metavar="ANSWERS.jsonl", help="an interrupted run goes on")
    parser.add_argument("--overwrite", action="store_true", help="replace the output file, whatever it holds")
    parser.add_argument("--knowledge", type=Path, metavar="DIR", help="from pipeline.build (default: starter facts)")
    options.add_solvers(parser, "such as retrieval,dense,reader (default: all that the knowledge allows)")
    parser.add_argument("--effort", choices=list(EFFORTS), default="default", help="how long doubt is pursued")
    options.add_reader(parser)
    options.add_device(parser)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()

    from pipeline.analysis.metrics import Tally
    from pipeline.answering import Pipeline
    from pipeline.output import answer_into, json_line
    from pipeline.questions import read_questions

    # Reading every question first reports a bad line before any model loads.
    total = sum(1 for _ in read_questions(arguments.questions))
    pipeline = Pipeline.load(
        arguments.knowledge,
        solvers=arguments.solvers,
        effort=arguments.effort,
        reader=arguments.reader,
        device=arguments.device,
    )
    if arguments.output:
        records = answer_into(pipeline, arguments.questions, arguments.output, arguments.overwrite)
    else:
        records = pipeline.stream(arguments.questions)
    tally = Tally()
    with progress("Answering", "questions", total=total) as bar:
        for record in records:
            tally.add(record)
            bar.update()
            if arguments.output:
                continue
            if sys.stdout.isatty():
                from pipeline.analysis.terminal import answer_rows

                bar.write(answer_rows(record))
            else:
                print(json_line(record), end="", flush=True)
    log.info(tally.summary())


if __name__ == "__main__":
    command.run(main)
