"""A bank as a table: its own rows and columns with the notes beside them, or a new workbook."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from pipeline.questions.rows import letter, plain_name
from pipeline.questions.tables import delimited_cells, trimmed
from pipeline.questions.workbook import PLAIN_TEXT
from pipeline.render.banks.notes import Bank
from reasoned_plumbing.cells import as_text, workbook_bytes
from reasoned_plumbing.files import SPREADSHEET_ENCODING
from reasoned_plumbing.lines import encodable

SHEET = "Questions"

CellEdits = dict[Any, dict[int, Any]]
"""By a row's address, and then by column from 0."""


def cell_edits(bank: Bank, guard: Callable[[Any], Any] = lambda value: value) -> CellEdits:
    """New keys and notes. A table with no header has its key last, and so takes no notes."""
    edits: CellEdits = defaultdict(dict)
    widths: dict[Any, int] = defaultdict(int)
    for row in bank.rows:
        if header := row.anchor.header:
            width = max(len(row.anchor.columns), len(trimmed(row.anchor.row.texts)))
            widths[header.address] = max(widths[header.address], width)
    added: dict[Any, dict[str, str]] = {}
    for item in bank.items:
        own, header, columns = item.row.anchor
        changes = {name: _cell(value) for name, value in bank.key_fields(item).items()}
        if header:
            if header.address not in added:
                added[header.address] = bank.added_columns(columns)
            names, values = added[header.address], item.note.columns()
            changes |= {heading: guard(_cell(values.get(name))) for name, heading in names.items()}
        for name, value in changes.items():
            if plain_name(name) in (known := list(map(plain_name, columns))):
                column = columns.index(name) if name in columns else known.index(plain_name(name))
            else:
                new = edits[header.address]
                column = next((n for n, heading in new.items() if heading == name), widths[header.address] + len(new))
                new[column] = name
            edits[own.address][column] = value
    return edits


def edited_delimited(bank: Bank) -> bytes:
    delimiter, rows = _edited_rows(bank, cell_edits(bank, as_text))
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return encodable(text.getvalue()).encode(SPREADSHEET_ENCODING)


def delimited_as_workbook(bank: Bank) -> bytes:
    return workbook_bytes(_edited_rows(bank, cell_edits(bank))[1], SHEET)


def new_workbook(bank: Bank) -> bytes:
    questions = [item.question for item in bank.items]
    letters = list(map(letter, range(max(len(question.options) for question in questions))))
    optional = ["context"] * any(q.context for q in questions) + ["multiple"] * any(q.multiple for q in questions)
    extra = list(dict.fromkeys(name for question in questions for name in question.metadata))
    added = bank.added_columns(extra)
    # A field that an earlier review added gives way to this one's.
    extra = [name for name in extra if name not in added.values()]
    rows: list[list[Any]] = [["id", "question", *letters, "answer", *optional, *extra, *added.values()]]
    for item, question in zip(bank.items, questions, strict=True):
        options = [*question.options, *[""] * (len(letters) - len(question.options))]
        own = {"context": question.context, "multiple": "yes" if question.multiple else ""}
        rest = [*map(own.get, optional), *map(question.metadata.get, extra), *map(item.note.columns().get, added)]
        rows.append([question.id, question.stem, *options, ",".join(map(letter, item.right)), *map(_cell, rest)])
    return workbook_bytes(rows, SHEET, keywords=PLAIN_TEXT)


def _edited_rows(bank: Bank, edits: CellEdits) -> tuple[str, list[list[Any]]]:
    delimiter, table = delimited_cells(bank.path, bank.encoding)
    rows = []
    for row in table:
        cells = dict(enumerate(row.texts)) | edits.get(row.address, {})
        rows.append([cells.get(column, "") for column in range(max(cells, default=-1) + 1)])
    return delimiter, rows


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value)
    return "" if value is None else repr(value) if isinstance(value, list | dict) else value
