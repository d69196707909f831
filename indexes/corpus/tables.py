"""A table's rows as statements that can be understood apart from the table."""

import re
from collections.abc import Sequence

from indexes.corpus.blocks import Block, Place

Rows = Sequence[Sequence[str]]

LONG_TABLE, LONGEST_COLUMN_NAME = 5, 25
QUANTITY = re.compile(r"[-−–+<>≤≥~≈$€£¥(]* ?\.?\d")
COLUMN_NAME = re.compile(
    r"(?:name|term|item|type|category|feature|property|description|definition|meaning|function|purpose|role|example"
    r"|value|unit|symbol|formula|date|year|location|note|step|parameter|option|名称|术语|类型|说明|描述|定义|功能)s?",
    re.IGNORECASE,
)


def table_block(rows: Rows, header_rows: int, caption: str, place: Place) -> Block:
    """`header_rows` is the number of rows that the document marks as names."""
    header_rows = header_rows or int(_names_columns(rows))
    lines = _describe_rows(rows, header_rows)
    if not header_rows and len(lines) > LONG_TABLE and max(map(len, rows[0])) <= LONGEST_COLUMN_NAME:
        # The first row may still be a header. Repeated in each passage, it helps if so and misleads nobody if not.
        return Block("table", lines[1:], place, f"{caption}\n{lines[0]}".lstrip())
    return Block("table", lines, place, caption)


def _describe_rows(rows: Rows, header_rows: int) -> list[str]:
    """`Planet: Mars; Moons: 2` where the first rows name the columns, else `Mars: 2`."""
    header_rows = min(header_rows, len(rows) - 1)
    names = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*rows[:header_rows], strict=True)]
    return [text for row in rows[header_rows:] if (text := _describe(row, names))]


def _describe(row: Sequence[str], names: Sequence[str]) -> str:
    cells = [cell for cell in row if cell]
    if any(names):
        return "; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, row, strict=True) if cell)
    return f"{cells[0].rstrip(':：')}: {'; '.join(cells[1:])}" if len(cells) > 1 else "".join(cells)


def _names_columns(rows: Rows) -> bool:
    """Whether an unmarked first row is a header. In doubt it is not, since a wrong one makes every row false."""
    if len(rows) < 2:
        return False
    first, *body = rows
    if any(map(COLUMN_NAME.fullmatch, first[1:])) or not first[0]:
        return True
    over_numbers = [
        not any(map(str.isdigit, name))
        for name, *cells in zip(first, *body, strict=True)
        if name and any(cells) and all(QUANTITY.match(cell) for cell in cells if cell)
    ]
    # Under "Name: Ann", "Age: 30" is one more property and no column of numbers.
    return bool(over_numbers) and all(over_numbers) and (len(body) > 1 or len(first) > 2)
