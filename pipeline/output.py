"""Writes answers to a file as they come, and goes on from where an interrupted run stopped."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.answering import CHUNK, Pipeline
from pipeline.exports import answer_lines, json_line
from pipeline.questions import Question, QuestionSet
from pipeline.records import Record, describe_question, read_answers
from support.errors import UserError
from support.files import SPREADSHEET_ENCODING, check_output, write_whole
from support.messages import log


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
                    yield from _resume(pipeline, questions, output, overwrite)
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
    yield from _resume(pipeline, questions, journal, overwrite)
    write_whole(output, answer_lines(read_answers(journal), form), SPREADSHEET_ENCODING if form == "csv" else "utf-8")
    journal.unlink()


def _resume(pipeline: Pipeline, questions: QuestionSet, output: Path, overwrite: bool) -> Iterator[Record]:
    kept, size = (0, 0) if overwrite or not output.exists() else _reusable(output, iter(questions), pipeline)
    if kept:
        log.info("Keeping the %s answers that are already in %s.", f"{kept:,}", output)
        with output.open("rb") as lines:
            yield from map(json.loads, islice(lines, kept))
    yield from _append(output, size, pipeline.stream(islice(questions, kept, None)))


def _append(output: Path, size: int, records: Iterable[Record]) -> Iterator[Record]:
    """Leaves the file alone until there is an answer to write, so that a missing model costs no earlier answers."""
    records = iter(records)
    if (record := next(records, None)) is None:
        return
    with output.open("ab") as stream:
        stream.truncate(size)
        while record:
            stream.write(json_line(record).encode())
            stream.flush()
            yield record
            record = next(records, None)


def _reusable(output: Path, questions: Iterator[Question], pipeline: Pipeline) -> tuple[int, int]:
    """The count and bytes of the answers to keep. A part of a chunk is redone, to form the same batches again."""
    whole_chunks, count, size = (0, 0), 0, 0
    with output.open("rb") as lines:
        for line in lines:
            question = next(questions, None)
            if question and not line.endswith(b"\n") and _opening(question).startswith(line[: len(_opening(question))]):
                return whole_chunks
            if question is None or not _answers(line, question, pipeline.settings):
                raise UserError(
                    f"{output} was made from other questions or settings (line {count + 1}); "
                    "name another file, or replace it with --overwrite."
                )
            count, size = count + 1, size + len(line)
            if count % CHUNK == 0:
                whole_chunks = count, size
    return whole_chunks if next(questions, None) else (count, size)


def _opening(question: Question) -> bytes:
    return json_line({"id": question.id}).removesuffix("}\n").encode() + b', "answer"'


def _answers(line: bytes, question: Question, settings: str) -> bool:
    expected = [question.id, question.key, describe_question(question), question.metadata, settings]
    try:
        record = json.loads(line)
        return json.dumps([record[name] for name in ("id", "key", "question", "metadata", "settings")]) == json.dumps(
            expected
        )
    except (ValueError, KeyError, TypeError):
        return False
