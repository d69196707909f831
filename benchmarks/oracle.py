"""Two bounds, and no model's result: a mock endpoint that knows the keys, as the reader and as the expert."""

import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.courses import COURSES
from benchmarks.mock_endpoint import Request, Response, completion, serving, token
from pipeline.core.forms import form_of
from pipeline.core.question import Question
from pipeline.core.statistics import accuracy, percent
from pipeline.engine.pipeline import Pipeline
from pipeline.models.names import DEFAULT_READER
from pipeline.questions import read_questions
from pipeline.readers.wording import LETTERS

SURENESS = 0.95


class Oracle:
    def __init__(self, questions: Sequence[Question]) -> None:
        self._questions = questions
        self.asked: set[int] = set()
        """The positions of the questions that it was sent, to answer or to judge."""

    def __call__(self, request: Request) -> Response:
        for position, question in enumerate(self._questions):
            key = question.options[question.labels.index(question.keys[0])]
            form = form_of(question.stem, question.options)
            for stem in question.stem, form.stem:
                # A NOT question may be asked the other way round, and then every option but the key is right.
                is_inverted = stem != question.stem and form.negated
                claiming = f"Question: {stem}\nProposed answer: "
                if any(f"{claiming}{option}\n" in request.prompt for option in question.options):
                    self.asked.add(position)
                    return completion("Yes" if (f"{claiming}{key}\n" in request.prompt) != is_inverted else "No")
                _, found, listing = request.prompt.rpartition(f"Question: {stem}\nA. ")
                if found and all(f". {option}\n" in found + listing for option in question.options):
                    self.asked.add(position)
                    letter = re.findall(rf"\n([A-Z])\. {re.escape(key)}\n", f"\nA. {listing}")[0]
                    return _choose(letter, LETTERS[: len(question.options)], is_inverted)
        return completion("Unknown")


def _choose(key: str, letters: str, is_inverted: bool) -> Response:
    right = letters.replace(key, "") if is_inverted else key
    shares = {
        letter: SURENESS / len(right) if letter in right else (1 - SURENESS) / (len(letters) - len(right))
        for letter in letters
    }
    return completion(right[0], token(right[0], shares))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("knowledge", type=Path, help="a folder that holds each course's knowledge under its name")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--courses", nargs="+", default=COURSES)
    parser.add_argument("--reader", default=DEFAULT_READER, help="the reader that answers before the expert")
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    total = 0
    for course in arguments.courses:
        questions = list(read_questions(arguments.data / "courses" / course / "questions.jsonl"))[:: arguments.every]
        total += len(questions)
        for role, reader, expert in ("reader", "oracle", None), ("expert", arguments.reader, "oracle"):
            with serving(oracle := Oracle(questions)) as mock:
                pipeline = Pipeline.load(
                    arguments.knowledge / course, reader=reader, expert=expert, reader_url=mock.url
                )
                records = pipeline.answer(questions)
            counts[f"As the {role}, right answers"] += sum(record["answer"] == record["key"] for record in records)
            counts[f"As the {role}, questions sent to it"] += len(oracle.asked)
    for name, count in counts.items():
        print(f"{name}: {count} of {total}, {percent(accuracy(count, total))}")


if __name__ == "__main__":
    main()
