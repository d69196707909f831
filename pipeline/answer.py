"""Answers multiple-choice questions from a knowledge folder, with the evidence for each answer."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.core.rounds import EFFORTS
from pipeline.engine import options
from pipeline.questions import typed_question
from reasoned_plumbing import command
from reasoned_plumbing.devices import add_device
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import check_output
from reasoned_plumbing.messages import log, print_beside, progress


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m pipeline.answer", description=__doc__)
    asking = parser.add_mutually_exclusive_group(required=True)
    asking.add_argument(
        "questions",
        type=Path,
        nargs="?",
        metavar="QUESTIONS",
        help="a table, JSON, or a learning platform's export; - for standard input",
    )
    asking.add_argument("--ask", nargs="+", metavar=("QUESTION", "OPTION"), help="one question, and then its options")
    parser.add_argument("-o", "--output", type=Path, metavar="ANSWERS.jsonl", help="an interrupted run goes on")
    parser.add_argument("--format", choices=["jsonl", "csv", "leaderboard"], help="default: by the suffix of -o")
    parser.add_argument("--overwrite", action="store_true", help="replace the output file, whatever it holds")
    knowing = parser.add_mutually_exclusive_group()
    knowing.add_argument("--knowledge", type=Path, metavar="DIR", help="from pipeline.build (default: starter facts)")
    knowing.add_argument("--closed-book", action="store_true", help="use no knowledge at all, for comparisons")
    options.add_solvers(parser, "such as retrieval,dense,reader (default: all that the knowledge allows)")
    parser.add_argument(
        "--effort", choices=list(EFFORTS), default="default", help="how much is read on a doubtful question"
    )
    parser.add_argument("--min-confidence", type=float, default=0, metavar="P", help="leave less sure answers out")
    parser.add_argument(
        "--evidence-only", action="store_true", help="leave out answers that the knowledge does not support"
    )
    parser.add_argument("--explain", action="store_true", help="print each answer's passages, paths and proof")
    options.add_reader(parser)
    parser.add_argument(
        "--save-prompts", type=Path, metavar="FILE", help="append what the reader is given, as JSON Lines"
    )
    add_device(parser)
    options.add_ray(parser, "answer")
    options.add_question_options(parser)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    questions = (
        typed_question(*arguments.ask) if arguments.ask else options.questions_from(arguments.questions, arguments)
    )

    if arguments.save_prompts:
        others = filter(None, [arguments.questions, arguments.output])
        if arguments.output and arguments.save_prompts.resolve() == arguments.output.resolve():
            raise UserError(f"{arguments.output} is named for both the answers and the prompts; name two files.")
        check_output(arguments.save_prompts, others, own_opening=r'\{"reader": ')

    from pipeline.analysis.metrics import Tally
    from pipeline.engine.pipeline import Pipeline
    from pipeline.render.exports import answer_lines
    from pipeline.render.output import answer_into
    from pipeline.render.terminal import answer_rows, explanation

    pipeline = Pipeline.load(
        arguments.knowledge,
        solvers=arguments.solvers,
        effort=arguments.effort,
        **options.reader_settings(arguments),
        save_prompts=arguments.save_prompts,
        closed_book=arguments.closed_book,
        device=arguments.device,
        ray=arguments.ray,
        min_confidence=arguments.min_confidence,
        evidence_only=arguments.evidence_only,
    )
    if arguments.output:
        records = answer_into(pipeline, questions, arguments.output, arguments.overwrite, arguments.format)
    else:
        records = pipeline.stream(questions)
    tally = Tally()
    with progress("Answering", "questions", map(tally.add, records), len(questions)) as counted:
        if arguments.explain or (sys.stdout.isatty() and not (arguments.output or arguments.format)):
            for record in counted:
                print_beside(counted, explanation(record) if arguments.explain else answer_rows(record))
        elif arguments.output:
            for _ in counted:
                pass
        else:
            for line in answer_lines(counted, arguments.format or "jsonl"):
                print(line, end="", flush=True)
    log.info(tally.summary())
    if arguments.expert:
        log.info("%s of the %s went to the expert.", f"{tally.with_expert:,}", f"{tally.questions:,}")


if __name__ == "__main__":
    command.run(main)
