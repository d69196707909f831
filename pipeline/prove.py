"""Proves statements from facts and rules written in English, and says which answers are verified."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pipeline.prover import Verdict, check_file, options, prove_file
from reasoned_plumbing import command
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import check_output, write_whole
from reasoned_plumbing.messages import log, progress

PROOFS_OPENING = r'\{"id": [^\n]*, "statement": [^\n]*, "verified": '
CHECKS_OPENING = r'\{"id": [^\n]*, "valid": (true|false), "fault": '


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m pipeline.prove", description=__doc__)
    parser.add_argument("theories", type=Path, metavar="THEORIES", help="a text file, or RuleTaker JSON Lines")
    parser.add_argument("statements", nargs="*", metavar="STATEMENT", help="default: the file's own questions")
    parser.add_argument("-o", "--output", type=Path, metavar="PROOFS.jsonl")
    parser.add_argument("--critical", action="store_true", help="list the sentences without which the answer changes")
    parser.add_argument("--open-world", action="store_true", help="answer Unknown where nothing can be derived")
    parser.add_argument("--tree", action="store_true", help="print proof trees, as on a terminal")
    parser.add_argument("--check", type=Path, metavar="PROOFS.jsonl", help="check these proofs, and make none")
    options.add_method(parser)
    return parser.parse_intermixed_args()


def main() -> None:
    arguments = parse_arguments()
    if arguments.output:
        inputs = filter(None, [arguments.theories, arguments.check, arguments.model, arguments.checkpoint])
        check_output(arguments.output, inputs, CHECKS_OPENING if arguments.check else PROOFS_OPENING)
        if arguments.tree:
            raise UserError("--tree prints for a person and -o saves records; leave one of them out.")
    tally: Counter[str] = Counter()
    lines = _checked(arguments, tally) if arguments.check else _proved(arguments, tally)
    if arguments.output:
        write_whole(arguments.output, lines)
    else:
        sys.stdout.writelines(lines)
    log.info("%s.", ", ".join(f"{count:,} {name}" for name, count in tally.items()) or "Nothing was asked")
    if tally["faulty"]:
        sys.exit(1)


def _proved(arguments: Namespace, tally: Counter[str]) -> Iterator[str]:
    from pipeline.prover.display import proof_tree
    from reasoned_plumbing.lines import json_line

    as_tree = arguments.tree or (sys.stdout.isatty() and not arguments.output)
    verdicts: Iterator[Verdict] = prove_file(
        arguments.theories, arguments.statements, **options.method_settings(arguments)
    )
    for verdict in verdicts if as_tree else progress("Proving", "statements", verdicts):
        tally["verified" if verdict.verified else "not verified"] += 1
        yield proof_tree(verdict.record()) if as_tree else json_line(verdict.record())


def _checked(arguments: Namespace, tally: Counter[str]) -> Iterator[str]:
    from reasoned_plumbing.lines import json_line

    for name, fault in check_file(arguments.theories, arguments.check, open_world=arguments.open_world):
        tally["faulty" if fault else "valid"] += 1
        yield json_line({"id": name, "valid": not fault, "fault": fault})


if __name__ == "__main__":
    command.run(main)
