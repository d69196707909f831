"""XML files, and the zip archives in which platforms and Office keep them."""

import io
import zlib
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from reasoned_plumbing.cells import xml_text
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import open_bytes

LARGEST_PACKAGE = 1 << 30


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read()


def zip_members(path: Path) -> dict[str, bytes]:
    try:
        with ZipFile(io.BytesIO(read_bytes(path))) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_PACKAGE:
                raise UserError(f"{path} unpacks to over 1 GiB; export the questions without the course's files.")
            return {name: archive.read(name) for name in archive.namelist()}
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UserError(f"{path} does not open as a zip archive or an Office file; check that it is whole.") from error


def parse_xml(content: bytes, name: str | Path) -> Any:
    """The root element. Nothing that the file refers to is opened."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, strip_cdata=False)
    try:
        root = etree.fromstring(content.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise UserError(f"{name} is not valid XML ({error.msg}); mend it, or export it again.") from error
    if (entity := next(root.iter(etree.Entity), None)) is not None:
        raise UserError.at(name, entity.sourceline, f"{entity.text} is no standard XML entity; write its text out.")
    return root


def local_name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def number(text: str | None) -> float:
    """A score. What is no number scores nothing."""
    try:
        return float(text or 0)
    except ValueError:
        return 0


def xml_bytes(root: Any) -> bytes:
    from lxml import etree

    return bytes(etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True))


def zip_bytes(members: dict[str, bytes]) -> bytes:
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def add_child(parent: Any, name: str, text: str | None = None, /, **attributes: str) -> Any:
    """In the parent's namespace."""
    tag = parent.tag.removesuffix(local_name(parent)) + name
    parent.append(child := parent.makeelement(tag, {key: xml_text(value) for key, value in attributes.items()}))
    child.text = text and xml_text(text)
    return child
