"""HTML as blocks. Markdown, office documents and wikitext come this way too."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from lxml import etree

from indexes.corpus.blocks import BULLET, INDENT, Block, Content, Outline
from indexes.corpus.limits import MOST_CELLS, TooLarge, whole_text
from indexes.corpus.plain import blocks_of_lines
from indexes.corpus.tables import table_block
from indexes.corpus.visible import HEADINGS, keep_visible
from indexes.sentences import ends_sentence

INLINE = {"a", "abbr", "b", "bdi", "big", "cite", "code", "dfn", "em", "font", "i", "ins", "kbd", "mark", "label"}
INLINE |= {"o:p", "q", "samp", "small", "span", "strong", "time", "tt", "u", "var", "wbr", "ruby", "rb", "nobr", "data"}
# As HTML, these would swallow the rest of an XHTML page.
EMPTY_XML_TAG = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>")
LIST_TAGS = {"*": "ul", "#": "ol"}
LINE_BREAK = "\u2028"
# People make headings by setting a short line in bold. It ranks below every real heading.
BOLD_LEVEL, LONGEST_BOLD_HEADING = 7, 80
ROMAN = [*zip((100, 90, 50, 40, 10, 9, 5, 4, 1), ("c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"), strict=True)]


def read(path: Path) -> Iterator[Content]:
    return blocks_of_html(whole_text(path))


def blocks_of_html(page: str, within: Outline | None = None, styles: str = "") -> Iterator[Content]:
    """`within` has the headings above the page, and `styles` the style sheets that it links to."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(EMPTY_XML_TAG.sub(r"<\1></\1>", page).encode(errors="replace"), parser)
    if any("depth" in error.message for error in parser.error_log):
        raise RecursionError  # The parser has dropped the rest of the page.
    if root is not None:
        yield from keep_visible(root, styles)
        outline = within or Outline()
        yield from _flow(root, outline)
        yield from () if within else outline.finish()


def nested_list(lines: Iterable[tuple[str, str]]) -> str:
    """HTML for lines that have a `*` or a `#` for each list that they are in. A line with none is a paragraph."""
    pieces, opened = [], ""
    for marks, line in [*lines, ("", "")]:
        # Only its last mark says what kind of list a line is in.
        shared = min(len(opened), len(marks)) - (0 < len(marks) <= len(opened) and opened[len(marks) - 1] != marks[-1])
        pieces += [f"</li></{LIST_TAGS[mark]}>" for mark in reversed(opened[shared:])]
        pieces += [f"<{LIST_TAGS[mark]}><li>" for mark in marks[shared:]] or ["</li><li>" if marks else ""]
        pieces.append(line if marks else f"<div>{line}</div>")
        opened = opened[:shared] + marks[shared:]
    return "".join(pieces)


def _flow(container: Any, outline: Outline) -> Iterator[Block]:
    pending: list[str] = []
    walk = etree.iterwalk(container, events=("start", "end"))
    for event, element in walk:
        if element.tag == "br":
            pending.append(LINE_BREAK if event == "start" else "")
        elif element.tag not in INLINE:
            if (text := "".join(pending)).strip():
                lines = [" ".join(line.split()) for line in text.split(LINE_BREAK)]
                yield from blocks_of_lines(lines, outline.place())
            pending = []
        if event == "end":
            pending.append(element.tail or "")
        elif element is not container and (blocks := _structure(element, outline)) is not None:
            yield from blocks
            walk.skip_subtree()
        else:
            pending.append(element.text or "")


def _structure(element: Any, outline: Outline) -> list[Block] | None:
    """The blocks of a heading, list, table or code. None for what only holds other blocks, or lays the page out."""
    if element.tag in HEADINGS:
        return outline.enter(int(element.tag[1]), _text(element))
    if element.tag == "p" and _is_bold(element) and len(title := _text(element)) <= LONGEST_BOLD_HEADING:
        is_title = not ends_sentence(title) and next(element.iterancestors("li", "dd"), None) is None
        return outline.enter(BOLD_LEVEL, title.rstrip(":：")) if is_title else None
    if element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.text = "\n"
        return [Block("code", "".join(element.itertext()).splitlines(), outline.place())]
    if element.tag not in ("ul", "ol", "dl", "table") or next(element.iter(*HEADINGS), None) is not None:
        return None
    if element.tag == "table":
        return _table(element, outline)
    if element.tag == "dl":
        return [Block("definition", [text], outline.place()) for text in _definitions(element)]
    return [Block("list", items, outline.place())] if (items := list(_items(element))) else []


