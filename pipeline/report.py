"""Writes one HTML file that shows what to fix in a question bank and why each answer was given, and the bank back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.engine import options
from reasoned_plumbing import command
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import SPREADSHEET_ENCODING, check_output, write_whole
from reasoned_plumbing.messages import log

# How the files that this command may replace begin.
REPORT_OPENING = r'\s*<!doctype html>.*(?:<title>Answers report</title>|name="generator" content="reasoned-answers")'
FINDINGS_OPENING = "id,question,key,answer,confidence,doubt,"


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m pipeline.report", description=__doc__)
    parser.add_argument("answers", type=Path, metavar="ANSWERS.jsonl")
    parser.add_argument("other", type=Path, nargs="?", metavar="OTHER.jsonl", help="an earlier run to compare with")
    parser.add_argument("-o", "--output", type=Path, metavar="REPORT.html", help="default: standard output")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the findings as a table")
    parser.add_argument("--title", help="default: the name of the bank's file, or of the answers'")
    bank = parser.add_argument_group("the bank back, with findings, citations and the keys that you accept")
    bank.add_argument("--bank", type=Path, metavar="BANK", help="the file of questions that was answered")
    bank.add_argument(
        "--save-bank", type=Path, metavar="FILE", help="with the bank's suffix, or .xlsx, .xml (Moodle) or .zip (QTI)"
    )
    bank.add_argument(
        "--accept",
        nargs="+",
        action="extend",
        default=[],
        metavar="ID[=KEY]",
        help="change these questions' keys: to the suggested one, or to KEY, as in 12 31=C 40=A,D",
    )
    bank.add_argument("--overwrite", action="store_true", help="replace the file of --save-bank")
    options.add_question_options(parser)
    return parser.parse_args()


def check_arguments(arguments: Namespace) -> None:
    if arguments.save_bank and not arguments.bank:
        raise UserError("--save-bank starts from your own file of questions; name it with --bank.")
    if arguments.accept and not arguments.save_bank:
        raise UserError("--accept changes keys in a copy of the bank; name the copy with --save-bank.")
    if arguments.output and arguments.output.suffix.lower() in (".xlsx", ".csv", ".xml", ".zip"):
        raise UserError(f"the report is HTML; write {arguments.output} with --save-bank, or a table with --csv.")
    outputs = [path.resolve() for path in (arguments.output, arguments.csv, arguments.save_bank) if path]
    if len(set(outputs)) < len(outputs):
        raise UserError("two outputs have the same name; give each its own.")
    inputs = list(filter(None, [arguments.answers, arguments.other, arguments.bank]))
    for output, opening in (arguments.output, REPORT_OPENING), (arguments.csv, FINDINGS_OPENING):
        if output:
            check_output(output, inputs, opening)
    if arguments.save_bank:
        check_output(arguments.save_bank, inputs)


def main() -> None:
    arguments = parse_arguments()
    check_arguments(arguments)

    from pipeline.analysis.saved import read_answers
    from pipeline.render.banks import write_bank
    from pipeline.render.findings import bank_notes, findings_csv, read_decisions
    from pipeline.render.pages import report_html

    if arguments.save_bank:
        records = list(read_answers(arguments.answers))
        notes = bank_notes(records, read_decisions(records, arguments.accept))
        settings = {name: getattr(arguments, name) for name in ("overwrite", "encoding", "keys", "skip_invalid")}
        written = write_bank(arguments.bank, arguments.save_bank, notes, **settings)
        log.info(
            f"Wrote {written.questions:,} questions to {arguments.save_bank}; {written.changed_keys} key(s) changed."
        )
    if arguments.output or not arguments.save_bank:
        title = arguments.title or (arguments.bank or arguments.answers).stem
        page = report_html(read_answers(arguments.answers), arguments.other and read_answers(arguments.other), title)
        if arguments.output:
            write_whole(arguments.output, [page])
        else:
            print(page)
    if arguments.csv:
        write_whole(arguments.csv, findings_csv(read_answers(arguments.answers)), SPREADSHEET_ENCODING)


if __name__ == "__main__":
    command.run(main)
