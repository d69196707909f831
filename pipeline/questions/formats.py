"""Tells a question file's format by its content, since a pipe has no suffix and files are often misnamed."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pipeline.questions import gift
from pipeline.questions.blackboard import looks_like_blackboard, read_blackboard
from pipeline.questions.moodle import read_moodle
from pipeline.questions.objects import read_json, read_parquet
from pipeline.questions.packages import zip_members
from pipeline.questions.qti import read_qti_file, read_qti_package
from pipeline.questions.rows import Row
from pipeline.questions.tables import read_delimited
from pipeline.questions.text import read_text
from pipeline.questions.text_lines import looks_like_text_bank
from pipeline.questions.word import DOCUMENT, read_word
from pipeline.questions.workbook import read_workbook
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import format_suffix, numbered_lines, open_bytes

OPENING_LINES = 200
SAVE_AS = "save it as .xlsx, .docx or .txt"
REFUSED = {
    b"\xd0\xcf\x11\xe0": f"is an old or password-protected Office file; {SAVE_AS}, with no password",
    b"%PDF": f"is a PDF; open it in Word and {SAVE_AS}",
    b"{\\rt": f"is in Rich Text Format; {SAVE_AS}",
}


class Format(NamedTuple):
    read: Callable[[Path, str | None], Iterator[Row]]
    suffix: str
    is_streamed: bool = False
    """Otherwise the reader holds the whole file, and its rows may as well be kept."""


JSON, PARQUET = Format(read_json, ".jsonl", True), Format(read_parquet, ".parquet", True)
DELIMITED, WORKBOOK = Format(read_delimited, ".csv", True), Format(read_workbook, ".xlsx")
TEXT, WORD = Format(read_text, ".txt"), Format(read_word, ".docx")
GIFT, MOODLE = Format(gift.read_gift, ".txt"), Format(read_moodle, ".xml")
QTI_PACKAGE, QTI_FILE = Format(read_qti_package, ".zip"), Format(read_qti_file, ".xml")
BLACKBOARD = Format(read_blackboard, ".txt", True)


def format_of(path: Path, encoding: str | None) -> Format:
    with open_bytes(path) as stream:
        signature = stream.read(4)
    if signature in REFUSED:
        raise UserError(f"{path} {REFUSED[signature]}.")
    if signature == b"PAR1":
        return PARQUET
    if signature == b"PK\x03\x04":
        names = zip_members(path)
        if "mimetype" in names:
            raise UserError(f"{path} is an OpenDocument file; {SAVE_AS}.")
        return WORD if DOCUMENT in names else WORKBOOK if any(name.startswith("xl/") for name in names) else QTI_PACKAGE
    lines = [line.strip() for _, line in islice(numbered_lines(path, encoding), OPENING_LINES)]
    return _text_format(lines, format_suffix(path)) if lines else TEXT


def _text_format(lines: list[str], suffix: str) -> Format:
    opening = "\n".join(line[:4096] for line in lines)
    if root := re.match(
        r"(?:<[?!](?:--.*?--|[^\[>]*(?:\[.*?\])?)>\s*)*+<(?:\w+:)?(quiz|questestinterop|assessmentItem)\b",
        opening,
        re.DOTALL,
    ):
        return MOODLE if root[1] == "quiz" else QTI_FILE
    if suffix == ".xml":
        return MOODLE
    if looks_like_blackboard(lines):
        return BLACKBOARD
    if suffix in (".csv", ".tsv"):
        return DELIMITED
    if suffix in (".json", ".jsonl", ".ndjson") or lines[0] == "[" or re.match(r"\[?\s*\{(?![=~])", lines[0]):
        return JSON
    is_typed = looks_like_text_bank(lines)
    if suffix == ".gift" or (gift.ANSWERS.search(opening) and (gift.OPENING.search(opening) or not is_typed)):
        return GIFT
    return TEXT if is_typed else DELIMITED
