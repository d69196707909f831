"""Edits cells in a workbook's own XML. Saving it through openpyxl would drop its formulas' values and its charts."""

import copy
import posixpath
from collections.abc import Mapping
from typing import Any

from pipeline.questions.packages import add_child, parse_xml, xml_bytes, zip_bytes, zip_members
from pipeline.render.banks.notes import Bank
from pipeline.render.banks.tables import cell_edits
from reasoned_plumbing.cells import LONGEST_CELL, column_width, xml_text
from reasoned_plumbing.errors import UserError

STYLES = "xl/styles.xml"


def edited_workbook(bank: Bank) -> bytes:
    members, edits = zip_members(bank.path), cell_edits(bank)
    headers = {row.anchor.header.address for row in bank.rows if row.anchor.header}
    wrapped = _add_wrapped_style(members, bank)
    for title, name in _sheet_files(members, bank).items():
        own = {number: cells for (sheet, number), cells in edits.items() if sheet == title}
        if not own:
            continue
        sheet, number = parse_xml(members[name], bank.path), 0
        for row in sheet.iterfind("{*}sheetData/{*}row"):
            number = int(row.get("r", number + 1))
            if number in own:
                is_header = (title, number) in headers
                _edit_row(row, number, own[number], None if is_header else wrapped, f"{bank.path}, sheet {title}")
                for column in own[number] if is_header else []:
                    _set_width(sheet, column + 1, column_width([cells.get(column) for cells in own.values()]))
        for dimension in sheet.findall("{*}dimension"):
            sheet.remove(dimension)
        members[name] = xml_bytes(sheet)
    return zip_bytes(members)


def _sheet_files(members: Mapping[str, bytes], bank: Bank) -> dict[str, str]:
    links = parse_xml(members["xl/_rels/workbook.xml.rels"], bank.path)
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/") for link in links}
    sheets = parse_xml(members["xl/workbook.xml"], bank.path).iter("{*}sheet")
    return {sheet.get("name"): targets[sheet.xpath("string(@*[local-name()='id'])")] for sheet in sheets}


def _add_wrapped_style(members: dict[str, bytes], bank: Bank) -> str:
    """Its number."""
    styles = parse_xml(members.get(STYLES, b"<styleSheet/>"), bank.path)
    if (formats := styles.find("{*}cellXfs")) is None:
        return "0"
    style = add_child(formats, "xf", numFmtId="0", fontId="0", fillId="0", borderId="0", applyAlignment="1")
    add_child(style, "alignment", vertical="top", wrapText="1")
    formats.set("count", str(len(formats)))
    members[STYLES] = xml_bytes(styles)
    return str(len(formats) - 1)


def _edit_row(row: Any, number: int, values: Mapping[int, Any], style: str | None, place: str) -> None:
    """With no style, a new cell looks like the last heading."""
    from openpyxl.utils import coordinate_to_tuple, get_column_letter

    cells, column = {}, 0
    for cell in row.findall("{*}c"):
        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
        cells[column] = cell
    style = style or next((cell.get("s", "0") for cell in reversed(cells.values()) if len(cell)), "0")
    for position, value in values.items():
        if position + 1 not in cells:
            cells[position + 1] = add_child(row, "c", s=style)
        cell = cells[position + 1]
        if cell.find("{*}f") is not None:
            raise UserError(
                f"{place}: cell {cell.get('r')} is a formula, which is not overwritten; change it in Excel."
            )
        _fill(cell, value)
    for column, cell in cells.items():
        cell.set("r", f"{get_column_letter(column)}{number}")
    row[:] = [cells[column] for column in sorted(cells)]
    row.attrib.pop("spans", None)


def _fill(cell: Any, value: Any) -> None:
    """An inline string is text, whatever it starts with."""
    if cell.get("t", "n") == "n" and len(cell) and str(value).isdecimal() and str(value) == str(int(value)):
        value = int(value)
    cell[:] = []
    cell.set("t", "n" if isinstance(value, int | float) or value == "" else "inlineStr")
    if isinstance(value, int | float):
        add_child(cell, "v", str(value))
    elif value:
        text = add_child(add_child(cell, "is"), "t", xml_text(str(value))[:LONGEST_CELL])
        text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _set_width(sheet: Any, column: int, width: float) -> None:
    """Ranges of columns may not overlap, so one that holds this column is cut round it."""
    if (columns := sheet.find("{*}cols")) is None:
        sheet.find("{*}sheetData").addprevious(columns := add_child(sheet, "cols"))
    for old in list(columns):
        first, last = int(old.get("min")), int(old.get("max"))
        if first <= column <= last:
            columns.remove(old)
            for start, end in (first, column - 1), (column + 1, last):
                if start <= end:
                    columns.append(part := copy.deepcopy(old))
                    part.attrib.update({"min": str(start), "max": str(end)})
    add_child(columns, "col", min=str(column), max=str(column), width=str(width), customWidth="1")
    columns[:] = sorted(columns, key=lambda element: int(element.get("min")))
