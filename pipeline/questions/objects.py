"""Rows from JSON, JSON Lines and Parquet."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.questions.rows import STEM, Row, plain_name
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import json_object, numbered_lines, open_bytes, open_text


class TypedNumber(float):
    """Prints as it was typed, so that an option of 1.50 does not become 1.5."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


DECODER = json.JSONDecoder(parse_float=TypedNumber, parse_constant=lambda _: None)


class Anchor(NamedTuple):
    """A line or a document, shared by its rows, whose fields are objects within it."""

    value: Any
    is_line: bool
    is_valid: bool = True


def read_json(path: Path, encoding: str | None) -> Iterator[Row]:
    """One object on each line, or one document: a list of questions, or an object that holds such a list."""
    with open_text(path, encoding) as text:
        first = next(line.strip() for line in text if line.strip())
    if first.startswith("[") or first == "{" or first.endswith(("[", ",")):
        yield from _read_document(path, encoding)
        return
    for number, line in numbered_lines(path, encoding):
        try:
            yield from _unpacked(Anchor(json_object(line, DECODER), True), f"line {number}")
        except UserError as error:
            yield Row(f"line {number}", {}, str(error), anchor=Anchor(line, True, False))


def _read_document(path: Path, encoding: str | None) -> Iterator[Row]:
    with open_text(path, encoding) as text:
        document = text.read().rstrip()
    # Tools that indent their JSON write a series of objects in place of JSON Lines.
    position, line = 0, 1
    while position < len(document):
        start = json.decoder.WHITESPACE.match(document, position).end()  # type: ignore[attr-defined]
        line += document.count("\n", position, start)
        try:
            value, position = DECODER.raw_decode(document, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            raise UserError.at(path, getattr(error, "lineno", line), f"not valid JSON ({cause}); mend it.") from error
        yield from _unpacked(Anchor(value, False), f"line {line}")
        line += document.count("\n", start, position)


def _unpacked(anchor: Anchor, place: str) -> Iterator[Row]:
    value = anchor.value
    if isinstance(value, dict):
        lists = [
            value[name]
            for name in ("questions", "data", "items", "rows", "results")
            if isinstance(value.get(name), list)
        ]
        if not lists or any(plain_name(name) in STEM for name in value):
            yield Row(place, value, anchor=anchor)
            return
        value = lists[0]
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        fault = "" if isinstance(item, dict) else "not a JSON object; write each question as {...}."
        yield Row(f"question {number}", {} if fault else item, fault, anchor=anchor)


def read_parquet(path: Path, _encoding: str | None) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    with open_bytes(path) as stream:
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(1024)
            for number, fields in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                # By way of JSON, which dates, bytes and NaN must pass through to reach an answer record.
                yield Row(f"row {number}", DECODER.decode(json.dumps(fields, default=str)))
        except pyarrow.ArrowException as error:
            raise UserError(f"{path} does not open as Parquet; check that the file is whole.") from error
