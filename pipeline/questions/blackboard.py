"""Rows from Blackboard's upload format: a line for each question, with its type first and tabs between the fields."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.questions.rows import TRUE_FALSE, TRUTH, Row, choice_fields
from reasoned_plumbing.files import numbered_lines

OTHER_TYPES = {
    "ESS": "essay",
    "ORD": "ordering",
    "MAT": "matching",
    "FIB": "fill in the blank",
    "FIB_PLUS": "fill in multiple blanks",
    "FIL": "file response",
    "NUM": "numerical",
    "SR": "short answer",
    "OP": "opinion scale",
    "JUMBLED_SENTENCE": "jumbled sentence",
    "QUIZ_BOWL": "quiz bowl",
}
TYPES = ("MC", "MA", "TF", *OTHER_TYPES)
# Excel quotes a cell that holds a comma or a quotation mark. Other quotation marks are the author's.
QUOTED_BY_EXCEL = re.compile(r'"(?=.*(?:,|""))((?:[^"]|"")*)"')


def looks_like_blackboard(lines: Sequence[str]) -> bool:
    return all("\t" in line and _cells(line)[0].upper() in TYPES for line in lines[:1])


def read_blackboard(path: Path, encoding: str | None) -> Iterator[Row]:
    """Each row's anchor is its line's number."""
    for number, line in numbered_lines(path, encoding):
        kind, *cells = _cells(line)
        kind, stem, rest = kind.upper(), next(iter(cells), ""), cells[1:]
        flags = [flag.lower() for flag in rest[1::2]]
        row = Row(f"line {number}", {}, anchor=number)
        if kind in OTHER_TYPES:
            yield row._replace(fields={"question": stem}, other_type=OTHER_TYPES[kind])
        elif kind == "TF" and len(rest) == 1 and rest[0].lower() in TRUTH:
            yield row._replace(fields=choice_fields(stem, TRUE_FALSE, [int(not TRUTH[rest[0].lower()])], False))
        elif kind in ("MC", "MA") and len(rest) % 2 == 0 and set(flags) <= {"correct", "incorrect"}:
            right = [position for position, flag in enumerate(flags) if flag == "correct"]
            yield row._replace(fields=choice_fields(stem, rest[::2], right, kind == "MA"))
        elif kind in TYPES:
            wanted = "true or false after the question" if kind == "TF" else "correct or incorrect after each option"
            yield row._replace(fault=f"the line lacks a tab and {wanted}; add them.")
        else:
            yield row._replace(
                fault=f"{kind[:20]!r} is no Blackboard question type; start the line with one such as MC."
            )


def _cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in line.strip().split("\t")]
    return [quoted[1].replace('""', '"') if (quoted := QUOTED_BY_EXCEL.fullmatch(cell)) else cell for cell in cells]
