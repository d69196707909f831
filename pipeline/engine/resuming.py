"""Appends answers to a file as they come, and goes on from where an interrupted run stopped."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from pipeline.core.record import Record
from pipeline.engine.pipeline import CHUNK, Pipeline
from pipeline.engine.records import describe_question
from pipeline.questions import Question, QuestionSet
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import json_line
from reasoned_plumbing.messages import log


def resume(pipeline: Pipeline, questions: QuestionSet, output: Path, overwrite: bool) -> Iterator[Record]:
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
