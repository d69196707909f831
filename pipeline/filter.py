"""Keeps the questions that need inference: drops those that retrieval finds easiest, until it is at chance."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from pipeline.engine import options
from reasoned_plumbing import command
from reasoned_plumbing.files import check_output, write_whole
from reasoned_plumbing.messages import log


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.filter", description=__doc__)
    parser.add_argument("questions", type=Path, metavar="QUESTIONS", help="a file of questions with keys")
    parser.add_argument("-o", "--output", type=Path, metavar="HARD.jsonl", help="default: standard output")
    parser.add_argument("--knowledge", type=Path, metavar="DIR", help="from pipeline.build (default: the starter)")
    options.add_question_options(parser)
    arguments = parser.parse_args()
    if arguments.output:
        check_output(arguments.output, [arguments.questions])

    from pipeline.learning.infqad import as_row, filter_questions
    from reasoned_plumbing.lines import json_line

    filtered = filter_questions(options.questions_from(arguments.questions, arguments), arguments.knowledge)
    lines = (json_line(as_row(question)) for question in filtered.questions)
    if arguments.output:
        write_whole(arguments.output, lines)
    else:
        sys.stdout.writelines(lines)
    log.info("%s", filtered)


if __name__ == "__main__":
    command.run(main)
