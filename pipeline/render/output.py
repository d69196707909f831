"""Answers questions into a file, in the form that was asked for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.analysis.saved import read_answers
from pipeline.core.record import Record
from pipeline.engine.pipeline import Pipeline
from pipeline.engine.resuming import resume
from pipeline.questions import QuestionSet
from pipeline.render.exports import answer_lines, answers_workbook
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import (
    SPREADSHEET_ENCODING,
    check_output,
    is_stream,
    replacing,
    require_unused,
    write_whole,
)


def form_of(output: Path | None) -> str:
    return {".csv": "csv", ".xlsx": "xlsx"}.get(output.suffix.lower() if output else "", "jsonl")


def answer_into(
    pipeline: Pipeline, questions: QuestionSet, output: Path, overwrite: bool = False, form: str | None = None
) -> Iterator[Record]:
    """Yields every question's record, whether this run or an earlier one wrote it."""
    form = form or form_of(output)
    check_output(output, [questions.name])
    if is_stream(output):
        raise UserError(f"{output} is a pipe or a device; leave out -o, and the answers go to standard output.")
    with _only_writer(output):
        if form == "jsonl":
            yield from resume(pipeline, questions, output, overwrite)
        else:
            yield from _export(pipeline, questions, output, overwrite, form)


@contextmanager
def _only_writer(output: Path) -> Iterator[None]:
    target = output.resolve()
    lock = target.with_name(f".{target.name}.lock")
    try:
        with FileLock(lock, timeout=0):
            try:
                yield
            finally:
                # Windows refuses to delete an open file. There, filelock deletes it once it has closed it.
                with suppress(PermissionError):
                    lock.unlink(missing_ok=True)
    except Timeout:
        raise UserError(f"another run is writing {output}; wait for it, or name another file.") from None


def _export(pipeline: Pipeline, questions: QuestionSet, output: Path, overwrite: bool, form: str) -> Iterator[Record]:
    """A table says too little to go on from, so whole records are kept beside it until the last is in."""
    if not overwrite:
        require_unused(output)
    journal = output.with_name(f"{output.name}.{pipeline.settings}.unfinished")
    yield from resume(pipeline, questions, journal, overwrite)
    if form == "xlsx":
        with replacing(output) as scratch:
            scratch.write_bytes(answers_workbook(read_answers(journal)))
    else:
        encoding = SPREADSHEET_ENCODING if form == "csv" else "utf-8"
        write_whole(output, answer_lines(read_answers(journal), form), encoding)
    journal.unlink()
