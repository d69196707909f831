"""Writes one HTML file that shows a run's accuracy, its errors, and why each answer was given."""

from argparse import ArgumentParser
from pathlib import Path

from reasoned_plumbing import command
from reasoned_plumbing.files import SPREADSHEET_ENCODING, check_output, write_whole


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.report", description=__doc__)
    parser.add_argument("answers", type=Path, metavar="ANSWERS.jsonl")
    parser.add_argument("other", type=Path, nargs="?", metavar="OTHER.jsonl", help="an earlier run to compare with")
    parser.add_argument("-o", "--output", type=Path, metavar="REPORT.html", help="default: standard output")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the findings for exam writers")
    arguments = parser.parse_args()
    for output in filter(None, [arguments.output, arguments.csv]):
        check_output(output, filter(None, [arguments.answers, arguments.other]))

    from pipeline.analysis.bank import findings_csv
    from pipeline.analysis.saved import read_answers
    from pipeline.render.pages import report_html

    page = report_html(read_answers(arguments.answers), arguments.other and read_answers(arguments.other))
    if arguments.output:
        write_whole(arguments.output, [page])
    else:
        print(page)
    if arguments.csv:
        write_whole(arguments.csv, findings_csv(read_answers(arguments.answers)), SPREADSHEET_ENCODING)


if __name__ == "__main__":
    command.run(main)
