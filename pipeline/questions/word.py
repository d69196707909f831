"""Rows from a Word document: questions typed as text, or a table with a header.

Pandoc gives each line's text, with its automatic number, symbols and equations. Each line is tagged before that, so
that the writer can find it again in the document's own XML.
"""

import copy
import re
import subprocess
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from pipeline.questions.markup import element_text
from pipeline.questions.packages import local_name, parse_xml, xml_bytes, zip_bytes, zip_members
from pipeline.questions.rows import Row
from pipeline.questions.tables import Cells, table_rows
from pipeline.questions.text import text_rows
from pipeline.questions.text_lines import NUMBER, OPTION, Line
from reasoned_plumbing.errors import UserError

DOCUMENT = "word/document.xml"
EMPHASIS = ("b", "u", "highlight", "color", "rStyle")
NOT_EMPHASIS = {"0", "false", "none", "auto", "000000"}
# Characters that Unicode keeps for a program's own use.
OPEN, CLOSE = "\ufde0", "\ufde1"
TAG = re.compile(f"{OPEN}(\\d+){CLOSE}")


def read_word(path: Path, _encoding: str | None) -> Iterator[Row]:
    import lxml.html

    members = zip_members(path)
    document = parse_xml(members[DOCUMENT], path)
    lines = word_lines(document)
    emphasised = list(map(_is_emphasised, lines))
    _tag(lines)
    page = lxml.html.document_fromstring(_as_html(members | {DOCUMENT: xml_bytes(document)}, path))
    found = False
    for number, table in enumerate(list(page.iter("table")), 1):
        grid = [[element_text(cell) for cell in row] for row in table.iter("tr")]
        cells = [
            Cells(f"table {number}, row {n}", [TAG.sub("", text) for text in row], tuple(map(_first_tag, row)))
            for n, row in enumerate(grid, 1)
        ]
        # A table of two columns, Question and Answer, only lists the keys.
        if max(map(len, grid), default=0) > 2 and (rows := table_rows(cells)):
            found = True
            yield from (row._replace(is_plain=True) for row in rows)
        _flatten(table)
    if not found:
        yield from text_rows(_tagged_lines(element_text(page), emphasised), "paragraph")


def word_lines(document: Any) -> list[list[Any]]:
    """The runs of each line. A paragraph has several lines where it holds line breaks; their runs are split there."""
    lines: list[list[Any]] = []
    for paragraph in list(document.iter(_tag_of(document, "p"))):
        lines.append([_run_at_start(paragraph)])
        runs = [
            run for run in paragraph.iter(_tag_of(document, "r")) if next(run.iterancestors(paragraph.tag)) is paragraph
        ]
        for run in runs[1:]:
            if local_name(run.getparent()) in ("del", "moveFrom"):
                continue
            lines[-1].append(run)
            while (
                cut := next((n for n, part in enumerate(run) if local_name(part) in ("br", "cr")), None)
            ) is not None:
                rest = run.makeelement(run.tag)
                rest.extend([*map(copy.deepcopy, run.findall("{*}rPr")), *run[cut + 1 :]])
                run.addnext(rest)
                run.addnext(opening := run.makeelement(run.tag))
                lines.append([opening, run := rest])
    return lines


def add_text(run: Any, text: str) -> None:
    element = run.makeelement(_tag_of(run, "t"), {"{http://www.w3.org/XML/1998/namespace}space": "preserve"})
    element.text = text
    run.append(element)


def emphasis_of(run: Any) -> list[Any]:
    marks = [mark for mark in run.findall("{*}rPr/*") if local_name(mark) in EMPHASIS]
    values = [mark.get(_tag_of(run, "val"), "") for mark in marks]
    return [
        mark
        for mark, value in zip(marks, values, strict=True)
        if value not in NOT_EMPHASIS and (local_name(mark) != "rStyle" or value == "Strong")
    ]


def _tag_of(element: Any, name: str) -> str:
    """Strict and ordinary documents have different namespaces."""
    return element.tag.removesuffix(local_name(element)) + name


def _run_at_start(paragraph: Any) -> Any:
    """An empty run, which opens every line."""
    run = paragraph.makeelement(_tag_of(paragraph, "r"))
    paragraph.insert(len(paragraph.findall("{*}pPr")), run)
    return run


def _is_emphasised(runs: list[Any]) -> bool:
    """Most of the line is, leaving a typed label aside."""
    marks = [bool(emphasis_of(run)) for run in runs for text in run.findall("{*}t") for _ in text.text or ""]
    text = "".join(text.text or "" for run in runs for text in run.findall("{*}t"))
    option = OPTION.fullmatch(text)
    marks = marks[option.start("text") if option else 0 : len(text.rstrip())]
    return 2 * sum(marks) > len(marks)


def _tag(lines: list[list[Any]]) -> None:
    for number, runs in enumerate(lines, 1):
        add_text(runs[0], f"{OPEN}{number}{CLOSE}")
        # Pandoc would collapse the indentation of code, and the gaps between options that share a line.
        for run in runs:
            for part in run:
                if local_name(part) == "tab":
                    part.tag, part.text = _tag_of(part, "t"), "\xa0" * 4
                elif local_name(part) == "t":
                    part.text = re.sub(" {2,}", lambda spaces: "\xa0" * len(spaces[0]), part.text or "")


def _as_html(members: dict[str, bytes], path: Path) -> str:
    import pypandoc

    command = [pypandoc.get_pandoc_path(), "--sandbox", "--from=docx", "--to=html", "--mathml", "--wrap=none"]
    done = subprocess.run(command, input=zip_bytes(members), capture_output=True)
    if done.returncode:
        raise UserError(f"{path} does not open as a Word document; save it again as .docx.")
    return f"<body>{done.stdout.decode()}</body>"


def _first_tag(text: str) -> int:
    return int(tag[1]) if (tag := TAG.search(text)) else 0


def _flatten(table: Any) -> None:
    """A table that only lays options out becomes a line for each cell. Any other stays a part of its stem."""
    if any(
        OPTION.fullmatch(text) or NUMBER.match(text)
        for text in (TAG.sub("", element_text(cell)) for cell in table.iter("td", "th"))
    ):
        for element in list(table.iter("tr", "td", "th")):
            element.tag = "div"


def _tagged_lines(text: str, emphasised: list[bool]) -> list[Line]:
    lines: list[Line] = []
    number, label = 0, ""
    for tagged in text.split("\n"):
        number, plain = _first_tag(tagged) or number, label + TAG.sub("", tagged).rstrip()
        # A label that has a table cell to itself.
        label = f"{plain} " if re.fullmatch(r"\*?\(?[A-Za-z][.)]", plain) and not label else ""
        if plain.strip() and not label:
            lines.append(Line(number, plain, emphasised[number - 1]))
    return _options_in_order(lines)


def _options_in_order(lines: list[Line]) -> list[Line]:
    """Two columns of options are read across: a, c, b, d."""
    ordered: list[Line] = []
    for is_option, group in groupby(lines, lambda line: bool(OPTION.fullmatch(line.text.strip()))):
        run = list(group)
        labels = [line.text.strip(" *(")[:1] for line in run]
        is_whole = is_option and len(set(labels)) == len(labels) and labels[0] in "Aa"
        ordered += sorted(run, key=lambda line: line.text.strip(" *(")[:1]) if is_whole else run
    return ordered
