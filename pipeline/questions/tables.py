"""Rows from a table of cells, with or without a header, and tables from CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from pipeline.questions.inline import split_inline
from pipeline.questions.rows import KEY, ONE_OPTION, STEM, Row, plain_name
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import open_text

Cells = tuple[str, list[str]]
"""A row's place and its cells."""

DELIMITERS = ",\t;|"
OPENING_ROWS = 30
LETTER_KEY = re.compile(r"\(?[A-Za-z][.)]?")
# Words, or Chinese. A first column of anything else is more likely to hold ids than questions.
READS_AS_QUESTION = re.compile(r"\S\s+\S|[?？=\u3400-\u9fff]")


def read_delimited(path: Path, encoding: str | None) -> Iterator[Row]:
    with open_text(path, encoding) as text:
        opening = list(islice(text, 200))
    csv.field_size_limit(2**31 - 1)
    delimiter = max(DELIMITERS, key=lambda mark: _fit(list(csv.reader(opening, delimiter=mark, skipinitialspace=True))))
    quoting: int = csv.QUOTE_MINIMAL
    # Many programs write tabs with no quoting at all, and then a quotation mark is just text.
    if delimiter == "\t" and not _is_quoted(path, encoding):
        quoting = csv.QUOTE_NONE
    if (rows := table_rows(_cells(path, encoding, delimiter, quoting))) is None:
        raise UserError(f"{path} is in no known layout; give it a header such as question,A,B,C,D,answer.")
    return rows


def table_rows(table: Iterable[Cells]) -> Iterator[Row] | None:
    """None if the table has neither a header nor the shape of one of the layouts that go without."""
    filled = (
        (place, [type(cell)(cell.strip()) for cell in cells]) for place, cells in table if any(map(str.strip, cells))
    )
    opening = list(islice(filled, OPENING_ROWS))
    headers = [position for position, (_, cells) in enumerate(opening) if _header_fit(cells)]
    if headers:
        position = max(headers, key=lambda position: _header_fit(opening[position][1]))
        return _named_rows(opening[position][1], chain(opening[position + 1 :], filled))
    while opening and len(_trimmed(opening[0][1])) == 1 and not split_inline(opening[0][1][0]):
        del opening[0]  # A title.
    if 2 * sum(_is_bare_question(cells) for _, cells in opening) <= len(opening):
        return None
    return (_bare_row(place, _trimmed(cells)) for place, cells in chain(opening, filled))


def _cells(path: Path, encoding: str | None, delimiter: str, quoting: int) -> Iterator[Cells]:
    with open_text(path, encoding) as text:
        lines = (line.lstrip("\ufeff") for line in text)
        # Strict, or an unclosed quotation mark would swallow the rows after it.
        reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
        line = 1
        try:
            for cells in reader:
                yield f"line {line}", cells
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
    return max(map(_header_fit, rows), default=0), sum(_is_bare_question(c) * min(len(_trimmed(c)), 2) for c in rows)


def _header_fit(cells: Sequence[str]) -> int:
    """How many cells are known names, if one of them names the question."""
    names = [plain_name(cell) for cell in cells if len(cell) < 40]
    if not set(names) & set(STEM) or _is_bare_question(cells):
        return 0
    return sum(name in STEM or name in KEY or bool(ONE_OPTION.fullmatch(name)) for name in names)


def _named_rows(header: list[str], table: Iterable[Cells]) -> Iterator[Row]:
    header = _trimmed(header)
    uses: Counter[str] = Counter()
    names = []
    for cell in header:
        uses[plain_name(cell)] += 1
        names.append(cell if uses[plain_name(cell)] == 1 else f"{cell or 'column'} ({uses[plain_name(cell)]})")
    needed = max((position + 1 for position, name in enumerate(names) if plain_name(name) in KEY), default=0)
    for place, cells in table:
        if len(_trimmed(cells)) > len(names) or len(cells) < needed:
            counts = f"the row has {len(cells)} cells and the header {len(names)}"
            yield Row(place, {}, f"{counts}; give it one for each column, and quote any that holds the separator.")
        elif _trimmed(cells) != header:
            yield Row(place, dict(zip(names, chain(cells, [""] * len(names)), strict=False)))


def _is_bare_question(cells: Sequence[str]) -> bool:
    """MMLU's question, options and letter, or AI2's question with inline options and perhaps a key."""
    cells = _trimmed(cells)
    if len(cells) in (1, 2):
        return bool(split_inline(cells[0])) and len(cells[-1]) <= (3 if len(cells) == 2 else len(cells[0]))
    return len(cells) > 3 and bool(READS_AS_QUESTION.search(cells[0]) and LETTER_KEY.fullmatch(cells[-1]))


def _bare_row(place: str, cells: list[str]) -> Row:
    if len(cells) <= 2:
        return Row(place, dict(zip(["question", "answer"], cells, strict=False)))
    options = {f"option {chr(ord('A') + position)}": text for position, text in enumerate(cells[1:-1])}
    fault = "" if len(options) <= 26 else "the question has over 26 options; give it fewer."
    return Row(place, {"question": cells[0], **options, "answer": cells[-1]}, fault)


def _trimmed(cells: Sequence[str]) -> list[str]:
    return list(cells[: max((position + 1 for position, cell in enumerate(cells) if cell), default=0)])
