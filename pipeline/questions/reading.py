"""Questions from a file, or from what a Python caller has at hand."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipeline.questions.objects import parse_object
from pipeline.questions.question import Question
from support.errors import UserError
from support.files import json_lines

Questions = str | Path | Iterable[Question | Mapping[str, Any]]


def read_questions(path: str | Path) -> Iterator[Question]:
    """Streams a JSON Lines file. A question without an id gets its position in the file, from 1."""
    count = 0
    for count, (line, row) in enumerate(json_lines(Path(path)), 1):
        try:
            yield parse_object(row, str(count))
        except UserError as error:
            raise UserError.at(path, line, str(error)) from None
    if not count:
        raise UserError(f"{path} has no questions; write one JSON object on each line.")


def as_questions(questions: Questions) -> Iterator[Question]:
    if isinstance(questions, str | Path):
        yield from read_questions(questions)
        return
    for position, item in enumerate(questions, 1):
        if not isinstance(item, Question | Mapping):
            raise UserError(f"question {position} is a {type(item).__name__}; give a list of Questions or of dicts.")
        try:
            question = item if isinstance(item, Question) else parse_object(item, "")
        except UserError as error:
            raise UserError(f"question {position}: {error}") from None
        yield question if question.id else replace(question, id=str(position))
