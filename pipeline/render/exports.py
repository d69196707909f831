"""Answers as whole records, as a table for a spreadsheet, or in AI2's leaderboard form."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pipeline.analysis.metrics import answers_of, is_right, keys_of
from pipeline.core.record import Record
from pipeline.render.findings import bank_note
from reasoned_plumbing.cells import workbook_bytes
from reasoned_plumbing.lines import csv_line, json_line


def answer_lines(records: Iterable[Record], form: str) -> Iterator[str]:
    if form == "jsonl":
        return map(json_line, records)
    if form == "leaderboard":
        # The leaderboard takes several labels as a tie, and takes no empty answer.
        return (csv_line([r["id"], r["answer"] or ";".join(r["probabilities"])]) for r in records)
    return map(csv_line, _table([_asked(r), _answered(r), r["metadata"]] for r in records))


def answers_workbook(records: Iterable[Record]) -> bytes:
    """The table, with a column for each option and with the findings on each key."""

    def groups(record: Record) -> list[Mapping[str, Any]]:
        review = bank_note(record).columns()
        return [_asked(record), record["question"]["options"], _answered(record), review, record["metadata"]]

    return workbook_bytes(_table(map(groups, records)), "Answers")


def _table(rows: Iterable[list[Mapping[str, Any]]]) -> list[list[Any]]:
    """Each row is groups of named cells. A group has the columns that any row gives it."""
    table = list(rows)
    columns = [dict.fromkeys(name for cells in group for name in cells) for group in zip(*table, strict=True)]
    body = [[cells.get(name) for cells, names in zip(row, columns, strict=True) for name in names] for row in table]
    return [[name for names in columns for name in names], *body]


def _asked(record: Record) -> dict[str, Any]:
    return {"id": record["id"], "question": record["question"]["stem"]}


def _answered(record: Record) -> dict[str, Any]:
    answers, keys, verdicts = answers_of(record), keys_of(record), record.get("verdicts") or {}
    passage: Mapping[str, Any] = next(iter(record["evidence"]["passages"]), {})
    return {
        "answer": ",".join(answers),
        "answer text": "; ".join(record["question"]["options"][label] for label in answers),
        "confidence": record["confidence"],
        "key": ",".join(keys),
        "right": int(is_right(record)) if keys else None,
        "evidence": passage.get("text"),
        "source": passage.get("source"),
        "verdicts": "; ".join(f"{label}: {verdict}" for label, verdict in verdicts.items()),
        "source file": passage.get("file"),
        "source headings": " > ".join(passage.get("headings") or []),
        "source page": passage.get("page"),
    }
