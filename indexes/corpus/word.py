"""Word documents. Pandoc reads them, once what it would drop or wrongly keep has been put right."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from indexes.corpus.archive import attribute, convert, open_archive
from indexes.corpus.blocks import PICTURES, Content, LeftOut

OFF = ("0", "false", "off")
TEXT_PARTS = ("footnotes", "endnotes")
OTHER_PARTS = {"header": "page headers or footers", "footer": "page headers or footers", "comments": "comments"}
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
        yield from convert(parts, "docx", "\n".join(map(_text, paragraphs)))


def _prepare(root: Any, styles: Styles) -> Iterator[LeftOut]:
    _lift_text_boxes(root)
    if media := sum(1 for _ in root.iter("{*}blip", "{*}imagedata", "{*}chart", "{*}relIds", "{*}altChunk")):
        yield LeftOut(PICTURES, media)
    etree.strip_elements(root, "{*}drawing", "{*}pict", "{*}object", "{*}moveFrom")
    etree.strip_tags(root, "{*}fldSimple", "{*}customXml", "{*}dir", "{*}bdo")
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
