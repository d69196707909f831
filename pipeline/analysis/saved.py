"""Reads saved answers back."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from pipeline.core.record import Record, as_answer
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import json_lines


def read_answers(path: str | Path) -> Iterator[Record]:
    count = 0
    for count, record in json_lines(Path(path)):
        if not _is_record(record):
            raise UserError.at(path, count, "not an answer record; name a file written by pipeline.answer.")
        yield as_answer(_completed(record))
    if not count:
        raise UserError(f"{path} has no answers; name a file written by pipeline.answer.")


def _completed(record: dict[str, Any]) -> Record:
    """Another program's file may have only the fixed fields."""
    question = {"stem": "", "options": dict.fromkeys(record["probabilities"], ""), "context": None}
    evidence = {"passages": [], "paths": [], "entities": None, "proof": None} | record.get("evidence", {})
    return cast(Record, record | {"question": record.get("question", question), "evidence": evidence})


def _is_record(record: dict[str, Any]) -> bool:
    def is_scores(values: Any) -> bool:
        return values.keys() == labels and all(isinstance(value, int | float) for value in values.values())

    try:
        labels = record["probabilities"].keys()
        keys = record["key"] if isinstance(record["key"], list) else [record["key"]]
        columns = [record["probabilities"], *record["solvers"].values(), *record.get("readings", {}).values()]
        return (
            isinstance(record["id"], str | int)
            and isinstance(record["confidence"], int | float)
            and isinstance(record.get("evidence", {}), dict)
            and record.get("question", {"options": record["probabilities"]})["options"].keys() == labels
            and {record["answer"], *record.get("answers", []), *keys} <= {None, *labels}
            and all(values is None or is_scores(values) for values in columns)
        )
    except (KeyError, AttributeError, TypeError):
        return False
