"""Answers as lines of text: whole records, a table for a spreadsheet, or AI2's leaderboard form."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pipeline.core.record import Record
from reasoned_plumbing.lines import csv_line, json_line

TABLE_HEADER = ["id", "question", "answer", "answer text", "confidence", "key", "right", "evidence", "source"]


def answer_lines(records: Iterable[Record], form: str) -> Iterator[str]:
    if form == "jsonl":
        return map(json_line, records)
    if form == "leaderboard":
        # The leaderboard takes several labels as a tie, and takes no empty answer.
        return (csv_line([r["id"], r["answer"] or ";".join(r["probabilities"])]) for r in records)
    return _table_lines(records)


def _table_lines(records: Iterable[Record]) -> Iterator[str]:
    rows = [(_table_row(record), record["metadata"]) for record in records]
    extra = list(dict.fromkeys(name for _, metadata in rows for name in metadata))
    yield csv_line([*TABLE_HEADER, *extra])
    yield from (csv_line([*row, *map(metadata.get, extra)]) for row, metadata in rows)


def _table_row(record: Record) -> list[Any]:
    question, answer, key = record["question"], record["answer"], record["key"]
    passage: Mapping[str, Any] = next(iter(record["evidence"]["passages"]), {})
    verdict = [answer, question["options"].get(answer or ""), record["confidence"], key, key and int(answer == key)]
    return [record["id"], question["stem"], *verdict, passage.get("text"), passage.get("source")]
