"""PowerPoint slides with their notes, by way of HTML. Pandoc 3.9 loses their scripts, groups and notes."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from lxml import etree

from indexes.corpus.archive import attribute, open_archive, tag_of
from indexes.corpus.blocks import PICTURES, Block, Content, LeftOut
from indexes.corpus.formulas import office_math_text
from indexes.corpus.html import blocks_of_html, nested_list
from indexes.corpus.scripts import from_symbol_font

TITLES = ("title", "ctrTitle")
FURNITURE = ("sldNum", "dt", "ftr", "hdr")
# A placeholder with no type is for content.
BULLETED = (None, "body", "obj")
ON = ("1", "true")


def read(path: Path) -> Iterator[Content]:
    with open_archive(path, "a PowerPoint presentation") as archive:
        main = dict(archive.related("").values())["officeDocument"]
        related = archive.related(main)
        for number, entry in enumerate(archive.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
            _, name = related[next((value for key, value in entry.items() if key.endswith("}id")), "")]
            if (slide := archive.xml(name)).get("show") in ("0", "false"):
                yield LeftOut("hidden slides")
                continue
            if media := sum(1 for _ in slide.iter("{*}pic", "{*}chart")):
                yield LeftOut(PICTURES, media)
            page = _page(slide, bullets=True)
            for kind, member in archive.related(name).values():
                if kind in ("diagramData", "notesSlide"):
                    root = archive.xml(member)
                    page += _page(root, bullets=False) if kind == "notesSlide" else _body(root, bullets=True)
            for content in blocks_of_html(page):
                if isinstance(content, Block):
                    content = content._replace(place=content.place._replace(page=str(number)))
                yield content


def _page(slide: Any, bullets: bool) -> str:
    etree.strip_elements(slide, "{*}Fallback")  # A picture of a shape, for older programs.
    titles, rest = [], []
    for shape in slide.iter("{*}sp", "{*}tbl"):
        owners = [shape, *shape.iterancestors()]
        if any(attribute(owner.find("*/{*}cNvPr"), "hidden") in ON for owner in owners):
            continue
        role = "text box" if (placeholder := shape.find(".//{*}ph")) is None else placeholder.get("type")
        if tag_of(shape) == "tbl":
            rest.append(_table(shape))
        elif role in TITLES:
            titles.append(f"<h1>{' '.join(map(_line, shape.iter('{*}p')))}</h1>")
        elif role not in FURNITURE:
            rest.append(_body(shape, bullets and role in BULLETED))
    return "".join([*titles, *rest])


def _body(shape: Any, bullets: bool) -> str:
    lines = []
    for paragraph in shape.iter("{*}p"):
        level = int(attribute(paragraph.find("{*}pPr"), "lvl") or 0)
        marks = {tag_of(setting) for setting in paragraph.iterfind("{*}pPr/*")}
        mark = "#" if "buAutoNum" in marks else "*" if "buChar" in marks or (bullets and "buNone" not in marks) else ""
        if (line := _line(paragraph)).strip():
            lines.append(("*" * min(level, 9) + mark if mark else "", line))
    return nested_list(lines)


def _table(table: Any) -> str:
    rows = []
    for number, row in enumerate(table.iterfind("{*}tr")):
        tag = "th" if not number and attribute(table.find("{*}tblPr"), "firstRow") in ON else "td"
        cells = [
            f'<{tag} colspan="{int(cell.get("gridSpan", 1))}" rowspan="{int(cell.get("rowSpan", 1))}">'
            + " ".join(map(_line, cell.iter("{*}p")))
            for cell in row.iterfind("{*}tc")
            if cell.get("hMerge") not in ON and cell.get("vMerge") not in ON
        ]
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return f"<table>{''.join(rows)}</table>"


def _line(paragraph: Any) -> str:
    pieces = []
    for run in paragraph:
        properties, text = run.find("{*}rPr"), run.findtext("{*}t") or ""
        if tag_of(run) == "br":
            pieces.append(" ")
        elif tag_of(run) == "m":
            pieces.append(escape(office_math_text(run)))
        elif attribute(properties, "strike") in (None, "noStrike"):
            if attribute(run.find("{*}rPr/{*}latin"), "typeface") == "Symbol":
                text = from_symbol_font(text, letters=True)
            elif attribute(run.find("{*}rPr/{*}sym"), "typeface") == "Symbol":
                text = from_symbol_font(text)
            shift = float((attribute(properties, "baseline") or "0").rstrip("%"))
            tag = "sup" if shift > 0 else "sub" if shift < 0 else "span"
            pieces.append(f"<{tag}>{escape(text)}</{tag}>" if text else "")
    return "".join(pieces)
