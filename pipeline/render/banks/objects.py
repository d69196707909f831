"""A bank of JSON or Parquet, with the notes as further fields."""

import io
import json
import re
import uuid
from typing import Any

from pipeline.questions.objects import TypedNumber
from pipeline.questions.packages import read_bytes
from pipeline.render.banks.notes import Bank, Item
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import encodable


def edited_json(bank: Bank) -> bytes:
    for item, changes in zip(bank.items, _changes(bank), strict=True):
        assert isinstance(item.row.fields, dict)
        item.row.fields.update(changes)
    parts = {id(row.anchor): row.anchor for row in bank.rows}.values()
    texts = (_json(part.value, None if part.is_line else 2) if part.is_valid else part.value for part in parts)
    return encodable("".join(f"{text}\n" for text in texts)).encode()


def edited_parquet(bank: Bank) -> bytes:
    import pyarrow
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(io.BytesIO(read_bytes(bank.path)))
    changes = dict(zip((id(item.row) for item in bank.items), _changes(bank), strict=True))
    for name in dict.fromkeys(name for changed in changes.values() for name in changed):
        is_new = name not in table.column_names
        before = [None] * len(table) if is_new else table[name].to_pylist()
        values = [changes.get(id(row), {}).get(name, old) for row, old in zip(bank.rows, before, strict=True)]
        kind = None if is_new or pyarrow.types.is_null(table[name].type) else table[name].type
        try:
            column = pyarrow.array([None if value == "" and is_new else value for value in values], kind)
        except pyarrow.ArrowException as error:
            raise UserError(
                f"the column {name} of {bank.path} cannot hold its new values; write a workbook."
            ) from error
        table = (
            table.append_column(name, column)
            if is_new
            else table.set_column(table.column_names.index(name), name, column)
        )
    pyarrow.parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


def _changes(bank: Bank) -> list[dict[str, Any]]:
    names = bank.added_columns({name for row in bank.rows for name in row.fields})

    def changes(item: Item) -> dict[str, Any]:
        return bank.key_fields(item) | {names[name]: value for name, value in item.note.columns().items()}

    return list(map(changes, bank.items))


def _json(value: Any, indent: int | None) -> str:
    """The json module would write an option of 1.50 as 1.5."""
    mark = uuid.uuid4().hex

    def marked(part: Any) -> Any:
        if isinstance(part, dict):
            return {name: marked(inner) for name, inner in part.items()}
        return (
            list(map(marked, part))
            if isinstance(part, list)
            else f"{mark}{part}"
            if isinstance(part, TypedNumber)
            else part
        )

    return re.sub(f'"{mark}([^"]+)"', r"\1", json.dumps(marked(value), ensure_ascii=False, indent=indent))
