"""Rows from a table of cells, with or without a header, and tables from CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.questions.inline import split_inline
from pipeline.questions.rows import BENCHMARKS, KEY, ONE_OPTION, STEM, Row, letter, plain_name
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import open_text

DELIMITERS = ",\t;|"
OPENING_ROWS, LONGEST_HEADING = 30, 60
LETTER_KEY = re.compile(r"\(?[A-Za-z][.)]?")
# Words, or Chinese. A first column of anything else is more likely to hold ids than questions.
READS_AS_QUESTION = re.compile(r"\S\s+\S|[?？=\u3400-\u9fff]")


class Cells(NamedTuple):
    place: str
    texts: list[str]
    address: Any
    """What the format's writer finds the row by."""


class Anchor(NamedTuple):
    row: Cells
    header: Cells | None
    columns: list[str]
    """The names of the row's fields, by column."""


def read_delimited(path: Path, encoding: str | None) -> Iterator[Row]:
    if (rows := table_rows(delimited_cells(path, encoding)[1])) is None:
        raise UserError(f"{path} is in no known layout; give it a header such as question,A,B,C,D,answer.")
    return rows


def delimited_cells(path: Path, encoding: str | None) -> tuple[str, Iterator[Cells]]:
    """The delimiter, and every row."""
    with open_text(path, encoding) as text:
        opening = list(islice(text, 200))
    csv.field_size_limit(2**31 - 1)
    delimiter = max(DELIMITERS, key=lambda mark: _fit(list(csv.reader(opening, delimiter=mark, skipinitialspace=True))))
    quoting: int = csv.QUOTE_MINIMAL
    # Many programs write tabs with no quoting at all, and then a quotation mark is just text.
    if delimiter == "\t" and not _is_quoted(path, encoding):
        quoting = csv.QUOTE_NONE
    return delimiter, _cells(path, encoding, delimiter, quoting)


def table_rows(table: Iterable[Cells]) -> Iterator[Row] | None:
    """None if the table has neither a header nor the shape of one of the layouts that go without."""
    stripped = (row._replace(texts=[type(cell)(cell.strip()) for cell in row.texts]) for row in table)
    filled = (row for row in stripped if any(row.texts))
    opening = list(islice(filled, OPENING_ROWS))
    headers = [position for position, row in enumerate(opening) if _header_fit(row.texts)]
    if headers:
        position = max(headers, key=lambda position: _header_fit(opening[position].texts))
        return _named_rows(opening[position], chain(opening[position + 1 :], filled))
    while opening and len(trimmed(opening[0].texts)) == 1 and not split_inline(opening[0].texts[0]):
        del opening[0]  # A title.
    if 2 * sum(_is_bare_question(row.texts) for row in opening) <= len(opening):
        return None
    return map(_bare_row, chain(opening, filled))


def _cells(path: Path, encoding: str | None, delimiter: str, quoting: int) -> Iterator[Cells]:
    with open_text(path, encoding) as text:
        lines = (line.lstrip("\ufeff") for line in text)
        # Strict, or an unclosed quotation mark would swallow the rows after it.
        reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
        line = 1
        try:
            for cells in reader:
                yield Cells(f"line {line}", cells, line)
                line = reader.line_num + 1
        except csv.Error as error:
            remedy = "put the whole cell in quotation marks, and double those inside it"
            raise UserError.at(path, line, f"a quotation mark is out of place; {remedy}.") from error


def _is_quoted(path: Path, encoding: str | None) -> bool:
    try:
        return all(_cells(path, encoding, "\t", csv.QUOTE_MINIMAL))
    except UserError:
        return False


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    rows = [[cell.strip() for cell in cells] for cells in rows if any(cells)][:OPENING_ROWS]
    # A row that splits into a question and its key is better evidence than one that does not split at all.
    return max(map(_header_fit, rows), default=0), sum(_is_bare_question(c) * min(len(trimmed(c)), 2) for c in rows)


def _header_fit(cells: Sequence[str]) -> int:
    """How many cells are known names, if one of them names the question."""
    names = [plain_name(cell) for cell in cells if len(cell) < LONGEST_HEADING]
    is_benchmark = any(stem in names and options in names for stem, options in BENCHMARKS)
    if not (is_benchmark or set(names) & set(STEM)) or _is_bare_question(cells):
        return 0
    return is_benchmark + sum(name in STEM or name in KEY or bool(ONE_OPTION.fullmatch(name)) for name in names)


def _named_rows(heading: Cells, table: Iterable[Cells]) -> Iterator[Row]:
    header = trimmed(heading.texts)
    uses: Counter[str] = Counter()
    names = []
    for cell in header:
        uses[plain_name(cell)] += 1
        names.append(cell if uses[plain_name(cell)] == 1 else f"{cell or 'column'} ({uses[plain_name(cell)]})")
    needed = max((position + 1 for position, name in enumerate(names) if plain_name(name) in KEY), default=0)
    for row in table:
        cells, anchor = trimmed(row.texts), Anchor(row, heading, names)
        # Templates number their unused rows, and joined files repeat their header.
        if (len(cells) == 1 and cells[0].isdigit()) or (len(cells) > 1 and cells == header[: len(cells)]):
            continue
        if len(cells) > len(names) or len(row.texts) < needed:
            counts = f"the row has {len(row.texts)} cells and the header {len(names)}"
            fault = f"{counts}; give it one for each column, and quote any that holds the separator."
            yield Row(row.place, {}, fault, anchor=anchor)
        else:
            yield Row(row.place, dict(zip(names, chain(cells, [""] * len(names)), strict=False)), anchor=anchor)


def _is_bare_question(cells: Sequence[str]) -> bool:
    """MMLU's question, options and letter, or AI2's question with inline options and perhaps a key."""
    cells = trimmed(cells)
    if len(cells) in (1, 2):
        return bool(split_inline(cells[0])) and len(cells[-1]) <= (3 if len(cells) == 2 else len(cells[0]))
    return len(cells) > 3 and bool(READS_AS_QUESTION.search(cells[0]) and LETTER_KEY.fullmatch(cells[-1]))


def _bare_row(row: Cells) -> Row:
    cells = trimmed(row.texts)
    names = ["question", *(f"option {letter(position)}" for position in range(len(cells) - 2)), "answer"]
    fault = "" if len(names) <= 28 else "the question has over 26 options; give it fewer."
    return Row(row.place, dict(zip(names, cells, strict=False)), fault, anchor=Anchor(row, None, names))


def trimmed(cells: Sequence[str]) -> list[str]:
    return list(cells[: max((position + 1 for position, cell in enumerate(cells) if cell), default=0)])
