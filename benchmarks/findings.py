"""How well the findings tell bad questions from sound ones, on courses of which half the chapters were built.

The knowledge of a course holds every second file of its text, in sorted order, starting with the first.
Answer its questions at effort best, and also those that --plant writes, and name the files of answers.
"""

import random
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.analysis.bank import Findings, examine
from pipeline.analysis.saved import read_answers
from pipeline.core.record import Record
from pipeline.core.statistics import accuracy, percent
from pipeline.questions import read_questions
from reasoned_plumbing.files import write_whole
from reasoned_plumbing.lines import json_line

SECOND_OPTIONS = Path(__file__).with_name("second-options.tsv")


def planted(course: Path) -> Iterator[str]:
    """The course's questions that have a rewording of their key, with it in place of one wrong option."""
    rewordings = dict(line.split("\t") for line in SECOND_OPTIONS.read_text("utf-8").splitlines()[1:])
    for question in read_questions(course / "questions.jsonl"):
        if question.id in rewordings:
            label = random.Random(question.id).choice([other for other in question.labels if other != question.key])
            options = dict(zip(question.labels, question.options, strict=True)) | {label: rewordings[question.id]}
            row = {"id": question.id, "question": question.stem, "choices": options, "answerKey": question.key}
            yield json_line({**row, **question.metadata, "planted": label})


def with_wrong_key(record: Record) -> Record:
    """No solver sees a key, so changing it in the saved answer is the same as answering again."""
    wrong = [label for label in record["probabilities"] if label != record["key"]]
    return record | {"key": random.Random(record["id"]).choice(wrong)}


def groups(records: Sequence[Record], courses: Path) -> dict[str, list[Record]]:
    built = {(text.parent.name, file.name) for text in courses.glob("*/text") for file in sorted(text.iterdir())[::2]}

    def is_assigned(record: Record) -> bool:
        course = record["id"].rsplit("-", 2)[0]
        return (course, record["metadata"]["chapter"]) in built

    published = [record for record in records if "planted" not in record["metadata"]]
    sound = list(filter(is_assigned, published))
    return {
        "sound keys, assigned chapters": sound,
        "changed keys, assigned chapters": list(map(with_wrong_key, sound)),
        "other chapters": [record for record in published if not is_assigned(record)],
        "planted second options": [record for record in records if "planted" in record["metadata"]],
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, nargs="*")
    parser.add_argument("--courses", type=Path, default=Path("../shared/data/courses"))
    parser.add_argument("--plant", type=Path, metavar="DIR", help="write COURSE.jsonl here, with second right options")
    arguments = parser.parse_args()
    if arguments.plant:
        arguments.plant.mkdir(parents=True, exist_ok=True)
        for bank in arguments.courses.glob("*/questions.jsonl"):
            if lines := list(planted(bank.parent)):
                write_whole(arguments.plant / f"{bank.parent.name}.jsonl", lines)
    records = [record for path in arguments.answers for record in read_answers(path)]
    for name, group in groups(records, arguments.courses).items():
        findings: list[Findings] = list(map(examine, group))
        for flag in ("disputed", "ambiguous", "not_covered", "guessable") if group else ():
            count = sum(getattr(own, flag) for own in findings)
            print(f"{name:<32} {flag:<12} {count:>4} of {len(group):<5} {percent(accuracy(count, len(group)))}")


if __name__ == "__main__":
    main()
