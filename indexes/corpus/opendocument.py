"""OpenDocument text. Pandoc reads it, once what it would drop or wrongly keep has been put right."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from indexes.corpus.archive import Archive, attribute, beside, open_archive, packed, tag_of
from indexes.corpus.blocks import PICTURES, Content, LeftOut
from indexes.corpus.formulas import mathml_text
from indexes.corpus.pandoc import convert

PARTS = ["content.xml", "styles.xml", "meta.xml"]
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def read(path: Path) -> Iterator[Content]:
    with open_archive(path, "OpenDocument text") as archive:
        parts = {name: archive.xml(name) for name in PARTS if name in archive.names}
        content = parts["content.xml"]
        for what, tag in [(PICTURES, "image"), ("comments", "annotation"), ("tables of contents", "table-of-content")]:
            if number := sum(1 for _ in content.iter(f"{{*}}{tag}")):
                yield LeftOut(what, number)
        unread = ("annotation", "table-of-content", "tracked-changes", "hidden-text")
        etree.strip_elements(content, *(f"{{*}}{tag}" for tag in unread), with_tail=False)
        _remove_hidden(content, list(parts.values()))
        for frame in reversed(list(content.iter("{*}frame", "{*}custom-shape"))):
            _unframe(frame, archive)
        # Pandoc drops the text of fields that it does not know, such as dates and variables.
        for paragraph in content.iter(f"{TEXT}p", f"{TEXT}h"):
            for field in paragraph.iter(f"{TEXT}*"):
                if field.text and not len(field) and tag_of(field) not in ("p", "h", "a", "span", "note-citation"):
                    field.tag = f"{TEXT}span"
        text = " ".join(piece for paragraph in content.iter(f"{TEXT}p") for piece in paragraph.itertext())
        yield from convert([packed(parts)], "odt", text)


def _remove_hidden(content: Any, parts: list[Any]) -> None:
    settings = (
        each for root in parts for each in root.iter("{*}text-properties") if attribute(each, "display") == "none"
    )
    hiding = {attribute(each.getparent(), "name") for each in settings} - {None}
    for element in list(content.iter(f"{TEXT}span", f"{TEXT}p", f"{TEXT}h", f"{TEXT}section")):
        if attribute(element, "style-name") in hiding or attribute(element, "display") == "none":
            element.clear(keep_tail=True)


def _unframe(frame: Any, archive: Archive) -> None:
    """A formula becomes text, and the paragraphs of a text box follow the one that it hangs on."""
    anchor = next(frame.iterancestors(f"{TEXT}p", f"{TEXT}h"), frame)
    for block in reversed(list(next(frame.iterfind("{*}text-box"), frame))):
        if tag_of(block) in ("p", "h", "list", "table"):
            anchor.addnext(block)
    member = beside("", f"{attribute(frame.find('{*}object'), 'href')}/content.xml")
    formula = next((archive.xml(member) if member in archive.names else frame).iter("{*}math"), None)
    text = "" if formula is None else mathml_text(formula)
    frame.clear(keep_tail=True)
    frame.tag, frame.text = f"{TEXT}p" if anchor is frame else f"{TEXT}span", text
