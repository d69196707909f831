"""Values as lines of JSON, of CSV or of a terminal, in which a user's text stays text."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

from reasoned_plumbing.cells import as_text


def json_line(record: Mapping[str, Any]) -> str:
    return encodable(json.dumps(record, ensure_ascii=False)) + "\n"


def encodable(text: str) -> str:
    """Metadata is the user's, and may hold half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()


def csv_line(cells: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(as_text, cells))
    return encodable(line.getvalue().removesuffix("\r\n")) + "\n"


def printable(text: str) -> str:
    """On one line. Control characters go, or a passage could steer the terminal."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())
