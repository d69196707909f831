"""Rows from the sheets of an Excel workbook, with each cell as Excel shows it."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from pipeline.questions.rows import DateCell, Row
from pipeline.questions.tables import table_rows
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import open_bytes
from reasoned_plumbing.messages import log

NUMBER_FORMAT = re.compile(r"(?P<before>[^#0]*)(?P<whole>[#0,]+)(?:\.(?P<decimals>0+))?(?P<after>[^#0?]*)")
# Colours, locales, padding, and the marks around literal text.
FORMAT_MARKUP = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')


def read_workbook(path: Path, _encoding: str | None) -> Iterator[Row]:
    import openpyxl

    try:
        with open_bytes(path) as stream, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(stream.read()), data_only=True)
    except (BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UserError(f"{path} does not open as an Excel workbook; save it as .xlsx or .csv.") from error
    for sheet in book.worksheets:
        rows = enumerate(sheet.iter_rows(), 1)
        found = table_rows((f"sheet {sheet.title}, row {n}", [_shown(cell) for cell in row]) for n, row in rows)
        if found is None and sheet.max_row > 1:
            log.warning("Left out the sheet %s of %s, which has no column named question.", sheet.title, path)
        yield from found or []


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool():
            return str(cell.value).upper()
        case datetime.date() | datetime.time() | datetime.timedelta():
            return DateCell(str(cell.value).removesuffix(" 00:00:00"))
        case int() | float():
            return _number(cell.value, FORMAT_MARKUP.sub(r"\1", cell.number_format.split(";")[0]))
    return str(cell.value)


def _number(value: float, pattern: str) -> str:
    """Typing 50%, $1.50 or 0 1/2 stores a bare number and a format."""
    if "?/" in pattern:
        whole, part = divmod(Fraction(abs(value)).limit_denominator(999), 1)
        return "-" * (value < 0) + (" ".join(str(number) for number in (whole, part) if number) or "0")
    if not (parts := NUMBER_FORMAT.fullmatch(pattern)):
        return f"{value:.15g}"
    decimals = len(parts["decimals"] or "")
    width = parts["whole"].count("0") + decimals + bool(decimals)
    digits = f"{abs(value) * (100 if '%' in pattern else 1):0{width}{',' * (',' in parts['whole'])}.{decimals}f}"
    return "-" * (value < 0) + parts["before"] + digits + parts["after"]
