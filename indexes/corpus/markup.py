"""HTML, and Markdown by way of HTML."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from indexes.corpus.paragraph import Paragraph
from indexes.corpus.plain import unwrap
from indexes.corpus.tables import describe_rows
from reasoned_plumbing.files import open_text

UNREAD = ["head", "script", "style", "template", "noscript", "nav", "svg", "button", "select"]
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
INLINE = {"a", "abbr", "b", "bdi", "big", "cite", "code", "del", "dfn", "em", "font", "i", "img", "ins", "kbd", "mark"}
INLINE |= {"o:p", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"}
FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n(?:---|\.\.\.)\n", re.DOTALL)
LINE_BREAK = "\u2028"


def read_html(path: Path) -> Iterator[Paragraph]:
    with open_text(path) as text:
        return _paragraphs(text.read())


def read_markdown(path: Path) -> Iterator[Paragraph]:
    from markdown_it import MarkdownIt

    # Line ends are kept, because notes often have one fact on each line.
    renderer = MarkdownIt("commonmark", {"breaks": True}).enable("table")
    with open_text(path) as text:
        return _paragraphs(renderer.render(FRONT_MATTER.sub("", text.read())))


def _paragraphs(page: str) -> Iterator[Paragraph]:
    from lxml import etree

    root = etree.fromstring(page.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if root is None:
        return
    etree.strip_elements(root, etree.Comment, etree.ProcessingInstruction, *UNREAD, with_tail=False)
    heading, pending = "", []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag == "br":
            pending.append(LINE_BREAK if event == "start" else "")
        elif element.tag not in INLINE:
            lines = [" ".join(line.split()) for line in "".join(pending).split(LINE_BREAK)]
            yield from (Paragraph(text, heading) for text in unwrap(lines))
            pending = []
        if event == "end":
            pending.append(element.tail or "")
        elif element.tag in HEADINGS:
            heading = _text(element)
            walk.skip_subtree()
        elif element.tag == "table" and element.find(".//th") is not None and element.find(".//table") is None:
            # A table without header cells, or around other tables, only lays the page out.
            rows = [[_text(cell) for cell in row] for row in element.iter("tr")]
            headed = all(cell.tag == "th" for cell in element.xpath("(.//tr)[1]/*"))
            yield from (Paragraph(text, heading) for text in describe_rows(rows, headed))
            walk.skip_subtree()
        else:
            pending.append((element.text or "").replace("\n", LINE_BREAK if element.tag == "pre" else " "))


def _text(element: Any) -> str:
    for inner in element.iterdescendants():
        if inner.tag not in INLINE:
            inner.tail = f" {inner.tail or ''}"
    return " ".join("".join(element.itertext()).split())
