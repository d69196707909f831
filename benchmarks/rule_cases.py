"""How often `rules` decides a passage wrongly, and how often a verified answer differs from a person's label."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.core.statistics import accuracy, percent
from pipeline.prover import prove
from pipeline.prover.choices import proved_option
from pipeline.prover.gold import read_examples
from reasoned_plumbing.files import json_lines

HELD_OUT = Path(__file__).with_name("meaning") / "held-out"


class Outcome(NamedTuple):
    id: str
    is_vouched: bool  # decided, or verified
    is_right: bool
    is_honest: bool = False


def passage_outcomes(path: Path) -> Iterator[Outcome]:
    for _, row in json_lines(path):
        choice = proved_option(row["context"], row["question"], row["choices"])
        is_right = choice is not None and choice.option == ord(row["answer"]) - ord("A")
        yield Outcome(row["id"], bool(choice and choice.verdict.verified), is_right, row.get("kind") == "honest")


def theory_outcomes(path: Path) -> Iterator[Outcome]:
    for _, row in json_lines(path):
        # What PRover would add under the default method is never verified.
        verdicts = prove(row["context"], [question["text"] for question in row["questions"]], method="exact")
        for question, verdict in zip(row["questions"], verdicts, strict=True):
            is_right = verdict.answer == question["label"]
            yield Outcome(question["id"], verdict.verified, is_right, row.get("kind") == "honest")


def ruletaker_outcomes(split: Path, every: int) -> Iterator[Outcome]:
    """Asks each statement as true or false. `rules` should decide those that have a derivation, and no others."""
    for problem, golds in list(read_examples(split))[::every]:
        verdicts = prove(problem.sentences, [text for _, text in problem.statements], method="exact")
        for (name, text), gold, verdict in zip(problem.statements, golds, verdicts, strict=True):
            choice = proved_option(" ".join(problem.sentences), f"True or false: {text}", ["True", "False"])
            is_right = choice is not None and (choice.option == 0) == gold.answer
            is_derived = verdict.status in ("proved", "disproved")
            yield Outcome(name, bool(choice and choice.verdict.verified), is_right, is_derived)


def report(title: str, verb: str, outcomes: list[Outcome]) -> None:
    def share(count: int, total: int) -> str:
        return f"{count:,} of {total:,}, {percent(accuracy(count, total))}"

    wrong = [outcome.id for outcome in outcomes if outcome.is_vouched and not outcome.is_right]
    print(f"{title}\n  wrongly {verb}: {share(len(wrong), len(outcomes))}", *wrong)
    if honest := [outcome for outcome in outcomes if outcome.is_honest]:
        vouched = sum(outcome.is_vouched and outcome.is_right for outcome in honest)
        print(f"  rightly {verb}, of those that should be: {share(vouched, len(honest))}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="with passages.jsonl and theories.jsonl")
    parser.add_argument("--ruletaker", type=Path, metavar="SPLIT.jsonl", help="ask its statements as true or false")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth theory of the split")
    arguments = parser.parse_args()
    for folder in arguments.folders or ([] if arguments.ruletaker else [HELD_OUT]):
        report(f"{folder.name}: passages", "decided", list(passage_outcomes(folder / "passages.jsonl")))
        report(f"{folder.name}: theories", "verified", list(theory_outcomes(folder / "theories.jsonl")))
    if arguments.ruletaker:
        report("RuleTaker", "decided", list(ruletaker_outcomes(arguments.ruletaker, arguments.every)))


if __name__ == "__main__":
    main()
