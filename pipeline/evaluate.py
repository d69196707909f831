"""Measures saved answers: accuracy of the whole and of each solver, and the paired difference between two runs."""

import json
from argparse import ArgumentParser
from pathlib import Path

from pipeline.engine import options
from reasoned_plumbing import command


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.evaluate", description=__doc__)
    parser.add_argument("answers", type=Path, metavar="ANSWERS.jsonl")
    parser.add_argument("other", type=Path, nargs="?", metavar="OTHER.jsonl", help="a run to compare with")
    options.add_solvers(parser, "fuse only these solvers' saved scores in ANSWERS; OTHER stays as it is")
    parser.add_argument(
        "--knowledge", type=Path, metavar="DIR", help="with --solvers: use this folder's trained fusion"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_args()

    from pipeline.analysis.ablation import fuse_again
    from pipeline.analysis.metrics import compare_answers, evaluate_answers
    from pipeline.analysis.saved import read_answers
    from pipeline.render.terminal import comparison_line, evaluation_table

    records = read_answers(arguments.answers)
    if arguments.solvers is not None:
        records = fuse_again(records, arguments.solvers, arguments.knowledge)
    first = list(records) if arguments.other else records
    figures = evaluate_answers(first)
    title = str(arguments.answers) + (f", with only {', '.join(arguments.solvers)}" if arguments.solvers else "")
    text = [evaluation_table(f"First: {title}" if arguments.other else title, figures)]
    if arguments.other:
        second = list(read_answers(arguments.other))
        figures |= {"other": evaluate_answers(second), "paired": compare_answers(first, second)}
        title = f"Second: {arguments.other}" + (", as it was answered" if arguments.solvers else "")
        text += [evaluation_table(title, figures["other"]), comparison_line(figures["paired"])]
    print(json.dumps(figures) if arguments.json else "\n\n".join(text))


if __name__ == "__main__":
    command.run(main)
