"""Word documents. Pandoc reads them, once what it would drop or wrongly keep has been put right."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from lxml import etree

from indexes.corpus.archive import attribute, open_archive, packed, tag_of
from indexes.corpus.blocks import PICTURES, Content, LeftOut
from indexes.corpus.pandoc import convert

OFF = ("0", "false", "off")
TEXT_PARTS = ("footnotes", "endnotes")
OTHER_PARTS = {"header": "page headers or footers", "footer": "page headers or footers", "comments": "comments"}
# Pandoc takes a hundred bytes of memory for each byte of XML.
PIECE_BYTES, BYTES_PER_TAG = 700_000, 20
CONTENTS_STYLE = re.compile(r"toc \d", re.IGNORECASE)


class Styles:
    def __init__(self, root: Any) -> None:
        self.root = root
        self._by_id = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self._found: dict[tuple[str | None, str], Any] = {}

    def find(self, reference: Any, path: str) -> Any:
        """The element at `path` in the style that `reference` names, or in the nearest that it is based on."""
        name = attribute(reference, "val")
        if (name, path) not in self._found:
            self._found[name, path] = None  # Ends a circle of styles.
            if name is not None and (style := self._by_id.get(name)) is not None:
                own = style.find(path)
                self._found[name, path] = self.find(style.find("{*}basedOn"), path) if own is None else own
        return self._found[name, path]


def read(path: Path) -> Iterator[Content]:
    with open_archive(path, "a Word document") as archive:
        main = dict(archive.related("").values())["officeDocument"]
        related = [(kind, name) for kind, name in archive.related(main).values() if name in archive.names]
        texts = [main, *(name for kind, name in related if kind in TEXT_PARTS)]
        support = [name for kind, name in related if kind in ("styles", "numbering")]
        links = [name for name in archive.names if name.endswith(".rels")]
        parts = {name: archive.xml(name) for name in [*texts, *support, *links]}
        styles = Styles(parts.get(dict(related).get("styles", ""), etree.Element("styles")))
        for kind, name in related:
            if kind in OTHER_PARTS and "".join((root := archive.xml(name)).itertext()).strip():
                yield LeftOut(OTHER_PARTS[kind], len(root) if kind == "comments" else 1)
        for name in texts:
            yield from _prepare(parts[name], styles)
        paragraphs = (paragraph for name in texts for paragraph in parts[name].iter("{*}p"))
        text = "\n".join(map(_text, paragraphs))
        yield from convert(_pieces(parts, main, styles), "docx", text)


def _pieces(parts: dict[str, Any], main: str, styles: Styles) -> Iterator[bytes]:
    """The document cut before headings, but never inside a numbered list, whose count would start again."""
    if (body := parts[main].find("{*}body")) is None:
        raise ValueError("The document has no body.")
    blocks, numbered = list(body), _numbered_lists(parts.values())
    is_heading = [(attribute(b.find("{*}pPr/{*}pStyle"), "val") or "").startswith("heading ") for b in blocks]
    lists = [
        set() if heading else numbered & _lists_in(b, styles) for b, heading in zip(blocks, is_heading, strict=True)
    ]
    ends = {name: position for position, names in enumerate(lists) for name in names}
    starts, size, list_end = [0], 0, -1
    for position, block in enumerate(blocks):
        if position > list_end and size > PIECE_BYTES * (1 if is_heading[position] else 4):
            starts.append(position)
            size = 0
        size += len(etree.tostring(block, method="text", encoding="utf-8")) + BYTES_PER_TAG * sum(
            1 for _ in block.iter()
        )
        list_end = max([list_end, *(ends[name] for name in lists[position])])
    for start, end in pairwise([*starts, len(blocks)]):
        body[:] = blocks[start:end]
        yield packed(parts)


def _numbered_lists(roots: Iterable[Any]) -> set[str | None]:
    """The ids of the lists that do not have bullets."""
    listings = [root for root in roots if tag_of(root) == "numbering"]
    bulleted = {
        attribute(pattern, "abstractNumId")
        for root in listings
        for pattern in root.iterfind("{*}abstractNum")
        if attribute(pattern.find("{*}lvl/{*}numFmt"), "val") == "bullet"
    }
    uses = (use for root in listings for use in root.iterfind("{*}num"))
    return {attribute(use, "numId") for use in uses if attribute(use.find("{*}abstractNumId"), "val") not in bulleted}


def _lists_in(block: Any, styles: Styles) -> set[str | None]:
    inherited = (styles.find(style, "{*}pPr/{*}numPr/{*}numId") for style in block.iter("{*}pStyle"))
    return {attribute(number, "val") for number in [*block.iter("{*}numId"), *inherited]}


def _prepare(root: Any, styles: Styles) -> Iterator[LeftOut]:
    _lift_text_boxes(root)
    if media := sum(1 for _ in root.iter("{*}blip", "{*}imagedata", "{*}chart", "{*}relIds", "{*}altChunk")):
        yield LeftOut(PICTURES, media)
    etree.strip_elements(root, "{*}drawing", "{*}pict", "{*}object", "{*}moveFrom")
    etree.strip_tags(root, "{*}ins", "{*}fldSimple", "{*}customXml", "{*}dir", "{*}bdo")
    for paragraph in list(root.iter("{*}p")):
        style = paragraph.find("{*}pPr/{*}pStyle")
        if CONTENTS_STYLE.fullmatch(attribute(styles.find(style, "{*}name"), "val") or ""):
            paragraph.clear()
            yield LeftOut("lines of a table of contents")
        for run in [run for run in paragraph.iter("{*}r") if _is_unseen(run, style, styles)]:
            run.getparent().remove(run)
        _mark_heading(paragraph, styles)
    for look in list(root.iter("{*}tblLook")):
        # Word ticks "header row" for every new table. It shows only under a style that formats that row.
        formats = styles.find(look.getparent().find("{*}tblStyle"), "{*}tblStylePr")
        if formats is None or "firstRow" not in [attribute(each, "type") for each in formats.getparent()]:
            look.attrib.clear()


def _lift_text_boxes(root: Any) -> None:
    """Pandoc drops the paragraph that a text box hangs on. A fallback repeats a drawing for older programs."""
    for fallback in list(root.iter("{*}Fallback")):
        if fallback.find(".//{*}pict") is not None and fallback.getparent().find(".//{*}drawing") is not None:
            fallback.clear()
    for box in reversed(list(root.iter("{*}txbxContent"))):
        if (anchor := next(box.iterancestors("{*}p"), None)) is not None:
            for block in reversed(list(box)):
                anchor.addnext(block)


def _is_unseen(run: Any, paragraph_style: Any, styles: Styles) -> bool:
    """Hidden, or struck out twice. Pandoc marks a single strike itself."""
    if paragraph_style is None and len(run) == 1:
        return False
    for path in "{*}rPr/{*}vanish", "{*}rPr/{*}dstrike":
        levels = [run.find(path), styles.find(run.find("{*}rPr/{*}rStyle"), path), styles.find(paragraph_style, path)]
        setting = next((level for level in levels if level is not None), None)
        if setting is not None and attribute(setting, "val") not in OFF:
            return True
    return False


def _mark_heading(paragraph: Any, styles: Styles) -> None:
    """Pandoc knows a heading only by its style's name, and Word also by its outline level."""
    if (properties := paragraph.find("{*}pPr")) is None:
        return
    style, level = properties.find("{*}pStyle"), properties.find("{*}outlineLvl")
    number = attribute(styles.find(style, "{*}pPr/{*}outlineLvl") if level is None else level, "val")
    if number in list("012345"):
        word, name = properties.tag.removesuffix("pPr"), f"heading {int(number) + 1}"
        etree.strip_elements(properties, "{*}pStyle")
        etree.SubElement(properties, f"{word}pStyle", {f"{word}val": name})
        if styles.root.find(f"*[@{word}styleId='{name}']") is None:
            added = etree.SubElement(styles.root, f"{word}style", {f"{word}type": "paragraph", f"{word}styleId": name})
            etree.SubElement(added, f"{word}name", {f"{word}val": name})


def _text(paragraph: Any) -> str:
    return " ".join(piece.text or "" for piece in paragraph.iter(f"{paragraph.tag[:-1]}t"))
