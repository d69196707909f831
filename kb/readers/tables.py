"""Plain tables of head, relation, tail and an optional weight; FB15k-237 and WN18RR are such tables."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from more_itertools import peekable

from kb.readers.lines import BadLine, parsed, weight_of
from kb.triples import Triple, signed
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import numbered_lines, open_text

COLUMN_NAMES = (
    ("head", "subject", "start", "from", "node1", "entity1", "arg1", "h", "s", "source"),
    ("relation", "predicate", "relationship", "rel", "property", "r", "p", "type", "label", "edge"),
    ("tail", "object", "end", "to", "node2", "entity2", "arg2", "t", "o", "target"),
    ("weight", "score", "confidence"),
)
UNMISTAKABLE = {"head", "relation", "tail", "subject", "predicate", "source", "target", "weight"}
NAME_TABLES = ("mid2name", "entity2text")
DELIMITERS = "\t,;|"
SAMPLE_LINES = 50
DECIMAL_COMMA = re.compile(r"-?(?:\d+,(?:\d{1,2}|\d{4,})|0,\d+)")


def is_name_table(path: Path) -> bool:
    return path.name.lower().startswith(NAME_TABLES)


def name_tables(folder: Path) -> list[Path]:
    return sorted(filter(is_name_table, folder.iterdir()))


def entity_names(folder: Path) -> dict[str, str]:
    """The names that a table in the folder gives to identifiers."""
    names = {}
    for path in name_tables(folder):
        for _, line in numbered_lines(path):
            identifier, _, text = line.partition("\t")
            # entity2text follows the name with a comma and a gloss.
            name = text.partition(", ")[0] if path.name.lower().startswith("entity2text") else text
            names[identifier] = name.replace("_", " ").strip() or identifier
    return names


def read_table(path: Path, resolve_names: bool = True) -> Iterator[Triple]:
    names = entity_names(path.parent) if resolve_names else {}
    rows = _rows(path)
    opening = list(islice(rows, SAMPLE_LINES))
    columns, width, header_rows = _layout(path, opening)
    head_at, relation_at, tail_at, weight_at = columns
    source, needed = path.name, max(head_at, relation_at, tail_at) + 1

    def parse(row: list[str]) -> Triple | None:
        if len(row) < needed or any(cell.strip() for cell in row[width:]):
            raise BadLine(f"found {len(row)} columns; write head, relation, tail and, if you like, a weight.")
        head, relation, tail = row[head_at].strip(), row[relation_at].strip(), row[tail_at].strip()
        if not (head and relation and tail):
            raise BadLine("the head, the relation or the tail is empty; fill it in.")
        if header_rows and row == opening[header_rows - 1][1]:
            return None  # concatenated files repeat their header
        cell = row[weight_at].strip() if 0 <= weight_at < len(row) else ""
        weight = weight_of(cell.replace(",", ".") if DECIMAL_COMMA.fullmatch(cell) else cell) if cell else 1.0
        return signed(names.get(head, head), relation, names.get(tail, tail), weight, source)

    return parsed(path, chain(opening[header_rows:], rows), parse)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that are neither empty nor comments, each with its line number."""
    sample = [line for _, line in islice(numbered_lines(path), SAMPLE_LINES)]
    delimiter = max(DELIMITERS, key=lambda mark: sum(line.count(mark) >= 2 for line in sample))
    with open_text(path) as stream:
        lines = peekable(enumerate(stream, 1))
        for number, line in lines:
            line = line.lstrip("\ufeff")
            row = _quoted(line, lines, delimiter) if '"' in line else line.rstrip("\n").split(delimiter)
            if (row[0].strip() or "".join(row).strip()) and not line.startswith(("# ", "sep=")):
                yield number, row


def _quoted(line: str, following: peekable, delimiter: str) -> list[str]:
    """A quoted cell may hold a line break, but a stray quotation mark must not swallow the rows after it."""
    for more in (0, 1):
        text = " ".join(part.strip(" \n") for part in (line, *(later for _, later in following[:more])))
        with suppress(csv.Error):
            row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True))
            if not more or (delimiter not in line.rpartition('"')[2] and next(following, None)):
                return row
    return line.rstrip("\n").split(delimiter) if delimiter == "\t" else [line]


def _layout(path: Path, opening: list[tuple[int, list[str]]]) -> tuple[list[int], int, int]:
    """The columns of head, relation, tail and weight (-1 if none), the table's width, and the rows above its data."""
    for position, (number, row) in enumerate(opening):
        cells = [cell.strip().lower() for cell in row]
        columns = [next((cells.index(name) for name in names if name in cells), -1) for names in COLUMN_NAMES]
        if min(columns[:3]) >= 0:
            return columns, len(row), position + 1
        if (
            position == 0
            and sum(column >= 0 and cells[column] in UNMISTAKABLE for column in columns) >= min(len(cells), 3) > 1
        ):
            missing = COLUMN_NAMES[columns.index(-1)][0]
            raise UserError.at(path, number, f"the header names no {missing} column; name one `{missing}`.")
        if sum(map(bool, cells)) >= 3:
            break  # data, not a title above the header
    return [0, 1, 2, 3], 4, 0
