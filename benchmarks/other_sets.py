"""The shipped defaults on a manual, on stories, on a graph alone and on single facts, where proofs are scored too."""

from argparse import ArgumentParser
from collections.abc import Callable

from benchmarks import courses
from benchmarks.accuracy import ANSWERS, share
from pipeline import Pipeline, Record
from pipeline.analysis.metrics import is_right
from pipeline.engine import options
from reasoned_plumbing import command
from reasoned_plumbing.files import write_whole
from reasoned_plumbing.lines import json_line

MOST_PROOF_SENTENCES = 3
SUITES: dict[str, Callable[[], courses.Suite]] = {
    "rust-book": lambda: courses.course("rust-book"),
    "quality": lambda: courses.own_passages("quality", courses.starter()),
    # Fusion is fitted on every eighth question, from the first.
    "mctest": lambda: courses.own_passages("mctest", courses.starter()).every(2, 1),
    "families": lambda: courses.families("questions.jsonl"),
    "openbookqa": lambda: courses.course("openbookqa"),
}


def has_gold_fact(record: Record) -> bool:
    proof = record["evidence"]["proof"] or {}
    leaves = [proof["sentences"][leaf].casefold() for leaf in proof["sources"]]
    facts = [fact.casefold() for fact in record["metadata"]["facts"]]
    return len(leaves) <= MOST_PROOF_SENTENCES and any(fact in leaf for fact in facts for leaf in leaves)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=list(SUITES))
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    options.add_reader(parser)
    arguments = parser.parse_args()
    ANSWERS.mkdir(parents=True, exist_ok=True)
    for name in arguments.suites:
        suite = SUITES[name]().every(arguments.every)
        records = Pipeline.load(suite.knowledge, **options.reader_settings(arguments)).answer(suite.questions)
        write_whole(ANSWERS / f"{name}.jsonl", map(json_line, records))
        proved = [record for record in records if record["evidence"]["proof"]]
        print(f"{name}: right {share(map(is_right, records))}; with a proof {share(r in proved for r in records)}")
        print(f"  Right, of those with a proof: {share(map(is_right, proved))}", flush=True)
        if name == "openbookqa":
            known = (record for record in proved if is_right(record) and record["metadata"].get("facts"))
            print(f"  The proof has the gold fact, of the right ones: {share(map(has_gold_fact, known))}")


if __name__ == "__main__":
    command.run(main)
