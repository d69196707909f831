"""Rows from the sheets of an Excel workbook, with each cell as Excel shows it."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from pipeline.questions.markup import lowered, raised
from pipeline.questions.number_formats import shown_number
from pipeline.questions.packages import read_bytes
from pipeline.questions.rows import KEY, DateCell, MarkedCell, Row, UnreadableCell, plain_name
from pipeline.questions.tables import Cells, table_rows
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import log

# In the keywords of a workbook that was written from texts whose HTML is already gone.
PLAIN_TEXT = "plain text"
KEY_SHEET = re.compile(r"answer|\bkey|solution|答案", re.IGNORECASE)
# Excel's code for a control character, such as the carriage return in pasted text.
CONTROL_CODE = re.compile(r"_x000D_")


def read_workbook(path: Path, _encoding: str | None) -> Iterator[Row]:
    """A row's address is its sheet's title and its number."""
    values, formulas = _load(path, data_only=True, rich_text=True), _load(path)
    rows: list[Row] = []
    left_out = []
    for sheet in values.worksheets:
        cells = (
            Cells(
                f"sheet {sheet.title}, row {n}", [_shown(cell, formulas[sheet.title]) for cell in row], (sheet.title, n)
            )
            for n, row in enumerate(sheet.iter_rows(), 1)
        )
        found = table_rows(cells)
        if found is None and sheet.max_row > 1:
            left_out.append(sheet.title)
        rows += (row._replace(is_plain=values.properties.keywords == PLAIN_TEXT) for row in found or [])
    has_keys = any(plain_name(name) in KEY for row in rows for name in row.fields)
    for title in left_out:
        if rows and not has_keys and KEY_SHEET.search(title):
            raise UserError(f'{path} has its keys on the sheet {title}; put them beside the questions, under "answer".')
        log.warning("Left out the sheet %s of %s, which has no column named question.", title, path)
    return iter(rows)


def _load(path: Path, **settings: bool) -> Any:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(read_bytes(path)), **settings)
    except (BadZipFile, KeyError, ValueError, SyntaxError, TypeError, OSError) as error:
        raise UserError(f"{path} does not open as an Excel workbook; save it as .xlsx or .csv.") from error


def _shown(cell: Any, formulas: Any) -> str:
    # A formula whose value is empty text has the type "str"; one that was never worked out has none.
    if cell.value is None and cell.data_type == "n" and formulas[cell.coordinate].data_type == "f":
        return UnreadableCell(
            f"cell {cell.coordinate} has a formula with no saved value; open the workbook in Excel and save it."
        )
    if cell.data_type == "e":
        return UnreadableCell(f"cell {cell.coordinate} shows the error {cell.value}; mend it, or type it as text.")
    if isinstance(cell.value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(str(cell.value).removesuffix(" 00:00:00"))
    text = _text(cell)
    return MarkedCell(text) if text and (cell.font.b or cell.font.u or cell.fill.fill_type) else text


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool():
            return str(cell.value).upper()
        case int() | float():
            return shown_number(cell.value, cell.number_format)
        case list():
            return CONTROL_CODE.sub("", _rich_text(cell.value))
    return CONTROL_CODE.sub("", str(cell.value))


def _rich_text(runs: list[Any]) -> str:
    text = ""
    for position, group in groupby(runs, lambda run: None if isinstance(run, str) else run.font.vertAlign):
        part = "".join(map(str, group))
        text += raised(part) if position == "superscript" else lowered(part, text) if position == "subscript" else part
    return text