def _items(listing: Any) -> Iterator[str]:
    number = _number(listing, "start", 1)
    if (listing.text or "").strip():
        yield " ".join(listing.text.split())
    for item in listing:
        if item.tag in ("ul", "ol"):
            yield from (INDENT + line for line in _items(item))
            continue
        number = _number(item, "value", number)
        mark = f"{_numeral(number, listing.get('type', '1'))}." if listing.tag == "ol" else BULLET
        lines = [line for block in _flow(item, Outline()) for line in (block.lead, *block.lines) if line.strip()]
        yield from (INDENT + line if position else f"{mark} {line}" for position, line in enumerate(lines))
        if (item.tail or "").strip():
            yield " ".join(item.tail.split())
        number += item.tag == "li"


def _numeral(number: int, style: str) -> str:
    if style in ("a", "A") and 0 < number <= len(ascii_lowercase):
        numeral = ascii_lowercase[number - 1]
    elif style in ("i", "I") and 0 < number < 400:
        numeral = ""
        for value, letters in ROMAN:
            times, number = divmod(number, value)
            numeral += letters * times
    else:
        return str(number)
    return numeral.upper() if style.isupper() else numeral


def _definitions(listing: Any) -> Iterator[str]:
    terms: list[str] = []
    defined = False
    for element in listing.xpath("*[not(self::div)]|div/*"):
        if element.tag == "dt":
            terms, defined = [*([] if defined else terms), _text(element).rstrip(":：")], False
        else:
            yield f"{', '.join(terms)}: {_text(element)}" if terms else _text(element)
            defined = True
    if terms and not defined:
        yield ", ".join(terms)


def _table(table: Any, outline: Outline) -> list[Block] | None:
    rows = [cells for row in table.xpath("tr|*/tr") if (cells := row.xpath("td|th"))]
    has_names = any(cell.tag == "th" for row in rows for cell in row)
    lays_out = table.get("role") == "presentation" or (table.find(".//table") is not None and not has_names)
    if lays_out or max(map(len, rows), default=0) < (1 if has_names else 2):
        return None
    grid = _grid(rows)
    caption = [_text(element) for element in table.findall("caption")]
    while len(grid) > 1 and len(grid[0]) > 1 and len(set(grid[0])) == 1:
        caption.append(_text(grid.pop(0)[0]))  # A title in a cell that spans the table.
    header_rows = next((number for number, row in enumerate(grid) if not _is_header(row)), 1)
    texts = {cell: "" if cell is None else _text(cell) for row in grid for cell in row}
    if header_rows and any(cell in grid[0] for row in grid[header_rows : header_rows + 1] for cell in row[:1]):
        header_rows += grid[0][0] is not None  # The corner cell spans a second row of names.
    # A cell that spans columns is said once, unless each column's name applies to it.
    cells = [
        [
            texts[cell] if (header_rows and len(set(row)) > 1) or cell not in row[:n] else ""
            for n, cell in enumerate(row)
        ]
        for row in grid
    ]
    return [table_block(cells, header_rows, " ".join(filter(None, caption)), outline.place())]


def _grid(rows: list[list[Any]]) -> list[list[Any]]:
    """For each row and column, the cell that covers it, or None."""
    covering: list[dict[int, Any]] = [{} for _ in rows]
    width = 0
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in covering[number]:
                column += 1
            end = column + max(_number(cell, "colspan", 1), 1)
            if (width := max(width, end)) * len(rows) > MOST_CELLS:
                raise TooLarge(f"a table of over {MOST_CELLS:,} cells")
            for covered in covering[number : number + (max(_number(cell, "rowspan", 1), 0) or len(rows))]:
                covered.update(dict.fromkeys(range(column, end), cell))
    return [[covered.get(column) for column in range(width)] for covered in covering]


def _is_header(row: list[Any]) -> bool:
    filled = [cell for cell in row if cell is not None and _text(cell)]
    return all(cell.tag == "th" or cell.getparent().getparent().tag == "thead" or _is_bold(cell) for cell in filled)


def _is_bold(element: Any) -> bool:
    if not len(element) or (element.text or "").strip() or element.find(".//br") is not None:
        return False
    return bool(_text(element)) and not element.xpath(".//text()[normalize-space()][not(ancestor::b|ancestor::strong)]")


def _number(element: Any, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _text(element: Any) -> str:
    """On one line, with commas between the items of a list."""
    pieces = [element.text or ""]
    for child in element:
        gap = "" if child.tag in INLINE else " "
        comma = "," if child.tag == "li" and child.getnext() is not None else ""
        inner = "".join(child.itertext()) if child.tag in INLINE and child.find(".//br") is None else _text(child)
        pieces += [gap, inner, "" if ends_sentence(inner) else comma, gap, child.tail or ""]
    return " ".join("".join(pieces).split())
