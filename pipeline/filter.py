"""Keeps the questions that need inference: drops those that retrieval finds easiest, until it is at chance."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from pipeline.engine import options
from reasoned_plumbing import command
from reasoned_plumbing.files import check_output, is_stream, require_unused, write_whole
from reasoned_plumbing.messages import log


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.filter", description=__doc__)
    parser.add_argument("questions", type=Path, metavar="QUESTIONS", help="a file of questions with keys")
    parser.add_argument("-o", "--output", type=Path, metavar="HARD.jsonl", help="default: standard output")
    parser.add_argument("--knowledge", type=Path, metavar="DIR", help="from pipeline.build (default: the starter)")
    parser.add_argument("--overwrite", action="store_true", help="replace the output file, whatever it holds")
    options.add_question_options(parser)
    arguments = parser.parse_args()
    if arguments.output:
        check_output(arguments.output, [arguments.questions])

    from pipeline.learning.infqad import as_row, filter_questions
    from reasoned_plumbing.lines import json_line

    questions = options.questions_from(arguments.questions, arguments)
    if arguments.output and not arguments.overwrite:
        _require_nothing_lost(arguments.output, {json_line(as_row(question)) for question in questions})
    filtered = filter_questions(questions, arguments.knowledge)
    lines = (json_line(as_row(question)) for question in filtered.questions)
    if arguments.output:
        write_whole(arguments.output, lines)
    else:
        sys.stdout.writelines(lines)
    log.info("%s", filtered)


def _require_nothing_lost(output: Path, own_lines: set[str]) -> None:
    """The output is a question bank too, so only its lines tell an earlier run's file from someone's own."""
    if output.exists() and not is_stream(output):
        with output.open(encoding="utf-8", errors="replace") as lines:
            if not own_lines.issuperset(lines):
                require_unused(output)


if __name__ == "__main__":
    command.run(main)
