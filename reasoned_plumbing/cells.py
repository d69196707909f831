"""Cells for a spreadsheet, and a workbook of them."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LONGEST_CELL, WIDEST_COLUMN = 32_767, 60
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not NEGATIVE_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def xml_text(text: str) -> str:
    """XML, and so a workbook, cannot hold most control characters."""
    return NOT_IN_XML.sub(" ", text)


def column_width(cells: Iterable[Any]) -> int:
    return min(max((len(str(cell or "")) for cell in cells), default=0) + 3, WIDEST_COLUMN)


def workbook_bytes(rows: Sequence[Sequence[Any]], title: str, keywords: str | None = None) -> bytes:
    """One sheet, whose first row stays in view. A string is stored as text, whatever it starts with."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    book.properties.keywords = keywords
    sheet, wrapped, bold = book.create_sheet(title), Alignment(vertical="top", wrap_text=True), Font(bold=True)
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip_longest(*rows), 1):
        sheet.column_dimensions[get_column_letter(number)].width = column_width(column)

    def cell(value: Any, is_heading: bool) -> Any:
        is_text = not (value is None or isinstance(value, int | float))
        made = WriteOnlyCell(sheet, xml_text(str(value)) or None if is_text else value)
        made.alignment = wrapped
        if is_text and made.value:
            made.data_type = "s"
            # Or Excel would run it as soon as the cell is edited.
            made.quotePrefix = bool(FORMULA.match(made.value))
        if is_heading:
            made.font = bold
        return made

    for number, row in enumerate(rows):
        sheet.append([cell(value, number == 0) for value in row])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
