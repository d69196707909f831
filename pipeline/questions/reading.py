"""Questions from a file of any known format, or from what a Python caller has at hand."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pipeline.core.question import Question
from pipeline.questions.formats import format_of
from pipeline.questions.keys import KINDS, KeySurvey, MissedKeys, with_key
from pipeline.questions.layouts import Draft, OtherType, make_draft
from pipeline.questions.rows import Row
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import printable
from reasoned_plumbing.messages import log

Questions = str | Path | Question | Mapping[str, Any] | Iterable[Question | Mapping[str, Any]]

STANDARD_INPUT = "-"
SKIPS_SHOWN = 10


class Entry(NamedTuple):
    """A row of a bank with what became of it. Only a valid multiple-choice row has a draft and a question."""

    row: Row
    draft: Draft | None = None
    question: Question | None = None
    error: UserError | None = None


class QuestionSet:
    """Rows that have all been checked, and that are read again for each pass, so that memory stays flat."""

    def __init__(self, name: str, rows: Callable[[], Iterable[Row]], keys: str | None, skip_invalid: bool) -> None:
        if keys is not None and keys not in KINDS:
            raise UserError(f"there is no kind of key {keys!r}; choose from {', '.join(KINDS)}.")
        self.name, self._rows = name, rows
        self.kind_of_key = keys or self._survey_keys()
        self._count = self.skipped = 0
        self.first_errors: list[UserError] = []
        self.others: Counter[str] = Counter()
        """The questions that offer no choice, by type."""
        for entry in self.entries():
            if entry.question:
                self._count += 1
            elif not entry.error:
                self.others[entry.row.other_type] += 1
            elif not skip_invalid:
                raise entry.error
            else:
                self.skipped += 1
                self.first_errors += [entry.error] * (self.skipped <= SKIPS_SHOWN)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Question]:
        return (entry.question for entry in self.entries() if entry.question)

    def entries(self) -> Iterator[Entry]:
        for entry in self._drafts():
            try:
                yield entry._replace(question=entry.draft and with_key(entry.draft, self.kind_of_key))
            except UserError as error:
                yield self._invalid(entry.row, error)

    def _survey_keys(self) -> str:
        survey, missed = KeySurvey(), MissedKeys()
        for entry in self._drafts():
            if entry.draft:
                survey.add(entry.draft)
                missed.add(entry.draft)
        try:
            missed.check()
            return survey.kind()
        except UserError as error:
            raise UserError(f"{self.name}: {error}") from None

    def _drafts(self) -> Iterator[Entry]:
        for position, row in enumerate(self._rows(), 1):
            try:
                if row.fault:
                    raise UserError(row.fault)
                draft = OtherType(row.other_type) if row.other_type else make_draft(row, str(position))
            except UserError as error:
                yield self._invalid(row, error)
            else:
                yield Entry(row, draft) if isinstance(draft, Draft) else Entry(row._replace(other_type=draft.name))

    def _invalid(self, row: Row, error: UserError) -> Entry:
        return Entry(row, error=UserError(f"{self.name}, {row.place}: {error}"))


def read_questions(
    path: str | Path, *, encoding: str | None = None, keys: str | None = None, skip_invalid: bool = False
) -> QuestionSet:
    """Checks the whole file at once. A question without an id gets its position in the file, from 1."""
    name, source = "standard input" if str(path) == STANDARD_INPUT else str(path), _Rereadable(path)
    try:
        form = format_of(source.path, encoding)
        if form.is_streamed:
            questions = QuestionSet(name, lambda: form.read(source.path, encoding), keys, skip_invalid)
        else:
            rows = list(form.read(source.path, encoding))
            questions = QuestionSet(name, lambda: rows, keys, skip_invalid)
    except UserError as error:
        raise UserError(str(error).replace(str(source.path), name)) from None
    for skipped in questions.first_errors:
        log.warning("Skipped %s", str(skipped).replace(str(source.path), name))
    if questions.skipped:
        log.warning("Skipped %d invalid question(s) of %d.", questions.skipped, questions.skipped + len(questions))
    others = ", ".join(f"{count:,} {printable(kind)}" for kind, count in questions.others.most_common())
    if not questions:
        found = f"multiple-choice questions, only {others}" if others else "questions"
        raise UserError(f"{name} has no {found}; see docs/questions.md for the layouts.")
    if others:
        log.warning("%s also has questions of other types, which are not answered: %s.", name, others)
    return questions


def typed_question(stem: str, *options: str) -> QuestionSet:
    """With no options, the stem must hold them: "Which floats? (A) ice (B) iron"."""
    row = Row("the question", {"question": stem, "choices": list(options) or None}, is_plain=True)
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
