"""Answers questions into a file, in the form that was asked for."""

from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.analysis.saved import read_answers
from pipeline.core.record import Record
from pipeline.engine.pipeline import Pipeline
from pipeline.engine.resuming import resume
from pipeline.questions import QuestionSet
from pipeline.render.exports import answer_lines
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import SPREADSHEET_ENCODING, check_output, write_whole


def form_of(output: Path | None) -> str:
    return "csv" if output and output.suffix.lower() == ".csv" else "jsonl"


def answer_into(
    pipeline: Pipeline, questions: QuestionSet, output: Path, overwrite: bool = False, form: str | None = None
) -> Iterator[Record]:
    """Yields every question's record, whether this run or an earlier one wrote it."""
    form = form or form_of(output)
    check_output(output, [questions.name])
    if output.exists() and not output.is_file():
        raise UserError(f"{output} is a pipe or a device; leave out -o, and the answers go to standard output.")
    lock = output.with_name(f".{output.name}.lock")
    try:
        with FileLock(lock, timeout=0):
            try:
                if form == "jsonl":
                    yield from resume(pipeline, questions, output, overwrite)
                else:
                    yield from _export(pipeline, questions, output, overwrite, form)
            finally:
                lock.unlink(missing_ok=True)
    except Timeout:
        raise UserError(f"another run is writing {output}; wait for it, or name another file.") from None


def _export(pipeline: Pipeline, questions: QuestionSet, output: Path, overwrite: bool, form: str) -> Iterator[Record]:
    """A table says too little to go on from, so whole records are kept beside it until the last is in."""
    if output.exists() and output.stat().st_size and not overwrite:
        raise UserError(f"{output} exists; name another file, or replace it with --overwrite.")
    journal = output.with_name(f"{output.name}.{pipeline.settings}.unfinished")
    yield from resume(pipeline, questions, journal, overwrite)
    write_whole(output, answer_lines(read_answers(journal), form), SPREADSHEET_ENCODING if form == "csv" else "utf-8")
    journal.unlink()
