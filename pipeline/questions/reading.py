"""Questions from a file of any known format, or from what a Python caller has at hand."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pipeline.core.question import Question
from pipeline.questions.aiken import looks_like_aiken, read_aiken
from pipeline.questions.keys import KINDS, KeySurvey, with_key
from pipeline.questions.layouts import Draft, make_draft
from pipeline.questions.objects import read_json, read_parquet
from pipeline.questions.rows import Row
from pipeline.questions.tables import read_delimited
from pipeline.questions.workbook import read_workbook
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import format_suffix, numbered_lines, open_bytes
from reasoned_plumbing.messages import log

Questions = str | Path | Question | Mapping[str, Any] | Iterable[Question | Mapping[str, Any]]

STANDARD_INPUT = "-"
SKIPS_SHOWN = 10


class QuestionSet:
    """Rows that have all been checked, and that are read again for each pass, so that memory stays flat."""

    def __init__(self, name: str, rows: Callable[[], Iterable[Row]], keys: str | None, skip_invalid: bool) -> None:
        if keys is not None and keys not in KINDS:
            raise UserError(f"there is no kind of key {keys!r}; choose from {', '.join(KINDS)}.")
        self.name, self._rows = name, rows
        self._kind = keys or self._survey_keys()
        self._count = self.skipped = 0
        for outcome in self._outcomes():
            if isinstance(outcome, Question):
                self._count += 1
                continue
            if not skip_invalid:
                raise outcome
            self.skipped += 1
            if self.skipped <= SKIPS_SHOWN:
                log.warning("Skipped %s", outcome)
        if self.skipped:
            log.warning("Skipped %d invalid question(s) of %d.", self.skipped, self.skipped + self._count)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Question]:
        return (outcome for outcome in self._outcomes() if isinstance(outcome, Question))

    def _survey_keys(self) -> str:
        survey = KeySurvey()
        for _, draft in self._drafts():
            if isinstance(draft, Draft):
                survey.add(draft)
        try:
            return survey.kind()
        except UserError as error:
            raise UserError(f"{self.name}: {error}") from None

    def _drafts(self) -> Iterator[tuple[str, Draft | UserError]]:
        for position, row in enumerate(self._rows(), 1):
            try:
                yield row.place, UserError(row.fault) if row.fault else make_draft(row.fields, str(position))
            except UserError as error:
                yield row.place, error

    def _outcomes(self) -> Iterator[Question | UserError]:
        for place, draft in self._drafts():
            try:
                if isinstance(draft, UserError):
                    raise draft
                yield with_key(draft, self._kind)
            except UserError as error:
                yield UserError(f"{self.name}, {place}: {error}")


def read_questions(
    path: str | Path, *, encoding: str | None = None, keys: str | None = None, skip_invalid: bool = False
) -> QuestionSet:
    """Checks the whole file at once. A question without an id gets its position in the file, from 1."""
    name, source = "standard input" if str(path) == STANDARD_INPUT else str(path), _Rereadable(path)
    try:
        reader = _choose_reader(source.path, encoding)
        questions = QuestionSet(name, lambda: reader(source.path, encoding), keys, skip_invalid)
    except UserError as error:
        raise UserError(str(error).replace(str(source.path), name)) from None
    if not questions:
        raise UserError(f"{name} has no questions; see docs/questions.md for the layouts.")
    return questions


def typed_question(stem: str, *options: str) -> QuestionSet:
    """With no options, the stem must hold them: "Which floats? (A) ice (B) iron"."""
    row = Row("the question", {"question": stem, "choices": list(options) or None})
    return QuestionSet("the command line", lambda: [row], None, skip_invalid=False)


def as_questions(questions: Questions) -> Iterator[Question]:
    if isinstance(questions, str | Path):
        return iter(read_questions(questions))
    items = iter([questions] if isinstance(questions, Question | Mapping) else questions)
    if (first := next(items, None)) is None:
        return iter([])
    if isinstance(first, Question):
        return (_numbered(item, position) for position, item in enumerate(chain([first], items), 1))
    rows = [_row(item, position) for position, item in enumerate([first, *items], 1)]
    return iter(QuestionSet("the list", lambda: rows, None, skip_invalid=False))


def _numbered(item: object, position: int) -> Question:
    if not isinstance(item, Question):
        raise UserError(f"question {position} is not a Question, as the first is; give Questions only, or dicts only.")
    return item if item.id else replace(item, id=str(position))


def _row(item: object, position: int) -> Row:
    if isinstance(item, Mapping):
        return Row(f"question {position}", item)
    return Row(f"question {position}", {}, f"this is a {type(item).__name__}; give a list of Questions, or of dicts.")


class _Rereadable:
    """The file itself, or a private copy of what came through a pipe, which lasts as long as this object."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if str(path) == STANDARD_INPUT or self.path.is_fifo():
            self._folder = TemporaryDirectory()
            self.path = Path(self._folder.name) / "questions"
            with (
                sys.stdin.buffer if str(path) == STANDARD_INPUT else Path(path).open("rb") as pipe,
                self.path.open("wb") as copy,
            ):
                shutil.copyfileobj(pipe, copy)


def _choose_reader(path: Path, encoding: str | None) -> Callable[[Path, str | None], Iterator[Row]]:
    """By content, since a pipe has no suffix and files are often misnamed."""
    with open_bytes(path) as stream:
        signature = stream.read(4)
    if signature == b"PAR1":
        return read_parquet
    # The second is that of .xls, for which the workbook reader's message has the remedy.
    if signature in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return read_workbook
    lines = [line.strip() for _, line in islice(numbered_lines(path, encoding), 40)]
    if not lines:
        return lambda *_: iter([])
    if format_suffix(path) in (".csv", ".tsv"):
        return read_delimited
    if format_suffix(path) in (".json", ".jsonl", ".ndjson") or lines[0] == "[" or lines[0].startswith(("{", "[{")):
        return read_json
    return read_aiken if looks_like_aiken(lines) else read_delimited
